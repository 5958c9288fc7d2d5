//! Recall's search over short lines that are in memory, each of which counts as a note.

use jiff::civil::Date;

use super::index::note_index::{IndexedNote, NoteIndex};
use super::notes::note::Note;
use super::notes::passages::Body;
use super::notes::visibility::{Reader, Visibility};
use super::search::memories::{self, Message};
use super::search::selection::Limits;
use crate::briefing::without_blocks;

/// The caller quotes whole lines, so one passage of each is enough.
const SNIPPET_CHARS: usize = 1_000;

pub struct LineIndex {
    index: NoteIndex,
    /// The path of each is its place in this list.
    notes: Vec<Note>,
}

impl LineIndex {
    pub fn new<'a>(lines: impl Iterator<Item = (&'a str, Date)>) -> Self {
        let note = |(place, (text, date)): (usize, (&str, Date))| Note {
            // Ties go to the lower path.
            path: format!("{place:06}").into(),
            title: String::new(),
            keywords: String::new(),
            date,
            visibility: Visibility::OPERATOR,
            body: Body::of_line(text),
            hidden: Vec::new(),
        };
        let notes: Vec<_> = lines.enumerate().map(note).collect();
        let mut index = NoteIndex::default();
        notes.iter().for_each(|note| index.insert(note.clone()));
        Self { index, notes }
    }

    /// The places of at most `results` lines that bear on `message`, best first. It goes by words
    /// alone, since a vector would have to be kept somewhere.
    pub fn search(&self, message: &str, today: Date, results: usize) -> Vec<usize> {
        let question = without_blocks(message);
        let message = Message {
            text: question.trim_start(),
            meaning: None,
            today,
        };
        let limits = Limits {
            results,
            snippet_chars: SNIPPET_CHARS,
        };
        let read = |entry: &IndexedNote| self.notes.get(entry.path.parse::<usize>().ok()?).cloned();
        let found = memories::search(&self.index, message, Reader::Operator, limits, read);
        let places = found.iter().filter_map(|memory| memory.path.parse().ok());
        let mut places: Vec<usize> = places.collect();
        places.dedup();
        places
    }
}
