//! What the plugin's tools and the operator's commands ask about intents.

use serde_json::Value;

use super::{Engine, Request, Setup};
use crate::intents::admin::IntentAdmin;
use crate::intents::tools::{Caller, IntentTool, ReplyTo, ToolRefusal};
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
        let caller = Caller::new(&open.store, request.context(), settings, reply_to);
        IntentTool::named(name)?.run(&caller, json)
    }

    pub fn intent_admin<'a>(&self, setup: &'a Setup, clock: &'a Clock) -> IntentAdmin<'a> {
        self.intents.admin(&setup.intents, &setup.config, clock)
    }
}
