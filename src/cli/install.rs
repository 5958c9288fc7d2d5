//! `clawbrief install` and `uninstall`.

use std::io::IsTerminal;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::Serialize;

use super::doctor::{self, Diagnosis};
use super::invocation::Invocation;
use super::questions::Questions;
use super::report::{CommandReport, Failure};
use super::setup::{self, SetupReport};
use super::shell::{self, RESTART, as_typed};
use super::terminal::Page;
use super::{model, names};
use crate::host::discovery::{self, InstalledCopy};
use crate::host::{Config, HostPaths, command_line};
use crate::identity::Kind;
use crate::install::{self, InstallOptions, Package, Plan};

const INSTALL_EXAMPLES: &str = "\
Examples:
  clawbrief install --dry-run
  clawbrief install
  clawbrief install --hooks-only";

/// Install clawbrief for OpenClaw, or upgrade it, taking over from the extensions that it replaces
#[derive(clap::Args)]
#[command(after_help = INSTALL_EXAMPLES)]
pub struct InstallArgs {
    /// Leave the plugin out: no speaker in shared chats, and no intents
    #[arg(long)]
    hooks_only: bool,
    /// Print the changes and make none
    #[arg(long)]
    dry_run: bool,
}

/// Restore what was there before the install. Profiles, the vault and intents stay
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  clawbrief uninstall --dry-run\n  clawbrief uninstall")]
pub struct UninstallArgs {
    /// Print the changes and make none
    #[arg(long)]
    dry_run: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct InstallReport {
    dry_run: bool,
    changes: Vec<String>,
    notes: Vec<String>,
    backup: Option<PathBuf>,
    /// Its findings do not make the install a failure.
    doctor: Option<Diagnosis>,
    #[serde(skip)]
    setup: Option<SetupReport>,
    /// The commands that are left to the operator.
    next: Vec<String>,
    /// Whether `openclaw` was found.
    #[serde(skip)]
    has_host: bool,
}

pub fn install(invocation: &Invocation, args: InstallArgs) -> Result<InstallReport, Failure> {
    let options = InstallOptions {
        hooks_only: args.hooks_only,
        dry_run: args.dry_run,
    };
    let mut report = put_in_place(invocation, options)?;
    if args.dry_run {
        return Ok(report);
    }
    if let Some(questions) = Questions::open(invocation) {
        // The install stands whatever becomes of the questions.
        match offer_setup(invocation, &questions, report.has_host) {
            Ok(setup) => report.setup = setup,
            Err(failure) => report.notes.push(format!(
                "The setup did not finish ({failure}). `clawbrief setup` goes on with it."
            )),
        }
    }
    if invocation.setup()?.config.household.has_owner() {
        report.notes.retain(|note| note != install::NO_OWNER_NOTE);
    }
    report.doctor = Some(doctor::run(invocation)?);
    if !report.has_host && args.hooks_only {
        let enable = "openclaw hooks enable profile-injector";
        report.next.push(as_typed(enable));
    } else if !report.has_host {
        let installed = command_line::in_package(&command_line::target(&HostPaths::current()));
        report.next.push(format!("{installed} install"));
    }
    report.next.push(as_typed(RESTART));
    Ok(report)
}

fn put_in_place(
    invocation: &Invocation,
    options: InstallOptions,
) -> Result<InstallReport, Failure> {
    let program = &invocation.program;
    perform(invocation, options.dry_run, |config| {
        let package = Package::read(&program.package, &program.addon, &program.node)?;
        install::plan_install(config, package, options, Timestamp::now())
    })
}

/// `clawbrief setup`. Where `openclaw plugins install` has brought clawbrief, it first offers all
/// that the host has left undone.
pub fn finish_and_set_up(invocation: &Invocation) -> Result<SetupReport, Failure> {
    let questions = setup::open_questions(invocation)?;
    let copies = discovery::copies(&invocation.setup()?.config);
    let is_from_host = |copy: &InstalledCopy| copy.is_ours() && copy.was_installed_by_host();
    let question = "OpenClaw has only added the plugin. Finish the install, \
                    which lets it see each turn's messages and add to its prompt?";
    if !(copies.iter().any(is_from_host) && questions.confirm(question, true)?) {
        return setup::ask(invocation, &questions);
    }
    let mut installed = put_in_place(invocation, InstallOptions::default())?;
    // The next question is who the owner is.
    installed
        .notes
        .retain(|note| note != install::NO_OWNER_NOTE);
    questions.show(&installed);
    let mut report = setup::ask(invocation, &questions)?;
    report.next = vec![as_typed(RESTART)];
    Ok(report)
}

/// Where somebody is set up already, or the operator declines, only the model is offered.
fn offer_setup(
    invocation: &Invocation,
    questions: &Questions,
    has_host: bool,
) -> Result<Option<SetupReport>, Failure> {
    let directory = names::directory(invocation)?;
    let has_nobody = directory
        .entries(Kind::Person)
        .all(|one| one.file.is_none());
    let question = "clawbrief is installed. Set up your household now?";
    if has_host && has_nobody && questions.confirm(question, true)? {
        let mut report = setup::ask(invocation, questions)?;
        // The install's own report ends with the restart.
        report.next.clear();
        return Ok(Some(report));
    }
    model::offer(invocation, questions).map(|()| None)
}

pub fn uninstall(invocation: &Invocation, args: UninstallArgs) -> Result<InstallReport, Failure> {
    let mut report = perform(invocation, args.dry_run, |config| {
        install::plan_uninstall(config, Timestamp::now())
    })?;
    if report.backup.is_some() {
        report.next.push(as_typed(RESTART));
    }
    Ok(report)
}

fn perform(
    invocation: &Invocation,
    dry_run: bool,
    plan: impl FnOnce(&Config) -> Result<Plan, install::InstallError>,
) -> Result<InstallReport, Failure> {
    let lock = if dry_run {
        None
    } else {
        Some(install::lock(&HostPaths::current())?)
    };
    let setup = invocation.setup()?;
    invocation.agents(&setup)?;
    let mut plan = plan(&setup.config)?;
    if let Some(lock) = &lock {
        plan.carry_out(lock, |step| {
            if std::io::stderr().is_terminal() {
                eprintln!("{step}");
            }
        })?;
        // The host has gained or lost its `brief`.
        let now = invocation.setup()?;
        shell::choose_command_name(Some(&now.config), &invocation.program.package);
    }
    Ok(InstallReport {
        dry_run,
        has_host: plan.has_host(),
        changes: plan.changes,
        notes: plan.notes,
        backup: Some(plan.backup).filter(|backup| backup.exists()),
        doctor: None,
        setup: None,
        next: Vec::new(),
    })
}

impl From<install::InstallError> for Failure {
    fn from(error: install::InstallError) -> Self {
        Self::Failed(error.to_string())
    }
}

impl CommandReport for InstallReport {
    fn show(&self, page: &mut Page) {
        if self.changes.is_empty() {
            page.line("Nothing to change.");
        }
        let title = if self.dry_run {
            "Without --dry-run, this would"
        } else {
            "Changes"
        };
        page.list(title, &self.changes);
        let backup = self
            .backup
            .iter()
            .map(|backup| format!("The backup is in {}.", backup.display()));
        page.list("Notes", self.notes.iter().cloned().chain(backup));
        if let Some(doctor) = &self.doctor {
            page.heading("Doctor");
            doctor.show(page);
        }
        if let Some(setup) = &self.setup {
            setup.show(page);
        }
        page.list("Now run", &self.next);
    }
}
