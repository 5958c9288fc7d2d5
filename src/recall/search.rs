//! From a message and an index to the memories that a turn is given.

use jiff::civil::Date;

use super::index::{Entry, Index};
use super::question::Question;
use super::visibility::Reader;
use super::{quote, rank};
use crate::util::text;

const MAX_SHOWN_TITLE_CHARS: usize = 60;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub results: usize,
    /// In UTF-16 code units.
    pub snippet_chars: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Memory {
    pub title: String,
    /// From the vault, with `/` between its parts.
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

/// `may_quote` is asked once about each note that would be quoted. If it refuses, the next best
/// takes its place.
pub fn search(
    index: &Index,
    message: &str,
    reader: Reader,
    limits: Limits,
    today: Date,
    mut may_quote: impl FnMut(&Entry) -> bool,
) -> Vec<Memory> {
    let view = index.view(reader);
    if view.totals.notes == 0 {
        return Vec::new();
    }
    let question = Question::read(message, &view, today);
    if limits.results == 0 || !question.may_be_answered() {
        return Vec::new();
    }
    let candidates = rank::rank(&question, &view, limits.results);
    let memories = quote::choose(&question, candidates, limits, &mut may_quote)
        .into_iter()
        .map(|quote| {
            let note = &quote.entry.note;
            let title = note.title.clone();
            let path = note.path.to_string();
            Memory {
                title,
                path,
                date: note.date,
                passage: quote.text(),
                score: quote.score,
            }
        });
    memories.collect()
}

#[cfg(test)]
mod tests;
