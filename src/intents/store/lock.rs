//! The store's lock: our own, which dies with its process, and inside it the `.lock` folder that
//! other programs know.

#![expect(
    clippy::disallowed_methods,
    reason = "all of it holds a `FolderLock`, which the event loop cannot take"
)]

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::disk::{self, Access, At, Error, FolderLock, Result};
use crate::util::time::Clock;

const LOCK: &str = ".lock";
const META: &str = ".lock/lock.meta";
/// Our `lock.meta` waits here while `.lock` is made or removed, so a crash at any step leaves proof
/// of whose it was.
const STAGED: &str = ".lock.clawbrief";
const HOLDER: &str = "clawbrief";
const STALE: Duration = Duration::from_secs(300);
const MAX_WAIT: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(5);
/// Long enough for another program to write the `lock.meta` of a folder that it has just made.
const GRACE: Duration = Duration::from_millis(100);

pub struct StoreLock {
    folder: PathBuf,
    pub own: FolderLock,
}

/// When this process first and last found the lock taken. Writers share one wait, so a queue of
/// them fails together.
#[derive(Default)]
pub struct LockWait(Option<(Instant, Instant)>);

impl LockWait {
    /// Notes that the lock is taken, and says for how long it has been.
    fn prolong(&mut self) -> Duration {
        let now = Instant::now();
        let first = match self.0 {
            Some((first, last)) if now - last < 5 * GRACE => first,
            _ => now,
        };
        self.0 = Some((first, now));
        now - first
    }
}

impl StoreLock {
    pub fn acquire(folder: &Path, wait: &mut LockWait) -> Result<Self> {
        disk::create_folder(folder, Access::OwnerOnly)?;
        loop {
            let own = FolderLock::acquire(folder)?;
            if take(folder)? {
                wait.0 = None;
                return Ok(Self {
                    folder: folder.to_owned(),
                    own,
                });
            }
            drop(own);
            if wait.prolong() > MAX_WAIT {
                let cause =
                    "another program holds this lock; it counts as abandoned after five minutes";
                return Err(Error::invalid(&folder.join(LOCK), cause));
            }
            disk::sleep(POLL);
        }
    }
}

impl Drop for StoreLock {
    fn drop(&mut self) {
        let staged = self.folder.join(STAGED);
        if disk::rename(self.folder.join(META), &staged).is_ok()
            && fs::remove_dir(self.folder.join(LOCK)).is_ok()
        {
            let _ = fs::remove_file(staged);
        }
    }
}

/// One try. The caller holds our own lock, so a `.lock` of ours can only be left from a crash.
fn take(folder: &Path) -> Result<bool> {
    let [lock, meta, staged] = [LOCK, META, STAGED].map(|name| folder.join(name));
    if let Ok(found) = fs::symlink_metadata(&lock) {
        if !is_abandoned(folder, &found) {
            disk::optional(fs::remove_file(&staged).at(&staged))?;
            return Ok(false);
        }
        // The proof must outlast the folder here too.
        fs::write(&staged, "").at(&staged)?;
        let removed = if found.is_dir() {
            fs::remove_dir_all(&lock)
        } else {
            fs::remove_file(&lock)
        };
        disk::optional(removed.at(&lock))?;
    }
    let ours = json!({
        "pid": std::process::id(),
        "startedAt": Clock::system().now.as_millisecond(),
        "holder": HOLDER,
    });
    let made = fs::write(&staged, ours.to_string()).and_then(|()| fs::create_dir(&lock));
    match made {
        Ok(()) => disk::rename(&staged, &meta).at(&meta).map(|()| true),
        Err(error) => {
            let _ = fs::remove_file(&staged);
            if error.kind() == ErrorKind::AlreadyExists {
                Ok(false)
            } else {
                Err(error).at(&lock)
            }
        }
    }
}

/// Whether the `.lock` that was `found` is ours or stale.
fn is_abandoned(folder: &Path, found: &fs::Metadata) -> bool {
    let meta = folder.join(META);
    let has_crashed = folder.join(STAGED).exists();
    if has_crashed && !meta.exists() {
        disk::sleep(GRACE);
    }
    let text = disk::read(&meta, 4096).ok();
    let held = text.and_then(|file| serde_json::from_str::<Value>(&file.text).ok());
    let is_ours = match &held {
        Some(held) => held["holder"] == HOLDER,
        None => has_crashed && !meta.exists(),
    };
    let started = held.and_then(|held| Clock::system().parse_json(&held["startedAt"]));
    let started = started.or_else(|| found.modified().ok()?.try_into().ok());
    let age = |since: Timestamp| Timestamp::now().duration_since(since).unsigned_abs();
    is_ours || started.is_some_and(|since| age(since) >= STALE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_over_only_a_lock_that_is_ours_or_stale() {
        let now = Clock::system().now.as_millisecond();
        for (meta, staged, expected) in [
            (Some(json!({ "pid": 1, "startedAt": now })), false, false),
            (Some(json!({ "pid": 1, "startedAt": now })), true, false),
            (
                Some(json!({ "pid": 1, "startedAt": now - 301_000 })),
                false,
                true,
            ),
            (
                Some(json!({ "pid": 1, "startedAt": "2020-01-01T00:00:00Z" })),
                false,
                true,
            ),
            (
                Some(json!({ "pid": 1, "startedAt": now, "holder": HOLDER })),
                false,
                true,
            ),
            (None, false, false),
            (None, true, true),
        ] {
            let folder = tempfile::tempdir().unwrap();
            fs::create_dir(folder.path().join(LOCK)).unwrap();
            meta.iter()
                .for_each(|meta| fs::write(folder.path().join(META), meta.to_string()).unwrap());
            if staged {
                fs::write(folder.path().join(STAGED), "").unwrap();
            }
            assert_eq!(take(folder.path()).unwrap(), expected, "{meta:?} {staged}");
        }
    }

    #[test]
    fn leaves_nothing_behind() {
        let folder = tempfile::tempdir().unwrap();
        let lock = StoreLock::acquire(folder.path(), &mut LockWait::default()).unwrap();
        assert!(folder.path().join(META).is_file());
        drop(lock);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }
}
