//! Which notes of a vault hold a given id.

use std::path::{Path, PathBuf};

use super::files;
use crate::disk::{self, Change};
use crate::identity::Identity;
use crate::util::event_loop;

/// A shorter id counts as mentioned only next to its channel: "1001" alone is just a number.
const MIN_BARE_ID_BYTES: usize = 7;

#[derive(Debug, Default)]
pub struct Mentions {
    /// Paths from the vault, in order.
    pub notes: Vec<String>,
    /// What could not be searched.
    pub errors: Vec<disk::Error>,
}

/// The notes that hold one of `ids`, in their text, frontmatter or name. It reads the vault, and
/// needs no index.
pub fn notes_mentioning(vault: &Path, profiles: &[PathBuf], ids: &[Identity]) -> Mentions {
    let spellings = |id: Identity| match (id.channel(), id.value().to_lowercase()) {
        (_, value) if value.len() >= MIN_BARE_ID_BYTES => vec![value],
        (channel, value) => [":", ": ", "-"]
            .map(|joint| format!("{channel}{joint}{value}"))
            .into(),
    };
    let ids = ids.iter().flat_map(Identity::spellings);
    let needles: Vec<String> = ids.flat_map(spellings).collect();
    let mut folder = files::folder(vault, profiles, None);
    let suspects = event_loop::never(|| folder.suspects());
    let changes = folder.reload(&suspects, |name, file| {
        let text = format!("{name}\n{}", file.text).to_lowercase();
        needles.iter().any(|needle| holds_whole(&text, needle))
    });
    let mut mentions = Mentions {
        notes: Vec::new(),
        errors: folder.error.into_iter().collect(),
    };
    for change in changes {
        match change {
            Change::Read(name, true) => mentions.notes.push(name.to_string()),
            Change::Unreadable(_, error) => mentions.errors.push(error),
            Change::Read(_, false) | Change::Gone(_) => {}
        }
    }
    mentions.notes.sort();
    mentions
}

fn holds_whole(text: &str, needle: &str) -> bool {
    let joins = |c: char| c.is_ascii_alphanumeric();
    text.match_indices(needle).any(|(at, _)| {
        !text[..at].ends_with(joins) && !text[at + needle.len()..].starts_with(joins)
    })
}
