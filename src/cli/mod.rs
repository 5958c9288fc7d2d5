//! The `clawbrief` command: its arguments, and the way from them to output and an exit code.
//!
//! Each command has a file of its name, with its arguments, its `run` and its report. They share
//! `invocation` and `report`, and the helpers `names`, `profile_files`, `searched_folder`, `shell` and
//! `terminal`.

mod audit;
mod doctor;
mod explain;
mod forget;
mod ids;
mod index;
mod install;
mod intents;
mod invocation;
mod link;
mod model;
mod names;
mod notes;
mod people;
mod profile_files;
mod recall;
mod report;
mod searched_folder;
mod shell;
mod sources;
mod terminal;

use clap::{Parser, Subcommand};

use self::invocation::Invocation;
pub use self::invocation::RunningPackage;
pub use self::report::Printed;

const EXAMPLES: &str = "\
Examples:
  clawbrief doctor
  clawbrief people
  clawbrief explain telegram:1001 --message \"when is the boiler due?\"
  clawbrief link telegram:1001 whatsapp:+12025550141

Exit codes: 0 fine, 1 a finding or a failure, 2 a wrong call.";

/// See what an OpenClaw agent is told and why, and fix it. No gateway needs to be running.
#[derive(Parser)]
#[command(name = "clawbrief", bin_name = "clawbrief", no_binary_name = true)]
#[command(version, propagate_version = true, after_help = EXAMPLES)]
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
    Explain(explain::ExplainArgs),
    Doctor(doctor::DoctorArgs),
    People(people::PeopleArgs),
    Link(link::LinkArgs),
    Unlink(link::UnlinkArgs),
    Forget(forget::ForgetArgs),
    Audit(audit::AuditArgs),
    Intents(intents::IntentsArgs),
    Sources(sources::SourcesArgs),
    Index(index::IndexArgs),
    Recall(recall::RecallArgs),
    Notes(notes::NotesArgs),
    Model(model::ModelArgs),
    Install(install::InstallArgs),
    Uninstall(install::UninstallArgs),
}

pub fn run(args: Vec<String>, program: RunningPackage) -> Printed {
    let cli = match Cli::try_parse_from(args) {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() => return Printed::failed(&error.render().to_string(), 2),
        Err(help) => {
            return Printed {
                stdout: help.render().to_string(),
                ..Printed::default()
            };
        }
    };
    let invocation = &Invocation::new(program, cli.agent, cli.json);
    match cli.command {
        Command::Explain(args) => invocation.finish(explain::run(invocation, args)),
        Command::Doctor(_) => invocation.finish_without_warnings(doctor::run(invocation)),
        Command::People(_) => invocation.finish(people::run(invocation)),
        Command::Link(args) => invocation.finish(link::link(invocation, args)),
        Command::Unlink(args) => invocation.finish(link::unlink(invocation, args)),
        Command::Forget(args) => invocation.finish(forget::run(invocation, args)),
        Command::Index(_) => invocation.finish(index::run(invocation)),
        Command::Intents(args) => invocation.finish(intents::run(invocation, args)),
        Command::Sources(args) => invocation.finish(sources::run(invocation, args)),
        Command::Recall(args) => invocation.finish(recall::run(invocation, args)),
        Command::Notes(args) => invocation.finish(notes::run(invocation, args)),
        Command::Model(args) => invocation.finish(model::run(invocation, args)),
        Command::Audit(args) => invocation.finish(audit::run(invocation, args)),
        Command::Install(args) => {
            invocation.finish_without_warnings(install::install(invocation, args))
        }
        Command::Uninstall(args) => invocation.finish(install::uninstall(invocation, args)),
    }
}
