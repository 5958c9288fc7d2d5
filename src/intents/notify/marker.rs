//! Proof that the process behind a `sending` record is alive. The record's `send_token` names a
//! `.sending-*` file, which that process keeps locked until the outcome is on disk.

use std::path::{Path, PathBuf};

use crate::disk::{self, ProcessMarker};
use crate::intents::ids::new_id;
use crate::intents::store::LockedStore;

const PREFIX: &str = ".sending-";

/// It serves all the sends that one pass claims, and is removed when it is dropped.
pub struct SendingMarker {
    name: String,
    marker: ProcessMarker,
}

impl SendingMarker {
    /// Only under the store's lock, so that `remove_abandoned` never meets one that is not locked
    /// yet.
    pub fn create(locked: &LockedStore) -> disk::Result<Self> {
        let name = new_id();
        let marker = ProcessMarker::create(&path(&locked.store.folder, &name))?;
        Ok(Self { name, marker })
    }

    /// The `send_token` of this marker's send with that number.
    pub fn token(&self, number: usize) -> String {
        format!("{}-{number}", self.name)
    }
}

impl Drop for SendingMarker {
    fn drop(&mut self) {
        let _ = self.marker.remove();
    }
}

/// Whether the process that wrote `token` still runs.
pub fn is_sender_alive(folder: &Path, token: &str) -> bool {
    is_held(folder, token.split('-').next().unwrap_or_default())
}

/// Removes the markers that killed processes left.
pub fn remove_abandoned(locked: &LockedStore) {
    let folder = &locked.store.folder;
    for entry in disk::list(folder).into_iter().flatten() {
        let file_name = entry.file_name();
        if let Some(name) = file_name.to_string_lossy().strip_prefix(PREFIX)
            && !is_held(folder, name)
        {
            let _ = disk::remove_file(&entry.path());
        }
    }
}

fn is_held(folder: &Path, name: &str) -> bool {
    // The name comes from a file that anybody may have written, and must not lead out of `folder`.
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric());
    is_plain && ProcessMarker::is_held(&path(folder, name))
}

fn path(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("{PREFIX}{name}"))
}
