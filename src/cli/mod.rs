//! The `clawbrief` command: its arguments, and the way from them to output and an exit code.
//!
//! Each command has a file of its name, with its arguments, its `run` and its report. They share
//! `invocation` and `report`, the operations `add`, `owner` and `settings_file`, and the helpers
//! `names`, `newcomers`, `questions`, `searched_folder`, `shell` and `terminal`.
//! `page` gives the same operations to the Control UI, and `revisions` says when to ask again.

mod add;
mod audit;
mod circles;
mod doctor;
mod explain;
mod forget;
mod history;
mod index;
mod install;
mod intents;
mod intents_test;
mod invocation;
mod link;
mod model;
mod names;
mod newcomers;
mod notes;
mod owner;
pub mod page;
mod people;
mod questions;
mod recall;
mod report;
mod revisions;
mod rooms;
mod searched_folder;
mod settings_file;
mod setup;
mod shell;
mod sources;
mod terminal;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

pub use self::invocation::{InGateway, Invocation, LastDirectory, RunningPackage};
pub use self::report::Printed;
use crate::util::command_name;

const EXAMPLES: &str = "\
Examples:
  clawbrief setup
  clawbrief doctor
  clawbrief people
  clawbrief explain Marit --message \"when is the boiler due?\"
  clawbrief link Marit whatsapp:+12025550141

Exit codes: 0 fine, 1 a finding or a failure, 2 a wrong call.";

/// See what an OpenClaw agent is told and why, and fix it. No gateway needs to be running.
#[derive(Parser)]
#[command(name = "clawbrief", no_binary_name = true)]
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
    Setup(setup::SetupArgs),
    Explain(explain::ExplainArgs),
    History(history::HistoryArgs),
    Doctor(doctor::DoctorArgs),
    People(people::PeopleArgs),
    Rooms(rooms::RoomsArgs),
    Circles(circles::CirclesArgs),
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
    let invocation = Invocation::new(program);
    let parser = Cli::command().bin_name(command_name::get());
    let matches = parser.try_get_matches_from(args);
    let cli = match matches.and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() => return Printed::failed(&error.render().to_string(), 2),
        Err(help) => {
            return Printed {
                stdout: shell::help_as_typed(&help.render().to_string()),
                ..Printed::default()
            };
        }
    };
    let invocation = &invocation.with_options(cli.agent, cli.json);
    match cli.command {
        Command::Explain(args) => invocation.finish(explain::run(invocation, args)),
        Command::History(args) => invocation.finish(history::run(invocation, args)),
        Command::Doctor(_) => invocation.finish_without_warnings(doctor::run(invocation)),
        Command::Setup(_) => invocation.finish(install::finish_and_set_up(invocation)),
        Command::People(args) => match args.action {
            Some(people::Action::Add(args)) => invocation.finish(people::add(invocation, args)),
            Some(people::Action::List) | None => invocation.finish(people::run(invocation)),
        },
        Command::Rooms(args) => match args.action {
            Some(rooms::Action::Add(args)) => invocation.finish(rooms::add(invocation, args)),
            Some(rooms::Action::List) | None => invocation.finish(rooms::list(invocation)),
        },
        Command::Circles(args) => invocation.finish(circles::run(invocation, args)),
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
