//! Proof that a process is alive: a file that it keeps locked. A pid could be reused, or belong to
//! another container.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

use fs4::{FileExt, TryLockError};

use super::{At, Result, open, optional};

/// A marker that this process has locked. Dropping it frees the lock and leaves the file.
pub struct ProcessMarker {
    path: PathBuf,
    file: File,
}

impl ProcessMarker {
    /// Makes a new marker. It is not flushed, so it may not outlast a power cut.
    pub fn create(path: &Path) -> Result<Self> {
        let file = File::create_new(path).at(path)?;
        FileExt::try_lock(&file).map_err(io::Error::from).at(path)?;
        Ok(Self {
            path: path.to_owned(),
            file,
        })
    }

    /// Locks the marker that is at `path`. `None` if a living process holds it.
    pub fn take(path: &Path) -> Result<Option<Self>> {
        // NFS grants an exclusive lock only on a file that is open for writing.
        let writable = OpenOptions::new().read(true).write(true).open(path);
        // A read-only disk, which a crash can leave, opens none that way.
        let file = writable.or_else(|_| open(path, u64::MAX).map(|(file, _)| file))?;
        Self::lock(file, path)
    }

    fn lock(file: File, path: &Path) -> Result<Option<Self>> {
        match FileExt::try_lock(&file) {
            // A holder that has stopped since the file was opened has removed it, and left its lock
            // free.
            Ok(()) => Ok(path.exists().then(|| Self {
                path: path.to_owned(),
                file,
            })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error).at(path),
        }
    }

    /// Whether a living process holds the marker at `path`. One that cannot be opened may be held.
    pub fn is_held(path: &Path) -> bool {
        match open(path, 0) {
            Ok((file, _)) => FileExt::try_lock_shared(&file).is_err(),
            Err(error) => !error.is_missing(),
        }
    }

    /// Removes the file while it is still locked, so that nobody takes it for a dead process's.
    pub fn remove(&self) -> Result<()> {
        optional(fs::remove_file(&self.path).at(&self.path)).map(drop)
    }
}

impl Drop for ProcessMarker {
    fn drop(&mut self) {
        // A child that the gateway is spawning shares the descriptor for a moment.
        let _ = FileExt::unlock(&self.file);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn is_held_until_its_holder_lets_go() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("marker");
        assert!(!ProcessMarker::is_held(&path));
        let marker = ProcessMarker::create(&path).unwrap();
        assert!(ProcessMarker::is_held(&path));
        drop(marker);
        assert!(path.exists() && !ProcessMarker::is_held(&path));
    }

    #[test]
    fn a_stop_while_another_process_looks_is_no_crash() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("marker");
        fs::write(&path, "").unwrap();
        let running = ProcessMarker::take(&path).unwrap().unwrap();
        assert!(ProcessMarker::take(&path).unwrap().is_none());
        let opened = File::open(&path).unwrap();
        running.remove().unwrap();
        drop(running);
        assert!(ProcessMarker::lock(opened, &path).unwrap().is_none());
    }
}
