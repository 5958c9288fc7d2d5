//! Whether folders can be written, and files read.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Diagnosis, Fix, by_hand, command, quoted, set};
use crate::cli::terminal::joined;
use crate::disk;
use crate::engine::Setup;
use crate::identity::Kind;
use crate::profiles::{audit, unknown_senders};

pub fn folders(report: &mut Diagnosis, setup: &Setup, workspaces: &[PathBuf]) {
    writable(report, &setup.config.places.own());
    let written = [
        (Kind::Person, setup.profiles.create_on_miss),
        (
            Kind::Room,
            setup.profiles.create_on_miss || setup.profiles.auto_roster,
        ),
    ];
    for (kind, _) in written.into_iter().filter(|(_, is_written)| *is_written) {
        workspaces
            .iter()
            .for_each(|workspace| writable(report, &setup.profiles.folder(kind).under(workspace)));
    }
}

/// Whether `folder` can be written, or made.
pub fn writable(report: &mut Diagnosis, folder: &Path) {
    let Some((path, about)) = folder
        .ancestors()
        .find_map(|path| Some((path, fs::metadata(path).ok()?)))
    else {
        return;
    };
    let name = quoted(path.display());
    if !about.is_dir() {
        report.problem(
            format_args!("{} is a file, where a folder must be", path.display()),
            command(format_args!("mv {name} {name}.old")),
        );
    } else if !disk::is_writable(path) {
        report.problem(
            format_args!("the folder {} is not writable", path.display()),
            command(format_args!("chmod u+rwx {name}")),
        );
    }
}

pub fn profiles(report: &mut Diagnosis, setup: &Setup, workspaces: &[PathBuf]) {
    for (workspace, kind) in workspaces
        .iter()
        .flat_map(|workspace| [(workspace, Kind::Person), (workspace, Kind::Room)])
    {
        match disk::optional(audit::audit(
            &setup.profiles.folder(kind).under(workspace),
            workspace,
            kind,
            false,
        )) {
            Ok(Some(audit)) => audited(report, setup, audit),
            Ok(None) => {}
            Err(error) => report.problem(
                &error,
                by_hand("make it a folder inside the workspace that the gateway's user can read"),
            ),
        }
    }
    if let Err(error) = unknown_senders::list(&setup.config.places) {
        report.problem(&error, set_aside(&error.path));
    }
}

/// The fix for a damaged file of our own, which is made anew.
pub fn set_aside(file: &Path) -> Fix {
    command(format_args!("mv {0} {0}.damaged", quoted(file.display())))
}

fn audited(report: &mut Diagnosis, setup: &Setup, audit: audit::Audit) {
    if audit.indexed_files > setup.profiles.index.max_files {
        let message = format!(
            "{} holds {} files, so only exact names resolve",
            audit.contacts_dir.display(),
            audit.indexed_files
        );
        report.problem(
            message,
            set(
                "hooks.internal.entries.profile-injector.identityResolution.maxFiles",
                audit.indexed_files * 2,
            ),
        );
    }
    for (id, files) in &audit.explicit_identity_collisions {
        let message = format!(
            "Identity collision: {id} is claimed by {}, so none is used",
            joined(files.iter().map(|file| file.display()))
        );
        report.problem(
            message,
            by_hand(format_args!("remove {id} from all of these files but one")),
        );
    }
    for found in audit.warnings.iter().filter(|found| found.harmful) {
        let file = found.file.display();
        let line = found.warning.line;
        report.problem(
            format_args!("{file}, {}", found.warning),
            by_hand(format_args!("edit {file} at line {line}")),
        );
    }
    let is_reported = |file: &&PathBuf| {
        audit
            .warnings
            .iter()
            .any(|found| found.harmful && found.file == **file)
    };
    for file in audit
        .files_without_resolvable_identity
        .iter()
        .filter(|file| !is_reported(file))
    {
        report.note(
            format_args!("{} has no id, so it is never used", file.display()),
            by_hand("add id: \"channel:id\" to its frontmatter"),
        );
    }
}
