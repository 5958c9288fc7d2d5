//! Whether folders can be written, and files read.

use std::fs;
use std::path::{Path, PathBuf};

use super::diagnosis::Diagnosis;
use super::fix::{Fix, by_hand, command, set};
use crate::cli::shell::quoted;
use crate::cli::terminal::joined;
use crate::disk;
use crate::engine::Setup;
use crate::identity::Kind;
use crate::profiles::audit::{self, Audit, FileWarning};
use crate::profiles::unknown_senders;

pub fn folders(report: &mut Diagnosis, setup: &Setup, workspaces: &[PathBuf]) {
    writable(report, &setup.config.places.own());
    let settings = &setup.profiles;
    let mut written = Vec::new();
    if settings.create_on_miss {
        written.push(Kind::Person);
    }
    if settings.create_on_miss || settings.auto_roster {
        written.push(Kind::Room);
    }
    for kind in written {
        for workspace in workspaces {
            writable(report, &settings.folder(kind).under(workspace));
        }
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
    for workspace in workspaces {
        for kind in [Kind::Person, Kind::Room] {
            let folder = setup.profiles.folder(kind).under(workspace);
            let fix = "make it a folder inside the workspace that the gateway's user can read";
            match disk::optional(audit::audit(&folder, workspace, kind, false)) {
                Ok(Some(audit)) => audited(report, setup, audit),
                Ok(None) => {}
                Err(error) => report.problem(&error, by_hand(fix)),
            }
        }
    }
    for kind in [Kind::Person, Kind::Room] {
        if let Err(error) = unknown_senders::list_of(&setup.config.places, kind) {
            report.problem(&error, set_aside(&error.path));
        }
    }
}

/// The fix for a damaged file of our own, which is made anew.
pub fn set_aside(file: &Path) -> Fix {
    command(format_args!("mv {0} {0}.damaged", quoted(file.display())))
}

fn audited(report: &mut Diagnosis, setup: &Setup, audit: Audit) {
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
    for file in &audit.files_without_resolvable_identity {
        let is_reported = |found: &FileWarning| found.harmful && found.file == *file;
        if !audit.warnings.iter().any(is_reported) {
            report.note(
                format_args!("{} has no id, so it is never used", file.display()),
                by_hand("add id: \"channel:id\" to its frontmatter"),
            );
        }
    }
}
