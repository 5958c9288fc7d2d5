//! From a message and an index to the memories that a turn is given.

use jiff::civil::Date;

use super::excerpt::{self, Limits};
use super::query::Query;
use super::rank;
use crate::recall::index::note_index::{IndexedNote, NoteIndex};
use crate::recall::meaning::vector::Vector;
use crate::recall::notes::note::Note;
use crate::recall::notes::visibility::Reader;
use crate::util::text;

const MAX_SHOWN_TITLE_CHARS: usize = 60;

#[derive(Clone, Debug, PartialEq)]
pub struct Memory {
    pub title: String,
    /// The index's, until `Recall` has spelled it as the agent's tools take it.
    pub path: String,
    pub date: Date,
    pub passage: String,
    /// Comparable only within one search.
    pub score: f32,
}

impl Memory {
    /// `- Title (path, date): passage`
    pub fn line(&self) -> String {
        let title = text::snippet(&self.title, MAX_SHOWN_TITLE_CHARS);
        let path = text::one_line(&self.path);
        format!("- {title} ({path}, {}): {}", self.date, self.passage)
    }
}

/// What is searched for.
#[derive(Clone, Copy)]
pub struct Message<'a> {
    pub text: &'a str,
    /// The vector of `text`, if there is a model.
    pub meaning: Option<&'a Vector>,
    pub today: Date,
}

/// `read` is asked once for each note that would be quoted. If it refuses, the next best
/// takes its place.
pub fn search(
    index: &NoteIndex,
    message: Message,
    reader: Reader,
    limits: Limits,
    read: impl FnMut(&IndexedNote) -> Option<Note>,
) -> Vec<Memory> {
    let view = index.view(reader);
    if view.totals.notes == 0 {
        return Vec::new();
    }
    let query = Query::read(message.text, &view, message.today);
    if limits.results == 0 || !query.may_be_answered() {
        return Vec::new();
    }
    let candidates = rank::rank(&query, &view, limits.results);
    let memories = excerpt::choose(&query, candidates, limits, read)
        .into_iter()
        .map(|excerpt| {
            let note = &excerpt.note;
            let title = note.title.clone();
            let path = note.path.to_string();
            Memory {
                title,
                path,
                date: note.date,
                passage: excerpt.text(),
                score: excerpt.score,
            }
        });
    memories.collect()
}

#[cfg(test)]
mod tests;
