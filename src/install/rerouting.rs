//! Writes a change of `bindings` and `session.dmScope` through the host, and takes it back.

use std::path::Path;

use serde_json::{Map, json};

use super::InstallError;
use super::config_patch::{ConfigChange, Sections};
use crate::host::openclaw_cli::{OpenClawCli, SAYS_SIZE_DROP, SAYS_WRITE_REFUSED};

pub const SECTIONS: [&str; 2] = ["bindings", "session"];
pub const BINDINGS: &[&str] = &["bindings"];
pub const SCOPE: &[&str] = &["session", "dmScope"];

/// A change of who shares a session, which is made whole or not at all.
#[derive(Clone)]
pub struct Rerouting {
    pub changes: Vec<ConfigChange>,
    /// What the changes mean for people.
    pub notes: Vec<String>,
}

impl Rerouting {
    /// Returns a note if the host will not write to a config of this shape. Nothing has changed
    /// then, and failing would only keep the user from the rest of an install or an uninstall.
    pub fn make(&self, file: &Path, host: &OpenClawCli) -> Result<Option<String>, InstallError> {
        let error = match write(&self.changes, file, host) {
            Err(InstallError::Host(error)) => error,
            result => return result.map(|()| None),
        };
        let Some(said) = error.saying(&[SAYS_WRITE_REFUSED, SAYS_SIZE_DROP]) else {
            return Err(error.into());
        };
        self.take_back(file, host)?;
        let by_hand: String = self
            .changes
            .iter()
            .map(|change| format!("\n    {change}{}", placement(change)))
            .collect();
        Ok(Some(format!(
            "OpenClaw refused to change who shares a session: {said}\n  \
             Make these changes by hand, and then run `openclaw memory index`:{by_hand}"
        )))
    }

    pub fn take_back(&self, file: &Path, host: &OpenClawCli) -> Result<(), InstallError> {
        let inverses: Vec<_> = self
            .changes
            .iter()
            .rev()
            .map(ConfigChange::inverse)
            .collect();
        write(&inverses, file, host)
    }
}

fn placement(change: &ConfigChange) -> String {
    match change {
        ConfigChange::Insert { at, .. } => format!(", as entry {}", at + 1),
        _ => String::new(),
    }
}

/// Reads the file anew, because the host may add bindings of its own whenever it writes.
fn write(changes: &[ConfigChange], file: &Path, host: &OpenClawCli) -> Result<(), InstallError> {
    let mut sections = Sections::read_named(file, SECTIONS)?;
    for change in changes {
        sections.apply(change.clone());
    }
    let mut patch = Map::new();
    for change in &sections.changes {
        let name = &change.key()[0];
        let section = sections.get(&[name]);
        // A section that ends up empty must keep its `$include`.
        let value = if change.key() == SCOPE && (sections.spread || !section.is_null()) {
            json!({ "dmScope": sections.get(SCOPE) })
        } else {
            section.clone()
        };
        patch.insert(name.clone(), value);
    }
    if sections.spread {
        for (name, value) in patch {
            host.patch(&json!({ name: value }))?;
        }
    } else if !patch.is_empty() {
        host.patch(&patch.into())?;
    }
    Ok(())
}
