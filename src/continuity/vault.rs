//! Finds a workspace's vault, and keeps one recall index for each vault in use.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::Settings;
use crate::host::Config;
use crate::recall::VaultIndex;
use crate::util::caches::Caches;
use crate::util::log::Log;

const MARKER: &str = ".clawvault.json";
const MAX_INDEXES: usize = 64;

/// A vault that a setting or a variable names.
#[derive(Clone, Debug)]
pub(super) struct Named {
    pub by: &'static str,
    pub path: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoVault {
    #[error(
        "No vault found for {}; run `clawvault init` there or in its memory folder, or set \
        hooks.internal.entries.clawvault.vaultPath or CLAWVAULT_PATH", workspace.display()
    )]
    NotFound { workspace: PathBuf },
    /// `by` is the setting or the variable.
    #[error("No vault found: {by} is {}, which {fault}", path.display())]
    Misnamed {
        by: &'static str,
        path: PathBuf,
        fault: &'static str,
    },
}

/// The vault that is named or, failing that, the nearest one to the workspace, then to the working
/// directory.
pub fn find(settings: &Settings, workspace: &Path) -> Result<PathBuf, NoVault> {
    let is_vault = |folder: &PathBuf| folder.join(MARKER).is_file();
    if let Some(Named { by, path }) = &settings.vault {
        let fault = match path {
            _ if !path.is_absolute() => "is not an absolute path",
            _ if is_vault(path) => return Ok(path.clone()),
            _ if !path.is_dir() => "is not a folder",
            _ => "holds no .clawvault.json",
        };
        return Err(NoVault::Misnamed {
            by,
            path: path.clone(),
            fault,
        });
    }
    let nearest = |start: &Path| {
        start
            .ancestors()
            .flat_map(|dir| [dir.to_owned(), dir.join("memory")])
            .find(is_vault)
    };
    nearest(workspace)
        .or_else(|| nearest(&std::env::current_dir().ok()?))
        .ok_or_else(|| NoVault::NotFound {
            workspace: workspace.to_owned(),
        })
}

struct Key {
    vault: PathBuf,
    state: PathBuf,
    excluded: Vec<PathBuf>,
}

#[derive(Default)]
pub(super) struct Indexes(Mutex<Caches<Key, VaultIndex, MAX_INDEXES>>);

impl Indexes {
    /// The index of `vault`, which is begun if there is none that leaves out all of `excluded`
    /// and follows `config`.
    pub fn get(
        &self,
        config: &Config,
        vault: &Path,
        mut excluded: Vec<PathBuf>,
        log: &Log,
    ) -> Arc<VaultIndex> {
        let mut all = self.0.lock();
        let fits = |key: &Key| {
            key.vault == vault && excluded.iter().all(|path| key.excluded.contains(path))
        };
        if let Some(recall) = all.find(fits).filter(|recall| recall.follows(config)) {
            return recall;
        }
        // Workspaces that share a vault would otherwise rebuild it by turns.
        excluded.extend(
            all.remove(|key| key.vault == vault)
                .into_iter()
                .flat_map(|key| key.excluded),
        );
        excluded.sort();
        excluded.dedup();
        let recall = VaultIndex::open(vault, &excluded, config, log.clone());
        all.insert(
            Key {
                vault: vault.to_owned(),
                state: config.places.state.clone(),
                excluded,
            },
            recall,
        )
    }

    /// Frees what was opened for the gateway whose state folder is `state`, but for the vaults in
    /// `kept`.
    pub fn close(&self, state: &Path, kept: &[PathBuf]) {
        self.0
            .lock()
            .remove(|key| key.state == state && !kept.contains(&key.vault));
    }
}
