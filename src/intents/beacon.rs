//! Proof that the process behind a `sending` record is alive: a file that it keeps locked. A pid
//! could be reused, or belong to another container.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use fs4::FileExt;

use super::store::Writer;
use crate::disk::{self, At};

const PREFIX: &str = ".sending-";

pub struct Beacon {
    pub name: String,
    path: PathBuf,
    _held: File,
}

impl Beacon {
    /// Only under the store's lock, so that `clear_dead` never meets one that is not locked yet.
    pub fn light(writer: &Writer) -> disk::Result<Self> {
        let name = super::new_id();
        let path = path(&writer.store.folder, &name);
        let held = File::create_new(&path).at(&path)?;
        FileExt::try_lock(&held)
            .map_err(std::io::Error::from)
            .at(&path)?;
        Ok(Self {
            name,
            path,
            _held: held,
        })
    }

    pub fn is_lit(folder: &Path, name: &str) -> bool {
        if !name.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return false;
        }
        match disk::open(&path(folder, name), 0) {
            Ok((file, _)) => FileExt::try_lock_shared(&file).is_err(),
            Err(error) => !error.is_missing(),
        }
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
        let _ = fs::remove_file(&self.path);
    }
}

fn path(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("{PREFIX}{name}"))
}
