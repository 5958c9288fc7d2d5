//! `clawbrief install` and `uninstall`.

use std::io::IsTerminal;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::Serialize;

use super::doctor::{self, Diagnosis};
use super::invocation::Invocation;
use super::model;
use super::report::{CommandReport, Failure};
use super::shell::{as_typed, quoted};
use super::terminal::Page;
use crate::host::{Config, HostPaths};
use crate::install::{self, InstallOptions, Package, Plan};
use crate::recall::model::Model;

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
    /// The commands that are left to the operator.
    next: Vec<String>,
    /// Whether `openclaw` was found.
    #[serde(skip)]
    has_host: bool,
}

const RESTART: &str = "openclaw gateway restart";

pub fn install(invocation: &Invocation, args: InstallArgs) -> Result<InstallReport, Failure> {
    let program = &invocation.program;
    let options = InstallOptions {
        hooks_only: args.hooks_only,
        dry_run: args.dry_run,
    };
    let mut report = perform(invocation, args.dry_run, |config| {
        let package = Package::read(&program.package, &program.node)?;
        install::plan_install(config, package, options, Timestamp::now())
    })?;
    if args.dry_run {
        return Ok(report);
    }
    offer_model(invocation, &mut report)?;
    report.doctor = Some(doctor::run(invocation)?);
    if !report.has_host && !args.hooks_only {
        let script = install::script(&install::target(&HostPaths::current()));
        report
            .next
            .push(format!("node {} install", quoted(script.display())));
    }
    for line in ["openclaw hooks enable profile-injector", RESTART] {
        report.next.push(as_typed(line, program));
    }
    Ok(report)
}

/// The install stands whatever becomes of the download. Without a model, the doctor's report gives
/// the command.
fn offer_model(invocation: &Invocation, report: &mut InstallReport) -> Result<(), Failure> {
    let setup = invocation.setup()?;
    let folder = &setup.config.places.model;
    if setup.recall.max_results == 0
        || Model::check(folder).is_ok()
        || !model::is_wanted(invocation)
    {
        return Ok(());
    }
    match model::install(invocation, None) {
        Ok(_) => report
            .changes
            .push(format!("install the model in {}", folder.display())),
        Err(failure) => {
            let failure = failure.to_string();
            let cause = failure.lines().next().unwrap_or_default();
            report
                .notes
                .push(format!("The model was not installed: {cause}."));
        }
    }
    Ok(())
}

pub fn uninstall(invocation: &Invocation, args: UninstallArgs) -> Result<InstallReport, Failure> {
    let mut report = perform(invocation, args.dry_run, |config| {
        install::plan_uninstall(config, Timestamp::now())
    })?;
    if report.backup.is_some() {
        report.next.push(as_typed(RESTART, &invocation.program));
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
    }
    Ok(InstallReport {
        dry_run,
        has_host: plan.has_host(),
        changes: plan.changes,
        notes: plan.notes,
        backup: Some(plan.backup).filter(|backup| backup.exists()),
        doctor: None,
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
        page.list("Now run", &self.next);
    }
}
