//! Which event types a person or a room may wait for. An owner may wait for any.

use super::chat_ids::ChatIds;
use super::intent::{Intent, IntentFields};
use super::settings::Settings;
use super::store::IntentStore;
use crate::host::Config;
use crate::identity::Kind;
use crate::turn::Audience;

#[derive(Clone, Copy)]
pub struct EventAccess<'a> {
    pub store: &'a IntentStore,
    pub settings: &'a Settings,
    pub config: &'a Config,
}

impl EventAccess<'_> {
    /// Whether events of the type `kind` are shared with `chat`, which talks to `agent`.
    /// A source's own audience decides for its type, and the agent's `audiences` for any other.
    pub fn is_shared(&self, kind: &str, agent: &str, chat: &ChatIds) -> bool {
        let Ok(sources) = self.store.sources.read() else {
            return false;
        };
        let Some(source) = sources.iter().find(|source| source.name == kind) else {
            let agent = self.settings.agent(agent);
            return agent.is_some_and(|agent| agent.admits(chat));
        };
        let audience = match (chat.kind, chat.ids.first().cloned()) {
            (Kind::Person, Some(person)) => Audience::Person(person),
            (Kind::Room, room @ Some(_)) => Audience::Room(room),
            (_, None) => return false,
        };
        source.is_shared_with(&audience, &chat.ids, &self.config.sharing.circles)
    }

    /// A chat from which a type has been taken away is told of no more events.
    pub fn may_trigger(&self, intent: &Intent, fields: &IntentFields) -> bool {
        let agent = fields.created_by.string().unwrap_or_default();
        intent.parties.by_owner || self.is_shared(&intent.kind, agent, &intent.parties.made_in)
    }
}
