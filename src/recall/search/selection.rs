//! Chooses which passages become lines.

use std::ops::Range;
use std::rc::Rc;

use super::excerpt;
use super::query::Query;
use super::rank::Candidate;
use super::repeats::is_repeat;
use crate::recall::index::note_index::IndexedNote;
use crate::recall::notes::note::Note;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub results: usize,
    /// In UTF-16 code units.
    pub snippet_chars: usize,
}

pub struct Line<'a> {
    entry: &'a IndexedNote,
    pub note: Rc<Note>,
    /// Of the note's text.
    pub span: Range<usize>,
    /// How far its score is below the first line's.
    pub behind: f32,
}

struct Selection<'a, 'q, Read> {
    query: &'q Query<'q>,
    limits: Limits,
    read: Read,
    candidates: Vec<Candidate<'a>>,
    lines: Vec<Line<'a>>,
    /// The score of the first line.
    best: Option<f32>,
}

/// Lines from the best of `candidates`, no two of which overlap. If there is room for two, `newest`
/// is among them.
pub fn choose<'a>(
    query: &Query,
    candidates: Vec<Candidate<'a>>,
    mut newest: Option<Candidate<'a>>,
    limits: Limits,
    read: impl FnMut(&IndexedNote) -> Option<Note>,
) -> Vec<Line<'a>> {
    let mut selection = Selection {
        query,
        limits,
        read,
        candidates,
        lines: Vec::new(),
        best: None,
    };
    while selection.lines.len() < limits.results {
        let next = selection.best_left();
        let is_last_chance = next.is_none() || selection.lines.len() + 1 == limits.results;
        if is_last_chance
            && let Some(last) = selection.lines.last()
            && let Some(newest) = newest.take()
        {
            let behind = last.behind;
            if !selection.has_quoted(&newest) {
                selection.quote(&newest, behind);
            }
            continue;
        }
        let Some((at, score)) = next else { break };
        let at = selection.newest_repeat_of(at);
        let candidate = selection.candidates.remove(at);
        let best = selection.best.unwrap_or(score);
        if !selection.quote(&candidate, best - score) {
            continue;
        }
        selection.best = Some(best);
        selection
            .candidates
            .retain(|other| !is_repeat(other, &candidate));
        newest = newest.filter(|newest| !is_repeat(newest, &candidate));
        // A long passage may earn a second line for the rest of it.
        selection
            .candidates
            .insert(at.min(selection.candidates.len()), candidate);
    }
    selection.lines
}

impl<'a, Read: FnMut(&IndexedNote) -> Option<Note>> Selection<'a, '_, Read> {
    /// The place and the remaining score of the best candidate that is still worth a line.
    fn best_left(&self) -> Option<(usize, f32)> {
        let judgement = self.query.judgement();
        let worth = |candidate: &Candidate| {
            let lines = self.lines_of(candidate.entry).count();
            candidate.score - judgement.same_note * lines as f32
        };
        let floor = self.best.map_or(f32::MIN, |best| best - judgement.margin);
        let worths = self.candidates.iter().map(worth).enumerate();
        // Of equals `max_by` gives the last, so the list is walked from its worst end.
        let best = worths.rev().max_by(|a, b| a.1.total_cmp(&b.1));
        best.filter(|&(_, score)| score > floor)
    }

    fn newest_repeat_of(&self, at: usize) -> usize {
        let candidates = &self.candidates;
        (0..candidates.len()).fold(at, |newest, other| {
            let is_newer = candidates[other].entry.date > candidates[newest].entry.date;
            if is_newer && is_repeat(&candidates[other], &candidates[at]) {
                other
            } else {
                newest
            }
        })
    }

    fn lines_of(&self, entry: &IndexedNote) -> impl Iterator<Item = &Line<'a>> {
        self.lines
            .iter()
            .filter(move |line| std::ptr::eq(line.entry, entry))
    }

    fn has_quoted(&self, candidate: &Candidate) -> bool {
        self.lines_of(candidate.entry).any(|line| {
            let passage = &line.note.body.passages[candidate.passage].span;
            line.span.start < passage.end as usize && (passage.start as usize) < line.span.end
        })
    }

    /// Adds a line, unless the note is refused or all of the passage is quoted already.
    fn quote(&mut self, candidate: &Candidate<'a>, behind: f32) -> bool {
        let entry = candidate.entry;
        let known = self.lines_of(entry).next().map(|line| line.note.clone());
        let Some(note) = known.or_else(|| (self.read)(entry).map(Rc::new)) else {
            self.candidates
                .retain(|other| !std::ptr::eq(other.entry, entry));
            return false;
        };
        let quoted: Vec<_> = self.lines_of(entry).map(|line| line.span.clone()).collect();
        let chars = self.limits.snippet_chars;
        let span = excerpt::span(self.query, candidate, &note.body, &quoted, chars);
        let line = span.map(|span| Line {
            entry,
            note,
            span,
            behind,
        });
        let is_added = line.is_some();
        self.lines.extend(line);
        is_added
    }
}
