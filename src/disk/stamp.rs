//! What a `stat` says about a file, for telling whether it changed since it was read.

use std::fs::{self, Metadata};
use std::path::Path;
use std::time::{Duration, SystemTime};

use super::platform;

/// Two kernel ticks, within which two writes can get the same time.
const FINE_TICK: Duration = Duration::from_millis(20);
/// The same for disks that keep whole seconds, or two.
const COARSE_TICK: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub size: u64,
    pub modified: SystemTime,
    /// With this, the file is the same one and not another under its name.
    pub inode: (u64, Option<SystemTime>),
    /// The last change of any kind, which no program can set back.
    changed: SystemTime,
}

impl Stamp {
    /// Whether a program may be part of the way through saving the file in place: it has just
    /// emptied it, or has just written more than the page that always goes in one piece.
    pub fn may_be_partial(&self) -> bool {
        (self.size == 0 || self.size >= 4096) && self.was_written_in_place() && !self.is_settled()
    }

    /// Our own writes, and any rename, set the two times apart.
    pub(super) fn was_written_in_place(&self) -> bool {
        self.changed == self.modified
    }

    /// As `==`, but for the time that a rename changes.
    pub(super) fn is_same_write(&self, other: &Self) -> bool {
        (self.inode, self.modified, self.size) == (other.inode, other.modified, other.size)
    }

    pub fn age(&self) -> Duration {
        SystemTime::now()
            .duration_since(self.changed)
            .unwrap_or_else(|ahead| ahead.duration())
    }

    pub fn of(path: &Path) -> Option<Self> {
        fs::metadata(path)
            .ok()
            .map(|metadata| Self::from(&metadata))
    }

    /// Whether any write from now on must give another stamp. Ask just before reading: if not, do
    /// not trust that read.
    pub fn is_settled(&self) -> bool {
        let whole_second = self
            .changed
            .duration_since(SystemTime::UNIX_EPOCH)
            .is_ok_and(|t| t.subsec_nanos() == 0);
        self.age() > if whole_second { COARSE_TICK } else { FINE_TICK }
    }
}

/// When the file at `path` was last written.
pub fn modified(path: &Path) -> Option<jiff::Timestamp> {
    Stamp::of(path)?.modified.try_into().ok()
}

impl From<&Metadata> for Stamp {
    fn from(metadata: &Metadata) -> Self {
        let modified = metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH);
        Self {
            size: metadata.len(),
            modified,
            inode: (platform::inode(metadata), metadata.created().ok()),
            changed: platform::changed(metadata).unwrap_or(modified),
        }
    }
}
