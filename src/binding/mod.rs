//! What JavaScript sees. The doc comments here become `index.d.ts`.

mod task;
pub mod values;

use std::sync::Arc;

use napi::bindgen_prelude::*;
use napi_derive::napi;

use self::task::{Answer, failure};
use self::values::{HostFacts, LogLine, LongString};
use crate::engine::{Engine, Request, Setup};
use crate::host::HostPaths;
use crate::turn;
use crate::util::event_loop;
use crate::util::time::Clock;

/// Owns every cache. A process needs one.
#[napi]
pub struct Clawbrief {
    engine: Arc<Engine>,
    directory: Arc<crate::cli::LastDirectory>,
}

// napi-derive must meet the class before its methods, so these come after it.
pub mod cli;
pub mod continuity;
pub mod facts;
pub mod guard;
pub mod intents;
pub mod page;
pub mod page_access;
pub mod profiles;
pub mod runs;
pub mod runtimes;
pub mod sources;
pub mod speakers;

#[napi]
impl Clawbrief {
    #[napi(constructor, catch_unwind)]
    pub fn new() -> Self {
        // Node may unload an addon when the worker that loaded it ends, and the engine's threads
        // outlive that.
        retain_current_module_for_unload_safety();
        Self {
            engine: Arc::new(Engine::new(true)),
            directory: Arc::default(),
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
        facts: HostFacts,
        message: Option<String>,
    ) -> Result<Answer<'env, Option<LongString>>> {
        let engine = self.engine.clone();
        let setup = self.setup(&facts)?;
        let message = message.as_deref();
        let request =
            engine.begin_prompt(setup, facts.into(), message.unwrap_or_default(), message);
        task::read(env, move || {
            Ok(engine.prompt(&request)?.prompt().map(LongString::Own))
        })
    }

    /// Reads the host's config file if it has changed, for a call whose facts say `isConfigRead`.
    /// That call reports any fault in the file.
    #[napi(catch_unwind, ts_return_type = "void | Promise<void>")]
    pub fn read_config_file<'env>(&self, env: &'env Env) -> Result<Answer<'env, ()>> {
        let engine = self.engine.clone();
        let places = HostPaths::current();
        task::read(env, move || engine.setups.read_file(&places))
    }

    /// Resolves once every earlier call has ended, and all that they noted is on disk. No vector is
    /// written after that, until the next start or search.
    #[napi(catch_unwind, ts_return_type = "void | Promise<void>")]
    pub fn finish_writes<'env>(&self, env: &'env Env) -> Result<Answer<'env, ()>> {
        let engine = self.engine.clone();
        let earlier = task::TASKS.so_far();
        task::write(env, move || {
            earlier.wait()?;
            engine.recall.stop_writing()?;
            if !engine.history.is_saved() {
                event_loop::may_block()?;
                engine.history.flush();
            }
            if engine.guard.copies.are_any() || !engine.continuity.is_saved() {
                event_loop::may_block()?;
                engine.guard.copies.remove_all();
                engine.continuity.flush();
            }
            Ok(())
        })
    }

    /// The log lines that have gathered since the last call.
    #[napi(catch_unwind)]
    pub fn take_log(&self) -> Vec<LogLine> {
        let entries = self.engine.log.take().into_iter().chain(task::LOG.take());
        entries.map(Into::into).collect()
    }

    /// Logs a fault of the JavaScript side, once.
    #[napi(catch_unwind)]
    pub fn report(&self, message: String) {
        self.engine.log.warn_once(message);
    }

    fn setup(&self, facts: &HostFacts) -> Result<Arc<Setup>> {
        let setup = match facts.is_config_read {
            Some(true) => self.engine.setups.last_read(&self.engine.log),
            _ => self.engine.setup(facts.config.as_deref()),
        };
        setup.map_err(failure)
    }

    fn request(&self, facts: HostFacts) -> Result<(Arc<Engine>, Request)> {
        self.request_with(facts, |facts| facts)
    }

    fn request_with(
        &self,
        facts: HostFacts,
        amend: impl FnOnce(turn::HostFacts) -> turn::HostFacts,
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
