//! `before_prompt_build` on a runtime other than the embedded one.

use napi::bindgen_prelude::*;
use napi_derive::napi;

use super::Clawbrief;
use super::task::{self, Answer};
use super::values::{HostFacts, OwnerNotice};
use crate::engine::History;
use crate::host::{self, Runtime};
use crate::turn;

/// What the event shows of its runtime.
#[napi(object, object_to_js = false)]
pub struct RuntimeSigns {
    /// The context's `modelProviderId`.
    pub provider: Option<String>,
    pub has_project_keys: bool,
    pub has_trace: bool,
    pub has_current_message: bool,
}

/// What the event shows of its session.
#[napi(object, object_to_js = false)]
pub struct KeptSession {
    pub signs: RuntimeSigns,
    /// The event's `prompt`, whole.
    pub prompt: String,
    /// How many messages the event has.
    pub messages: u32,
    /// The total of the last reply's usage.
    pub tokens: Option<f64>,
    /// How many instances of the plugin have briefed such a run before this one did.
    pub instance: u32,
}

/// The hook's answer, and what to tell an owner.
#[napi(object, object_from_js = false)]
pub struct KeptAnswer {
    pub prepend_context: Option<String>,
    pub append_system_context: Option<String>,
    pub tools_allow: Option<Vec<String>>,
    pub notice: Option<OwnerNotice>,
}

#[napi]
impl Clawbrief {
    /// Whether `keptPrompt` is to be asked in place of `prompt`.
    #[napi(catch_unwind)]
    pub fn keeps_text(&self, signs: RuntimeSigns) -> bool {
        signs.runtime().keeps_text()
    }

    #[napi(catch_unwind, ts_return_type = "KeptAnswer | Promise<KeptAnswer>")]
    pub fn kept_prompt<'env>(
        &self,
        env: &'env Env,
        facts: HostFacts,
        session: KeptSession,
        message: Option<String>,
    ) -> Result<Answer<'env, KeptAnswer>> {
        let engine = self.engine.clone();
        let setup = self.setup(&facts)?;
        let facts = turn::HostFacts {
            runtime: session.signs.runtime(),
            ..facts.into()
        };
        let request = engine.begin_prompt(setup, facts, &session.prompt, message.as_deref());
        let history = History {
            messages: session.messages as usize,
            tokens: session.tokens.map(|tokens| tokens as u64),
        };
        task::read(env, move || {
            let mut kept = engine.kept_prompt(&request, history, &session.prompt)?;
            kept.mark_instance(request.turn.runtime, session.instance);
            Ok(KeptAnswer {
                prepend_context: kept.briefing.prompt(),
                append_system_context: kept.briefing.system_prompt(),
                tools_allow: kept.tools,
                notice: kept.turnaway.and_then(|it| it.notice).map(Into::into),
            })
        })
    }

    /// What the rest of a prompt's line from an `@` on becomes. `facts` need only the trace.
    #[napi(catch_unwind)]
    pub fn checked_mentions(&self, facts: HostFacts, line: String) -> Result<String> {
        let trace = facts.trace.as_deref();
        Ok(self
            .engine
            .checked_mentions(&self.setup(&facts)?, trace, line))
    }
}

impl RuntimeSigns {
    fn runtime(&self) -> Runtime {
        Runtime::shown_by(host::RuntimeSigns {
            provider: self.provider.as_deref(),
            has_project_keys: self.has_project_keys,
            has_trace: self.has_trace,
            has_current_message: self.has_current_message,
        })
    }
}
