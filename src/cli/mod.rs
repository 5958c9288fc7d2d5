//! The `clawbrief` command: its arguments, and the way from them to output and an exit code.

mod audit;
mod doctor;
mod explain;
mod forget;
mod install;
mod intents;
mod link;
mod people;
mod profile;
mod recall;
mod shell;
mod terminal;

use std::io::IsTerminal;
use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::sync::Arc;

use clap::{Parser, Subcommand};
use serde::Serialize;

use self::terminal::Page;
use crate::disk;
use crate::engine::{Engine, Request, Setup};
use crate::identity::{Identity, Kind};
use crate::turn::{Facts, GATEWAY_CLIENT};
use crate::util::log::{EntryKind, Part};
use crate::util::time::Clock;

const EXAMPLES: &str = "\
Examples:
  clawbrief doctor
  clawbrief people
  clawbrief explain telegram:1001 --message \"when is the boiler due?\"
  clawbrief link telegram:1001 whatsapp:+12025550141

Exit codes: 0 fine, 1 a finding or a failure, 2 a wrong call.";

/// See what an OpenClaw agent is told and why, and fix it. No gateway needs to be running.
#[derive(Parser)]
#[command(name = "clawbrief", version, propagate_version = true, after_help = EXAMPLES, no_binary_name = true, bin_name = "clawbrief")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The agent to look at
    #[arg(long, global = true, value_name = "ID")]
    agent: Option<String>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    Explain(explain::Args),
    Doctor(doctor::Args),
    People(people::Args),
    Link(link::LinkArgs),
    Unlink(link::UnlinkArgs),
    Forget(forget::Args),
    Audit(audit::Args),
    Intents(intents::Args),
    Recall(recall::Args),
    Install(install::InstallArgs),
    Uninstall(install::UninstallArgs),
}

/// What JavaScript knows and Rust does not.
pub struct Program {
    /// The folder of the package that is running.
    pub package: PathBuf,
    /// The file name of the addon that it loaded.
    pub addon: String,
    pub node: PathBuf,
}

#[derive(Default)]
pub struct Output {
    pub stdout: String,
    pub stderr: String,
    pub code: u8,
}

/// What every command works with.
struct Invocation {
    engine: Engine,
    program: Program,
    agent: Option<String>,
    json: bool,
    /// The settings that are ignored, which may be why a result is not the expected one.
    bad_settings: Vec<String>,
    /// `doctor` reports all that would be a warning.
    warns: bool,
}

/// A command's result, for programs and for people.
trait Report: Serialize {
    fn show(&self, page: &mut Page);

    /// False gives exit code 1.
    fn is_fine(&self) -> bool {
        true
    }
}

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error("{0}")]
    Usage(String),
    #[error("{0}")]
    Failed(String),
    #[error(transparent)]
    Disk(#[from] disk::Error),
}

pub fn run(args: Vec<String>, program: Program) -> Output {
    let cli = match Cli::try_parse_from(args) {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() => return failed(&error.render().to_string(), 2),
        Err(help) => {
            return Output {
                stdout: help.render().to_string(),
                ..Output::default()
            };
        }
    };
    let agent = cli.agent.map(|agent| agent.to_lowercase());
    let engine = Engine::new(false);
    // Reading the config logs each bad setting. A command that needs the config reports a failure
    // to read it.
    let _ = engine.setup(None);
    let bad_settings = engine
        .log
        .take()
        .into_iter()
        .map(|line| line.text)
        .collect();
    let warns = !matches!(cli.command, Command::Doctor(_) | Command::Install(_));
    // The process ends next, which frees the caches faster than dropping them would.
    let invocation = &*ManuallyDrop::new(Invocation {
        engine,
        program,
        agent,
        json: cli.json,
        bad_settings,
        warns,
    });
    match cli.command {
        Command::Explain(args) => invocation.finish(explain::run(invocation, args)),
        Command::Doctor(_) => invocation.finish(doctor::run(invocation)),
        Command::People(_) => invocation.finish(people::run(invocation)),
        Command::Link(args) => invocation.finish(link::link(invocation, args)),
        Command::Unlink(args) => invocation.finish(link::unlink(invocation, args)),
        Command::Forget(args) => invocation.finish(forget::run(invocation, args)),
        Command::Intents(args) => invocation.finish(intents::run(invocation, args)),
        Command::Recall(args) => invocation.finish(recall::run(invocation, args)),
        Command::Audit(args) => invocation.finish(audit::run(invocation, args)),
        Command::Install(args) => invocation.finish(install::install(invocation, args)),
        Command::Uninstall(args) => invocation.finish(install::uninstall(invocation, args)),
    }
}

