//! Recall's settings, which stand under `hooks.internal.entries.clawvault`.

use super::search::excerpt::Limits;
use crate::{settings, vault};

#[derive(Clone, Debug)]
pub struct Settings {
    /// 0 turns recall off.
    pub max_results: usize,
    pub snippet_chars: usize,
}

impl Settings {
    pub fn read(entry: &settings::SettingsReader, shared: &vault::Settings) -> Self {
        Self {
            max_results: entry.number("maxContextResults", 4, 0..=50),
            snippet_chars: shared.snippet_chars,
        }
    }

    pub fn limits(&self) -> Limits {
        Limits {
            results: self.max_results,
            snippet_chars: self.snippet_chars,
        }
    }
}
