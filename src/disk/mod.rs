//! Files: bounded reads, locks, atomic writes, and caches that notice when a file changes.

mod aside;
mod cached_file;
mod edit;
mod lock;
mod process_marker;
mod read;
mod stamp;
mod watch;
mod watched_folder;
pub mod write_behind;

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use self::aside::move_aside;
pub use self::cached_file::{CachedFile, QUICK_BYTES};
pub use self::edit::edit;
pub use self::lock::{Access, FolderLock, create_folder, is_writable, rename, sync};
pub use self::process_marker::ProcessMarker;
pub use self::read::{Text, encode, from_json, open, read, read_bytes, resolve_inside};
pub use self::stamp::{Stamp, modified};
pub use self::watch::{Wake, Watch};
pub use self::watched_folder::{Change, Name, Rules, Suspect, WatchedFolder};

/// What went wrong, and with which path. The cause never quotes the file.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct Error {
    pub path: PathBuf,
    pub cause: Arc<io::Error>,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// A fault in what the file holds.
    pub fn invalid(path: &Path, cause: impl ToString) -> Self {
        Self {
            path: path.to_owned(),
            cause: Arc::new(io::Error::new(
                io::ErrorKind::InvalidData,
                cause.to_string(),
            )),
        }
    }

    pub fn is_invalid(&self) -> bool {
        self.cause.kind() == io::ErrorKind::InvalidData
    }

    pub fn is_missing(&self) -> bool {
        matches!(
            self.cause.kind(),
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
        )
    }
}

/// Names the path in an I/O error.
pub trait At<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error {
            path: path.to_owned(),
            cause: Arc::new(cause),
        })
    }
}

/// `None` in place of the error for a file that does not exist.
pub fn optional<T>(result: Result<T>) -> Result<Option<T>> {
    result.map(Some).or_else(|error| {
        if error.is_missing() {
            Ok(None)
        } else {
            Err(error)
        }
    })
}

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
    Some(
        path.strip_prefix(root)
            .ok()?
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/"),
    )
}

/// The program `name` on the PATH.
pub fn program(name: &str) -> Option<PathBuf> {
    program_in(&std::env::var_os("PATH")?, name)
}

/// As `program`, for a worker, which must not read the environment while JavaScript may be changing
/// it.
pub fn program_in(folders: &OsStr, name: &str) -> Option<PathBuf> {
    let endings: &[&str] = if cfg!(windows) {
        &[".exe", ".cmd", ""]
    } else {
        &[""]
    };
    let names = |folder: PathBuf| {
        endings
            .iter()
            .map(move |ending| folder.join([name, ending].concat()))
    };
    std::env::split_paths(folders)
        .flat_map(names)
        .find(|program| program.is_file())
}
