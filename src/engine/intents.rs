//! What the plugin's tools and the operator's commands ask about intents.

use serde_json::Value;

use super::{Engine, Request, Setup};
use crate::intents::review::Review;
use crate::intents::tools::{Caller, Refusal, ReplyTo};
use crate::util::time::Clock;

impl Engine {
    /// Runs the tool `name` with the arguments in `json`. It may wait.
    pub fn call_tool(
        &self,
        request: &Request,
        reply_to: &ReplyTo,
        name: &str,
        json: &str,
    ) -> Result<Value, Refusal> {
        let settings = &request.setup.intents;
        Caller::new(
            &self.intents.store(settings),
            request.context(),
            settings,
            reply_to,
        )
        .run(name, json)
    }

    pub fn review_intents<'a>(&self, setup: &'a Setup, clock: &'a Clock) -> Review<'a> {
        self.intents.review(&setup.intents, &setup.config, clock)
    }
}
