//! Continuity's settings under `hooks.internal.entries.clawvault`, and what ClawVault takes from
//! the environment.

use std::env;
use std::ffi::OsString;

use crate::{disk, settings, vault};

#[derive(Clone, Debug)]
pub struct Settings {
    pub max_messages: usize,
    pub snippet_chars: usize,
    pub recap_turns: usize,
    pub(super) model: Option<String>,
    pub(super) token_estimate: Option<u64>,
    search_path: OsString,
}

impl Settings {
    pub fn read(entry: &settings::SettingsReader, shared: &vault::Settings) -> Self {
        let variable = |name| env::var(name).ok().filter(|value| !value.trim().is_empty());
        Self {
            max_messages: entry.number("maxRecapMessages", 6, 0..=50),
            snippet_chars: shared.snippet_chars,
            recap_turns: entry.number("recapTurns", 3, 0..=100),
            model: variable("OPENCLAW_MODEL"),
            token_estimate: variable("OPENCLAW_TOKEN_ESTIMATE")
                .and_then(|count| count.trim().parse().ok()),
            search_path: env::var_os("PATH").unwrap_or_default(),
        }
    }

    /// Whether ClawVault's own command is on the `PATH`.
    pub(super) fn has_cli(&self) -> bool {
        disk::program_in(&self.search_path, "clawvault").is_some()
    }
}
