//! Whether a turn may be told its speaker's private facts.

use crate::host::channel;
use crate::identity::Identity;
use crate::turn::Context;

/// Why private facts have no place in a turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotPrivate {
    #[error("others can read this chat")]
    Room,
    #[error("an id on this channel does not prove who is writing")]
    Unproven,
    #[error(
        "other people's chats share this conversation, until an owner is named and \
         `openclaw brief install` gives each person their own"
    )]
    SharedSession,
    #[error("other owners share this conversation, and its runtime would repeat them there")]
    KeptForOwners,
}

/// What keeps the private facts of `speaker` from the model in this turn.
pub fn obstacle(call: Context, speaker: &Identity) -> Option<NotPrivate> {
    if !channel::proves_person(speaker) {
        Some(NotPrivate::Unproven)
    } else if !call.turn.is_direct() {
        Some(NotPrivate::Room)
    } else if call.turn.shares_session(call.config) {
        Some(NotPrivate::SharedSession)
    } else {
        None
    }
}
