//! Spelling and resolving paths. None of it opens a file, so the event loop may use it.

use std::ffi::OsStr;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use super::{At, Error, Result};

/// `root` and then `name`, which has `/` between its parts, spelled as this system spells paths.
pub fn join(root: &Path, name: &str) -> PathBuf {
    if cfg!(windows) {
        root.join(name.replace('/', "\\"))
    } else {
        root.join(name)
    }
}

/// The name that `join` turns into `path`, if that is under `root`.
pub fn name_under(root: &Path, path: &Path) -> Option<String> {
    let name = path.strip_prefix(root).ok()?.to_string_lossy();
    Some(name.replace(MAIN_SEPARATOR, "/"))
}

/// The program `name` on the PATH.
pub fn program(name: &str) -> Option<PathBuf> {
    program_in(&std::env::var_os("PATH")?, name)
}

/// As `program`, for a worker, which must not read the environment while JavaScript may be changing
/// it.
pub fn program_in(folders: &OsStr, name: &str) -> Option<PathBuf> {
    which::which_in_global(name, Some(folders)).ok()?.next()
}

/// Where `path` really is, if no link takes it out of `boundary`.
pub fn resolve_inside(path: &Path, boundary: &Path) -> Result<PathBuf> {
    // On Windows a long path keeps its `\\?\` and a short one can lose it, so compare before
    // simplifying.
    let real = path.canonicalize().at(path)?;
    if real.starts_with(boundary.canonicalize().at(boundary)?) {
        return Ok(dunce::simplified(&real).to_owned());
    }
    Err(Error::invalid(
        path,
        format!("a link leads out of {}", boundary.display()),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_path_is_inside_a_short_one() {
        let boundary = tempfile::tempdir().unwrap();
        let path = boundary.path().join("a".repeat(250));
        std::fs::write(&path, "").unwrap();
        assert_eq!(
            resolve_inside(&path, boundary.path()).unwrap().file_name(),
            path.file_name()
        );
    }
}
