//! Changes to sections of the host's config, each of which can be taken back alone.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::InstallError;
use crate::disk;
use crate::host::PLUGIN;
use crate::host::config_file;
use crate::host::openclaw_cli::{OpenClawCli, SAYS_SIZE_DROP};

pub const HOOK_ENTRIES: &[&str] = &["hooks", "internal", "entries"];
pub const LOAD_PATHS: &[&str] = &["plugins", "load", "paths"];
pub const PLUGIN_ENTRY: &[&str] = &["plugins", "entries", PLUGIN];
const SECTIONS: [&str; 2] = ["hooks", "plugins"];
/// All that we, or the host on our behalf, ever change in them. Others may change the rest
/// meanwhile.
const TOUCHED: [&[&str]; 6] = [
    &["hooks", "internal", "enabled"],
    HOOK_ENTRIES,
    LOAD_PATHS,
    PLUGIN_ENTRY,
    &["plugins", "allow"],
    &["plugins", "deny"],
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ConfigChange {
    /// Null stands for an unset key.
    Set {
        key: Vec<String>,
        from: Value,
        to: Value,
    },
    Insert {
        key: Vec<String>,
        item: Value,
        at: usize,
    },
    Remove {
        key: Vec<String>,
        item: Value,
        at: usize,
    },
}

impl ConfigChange {
    pub fn key(&self) -> &[String] {
        let (Self::Set { key, .. } | Self::Insert { key, .. } | Self::Remove { key, .. }) = self;
        key
    }

    pub fn inverse(&self) -> Self {
        match self.clone() {
            Self::Set { key, from, to } => Self::Set {
                key,
                from: to,
                to: from,
            },
            Self::Insert { key, item, at } => Self::Remove { key, item, at },
            Self::Remove { key, item, at } => Self::Insert { key, item, at },
        }
    }
}

impl fmt::Display for ConfigChange {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let key = self.key().join(".");
        match self {
            Self::Set {
                to: Value::Null, ..
            } => write!(f, "unset {key}"),
            Self::Set { to, .. } => write!(f, "set {key} to {to}"),
            Self::Insert { item, .. } => write!(f, "add {item} to {key}"),
            Self::Remove { item, .. } => write!(f, "remove {item} from {key}"),
        }
    }
}

/// Some sections, and the changes made to them here since they were read.
#[derive(Clone)]
pub struct Sections {
    json: Value,
    /// Whether part of them is in another file. The host refuses a write that spans files.
    pub spread: bool,
    pub changes: Vec<ConfigChange>,
}

impl Sections {
    /// `hooks` and `plugins`, which are the ones that `save` writes.
    pub fn read(file: &Path) -> Result<Self, InstallError> {
        Self::read_named(file, SECTIONS)
    }

    /// As they are written, so that a `${VARIABLE}` in a list that we change stays one.
    pub fn read_named(file: &Path, names: [&str; 2]) -> Result<Self, InstallError> {
        let expanded = config_file::ConfigFile::read(file)?.json;
        let written = disk::optional(config_file::parse(file))?.unwrap_or_default();
        let mut sections = Self {
            json: Value::Object(Map::new()),
            spread: false,
            changes: Vec::new(),
        };
        for name in names {
            let included = written.get("$include").is_some()
                || written[name].to_string().contains("\"$include\"");
            sections.spread |= included;
            let source = if included { &expanded } else { &written };
            sections.put(&[name], source[name].clone());
        }
        Ok(sections)
    }

    pub fn get(&self, key: &[impl AsRef<str>]) -> &Value {
        key.iter()
            .fold(&self.json, |value, name| &value[name.as_ref()])
    }

    pub fn list(&self, key: &[impl AsRef<str>]) -> &[Value] {
        self.get(key).as_array().map_or(&[], Vec::as_slice)
    }

    /// Sets a key without noting a change.
    pub fn put(&mut self, key: &[impl AsRef<str>], value: Value) {
        put(&mut self.json, key, value);
    }

    pub fn enable(&mut self, key: &[&str]) {
        self.set(key, true.into());
    }

    pub fn set(&mut self, key: &[&str], to: Value) {
        self.apply(ConfigChange::Set {
            key: owned(key),
            from: self.get(key).clone(),
            to,
        });
    }

    pub fn insert(&mut self, key: &[&str], item: Value, at: usize) {
        self.apply(ConfigChange::Insert {
            key: owned(key),
            item,
            at,
        });
    }

    pub fn remove(&mut self, key: &[&str], item: Value) {
        let at = self
            .list(key)
            .iter()
            .position(|other| *other == item)
            .unwrap_or_default();
        self.apply(ConfigChange::Remove {
            key: owned(key),
            item,
            at,
        });
    }

