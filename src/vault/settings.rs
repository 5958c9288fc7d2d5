//! The settings under `hooks.internal.entries.clawvault` that hold for both recall and continuity.

use std::path::PathBuf;

use crate::host::HostPaths;
use crate::settings;

#[derive(Clone, Debug)]
pub struct Settings {
    pub enabled: bool,
    pub snippet_chars: usize,
    pub(super) named: Option<NamedVault>,
}

/// A vault that a setting or a variable names.
#[derive(Clone, Debug)]
pub(super) struct NamedVault {
    pub by: &'static str,
    pub path: PathBuf,
}

impl Settings {
    pub fn read(entry: &settings::SettingsReader, places: &HostPaths) -> Self {
        // A value of the wrong type names a vault too, so that no other is used in its place.
        let set = entry.read("vaultPath", "", |value| {
            Some(value.as_str().map_or(value.to_string(), Into::into))
        });
        let named = set
            .filter(|text| !text.trim().is_empty())
            .map(|text| ("hooks.internal.entries.clawvault.vaultPath", text))
            .or_else(|| Some(("CLAWVAULT_PATH", places.vault.clone()?)));
        Self {
            enabled: entry.flag("enabled", true),
            snippet_chars: entry.number("maxSnippetChars", 220, 1..=2_000),
            named: named.map(|(by, text)| NamedVault::new(by, text.trim(), places)),
        }
    }
}

impl NamedVault {
    fn new(by: &'static str, text: &str, places: &HostPaths) -> Self {
        let path = if text.starts_with('~') {
            places.resolve(text)
        } else {
            PathBuf::from(text)
        };
        Self { by, path }
    }
}
