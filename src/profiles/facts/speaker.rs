//! Whose facts a turn is about, and whether it may be told their private ones.

use crate::host::channel;
use crate::identity::Identity;
use crate::turn::{Audience, Context};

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

/// The person who has just written. A schedule, a subagent and another session's message have none.
pub fn of(call: Context) -> Option<Identity> {
    let turn = call.turn;
    let person = turn
        .speaker
        .clone()
        .or_else(|| turn.sole_owner(call.config));
    person.filter(|_| turn.attended)
}

/// Whether the speaker alone reads the reply.
pub fn is_direct(call: Context) -> bool {
    let turn = call.turn;
    matches!(turn.audience, Audience::Operator | Audience::Person(_)) && turn.room().is_none()
}

/// What keeps the private facts of `speaker` from the model in this turn.
pub fn obstacle(call: Context, speaker: &Identity) -> Option<NotPrivate> {
    if !channel::proves_person(speaker) {
        Some(NotPrivate::Unproven)
    } else if !is_direct(call) {
        Some(NotPrivate::Room)
    } else if call.turn.shares_session(call.config) {
        Some(NotPrivate::SharedSession)
    } else {
        None
    }
}
