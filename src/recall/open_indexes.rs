//! Keeps one index for each folder of notes in use.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::vault_index::VaultIndex;
use crate::host::Config;
use crate::util::caches::Caches;
use crate::util::log::Log;

const MAX_INDEXES: usize = 64;

/// A vault, or any other folder of notes.
#[derive(Clone, Copy)]
pub struct NoteFolder<'a> {
    pub path: &'a Path,
    /// The contact and room folders and their templates, which are never recalled.
    pub excluded: &'a [PathBuf],
}

struct VaultIndexKey {
    folder: PathBuf,
    /// The state folder of the gateway that opened it.
    state: PathBuf,
    excluded: Vec<PathBuf>,
}

#[derive(Default)]
pub struct OpenIndexes(Mutex<Caches<VaultIndexKey, VaultIndex, MAX_INDEXES>>);

impl OpenIndexes {
    /// The index of `folder`, which is begun if there is none that leaves out all that it should
    /// and follows `config`.
    pub fn get(&self, config: &Config, folder: NoteFolder, log: &Log) -> Arc<VaultIndex> {
        let mut open = self.0.lock();
        let fits = |key: &VaultIndexKey| {
            key.folder == folder.path
                && folder
                    .excluded
                    .iter()
                    .all(|path| key.excluded.contains(path))
        };
        if let Some(index) = open.find(fits).filter(|index| index.follows(config)) {
            return index;
        }
        // Workspaces that share a vault would otherwise rebuild it by turns.
        let mut excluded = folder.excluded.to_vec();
        for earlier in open.remove(|key| key.folder == folder.path) {
            excluded.extend(earlier.excluded);
        }
        excluded.sort();
        excluded.dedup();
        let index = VaultIndex::open(folder.path, &excluded, config, log.clone());
        let key = VaultIndexKey {
            folder: folder.path.to_owned(),
            state: config.places.state.clone(),
            excluded,
        };
        open.insert(key, index)
    }

    /// Frees what was opened for the gateway of `config`, but for the folders in `kept`.
    pub fn close(&self, config: &Config, kept: &[PathBuf]) {
        let is_unwanted =
            |key: &VaultIndexKey| key.state == config.places.state && !kept.contains(&key.folder);
        self.0.lock().remove(is_unwanted);
    }
}
