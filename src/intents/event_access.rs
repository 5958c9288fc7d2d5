//! Which event types a person or a room may wait for. An owner may wait for any.

use jiff::Timestamp;

use super::chat_ids::ChatIds;
use super::intent::{Intent, Status};
use super::settings::Settings;
use super::sources::Source;
use super::store::IntentStore;
use crate::host::Config;
use crate::identity::Kind;
use crate::settings::Circles;
use crate::turn::Audience;

#[derive(Clone, Copy)]
pub struct EventAccess<'a> {
    pub store: &'a IntentStore,
    pub settings: &'a Settings,
    pub config: &'a Config,
}

/// Why an intent that was allowed when it was made is told of no events now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LostAccess {
    NotShared,
    LeftCircle,
    SourcesUnreadable,
}

impl LostAccess {
    pub fn reason(self) -> &'static str {
        match self {
            Self::NotShared => "its type is no longer shared with the chat that made it",
            Self::LeftCircle => "its addressee is no longer in the circle that it was made for",
            Self::SourcesUnreadable => "the list of sources cannot be read",
        }
    }
}

impl EventAccess<'_> {
    /// Whether events of the type `kind` are shared with `chat`, which talks to `agent`.
    pub fn is_shared(&self, kind: &str, agent: &str, chat: &ChatIds) -> bool {
        self.check(kind, agent, chat).is_ok()
    }

    pub fn lost_by(&self, intent: &Intent) -> Option<LostAccess> {
        let parties = &intent.parties;
        if let Some((circle, member)) = &parties.circle {
            let members = self.config.sharing.circles.expand(circle);
            if !member.is_among(&members.unwrap_or_default()) {
                return Some(LostAccess::LeftCircle);
            }
        }
        if parties.by_owner {
            return None;
        }
        self.check(&intent.kind, &parties.agent, &parties.made_in)
            .err()
    }

    /// Why an intent that is still pending at `now` cannot fire.
    pub fn why_stopped(&self, intent: &Intent, now: Timestamp) -> Option<&'static str> {
        if intent.status_at(now) != Status::Pending {
            return None;
        }
        self.lost_by(intent).map(LostAccess::reason)
    }

    /// A source's own audience decides for its type, and the agent's `audiences` for any other.
    fn check(&self, kind: &str, agent: &str, chat: &ChatIds) -> Result<(), LostAccess> {
        let sources = self.store.sources.read();
        let sources = sources.map_err(|_| LostAccess::SourcesUnreadable)?;
        let is_shared = match sources.iter().find(|source| source.name == kind) {
            Some(source) => is_in_audience(source, chat, &self.config.sharing.circles),
            None => self.settings.agent(agent).is_some_and(|it| it.admits(chat)),
        };
        is_shared.then_some(()).ok_or(LostAccess::NotShared)
    }
}

pub fn is_in_audience(source: &Source, chat: &ChatIds, circles: &Circles) -> bool {
    let audience = match (chat.kind, chat.ids.first().cloned()) {
        (Kind::Person, Some(person)) => Audience::Person(person),
        (Kind::Room, room @ Some(_)) => Audience::Room(room),
        (_, None) => return false,
    };
    source.is_shared_with(&audience, &chat.ids, circles)
}
