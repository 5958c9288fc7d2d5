//! Which event types a person or a room may wait for. An owner may wait for any.

use super::chat_ids::ChatIds;
use super::intent::{Intent, IntentFields};
use super::settings::Settings;
use super::store::IntentStore;
use crate::host::Config;

#[derive(Clone, Copy)]
pub struct EventAccess<'a> {
    #[expect(dead_code, reason = "no type has an audience of its own yet")]
    pub store: &'a IntentStore,
    pub settings: &'a Settings,
    #[expect(dead_code, reason = "no type has an audience of its own yet")]
    pub config: &'a Config,
}

impl EventAccess<'_> {
    /// Whether events of the type `kind` are shared with `chat`, which talks to `agent`.
    pub fn is_shared(&self, _kind: &str, agent: &str, chat: &ChatIds) -> bool {
        let agent = self.settings.agent(agent);
        agent.is_some_and(|agent| agent.admits(chat))
    }

    /// A chat from which a type has been taken away is told of no more events.
    pub fn may_trigger(&self, intent: &Intent, fields: &IntentFields) -> bool {
        let agent = fields.created_by.string().unwrap_or_default();
        intent.parties.by_owner || self.is_shared(&intent.kind, agent, &intent.parties.made_in)
    }
}