impl Invocation {
    /// The host's config as it is on disk now.
    fn setup(&self) -> Result<Arc<Setup>, Failure> {
        Ok(self.engine.setup(None)?)
    }

    /// The agent named with `--agent`, or else all of them, the default one first.
    fn agents(&self, setup: &Setup) -> Result<Vec<String>, Failure> {
        let known = setup.config.agent_ids();
        match &self.agent {
            None => Ok(known),
            Some(agent) if known.contains(agent) => Ok(vec![agent.clone()]),
            Some(agent) => Err(Failure::Usage(format!(
                "there is no agent '{agent}'; there is: {}",
                known.join(", ")
            ))),
        }
    }

    /// For each of `agents`, a dry run of the operator's turn.
    fn requests(&self) -> Result<Vec<Request>, Failure> {
        let setup = self.setup()?;
        let request = |agent| {
            let session_key = Some(format!("agent:{agent}:main"));
            let channel = Some(GATEWAY_CLIENT.to_owned());
            let facts = Facts {
                session_key,
                channel,
                ..Facts::default()
            };
            Request {
                dry_run: true,
                ..Request::new(setup.clone(), &facts, Clock::system())
            }
        };
        Ok(self.agents(&setup)?.into_iter().map(request).collect())
    }

    /// The workspace of the agent named with `--agent`, or else of the default one.
    fn workspace(&self, setup: &Setup) -> Result<PathBuf, Failure> {
        Ok(setup.config.workspace(&self.agents(setup)?[0]))
    }

    /// What the index could not read since this was last asked, which may be why a profile was not
    /// found.
    fn profile_warnings(&self) -> Vec<String> {
        let entries = self.engine.log.take();
        entries
            .iter()
            .filter(|entry| entry.part == Part::Profiles && entry.kind != EntryKind::LeftOut)
            .map(|entry| entry.message().to_owned())
            .collect()
    }

    fn finish(&self, result: Result<impl Report, Failure>) -> Output {
        let warnings = self
            .bad_settings
            .iter()
            .cloned()
            .chain(self.profile_warnings())
            .filter(|_| self.warns);
        let stderr: String = warnings.map(|line| format!("warning: {line}\n")).collect();
        let report = match result {
            Ok(report) => report,
            Err(failure) => {
                return failed(
                    &format!("{stderr}error: {failure}\n"),
                    1 + u8::from(matches!(failure, Failure::Usage(_))),
                );
            }
        };
        let stdout = if self.json {
            terminal::json(&report)
        } else {
            let colour = std::io::stdout().is_terminal()
                && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
            let mut page = Page::new(colour);
            report.show(&mut page);
            page.into()
        };
        Output {
            stdout,
            stderr,
            code: u8::from(!report.is_fine()),
        }
    }
}

fn failed(message: &str, code: u8) -> Output {
    Output {
        stdout: String::new(),
        stderr: crate::util::text::printable(message).into_owned(),
        code,
    }
}

fn person(text: &str) -> Result<Identity, crate::identity::Invalid> {
    Identity::parse(Kind::Person, text)
}

fn room(text: &str) -> Result<Identity, crate::identity::Invalid> {
    Identity::parse(Kind::Room, text)
}
