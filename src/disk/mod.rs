//! Files: bounded reads, locks, atomic writes, and caches that notice when a file changes.

mod aside;
mod cached;
pub mod config_file;
mod edit;
mod folder;
mod lock;
mod read;
mod stamp;
mod watch;

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use self::aside::move_aside;
pub use self::cached::{Cached, QUICK_BYTES};
pub use self::edit::edit;
pub use self::folder::{Change, Folder, Name, Rules, Suspect};
pub use self::lock::{Access, FolderLock, create_folder, is_writable, rename, sync};
pub use self::read::{Text, encode, open, read, read_bytes, resolve_inside};
pub use self::stamp::{Stamp, modified};
pub use self::watch::{Wake, Watch};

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

/// Where a call runs. A call is tried on the event loop first, and again on a worker if it answers
/// `Slow`, so it must change nothing that matters before it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// On the event loop: memory, a few `stat`s and a few small reads.
    Quick,
    /// On a worker: it may scan, write and wait.
    Patient,
}

/// The work is too much for the event loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slow;

impl Pace {
    /// Goes before a scan, a write or a wait.
    pub fn may_wait(self) -> Result<(), Slow> {
        if self == Self::Patient {
            Ok(())
        } else {
            Err(Slow)
        }
    }

    pub fn lock<T>(
        self,
        mutex: &parking_lot::Mutex<T>,
    ) -> Result<parking_lot::MutexGuard<'_, T>, Slow> {
        match self {
            Self::Quick => mutex.try_lock().ok_or(Slow),
            Self::Patient => Ok(mutex.lock()),
        }
    }
}

/// Runs `work` where it may wait.
pub fn patiently<T>(work: impl FnOnce(Pace) -> Result<T, Slow>) -> T {
    work(Pace::Patient).expect("only a quick call can be too slow")
}
