//! What `uninstall` must undo. It is written before the first change, so it may name changes that
//! were never made.

use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::InstallError;
use super::config_patch::{ConfigChange, LOAD_PATHS, PLUGIN_ENTRY, Sections};
use super::paths::own_folder;
use crate::disk::{self, Access, At, FolderLock};
use crate::host::HostPaths;

const VERSION: u64 = 1;
const NAME: &str = "record.json";

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct InstallRecord {
    pub version: u64,
    pub moved: Vec<Moved>,
    pub changes: Vec<ConfigChange>,
    /// Every hook ran because the config named none, so the install named them all.
    pub named_every_hook: bool,
    /// The host tracks our plugin.
    pub linked: bool,
    /// The plugin's entry, while an uninstall has let the host drop it.
    pub plugin_entry: Value,
    #[serde(default)]
    pub separation: Separation,
}

/// What was done to give each person a session of their own.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Separation {
    /// We set `session.dmScope`.
    pub set_scope: bool,
    /// The entries that we added to `bindings`.
    pub bindings: Vec<Value>,
    /// The scope may have changed since the host last indexed its memory.
    pub must_reindex: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Moved {
    pub from: PathBuf,
    pub to: PathBuf,
    /// A plugin in it that the host found only through its own records, and so needs a load path
    /// when it is back.
    pub load_path: Option<PathBuf>,
}

impl Moved {
    pub fn keep_loading(&self, sections: &mut Sections) {
        if let Some(path) = &self.load_path {
            sections.insert(LOAD_PATHS, path.to_string_lossy().into(), 0);
        }
    }
}

impl InstallRecord {
    pub fn read(places: &HostPaths) -> Result<Option<Self>, InstallError> {
        let path = own_folder(places).join(NAME);
        let Some(file) = disk::optional(disk::read(&path, 1 << 20))? else {
            return Ok(None);
        };
        let cause = "this clawbrief cannot read it; move it away to go on without it, \
                     and uninstall will restore nothing";
        match serde_json::from_str::<Self>(&file.text) {
            Ok(record) if record.version == VERSION => Ok(Some(record)),
            _ => Err(disk::Error::invalid(&path, cause).into()),
        }
    }

    pub fn write(
        record: Option<&Self>,
        places: &HostPaths,
        lock: &FolderLock,
    ) -> Result<(), InstallError> {
        let path = own_folder(places).join(NAME);
        let Some(record) = record else {
            return Ok(disk::optional(fs::remove_file(&path).at(&path)).map(drop)?);
        };
        let record = Self {
            version: VERSION,
            ..record.clone()
        };
        let bytes = serde_json::to_vec_pretty(&record)
            .map_err(|cause| disk::Error::invalid(&path, cause))?;
        Ok(lock.replace(NAME, &bytes, Access::OwnerOnly)?)
    }

    /// Puts back the plugin's entry if an uninstall was killed while it was gone. Returns whether
    /// it did.
    pub fn recover(&self, sections: &mut Sections) -> bool {
        let is_lost = !self.plugin_entry.is_null()
            && *sections.get(PLUGIN_ENTRY) == serde_json::json!({ "enabled": false });
        if is_lost {
            sections.put(PLUGIN_ENTRY, self.plugin_entry.clone());
        }
        is_lost
    }
}
