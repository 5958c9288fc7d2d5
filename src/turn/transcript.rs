//! Whether a turn's session is read by others than its audience, which matters on a runtime that
//! keeps our text.

use super::audience::{Audience, Doubt};
use super::host_facts::HostFacts;
use super::resolved::Turn;
use crate::host::Config;
use crate::host::session_key::{SessionKey, Shape};

impl Turn {
    /// Whether a later turn of this session can have another audience.
    pub fn shares_session(&self, config: &Config) -> bool {
        let Some(key) = SessionKey::parse(&self.key) else {
            return true;
        };
        match key.shape {
            Shape::Main if matches!(self.audience, Audience::Person(_) | Audience::Room(_)) => true,
            Shape::Main => !config.has_main_to_owners(&self.agent),
            // A gateway client can speak in anybody's conversation.
            Shape::Direct { .. } if self.speaker.is_none() => {
                let facts = HostFacts {
                    session_key: Some(self.key.clone()),
                    ..HostFacts::default()
                };
                Turn::new(&facts, config).audience != self.audience
            }
            // The host can bind any number of chats to such a session.
            Shape::Other { .. } => !self.is_side_run && self.speaker.is_some(),
            _ => false,
        }
    }

    /// This turn, before whoever may speak next in its session.
    pub fn before_anybody(&self) -> Self {
        let mut turn = self.clone();
        turn.audience = Audience::Unknown(Doubt::KeptTranscript);
        turn.speaker = None;
        turn.room = None;
        turn.among_owners = false;
        turn
    }
}
