//! The operations behind the page in the Control UI.

use napi::bindgen_prelude::*;
use napi_derive::napi;

use super::Clawbrief;
use super::cli::Program;
use super::task;
use super::values::ListChange;
use crate::cli;

#[napi(object, object_from_js = false)]
pub struct Operated {
    /// An `Outcome` of `page/api.d.ts`, as JSON. It holds once `changes` are made.
    pub outcome: String,
    pub changes: Vec<ListChange>,
}

#[napi]
impl Clawbrief {
    /// Runs one operation of `page/api.d.ts` on a worker. `args` is JSON. It goes by the config's
    /// file, as a command does, so `readConfigFile` must come first.
    #[napi(catch_unwind, ts_return_type = "Promise<Operated>")]
    pub fn operate<'env>(
        &self,
        env: &'env Env,
        name: String,
        args: String,
        program: Program,
    ) -> Result<Object<'env>> {
        let engine = self.engine.clone();
        let gateway = cli::InGateway {
            setup: engine.setups.last_read(&engine.log),
            directory: self.directory.clone(),
        };
        task::spawn_for_page(env, move || {
            let invocation = cli::Invocation::in_gateway(engine, program.into(), gateway);
            let outcome = cli::page::operate(invocation, &name, &args);
            Ok(Operated {
                outcome: outcome.json,
                changes: outcome.changes.into_iter().map(Into::into).collect(),
            })
        })
    }
}
