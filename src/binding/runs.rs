//! The plugin's hooks on a message's way to the model.

use napi::bindgen_prelude::*;
use napi_derive::napi;

use super::Clawbrief;
use super::task::{self, Answer};
use super::values::{Facts, OwnerNotice};
use crate::engine::{Admission, Gate, Turnaway};
use crate::guard::prompt;
use crate::util::event_loop;

/// What becomes of a message that does not simply go on.
#[napi(object, object_from_js = false)]
pub struct Holdup {
    /// To send in place of the model's answer. Without it, ask again in a moment.
    pub reply: Option<&'static str>,
    pub notice: Option<OwnerNotice>,
}

#[napi]
impl Clawbrief {
    /// A message has come in. With `isOverdue` it is not asked to wait any longer.
    #[napi(catch_unwind)]
    pub fn admit(&self, facts: Facts, message: String, is_overdue: bool) -> Result<Option<Holdup>> {
        let setup = self.setup(&facts)?;
        Ok(
            match self
                .engine
                .admit(setup, &facts.into(), &message, is_overdue)
            {
                Admission::Now => None,
                Admission::Later => Some(Holdup {
                    reply: None,
                    notice: None,
                }),
                Admission::Never(turnaway) => Some(turnaway.into()),
            },
        )
    }

    /// A run is about to get its bootstrap files, whose event does not say whose it is.
    #[napi(catch_unwind)]
    pub fn begin_run(&self, facts: Facts, prompt: String) -> Result<()> {
        self.engine
            .begin_run(&*self.setup(&facts)?, facts.into(), &prompt);
        Ok(())
    }

    /// Which of the bootstrap files at `paths` this run may not have.
    #[napi(catch_unwind)]
    pub fn owners_files(&self, facts: Facts, paths: Vec<String>) -> Result<Vec<String>> {
        let (engine, request) = self.request(facts)?;
        let is_dropping = engine.drops_owners_files(&request);
        Ok(paths
            .into_iter()
            .filter(|path| is_dropping && prompt::is_owners_file(path))
            .collect())
    }

    /// A run is about to ask the model.
    #[napi(catch_unwind)]
    pub fn gate_run(&self, facts: Facts, system_prompt: String) -> Result<Option<Holdup>> {
        let setup = self.setup(&facts)?;
        let engine = self.engine.clone();
        Ok(match engine.gate_run(setup, facts.into(), &system_prompt) {
            Gate::Open => None,
            Gate::Guarded(request) => {
                task::read_ahead(move || engine.prepare_guard(&request));
                None
            }
            Gate::Closed(turnaway) => Some(turnaway.into()),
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
