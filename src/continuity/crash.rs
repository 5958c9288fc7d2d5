//! Tells a crash from a clean stop. A gateway locks a marker for as long as it runs, and removes it
//! when it stops. So a marker that nobody has locked was left by a crash, and no reload or other
//! process can be taken for one.

use std::fs::{self, File, OpenOptions};
use std::path::{Path, PathBuf};

use fs4::{FileExt, TryLockError};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::state_dir::StateDir;
use crate::disk::{self, Access, At, FolderLock};

const MARKER: &str = "gateway.running";

/// Nothing is written while a gateway is idle, so the moment itself is not known.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Crash {
    /// The last sign of life.
    pub after: Timestamp,
    /// When the crash was found. It also tells one crash from another.
    pub before: Timestamp,
}

/// The marker, locked by this process.
pub struct Marker {
    path: PathBuf,
    file: File,
}

impl Marker {
    /// `None` if another process holds it. Any crash must have been dealt with under the same
    /// `lock`.
    pub fn place(dir: &StateDir, lock: &FolderLock) -> disk::Result<Option<Self>> {
        let path = dir.folder.join(MARKER);
        // A disk with no room for a byte can mostly still take an empty file.
        lock.create(MARKER, b"", Access::OwnerOnly)?;
        Self::take(&path)
    }

    /// The marker that a crash left, and what is known of that crash.
    pub fn abandoned(
        dir: &StateDir,
        _: &FolderLock,
        now: Timestamp,
    ) -> disk::Result<Option<(Self, Crash)>> {
        let Some(marker) = disk::optional(Self::take(&dir.folder.join(MARKER)))?.flatten() else {
            return Ok(None);
        };
        let written = [&marker.path, &dir.recaps].map(|path| disk::modified(path));
        let after = written
            .into_iter()
            .flatten()
            .max()
            .map_or(now, |after| after.min(now));
        Ok(Some((marker, Crash { after, before: now })))
    }

    fn take(path: &Path) -> disk::Result<Option<Self>> {
        // NFS grants an exclusive lock only on a file that is open for writing.
        let writable = OpenOptions::new().read(true).write(true).open(path);
        // A read-only disk, which a crash can leave, opens none that way.
        Self::lock(
            writable.or_else(|_| disk::open(path, u64::MAX).map(|(file, _)| file))?,
            path,
        )
    }

    fn lock(file: File, path: &Path) -> disk::Result<Option<Self>> {
        match FileExt::try_lock(&file) {
            // A gateway that has stopped since the file was opened has removed it, and left its
            // lock free.
            Ok(()) => Ok(path.exists().then(|| Self {
                path: path.to_owned(),
                file,
            })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error).at(path),
        }
    }

    /// The lock goes last, so that nobody finds the marker without it. One that cannot be removed
    /// stays `held`.
    pub fn remove(held: &mut Option<Self>) -> disk::Result<()> {
        if let Some(Self { path, .. }) = held {
            disk::optional(fs::remove_file(&path).at(path))?;
        }
        *held = None;
        Ok(())
    }
}

impl Drop for Marker {
    fn drop(&mut self) {
        // A child that the gateway is spawning shares the descriptor for a moment.
        let _ = FileExt::unlock(&self.file);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stop_while_another_process_looks_is_no_crash() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(MARKER);
        fs::write(&path, "").unwrap();
        let running = Marker::take(&path).unwrap().unwrap();
        assert!(Marker::take(&path).unwrap().is_none());
        let opened = File::open(&path).unwrap();
        Marker::remove(&mut Some(running)).unwrap();
        assert!(Marker::lock(opened, &path).unwrap().is_none());
    }
}