    /// Makes `change`, unless it is made already or somebody has since set that key to something
    /// else.
    pub fn apply(&mut self, change: ConfigChange) {
        let mut list = self.list(change.key()).to_vec();
        let value = match &change {
            ConfigChange::Set { key, from, to } if self.get(key) == from && from != to => {
                to.clone()
            }
            ConfigChange::Insert { item, at, .. } if !list.contains(item) => {
                list.insert(list.len().min(*at), item.clone());
                list.into()
            }
            ConfigChange::Remove { item, .. } if list.contains(item) => {
                list.retain(|other| other != item);
                if list.is_empty() {
                    Value::Null
                } else {
                    list.into()
                }
            }
            _ => return,
        };
        self.put(change.key(), value);
        self.changes.push(change);
    }

    /// Has the host make `file` hold these sections. Returns whether it all went in: the host
    /// refuses to halve a config, and then the hook entries stay, which does no harm.
    pub fn save(&self, file: &Path, host: &OpenClawCli) -> Result<bool, InstallError> {
        let now = Self::read(file)?;
        let Some(patch) = difference(&now.json, &self.laid_over(&now)) else {
            return Ok(true);
        };
        let has_hooks = patch.get("hooks").is_some();
        let patches = if now.spread {
            by_setting(&patch)
        } else {
            vec![patch]
        };
        match patches.iter().try_for_each(|patch| host.patch(patch)) {
            Ok(()) => Ok(true),
            Err(error) if has_hooks && error.saying(&[SAYS_SIZE_DROP]).is_some() => {
                let mut rest = self.clone();
                rest.put(&["hooks"], now.get(&["hooks"]).clone());
                rest.save(file, host).map(|_| false)
            }
            Err(error) => Err(error.into()),
        }
    }

    /// The sections of `now`, with our values for the keys that we touch.
    fn laid_over(&self, now: &Self) -> Value {
        let mut wanted = now.json.clone();
        for key in TOUCHED {
            if self.get(key) != now.get(key) {
                put(&mut wanted, key, self.get(key).clone());
            }
        }
        // A section that ends up empty must keep its `$include`.
        for name in SECTIONS {
            if now.spread && !now.json[name].is_null() && wanted[name].is_null() {
                wanted[name] = Value::Object(Map::new());
            }
        }
        wanted
    }
}

/// One patch for the hooks, one for the plugin's entry, and one for the lists that load it.
fn by_setting(patch: &Value) -> Vec<Value> {
    let mut rest = patch.clone();
    let entries = rest
        .get_mut("plugins")
        .and_then(|plugins| plugins.as_object_mut()?.remove("entries"));
    let hooks = rest
        .as_object_mut()
        .and_then(|sections| sections.remove("hooks"));
    let hooks = hooks.map(|hooks| serde_json::json!({ "hooks": hooks }));
    let entries = entries.map(|entries| serde_json::json!({ "plugins": { "entries": entries } }));
    let rest = Some(rest).filter(|rest| {
        rest.get("plugins")
            .is_some_and(|lists| *lists != serde_json::json!({}))
    });
    [hooks, entries, rest].into_iter().flatten().collect()
}

fn owned(key: &[&str]) -> Vec<String> {
    key.iter().map(|name| (*name).to_owned()).collect()
}

/// Null removes the key, and each object that this leaves empty.
pub fn put(json: &mut Value, key: &[impl AsRef<str>], value: Value) {
    let Some((name, rest)) = key.split_first() else {
        return *json = value;
    };
    if !json.is_object() {
        *json = Value::Object(Map::new());
    }
    let inner = &mut json[name.as_ref()];
    put(inner, rest, value);
    let is_gone =
        inner.is_null() || (!rest.is_empty() && inner.as_object().is_some_and(Map::is_empty));
    if let Some(entries) = json.as_object_mut().filter(|_| is_gone) {
        entries.shift_remove(name.as_ref());
    }
}

/// The merge patch that turns `from` into `to`.
fn difference(from: &Value, to: &Value) -> Option<Value> {
    let (Value::Object(old), Value::Object(new)) = (from, to) else {
        return (from != to).then(|| to.clone());
    };
    let names = new
        .keys()
        .chain(old.keys().filter(|name| !new.contains_key(*name)));
    let patch: Map<_, _> = names
        .filter_map(|name| Some((name.clone(), difference(&from[name], &to[name])?)))
        .collect();
    (!patch.is_empty()).then_some(patch.into())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn taking_changes_back_keeps_what_was_set_since() {
        let before = json!({ "plugins": { "load": { "paths": ["a", "old", "b"] } } });
        let mut sections = Sections {
            json: before.clone(),
            spread: false,
            changes: Vec::new(),
        };
        sections.remove(LOAD_PATHS, "old".into());
        sections.insert(LOAD_PATHS, "new".into(), 0);
        sections.enable(&["hooks", "a", "enabled"]);
        sections.enable(&["hooks", "b", "enabled"]);
        sections.put(&["hooks", "b", "enabled"], false.into());
        for change in sections.changes.clone().iter().rev() {
            sections.apply(change.inverse());
        }
        assert_eq!(
            difference(&before, &sections.json),
            Some(json!({ "hooks": { "b": { "enabled": false } } }))
        );
        assert_eq!(
            difference(&sections.json, &before),
            Some(json!({ "hooks": null }))
        );
    }
}
