//! Which intents one turn may know of. An intent is shown to the chat that made it and to its
//! addressee. One that no chat made is the agent's own work, for the operator and for `audiences`.

use serde_json::Value;

use super::chat_ids::ChatIds;
use super::event_access::is_in_audience;
use super::event_fields::printed;
use super::intent::{Intent, IntentFields};
use super::notify::placeholders;
use super::settings::{AgentSettings, Settings, origin};
use super::sources::{Source, event_text};
use crate::identity::Kind;
use crate::settings::Circles;
use crate::turn::Turn;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Reader {
    /// `None` for the operator.
    pub origin: Option<String>,
    pub chat: ChatIds,
    /// Whether it is the operator, or is in the agent's `audiences`.
    pub is_admitted: bool,
    /// Each source's name, and whether it is shared with the chat. `None` until they are known.
    sources: Option<Vec<(String, bool)>>,
}

/// As much of the event that fired an intent as a reader may know.
pub struct KnownEvent {
    pub message: Value,
    pub data: Value,
}

impl Reader {
    pub fn new(turn: &Turn, chat: ChatIds, agent: &AgentSettings) -> Self {
        let origin = origin(&turn.audience);
        Self {
            is_admitted: origin.is_none() || agent.admits(&chat),
            origin,
            chat,
            sources: None,
        }
    }

    pub fn note_sources(&mut self, sources: &[Source], circles: &Circles) {
        let entry = |it: &Source| (it.name.clone(), is_in_audience(it, &self.chat, circles));
        self.sources = Some(sources.iter().map(entry).collect());
    }

    /// A chat that the event's type is not shared with gets only the fields that the intent's maker
    /// chose to show in its template.
    pub fn known_event(&self, intent: &Intent, fields: &IntentFields) -> KnownEvent {
        let has_reported = fields.triggered_from.text() == self.origin.as_deref();
        if self.is_operator() || has_reported || self.is_shared(&intent.kind, fields) {
            return KnownEvent {
                message: fields.trigger_message.value().clone(),
                data: fields.trigger_data.clone(),
            };
        }
        let template = fields.action.message_template.string().unwrap_or_default();
        let field = |path| Some((path, printed(&fields.trigger_data, path)?));
        let shown = Vec::from_iter(placeholders(template).filter_map(field));
        KnownEvent {
            message: Value::Null,
            data: match shown.is_empty() {
                true => Value::Null,
                false => Value::from_iter(shown),
            },
        }
    }

    /// The event of a source that has been removed is shared with nobody.
    fn is_shared(&self, kind: &str, fields: &IntentFields) -> bool {
        let Some(sources) = &self.sources else {
            return false;
        };
        match sources.iter().find(|(name, _)| name == kind) {
            Some((_, is_shared)) => *is_shared,
            None => self.is_admitted && *fields.trigger_message.value() != event_text(kind),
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
