//! The settings under `hooks.internal.entries.clawvault`, and what ClawVault takes from the
//! environment.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use super::vault::Named;
use crate::disk;
use crate::host::Config;
use crate::settings::Problem;
use crate::util::log::Part;

#[derive(Clone, Debug)]
pub struct Settings {
    pub enabled: bool,
    pub(super) vault: Option<Named>,
    pub max_results: usize,
    pub max_messages: usize,
    pub snippet_chars: usize,
    pub recap_turns: usize,
    pub(super) model: Option<String>,
    pub(super) token_estimate: Option<u64>,
    search_path: OsString,
    pub problems: Vec<Problem>,
}

impl Settings {
    pub fn read(config: &Config) -> Self {
        let settings = config.hook_settings(Part::Continuity);
        let named = |by, text: &str| {
            let text = text.trim();
            Named {
                by,
                path: if text.starts_with('~') {
                    config.places.resolve(text)
                } else {
                    PathBuf::from(text)
                },
            }
        };
        // A value of the wrong type names a vault too, so that no other is used in its place.
        let set = settings.read("vaultPath", "", |value| {
            Some(value.as_str().map_or(value.to_string(), Into::into))
        });
        let set = set.filter(|text| !text.trim().is_empty());
        let variable = |name| env::var(name).ok().filter(|value| !value.trim().is_empty());
        Self {
            enabled: settings.flag("enabled", true),
            vault: set
                .map(|text| named("hooks.internal.entries.clawvault.vaultPath", &text))
                .or_else(|| Some(named("CLAWVAULT_PATH", config.places.vault.as_deref()?))),
            max_results: settings.number("maxContextResults", 4, 0..=50),
            max_messages: settings.number("maxRecapMessages", 6, 0..=50),
            snippet_chars: settings.number("maxSnippetChars", 220, 1..=2_000),
            recap_turns: settings.number("recapTurns", 3, 0..=100),
            model: variable("OPENCLAW_MODEL"),
            token_estimate: variable("OPENCLAW_TOKEN_ESTIMATE")
                .and_then(|count| count.trim().parse().ok()),
            search_path: env::var_os("PATH").unwrap_or_default(),
            problems: settings.problems(),
        }
    }

    /// Whether ClawVault's own command is on the `PATH`.
    pub(super) fn has_cli(&self) -> bool {
        disk::program_in(&self.search_path, "clawvault").is_some()
    }
}
