//! Moves whole folders, so that the host sees each one complete or not at all. No file is written
//! into, which would crash a gateway that has it loaded.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::disk::{self, Access, At, Result};

/// Whether anything has this name, even a link to nothing.
pub fn exists(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok()
}

pub fn relocate(from: &Path, to: &Path) -> Result<()> {
    if exists(to) {
        return Err(io::Error::from(ErrorKind::AlreadyExists)).at(to);
    }
    disk::create_folder(&to.with_file_name(""), Access::Usual)?;
    match disk::rename(from, to) {
        Err(error) if error.kind() == ErrorKind::CrossesDevices => copy_across(from, to),
        result => result.at(from),
    }
}

/// Gives each of two folders the other's name. `spare` is the one that nobody is using.
pub fn swap(spare: &Path, used: &Path) -> Result<()> {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if renameat_with(CWD, spare, CWD, used, RenameFlags::EXCHANGE).is_ok() {
            return Ok(());
        }
    }
    let aside = spare.with_extension("replaced");
    relocate(used, &aside)?;
    if let Err(error) = relocate(spare, used) {
        return relocate(&aside, used).and(Err(error));
    }
    relocate(&aside, spare)
}

/// A move to another disk. The halfway states lie one level deeper than the host looks.
fn copy_across(from: &Path, to: &Path) -> Result<()> {
    let hidden = |beside: &Path| -> Result<PathBuf> {
        let folder = beside.with_file_name(".clawbrief-moving");
        disk::optional(fs::remove_dir_all(&folder).at(&folder))?;
        disk::create_folder(&folder, Access::Usual).map(|()| folder)
    };
    let arriving = hidden(to)?;
    let leaving = hidden(from)?;
    let moved = copy(from, &arriving.join("it"))
        .and_then(|()| disk::rename(arriving.join("it"), to).at(to))
        .and_then(|()| disk::rename(from, leaving.join("it")).at(from));
    for folder in [arriving, leaving] {
        // What cannot be cleared now is cleared by the next move.
        let _ = fs::remove_dir_all(folder);
    }
    moved
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    let about = fs::symlink_metadata(from).at(from)?;
    #[cfg(unix)]
    if about.is_symlink() {
        return std::os::unix::fs::symlink(fs::read_link(from).at(from)?, to).at(to);
    }
    if !about.is_dir() {
        return copy_file(from, to);
    }
    fs::create_dir(to).at(to)?;
    for entry in fs::read_dir(from).at(from)? {
        let name = entry.at(from)?.file_name();
        copy(&from.join(&name), &to.join(&name))?;
    }
    fs::set_permissions(to, about.permissions()).at(to)
}

/// Returns once the copy is on disk.
pub fn copy_file(from: &Path, to: &Path) -> Result<()> {
    disk::create_folder(&to.with_file_name(""), Access::Usual)?;
    let mut source = fs::File::open(from).at(from)?;
    let mut write = || {
        let mut file = fs::File::create_new(to)?;
        file.set_permissions(source.metadata()?.permissions())?;
        io::copy(&mut source, &mut file)?;
        disk::sync(&file)
    };
    write().at(to)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_move_to_another_disk_keeps_links_and_leaves_nothing_behind() {
        let here = tempfile::tempdir().unwrap();
        let there = tempfile::tempdir().unwrap();
        let from = here.path().join("hook");
        let to = there.path().join("kept");
        fs::create_dir_all(from.join("lib")).unwrap();
        fs::write(from.join("lib/a.js"), "a").unwrap();
        std::os::unix::fs::symlink("lib/a.js", from.join("handler.js")).unwrap();
        copy_across(&from, &to).unwrap();
        assert_eq!(
            fs::read_link(to.join("handler.js")).unwrap(),
            Path::new("lib/a.js")
        );
        assert_eq!(fs::read_to_string(to.join("handler.js")).unwrap(), "a");
        assert_eq!(
            [&here, &there].map(|folder| fs::read_dir(folder.path()).unwrap().count()),
            [0, 1]
        );
    }
}
