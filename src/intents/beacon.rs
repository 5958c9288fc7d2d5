//! Proof that the process behind a `sending` record is alive: a file that it keeps locked. A pid
//! could be reused, or belong to another container.

use std::fs;
use std::path::{Path, PathBuf};

use super::store::Writer;
use crate::disk::{self, ProcessMarker};

const PREFIX: &str = ".sending-";

pub struct Beacon {
    pub name: String,
    marker: ProcessMarker,
}

impl Beacon {
    /// Only under the store's lock, so that `clear_dead` never meets one that is not locked yet.
    pub fn light(writer: &Writer) -> disk::Result<Self> {
        let name = super::new_id();
        let marker = ProcessMarker::create(&path(&writer.store.folder, &name))?;
        Ok(Self { name, marker })
    }

    pub fn is_lit(folder: &Path, name: &str) -> bool {
        if !name.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return false;
        }
        ProcessMarker::is_held(&path(folder, name))
    }

    /// Removes those that killed processes left.
    pub fn clear_dead(writer: &Writer) {
        let folder = &writer.store.folder;
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            if entry
                .file_name()
                .to_string_lossy()
                .strip_prefix(PREFIX)
                .is_some_and(|name| !Self::is_lit(folder, name))
            {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

impl Drop for Beacon {
    fn drop(&mut self) {
        let _ = self.marker.remove();
    }
}

fn path(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("{PREFIX}{name}"))
}
