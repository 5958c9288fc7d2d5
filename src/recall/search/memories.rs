//! From a message and an index to the memories that a turn is given.

use std::ops::Range;

use jiff::civil::Date;

pub use super::query::Message;
use super::query::Query;
use super::selection::{self, Limits};
use super::weights::FITTED;
use super::{excerpt, gate, rank, repeats};
use crate::recall::index::note_index::{IndexView, IndexedNote, NoteIndex};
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
    /// From 0 to 1.
    pub score: f32,
}

impl Memory {
    /// `span` is of the note's text.
    pub(super) fn of(note: &Note, span: Range<usize>, score: f32) -> Self {
        Self {
            title: note.title.clone(),
            path: note.path.to_string(),
            date: note.date,
            passage: excerpt::text(&note.body, span),
            score,
        }
    }

    /// `- Title (path, date): passage`
    pub fn line(&self) -> String {
        let title = text::snippet(&self.title, MAX_SHOWN_TITLE_CHARS);
        let path = text::one_line(&self.path);
        format!("- {title} ({path}, {}): {}", self.date, self.passage)
    }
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
    if view.totals.notes == 0 || limits.results == 0 {
        return Vec::new();
    }
    answer(&Query::read(message, &view, &FITTED), &view, limits, read)
}

pub(super) fn answer(
    query: &Query,
    view: &IndexView,
    limits: Limits,
    read: impl FnMut(&IndexedNote) -> Option<Note>,
) -> Vec<Memory> {
    if !query.may_be_answered() {
        return Vec::new();
    }
    let candidates = rank::rank(query, view, limits.results);
    let Some(confidence) = gate::confidence(query, view, &candidates) else {
        return Vec::new();
    };
    let newest = repeats::newest_statement(query, view, &candidates);
    let lines = selection::choose(query, candidates, newest, limits, read);
    let memories = lines
        .into_iter()
        .map(|line| Memory::of(&line.note, line.span, confidence / (1.0 + line.behind)));
    memories.collect()
}

#[cfg(test)]
mod tests;
