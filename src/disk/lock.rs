//! The lock on a folder, which `write` and `edit` need. It dies with its process and leaves no file
//! behind.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::blocking::{off_loop, sleep};
use super::{At, Result, platform};

const PATIENCE: Duration = Duration::from_secs(10);
const FIRST_PAUSE: Duration = Duration::from_micros(100);
const LONGEST_PAUSE: Duration = Duration::from_millis(2);

pub struct FolderLock {
    pub(super) folder: PathBuf,
    held: File,
}

impl FolderLock {
    /// Waits for other threads and processes, for a bounded time.
    pub fn acquire(folder: &Path) -> Result<Self> {
        off_loop("lock", folder);
        let began = Instant::now();
        let mut pause = FIRST_PAUSE;
        loop {
            if let Some(held) = platform::when_free(|| platform::try_lock(folder)).at(folder)? {
                let folder = folder.to_owned();
                return Ok(Self { folder, held });
            }
            if began.elapsed() > PATIENCE {
                let seconds = PATIENCE.as_secs();
                let cause = format!("another process has held its lock for {seconds} s");
                return Err(io::Error::new(io::ErrorKind::TimedOut, cause)).at(folder);
            }
            sleep(pause);
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }

    /// Makes a rename or a removal in the folder last.
    pub fn flush(&self) -> Result<()> {
        off_loop("flush", &self.folder);
        platform::sync_folder(&self.held).at(&self.folder)
    }
}

impl Drop for FolderLock {
    fn drop(&mut self) {
        platform::unlock(&self.held);
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::platform::try_lock;
    use super::*;

    #[test]
    fn a_lock_shuts_others_out_and_leaves_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let lock = FolderLock::acquire(folder.path()).unwrap();
        assert!(try_lock(&folder.path().join(".")).unwrap().is_none());
        drop(lock);
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
        assert!(try_lock(folder.path()).unwrap().is_some());
    }
}
