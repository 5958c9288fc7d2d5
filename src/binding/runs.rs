//! The plugin's hooks on a message's way to the model.

use napi::bindgen_prelude::*;
use napi_derive::napi;

use super::Clawbrief;
use super::task::{self, Answer};
use super::values::{HostFacts, OwnerNotice};
use crate::engine::{Admission, Gate, Turnaway};
use crate::util::event_loop;

/// What becomes of a message that does not simply go on.
#[napi(object, object_from_js = false)]
#[derive(Default)]
pub struct Holdup {
    /// To send in place of the model's answer. Without it, ask again in a moment.
    pub reply: Option<&'static str>,
    pub notice: Option<OwnerNotice>,
}

#[napi]
impl Clawbrief {
    /// A message has come in. With `isOverdue` it is not asked to wait any longer.
    #[napi(
        catch_unwind,
        ts_return_type = "Holdup | null | Promise<Holdup | null>"
    )]
    pub fn admit<'env>(
        &self,
        env: &'env Env,
        facts: HostFacts,
        message: String,
        is_overdue: bool,
    ) -> Result<Answer<'env, Option<Holdup>>> {
        let engine = self.engine.clone();
        let request = engine.note_message(self.setup(&facts)?, &facts.into());
        task::read(env, move || {
            Ok(match engine.admit(&request, &message, is_overdue)? {
                Admission::Now => None,
                Admission::Later => Some(Holdup::default()),
                Admission::Never(turnaway) => Some(turnaway.into()),
            })
        })
    }

    /// A run is about to get its bootstrap files, whose event does not say whose it is.
    #[napi(catch_unwind)]
    pub fn begin_run(&self, facts: HostFacts, prompt: String) -> Result<()> {
        self.engine
            .begin_run(&*self.setup(&facts)?, facts.into(), &prompt);
        Ok(())
    }

    /// Which of the bootstrap files at `paths` this run may not have.
    #[napi(catch_unwind)]
    pub fn owners_files(&self, facts: HostFacts, paths: Vec<String>) -> Result<Vec<String>> {
        let (engine, request) = self.request(facts)?;
        Ok(engine.owners_files(&request, paths))
    }

    /// A run is about to ask the model.
    #[napi(
        catch_unwind,
        ts_return_type = "Holdup | null | Promise<Holdup | null>"
    )]
    pub fn gate_run<'env>(
        &self,
        env: &'env Env,
        facts: HostFacts,
        system_prompt: String,
        prompt: String,
    ) -> Result<Answer<'env, Option<Holdup>>> {
        let engine = self.engine.clone();
        let request = match engine.gate_run(self.setup(&facts)?, facts.into(), &system_prompt) {
            Gate::Open => return Ok(Either::A(None)),
            Gate::Closed(turnaway) => return Ok(Either::A(Some(turnaway.into()))),
            Gate::Guarded(request) => request,
        };
        task::read_ahead({
            let (engine, request) = (engine.clone(), request.clone());
            move || engine.prepare_guard(&request)
        });
        task::read(env, move || {
            Ok(engine.check_prompt(&request, &prompt)?.map(Into::into))
        })
    }

    #[napi(catch_unwind)]
    pub fn note_subagent(&self, parent_key: String, child_key: String) {
        self.engine.runs.note_subagent(&parent_key, &child_key);
    }

    #[napi(catch_unwind, ts_return_type = "void | Promise<void>")]
    pub fn end_run<'env>(
        &self,
        env: &'env Env,
        run_id: String,
        has_failed: bool,
    ) -> Result<Answer<'env, ()>> {
        self.engine.end_run(&run_id, has_failed);
        if !has_failed {
            self.engine.note_answered(&run_id);
        }
        let engine = self.engine.clone();
        task::write(env, move || {
            if engine.guard.copies.are_any() {
                event_loop::may_block()?;
                engine.guard.copies.remove_old();
            }
            Ok(())
        })
    }
}

impl From<Turnaway> for Holdup {
    fn from(turnaway: Turnaway) -> Self {
        Self {
            reply: Some(turnaway.reply),
            notice: turnaway.notice.map(Into::into),
        }
    }
}
