//! An I/O error that names its path.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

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
    match result {
        Err(error) if error.is_missing() => Ok(None),
        other => other.map(Some),
    }
}
