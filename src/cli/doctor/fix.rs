//! What the doctor tells the operator to do about a finding.

use std::fmt::Display;

use serde::Serialize;

use crate::cli::shell::quoted;
use crate::host::Config;

/// The plugin's entry in the host's config.
pub const ENTRY: &str = "plugins.entries.intent-context";
pub const INSTALL: &str = "clawbrief install";

#[derive(Serialize, PartialEq)]
pub struct Fix {
    pub fix: String,
    /// Whether `fix` is a shell command that works as it stands.
    runnable: bool,
}

pub fn command(line: impl Display) -> Fix {
    Fix {
        fix: line.to_string(),
        runnable: true,
    }
}

pub fn by_hand(step: impl Display) -> Fix {
    Fix {
        fix: step.to_string(),
        runnable: false,
    }
}

pub fn set(setting: &str, value: impl Display) -> Fix {
    command(format_args!(
        "openclaw config set {} {}",
        quoted(setting),
        quoted(value)
    ))
}

pub fn unset(setting: &str) -> Fix {
    command(format_args!("openclaw config unset {}", quoted(setting)))
}

impl Fix {
    pub fn then(self, line: &str) -> Self {
        command(format_args!("{} && {line}", self.fix))
    }

    /// The host pauses `memory_search` when a setting changes what it indexes.
    pub fn then_reindex(self, config: &Config) -> Self {
        if config.has_memory_core() {
            self.then("openclaw memory index")
        } else {
            self
        }
    }
}
