//! Where continuity's records are in a state folder.

use std::hash::Hasher;
use std::path::{Path, PathBuf};

use crate::disk::Stamp;
use crate::host::HostPaths;

pub const FORGOTTEN: &str = "forgotten";

#[derive(Clone)]
pub struct StateDir {
    pub folder: PathBuf,
    pub recaps: PathBuf,
    pub resets: PathBuf,
    pub crash: PathBuf,
    /// Its time is that of the last `forget`.
    pub forgotten: PathBuf,
}

impl StateDir {
    pub fn new(places: &HostPaths) -> Self {
        let folder = places.own().join("continuity");
        Self {
            recaps: folder.join("recaps"),
            resets: folder.join("resets"),
            crash: folder.join("crash.json"),
            forgotten: folder.join(FORGOTTEN),
            folder,
        }
    }

    /// Changes with each `forget` in the state folder that holds `recap`.
    pub fn last_forgetting(recap: &Path) -> Option<Stamp> {
        Stamp::of(&recap.parent()?.with_file_name(FORGOTTEN))
    }

    pub fn reset_path(&self, key: &str) -> PathBuf {
        self.resets.join(format!("{:016x}.json", hash(key)))
    }
}

/// Keys and ids hold what file names cannot, and differ in case. A record repeats its id, in
/// case two hashes meet.
pub fn hash(name: &str) -> u64 {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(name.as_bytes());
    hasher.finish()
}
