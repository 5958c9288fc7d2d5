//! Whether anybody is set up, and whether a profile stands where it is not read.

use std::path::{Path, PathBuf};

use super::diagnosis::Diagnosis;
use super::fix::{by_hand, command};
use crate::cli::shell::quoted;
use crate::engine::{Engine, Setup};
use crate::identity::Kind;
use crate::profiles::admin::ProfileAdmin;
use crate::profiles::subfolders;

pub fn check(report: &mut Diagnosis, engine: &Engine, setup: &Setup, workspaces: &[PathBuf]) {
    let mut has_anybody = false;
    for workspace in workspaces {
        let admin = engine.profile_admin(setup, workspace);
        has_anybody |= admin
            .files(Kind::Person)
            .values()
            .any(|ids| !ids.is_empty());
        in_subfolders(report, &admin, Kind::Person);
        in_subfolders(report, &admin, Kind::Room);
    }
    if !has_anybody && setup.profiles.enabled {
        report.has_nobody = true;
        report.note(
            "nobody has a profile, so the agent recognises nobody",
            by_hand("run `clawbrief setup` in a terminal, or `clawbrief people add <name> <id>`"),
        );
    }
}

fn in_subfolders(report: &mut Diagnosis, admin: &ProfileAdmin, kind: Kind) {
    let folder_of = |kind| admin.settings.folder(kind).under(admin.workspace);
    let folder = folder_of(kind);
    let is_read = |inner: &Path| inner == folder_of(Kind::Person) || inner == folder_of(Kind::Room);
    for (file, id) in subfolders::unread_profiles(&folder, kind, is_read) {
        let message = format!("{} is in a subfolder, where it is not read", file.display());
        let target = folder.join(file.file_name().unwrap_or_default());
        if let Some(used) = admin.files_with(kind, &id).first() {
            report.note(
                format_args!("{message}; {id} gets {}", used.display()),
                by_hand("merge the two, or start the subfolder's name with _ if it is an archive"),
            );
        } else if target.exists() {
            let step = format_args!("move it to {} under another name", folder.display());
            report.problem(message, by_hand(step));
        } else {
            let paths = [file, target].map(|path| quoted(path.display()));
            report.problem(message, command(format_args!("mv -n {}", paths.join(" "))));
        }
    }
}
