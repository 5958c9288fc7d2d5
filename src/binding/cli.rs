//! The command line, and `/brief` in a chat.

use napi::bindgen_prelude::*;
use napi_derive::napi;

use super::Clawbrief;
use super::task::{self, Answer};
use super::values::{HostFacts, ListChange, OwnerNotice};
use crate::cli;
use crate::engine::Engine;
use crate::host::HostPaths;
use crate::util::event_loop;

/// What the command needs to know about the process that runs it.
#[napi(object, object_to_js = false)]
pub struct Program {
    /// The path of the addon that was loaded.
    pub addon: String,
    /// The folder of the package.
    pub package: String,
    pub node: String,
}

impl From<Program> for cli::RunningPackage {
    fn from(program: Program) -> Self {
        Self {
            package: program.package.into(),
            addon: program.addon.into(),
            node: program.node.into(),
        }
    }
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
    let cli::Printed {
        stdout,
        stderr,
        code,
    } = cli::run(args, program.into());
    CommandOutput {
        stdout,
        stderr,
        code,
    }
}

/// The state folder that `OPENCLAW_PROFILE` selects, where that is not the one in use.
#[napi(catch_unwind)]
pub fn profile_state() -> Option<String> {
    let HostPaths {
        state,
        profile_state,
        ..
    } = HostPaths::current();
    (profile_state != state).then(|| profile_state.to_string_lossy().into_owned())
}

/// The file from which the host fills in its environment, if there is one.
#[napi(catch_unwind)]
pub fn env_file() -> Option<String> {
    let file = HostPaths::current().state.join(".env");
    file.is_file().then(|| file.to_string_lossy().into_owned())
}

#[napi(object, object_from_js = false)]
#[derive(Default)]
pub struct ChatReply {
    pub text: String,
    /// To make before the text is sent.
    pub changes: Vec<ListChange>,
    /// To send to a direct chat before that.
    pub aside: Option<OwnerNotice>,
    /// In place of `text`, if `aside` did not go.
    pub if_not_sent: Option<String>,
}

#[napi]
impl Clawbrief {
    /// The reply to `/brief` and its `args`.
    #[napi(catch_unwind, ts_return_type = "ChatReply | Promise<ChatReply>")]
    pub fn chat_command<'env>(
        &self,
        env: &'env Env,
        facts: HostFacts,
        args: String,
        account: Option<String>,
    ) -> Result<Answer<'env, ChatReply>> {
        let (engine, request) = self.request(facts)?;
        if args.trim().is_empty() {
            return task::read(env, move || {
                Ok(ChatReply {
                    text: engine.who_am_i(&request)?,
                    ..ChatReply::default()
                })
            });
        }
        engine.cancel_codes_seen(&request, &args);
        if Engine::is_own_command(&args) {
            return task::write(env, move || {
                event_loop::may_block()?;
                let reply = engine.own_command(&request, account.as_deref(), &args);
                Ok(ChatReply {
                    text: reply.text,
                    changes: Vec::new(),
                    aside: reply.aside.map(Into::into),
                    if_not_sent: reply.if_not_sent,
                })
            });
        }
        task::read(env, move || {
            let reply = engine.owners_command(&request, &args)?;
            Ok(ChatReply {
                text: reply.text,
                changes: reply.changes.into_iter().map(Into::into).collect(),
                ..ChatReply::default()
            })
        })
    }
}
