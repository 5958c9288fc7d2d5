//! `clawbrief install` and `uninstall`.

use std::io::IsTerminal;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::Serialize;

use super::doctor::{self, Diagnosis};
use super::shell::{as_typed, quoted};
use super::terminal::Page;
use super::{Failure, Invocation, Report};
use crate::host::{Config, HostPaths};
use crate::install::{self, InstallOptions, Package, Plan};

/// Install clawbrief for OpenClaw, or upgrade it, taking over from the extensions that it replaces
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  clawbrief install --dry-run\n  clawbrief install\n  clawbrief install --hooks-only"
)]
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
pub struct Done {
    dry_run: bool,
    changes: Vec<String>,
    notes: Vec<String>,
    backup: Option<PathBuf>,
    /// Its findings do not make the install a failure.
    doctor: Option<Diagnosis>,
    /// The commands that are left to the operator.
    next: Vec<String>,
}

const RESTART: &str = "openclaw gateway restart";

pub fn install(
    invocation: &Invocation,
    InstallArgs {
        hooks_only,
        dry_run,
    }: InstallArgs,
) -> Result<Done, Failure> {
    let (mut done, has_host) = perform(invocation, dry_run, |config| {
        let package = Package::read(&invocation.program.package, &invocation.program.node)?;
        install::plan_install(
            config,
            package,
            InstallOptions {
                hooks_only,
                dry_run,
            },
            Timestamp::now(),
        )
    })?;
    if dry_run {
        return Ok(done);
    }
    done.doctor = Some(doctor::run(invocation)?);
    if !has_host && !hooks_only {
        let command = install::script(&install::target(&HostPaths::current()));
        done.next
            .push(format!("node {} install", quoted(command.display())));
    }
    done.next.extend(
        ["openclaw hooks enable profile-injector", RESTART]
            .map(|line| as_typed(line, &invocation.program)),
    );
    Ok(done)
}

pub fn uninstall(
    invocation: &Invocation,
    UninstallArgs { dry_run }: UninstallArgs,
) -> Result<Done, Failure> {
    let (mut done, _) = perform(invocation, dry_run, |config| {
        install::plan_uninstall(config, Timestamp::now())
    })?;
    done.next.extend(
        done.backup
            .as_ref()
            .map(|_| as_typed(RESTART, &invocation.program)),
    );
    Ok(done)
}

/// Also returns whether `openclaw` was found.
fn perform(
    invocation: &Invocation,
    dry_run: bool,
    plan: impl FnOnce(&Config) -> Result<Plan, install::InstallError>,
) -> Result<(Done, bool), Failure> {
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
    let has_host = plan.has_host();
    let backup = Some(plan.backup).filter(|backup| backup.exists());
    Ok((
        Done {
            dry_run,
            changes: plan.changes,
            notes: plan.notes,
            backup,
            doctor: None,
            next: Vec::new(),
        },
        has_host,
    ))
}

impl From<install::InstallError> for Failure {
    fn from(error: install::InstallError) -> Self {
        Self::Failed(error.to_string())
    }
}

impl Report for Done {
    fn show(&self, page: &mut Page) {
        if self.changes.is_empty() {
            page.line("Nothing to change.");
        }
        page.list(
            if self.dry_run {
                "Without --dry-run, this would"
            } else {
                "Changes"
            },
            &self.changes,
        );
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
