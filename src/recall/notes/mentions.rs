//! Which notes hold a given id.

use std::path::PathBuf;

use super::folders::NoteFolders;
use super::shares::Shares;
use crate::disk::{self, Change};
use crate::identity::Identity;
use crate::util::event_loop;

/// A shorter id counts as mentioned only next to its channel: "1001" alone is just a number.
const MIN_BARE_ID_BYTES: usize = 7;
/// Files are read this many at a time, so that a large folder takes little memory.
const BATCH: usize = 4_096;

#[derive(Debug, Default)]
pub struct Mentions {
    /// In order.
    pub notes: Vec<PathBuf>,
    /// What could not be searched.
    pub errors: Vec<disk::Error>,
}

/// The ways in which a file may spell some ids.
pub struct IdSearch(Vec<String>);

impl IdSearch {
    pub fn new(ids: &[Identity]) -> Self {
        let spellings = |id: Identity| match (id.channel(), id.value().to_lowercase()) {
            (_, value) if value.len() >= MIN_BARE_ID_BYTES => vec![value],
            // The last is the session key in a saved chat.
            (channel, value) => vec![
                format!("{channel}:{value}"),
                format!("{channel}: {value}"),
                format!("{channel}-{value}"),
                format!("direct:{value}"),
            ],
        };
        let ids = ids.iter().flat_map(Identity::spellings);
        Self(ids.flat_map(spellings).collect())
    }

    pub fn is_in(&self, name: &str, text: &str) -> bool {
        let text = format!("{name}\n{text}").to_lowercase();
        self.0.iter().any(|needle| holds_whole(&text, needle))
    }
}

/// The notes that hold one of `ids`, in their text, frontmatter or name, even those that `exclude`
/// leaves out. It reads the folders, and needs no index.
pub fn notes_mentioning(folders: &NoteFolders, ids: &[Identity]) -> Mentions {
    let folders = NoteFolders {
        shares: Shares::default(),
        ..folders.clone()
    };
    let search = IdSearch::new(ids);
    let holds_id = |name: &disk::Name, file: disk::Text| search.is_in(name, &file.text);
    let mut mentions = Mentions::default();
    for root in &folders.roots {
        let mut folder = folders.notes_in(&root.real, None);
        let suspects = event_loop::never(|| folder.suspects());
        mentions.errors.extend(folder.error.take());
        let batches = suspects.chunks(BATCH);
        for change in batches.flat_map(|batch| folder.reload(batch, holds_id)) {
            match change {
                Change::Read(name, true) => mentions.notes.push(disk::join(&root.named, &name)),
                Change::Unreadable(_, error) => mentions.errors.push(error),
                Change::Read(_, false) | Change::Gone(_) => {}
            }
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
