//! What JavaScript sees. The doc comments here become `index.d.ts`.

mod task;
pub mod values;

use std::sync::Arc;

use napi::bindgen_prelude::*;
use napi_derive::napi;

use self::task::Answer;
use self::values::{Facts, LogLine, Text};
use crate::engine::{Draft, Engine, Request, Setup};
use crate::turn;
use crate::util::time::Clock;

/// Owns every cache. A process needs one.
#[napi]
pub struct Clawbrief {
    engine: Arc<Engine>,
}

// napi-derive must meet the class before its methods, so these come after it.
pub mod cli;
pub mod continuity;
pub mod guard;
pub mod intents;
pub mod profiles;
pub mod runs;

#[napi]
impl Clawbrief {
    #[napi(constructor, catch_unwind)]
    pub fn new() -> Self {
        // Node may unload an addon when the worker that loaded it ends, and the engine's threads
        // outlive that.
        retain_current_module_for_unload_safety();
        Self {
            engine: Arc::new(Engine::new(true)),
        }
    }

    /// The text to put before the user's message, if there is any.
    #[napi(
        catch_unwind,
        ts_return_type = "string | null | Promise<string | null>"
    )]
    pub fn prompt<'env>(
        &self,
        env: &'env Env,
        facts: Facts,
        message: Option<String>,
    ) -> Result<Answer<'env, Option<Text>>> {
        let engine = self.engine.clone();
        let setup = self.setup(&facts)?;
        let run = engine.begin_run(&setup, facts.into(), message.as_deref().unwrap_or_default());
        engine.guard.arrivals.note_running(&run.turn);
        let mut request = Request::of_turn(setup, run.turn.clone(), Clock::system());
        request.message = message;
        let mut draft = Draft::default();
        task::read(env, move || {
            Ok(engine.prompt(&request, &mut draft)?.prompt().map(Text::Own))
        })
    }

    /// The log lines that have gathered since the last call.
    #[napi(catch_unwind)]
    pub fn take_log(&self) -> Vec<LogLine> {
        self.engine.log.take().into_iter().map(Into::into).collect()
    }

    /// Logs a fault of the JavaScript side, once.
    #[napi(catch_unwind)]
    pub fn report(&self, message: String) {
        self.engine.log.warn_once(message);
    }

    fn setup(&self, facts: &Facts) -> Result<Arc<Setup>> {
        self.engine.setup(facts.config.as_deref()).map_err(failure)
    }

    fn request(&self, facts: Facts) -> Result<(Arc<Engine>, Request)> {
        self.request_with(facts, |facts| facts)
    }

    fn request_with(
        &self,
        facts: Facts,
        amend: impl FnOnce(turn::Facts) -> turn::Facts,
    ) -> Result<(Arc<Engine>, Request)> {
        let setup = self.setup(&facts)?;
        Ok((
            self.engine.clone(),
            Request::new(setup, &amend(facts.into()), Clock::system()),
        ))
    }
}

impl Default for Clawbrief {
    fn default() -> Self {
        Self::new()
    }
}

fn failure(error: impl ToString) -> Error {
    Error::from_reason(error.to_string())
}
