//! Tells a crash from a clean stop. A gateway locks a marker for as long as it runs, and removes it
//! when it stops. So a marker that nobody has locked was left by a crash, and no reload or other
//! process can be taken for one.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::state_dir::StateDir;
use crate::disk::{self, Access, FolderLock, ProcessMarker};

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
pub struct Marker(ProcessMarker);

impl Marker {
    /// `None` if another process holds it. Any crash must have been dealt with under the same
    /// `lock`.
    pub fn place(dir: &StateDir, lock: &FolderLock) -> disk::Result<Option<Self>> {
        let path = dir.folder.join(MARKER);
        // A disk with no room for a byte can mostly still take an empty file.
        lock.create(MARKER, b"", Access::OwnerOnly)?;
        Ok(ProcessMarker::take(&path)?.map(Self))
    }

    /// The marker that a crash left, and what is known of that crash.
    pub fn abandoned(
        dir: &StateDir,
        _: &FolderLock,
        now: Timestamp,
    ) -> disk::Result<Option<(Self, Crash)>> {
        let path = dir.folder.join(MARKER);
        let Some(marker) = disk::optional(ProcessMarker::take(&path))?.flatten() else {
            return Ok(None);
        };
        let written = [&path, &dir.recaps].map(|path| disk::modified(path));
        let after = written
            .into_iter()
            .flatten()
            .max()
            .map_or(now, |after| after.min(now));
        Ok(Some((Self(marker), Crash { after, before: now })))
    }

    /// The lock goes last, so that nobody finds the marker without it. One that cannot be removed
    /// stays `held`.
    pub fn remove(held: &mut Option<Self>) -> disk::Result<()> {
        if let Some(Self(marker)) = held {
            marker.remove()?;
        }
        *held = None;
        Ok(())
    }
}
