//! Which intents one turn may know of. An intent is shown to the chat that made it and to its
//! addressee. One that no chat made is the agent's own work, for the operator and for `audiences`.

use super::chat_ids::ChatIds;
use super::intent::Intent;
use super::settings::{AgentSettings, Settings, origin};
use crate::identity::Kind;
use crate::turn::Turn;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Reader {
    /// `None` for the operator.
    pub origin: Option<String>,
    pub chat: ChatIds,
    /// Whether it is the operator, or is in the agent's `audiences`.
    pub is_admitted: bool,
}

impl Reader {
    pub fn new(turn: &Turn, chat: ChatIds, agent: &AgentSettings) -> Self {
        let origin = origin(&turn.audience);
        Self {
            is_admitted: origin.is_none() || agent.admits(&chat),
            origin,
            chat,
        }
    }

    pub fn is_operator(&self) -> bool {
        self.origin.is_none()
    }

    /// Whether it was made in this chat. The operator has also made those that name no chat.
    pub fn has_made(&self, intent: &Intent) -> bool {
        // The other ids that the chat once had may since have become somebody else's.
        let made_in = &intent.parties.made_in;
        match made_in.ids.first() {
            Some(id) if made_in.kind == self.chat.kind && self.chat.ids.contains(id) => true,
            // A schedule, a heartbeat and the Control UI stand for every owner.
            Some(_) => self.is_operator() && self.chat.ids.is_empty() && intent.origin.is_none(),
            None => self.is_admitted && intent.origin == self.origin,
        }
    }

    pub fn is_addressee(&self, intent: &Intent) -> bool {
        let addressee = intent.parties.addressee.as_ref();
        addressee.is_some_and(|addressee| addressee.is_same(&self.chat))
    }

    /// Whether the agent may watch for it, or act on it, in this chat.
    pub fn may_work_on(&self, intent: &Intent, settings: &Settings) -> bool {
        // The operator's records name an owners' room only as their addressee.
        let is_owners_room = self.is_operator() && self.chat.kind == Kind::Room;
        if self.has_made(intent) || (is_owners_room && self.is_addressee(intent)) {
            return true;
        }
        if intent.parties.is_chatless {
            return self.is_admitted;
        }
        // An agent that works by itself also serves the chats in `audiences`.
        let is_from_audiences = || {
            let agent = settings.agent(&intent.parties.agent);
            agent.is_some_and(|agent| agent.admits(&intent.parties.made_in))
        };
        self.is_operator() && self.chat.ids.is_empty() && is_from_audiences()
    }
}
