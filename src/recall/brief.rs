//! Recall's section of a briefing, and the reasons for what it leaves out.

use std::path::Path;

use super::notes::folders::NoteFolders;
use super::notes::visibility::Reader;
use super::search::memories::Memory;
use super::settings::Settings;
use super::vault_index::VaultIndex;
use crate::briefing::{Briefing, Section};
use crate::util::log::Part;

/// Recall and continuity together replace ClawVault's hook, so both speak under its name.
pub const PART: Part = Part::Continuity;
pub const TITLE: &str = "memories";
pub const NOTES: &str = "notes";

/// Room for the section's own words.
const FRAME_CHARS: usize = 400;
/// Room for what stands before a passage: a title, a path and a date.
const SOURCE_CHARS: usize = 400;
/// A dry run names what is hidden in this many notes, and counts the others.
const MAX_EXPLAINED_NOTES: usize = 20;

/// `None` without memories.
pub fn section(memories: &[Memory], settings: &Settings) -> Option<Section> {
    if memories.is_empty() {
        return None;
    }
    let mut words = String::from("Passages from notes that may bear on this message:");
    words.extend(memories.iter().map(|memory| format!("\n{}", memory.line())));
    let budget = FRAME_CHARS + settings.max_results * (settings.snippet_chars + SOURCE_CHARS);
    let mut section = Section::block(PART, TITLE, &words, Some(budget));
    for memory in memories {
        let note = Path::new(&memory.path).into();
        if !section.sources.contains(&note) {
            section.sources.push(note);
        }
    }
    Some(section)
}

pub fn explain_operators_notes(briefing: &mut Briefing) {
    let reason = "people other than owners, and rooms, get only notes whose `audience:`, or \
        whose folder's, names them or is `all`; commands.ownerAllowFrom lists the owners";
    briefing.withhold(PART, "the operator's notes and checkpoints", reason);
}

pub fn explain_left_out(count: usize, settings: &Settings, briefing: &mut Briefing) {
    if count > 0 {
        let mib = settings.memory_bytes >> 20;
        let reason = format!("the notes need more than the {mib} MiB that notesMemoryMb allows");
        briefing.skip(PART, format_args!("the oldest notes ({count})"), reason);
    }
}

/// Says what is hidden in the notes that are shared with `reader`.
pub fn explain_hidden(
    index: &VaultIndex,
    folders: &NoteFolders,
    reader: Reader,
    briefing: &mut Briefing,
) {
    let notes = index.hidden_from(reader);
    for (name, stretches) in notes.iter().take(MAX_EXPLAINED_NOTES) {
        let file = folders.as_named(Path::new(&**name));
        briefing.explain_hidden(PART, &file, stretches);
    }
    if notes.len() > MAX_EXPLAINED_NOTES {
        let rest = notes.len() - MAX_EXPLAINED_NOTES;
        let what = format_args!("hidden text in {rest} more shared notes");
        briefing.skip(PART, what, "only the operator sees it");
    }
}
