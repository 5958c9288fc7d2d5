//! One message that was left for one person.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::intents::chat_ids::ChatIds;
use crate::util::text;

pub const MAX_TEXT: usize = 1_000;
/// This much of a message stays once it is told, so that its author knows which one it was.
const KEPT_CHARS: usize = 60;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeftMessage {
    pub id: String,
    /// One of the addressee's ids.
    pub to: String,
    pub to_name: String,
    pub text: String,
    /// The id of its author, where one is known.
    pub from: Option<String>,
    /// `None` for a notification.
    pub from_name: Option<String>,
    /// The chat that it was left in, unless that was the operator's.
    pub left_in: Option<String>,
    pub agent: String,
    pub standing: Standing,
    pub left_at: Timestamp,
    pub told_at: Option<Timestamp>,
}

/// Each has its own share of the store, so that none can use up another's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Owner,
    /// Somebody who is in a circle.
    Member,
    Stranger,
    Notification,
}

impl LeftMessage {
    pub fn is_waiting(&self) -> bool {
        self.told_at.is_none()
    }

    pub fn is_for(&self, person: &ChatIds) -> bool {
        ChatIds::parse(&self.to).is_same(person)
    }

    pub fn is_from(&self, person: &ChatIds) -> bool {
        let from = self.from.as_deref();
        from.is_some_and(|from| ChatIds::parse(from).is_same(person))
    }

    pub fn start(&self) -> String {
        text::snippet(&self.text, KEPT_CHARS)
    }

    pub(super) fn clear(&mut self, told_at: Timestamp) {
        self.told_at.get_or_insert(told_at);
        self.text = self.start();
    }
}
