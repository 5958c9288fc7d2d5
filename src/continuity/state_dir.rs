//! Where continuity's records are in a state folder.

use std::hash::Hasher;
use std::path::PathBuf;

use crate::host::{HostPaths, Store};

#[derive(Clone)]
pub struct StateDir {
    pub folder: PathBuf,
    pub recaps: PathBuf,
    pub resets: PathBuf,
    pub crash: PathBuf,
    /// A `forget` that did not record whom it forgot has left this, with its time.
    pub all_forgotten: PathBuf,
}

impl StateDir {
    pub fn new(places: &HostPaths) -> Self {
        let folder = Store::Continuity.folder(places);
        Self {
            recaps: folder.join("recaps"),
            resets: folder.join("resets"),
            crash: folder.join("crash.json"),
            all_forgotten: folder.join("forgotten"),
            folder,
        }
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
