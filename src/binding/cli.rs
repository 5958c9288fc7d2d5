//! The command line, and `/brief` in a chat.

use napi::bindgen_prelude::*;
use napi_derive::napi;

use super::Clawbrief;
use super::task::{self, Answer};
use super::values::Facts;
use crate::cli;
use crate::config::Places;

/// What the command needs to know about the process that runs it.
#[napi(object, object_to_js = false)]
pub struct Program {
    /// The file name of the addon that was loaded.
    pub addon: String,
    /// The folder of the package.
    pub package: String,
    pub node: String,
}

#[napi(object, object_from_js = false)]
pub struct CommandOutput {
    pub stdout: String,
    pub stderr: String,
    pub code: u8,
}

/// Runs `clawbrief` with `args`.
#[napi(catch_unwind)]
pub fn run_command(args: Vec<String>, program: Program) -> CommandOutput {
    let program = cli::Program {
        package: program.package.into(),
        addon: program.addon,
        node: program.node.into(),
    };
    let cli::Output {
        stdout,
        stderr,
        code,
    } = cli::run(args, program);
    CommandOutput {
        stdout,
        stderr,
        code,
    }
}

/// The state folder that `OPENCLAW_PROFILE` selects, where that is not the one in use.
#[napi(catch_unwind)]
pub fn profile_state() -> Option<String> {
    let Places {
        state,
        profile_state,
        ..
    } = Places::current();
    (profile_state != state).then(|| profile_state.to_string_lossy().into_owned())
}

/// The file from which the host fills in its environment, if there is one.
#[napi(catch_unwind)]
pub fn env_file() -> Option<String> {
    let file = Places::current().state.join(".env");
    file.is_file().then(|| file.to_string_lossy().into_owned())
}

#[napi]
impl Clawbrief {
    /// The reply to `/brief`.
    #[napi(catch_unwind, ts_return_type = "string | Promise<string>")]
    pub fn who_am_i<'env>(&self, env: &'env Env, facts: Facts) -> Result<Answer<'env, String>> {
        let (engine, request) = self.request(facts)?;
        task::read(env, move |pace| engine.who_am_i(&request, pace))
    }
}
