//! What the host itself puts before the model that is the owner's alone.

use std::path::Path;

use super::layout::{OWNERS_FILES, OWNERS_FOLDER};
use crate::host::Config;
use crate::turn::{Audience, Turn};

const BACKGROUND_OUTPUT: &str = " :: ";

/// Whether the owner's files and memories are kept from this turn's prompt.
pub fn is_guarded(turn: &Turn, config: &Config) -> bool {
    config.guard_is_on() && config.household.has_owner_to_guard() && !turn.is_operator()
}

/// The same for a bootstrap that belongs to no run that we know, where only the key can tell.
pub fn is_guarded_by_key(turn: &Turn, config: &Config) -> bool {
    is_guarded(turn, config)
        && matches!(turn.audience, Audience::Person(_) | Audience::Room(Some(_)))
}

/// Whether they would be kept from a later turn of its session. That counts on a runtime that
/// keeps its prompts.
pub fn is_guarded_for_next_speaker(turn: &Turn, config: &Config) -> bool {
    config.guards_owners() && turn.shares_session(config)
}

pub fn is_owners_file(path: &str) -> bool {
    let name = Path::new(path).file_name().unwrap_or_default();
    OWNERS_FILES
        .iter()
        .any(|own| name.eq_ignore_ascii_case(own))
}

/// Whether a system prompt has one of the owner's files, each of which stands under its path.
pub fn holds_owners_file(system_prompt: &str, workspace: &Path) -> bool {
    let mut headings = system_prompt
        .lines()
        .filter_map(|line| line.strip_prefix("## "));
    headings.any(|heading| {
        let path = Path::new(heading);
        let is_own =
            path.parent() == Some(workspace) || path.starts_with(workspace.join(OWNERS_FOLDER));
        is_own && is_owners_file(heading)
    })
}

/// What stands in for a passage of the host's: its startup context, Active Memory's findings, or
/// the end of a background command's output, which no tool returned and so was not screened.
pub fn replacement(passage: &str) -> String {
    match passage.split_once(BACKGROUND_OUTPUT) {
        Some((notice, _)) if notice.starts_with("Exec ") => {
            format!("{notice}. The process tool has its output.")
        }
        _ => String::new(),
    }
}
