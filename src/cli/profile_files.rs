//! Choosing a person's file and moving it away, for the commands that change profiles.

use std::fs;
use std::path::{Path, PathBuf};

use super::report::Failure;
use super::terminal::joined;
use crate::disk::{self, At};
use crate::host::HostPaths;
use crate::identity::Identity;

/// Moves a profile out of the workspace, and returns where to. Each link to it in its folder goes
/// too.
pub fn move_out(file: &Path, places: &HostPaths) -> disk::Result<PathBuf> {
    let folder = file.with_file_name("");
    let real = dunce::canonicalize(file).at(file)?;
    let names = fs::read_dir(&folder)
        .at(&folder)?
        .flatten()
        .map(|entry| entry.path());
    let leads_there = |name: &PathBuf| {
        name.is_symlink() && dunce::canonicalize(name).is_ok_and(|end| end == real)
    };
    let links: Vec<_> = names.filter(leads_there).collect();
    let moved = disk::move_aside(file, &places.removed())?;
    for link in &links {
        disk::optional(fs::remove_file(link).at(link))?;
    }
    Ok(moved)
}

/// The one file among `files`, if there is any.
pub fn only_file(id: &Identity, mut files: Vec<PathBuf>) -> Result<Option<PathBuf>, Failure> {
    if files.len() > 1 {
        let files = joined(files.iter().map(|file| file.display()));
        return Err(Failure::Failed(format!(
            "several files claim {id}: {files}; take it out of all but one"
        )));
    }
    Ok(files.pop())
}
