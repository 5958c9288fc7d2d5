//! What the plugin's tools and the operator's commands ask about intents.

use serde_json::Value;

use super::{Engine, Request, Setup};
use crate::identity::Kind;
use crate::intents::ChatIds;
use crate::intents::admin::IntentAdmin;
use crate::intents::tools::{Caller, IntentTool, ReplyTo, ToolRefusal};
use crate::util::event_loop::{self, WouldBlock};
use crate::util::time::Clock;

impl Engine {
    /// Runs the tool `name` with the arguments in `json`. It may wait.
    pub fn call_tool(
        &self,
        request: &Request,
        reply_to: &ReplyTo,
        name: &str,
        json: &str,
    ) -> Result<Value, ToolRefusal> {
        let settings = &request.setup.intents;
        let open = self.intents.open(settings);
        let chat = event_loop::never(|| self.ids_of_chat(request));
        let caller = Caller::new(&open.notifier, request.context(), settings, reply_to, chat);
        IntentTool::named(name)?.run(&caller, json)
    }

    /// The turn's room or else its person, under all the ids in their file.
    pub(super) fn ids_of_chat(&self, request: &Request) -> Result<ChatIds, WouldBlock> {
        let turn = &request.turn;
        let Some(own) = turn.chat() else {
            return Ok(ChatIds::NONE);
        };
        let kind = turn.room().map_or(Kind::Person, |_| Kind::Room);
        let store = &self.profiles.store;
        let ids = store.ids_of(request.context(), &request.setup.profiles, kind, own)?;
        Ok(ChatIds { kind, ids })
    }

    pub fn intent_admin<'a>(&self, setup: &'a Setup, clock: &'a Clock) -> IntentAdmin<'a> {
        self.intents.admin(&setup.intents, &setup.config, clock)
    }
}
