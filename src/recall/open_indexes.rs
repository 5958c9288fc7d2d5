//! Keeps one index for each set of folders in use.

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

use super::index::budget::Budget;
use super::meaning::background::Background;
use super::notes::access;
use super::notes::folders::NoteFolders;
use super::notes::reading::NoteReader;
use super::settings::Settings;
use super::vault_index::VaultIndex;
use crate::host::Config;
use crate::util::caches::Caches;
use crate::util::log::Log;

const MAX_INDEXES: usize = 64;

/// All that a search depends on, besides who asks and what.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub folders: &'a NoteFolders,
    pub settings: &'a Settings,
}

/// What an index was opened with.
struct VaultIndexKey {
    reader: Arc<NoteReader>,
    memory_bytes: usize,
}

pub struct OpenIndexes {
    open: Mutex<Caches<VaultIndexKey, VaultIndex, MAX_INDEXES>>,
    budget: Budget,
    /// Gives each index its vectors. A command has none.
    pub background: Option<Background>,
}

impl OpenIndexes {
    pub fn new(background: Option<Background>) -> Self {
        Self {
            open: Mutex::default(),
            budget: Budget::default(),
            background,
        }
    }

    /// The index of `scope`, which is begun if there is none that follows the settings as they are
    /// now.
    pub fn get(&self, config: &Config, scope: Scope, log: &Log) -> Arc<VaultIndex> {
        let mut open = self.open.lock();
        if let Some(index) = open.find(|key| key.serves(config, scope)) {
            return index;
        }
        open.remove(|key| key.is_replaced_by(scope.folders));
        let key = VaultIndexKey {
            reader: Arc::new(NoteReader {
                folders: scope.folders.clone(),
                config: config.clone(),
                log: log.clone(),
            }),
            memory_bytes: scope.settings.memory_bytes,
        };
        let index = VaultIndex::open(key.reader.clone(), &self.budget, key.memory_bytes);
        if let Some(background) = &self.background {
            background.follow(index.source());
        }
        open.insert(key, index)
    }

    /// Frees what was opened for the gateway of `config`, but for the indexes of `kept`.
    pub fn close(&self, config: &Config, kept: &[Scope]) {
        let is_unwanted = |key: &VaultIndexKey| {
            key.reader.config.places.state == config.places.state
                && !kept.iter().any(|scope| key.serves(config, *scope))
        };
        self.open.lock().remove(is_unwanted);
    }
}

impl VaultIndexKey {
    fn serves(&self, config: &Config, scope: Scope) -> bool {
        self.reader.folders.holds_same_notes(scope.folders)
            && self.memory_bytes == scope.settings.memory_bytes
            && access::is_same(&self.reader.config, config)
    }

    /// Whether this is what the same agent searched before the settings changed.
    fn is_replaced_by(&self, newer: &NoteFolders) -> bool {
        let first = |folders: &NoteFolders| -> Option<PathBuf> {
            Some(folders.roots.first()?.named.clone())
        };
        let own = &self.reader.folders;
        own.workspace == newer.workspace && first(own) == first(newer)
    }
}
