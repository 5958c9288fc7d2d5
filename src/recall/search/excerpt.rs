//! Chooses which passages to show, and the stretch of each that fits in a line.

use std::ops::Range;
use std::rc::Rc;

use super::query::Query;
use super::rank::Candidate;
use super::topic::Topics;
use crate::recall::index::note_index::IndexedNote;
use crate::recall::language::words;
use crate::recall::notes::note::Note;
use crate::recall::notes::passages::{is_sentence_end, sentence_starts};
use crate::util::text;

const MAX_LINES_PER_NOTE: usize = 2;
/// What is left of a passage's score when its note is already quoted.
const SECOND_LINE: f32 = 0.62;
/// Far below the best passage, a line is noise even if there is room for it.
const LEAST_SHARE_OF_BEST: f32 = 0.3;
const CUT: char = '…';

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub results: usize,
    /// In UTF-16 code units.
    pub snippet_chars: usize,
}

pub struct Excerpt<'a> {
    pub entry: &'a IndexedNote,
    pub note: Rc<Note>,
    pub score: f32,
    span: Range<usize>,
}

impl Excerpt<'_> {
    pub fn text(&self) -> String {
        let all = &self.note.body.text;
        let text = all[self.span.clone()].trim_end_matches([' ', ';']);
        let whole = self.span.end == all.len()
            || text.ends_with(is_sentence_end)
            || all[..self.span.end].ends_with("; ");
        if whole {
            text.to_owned()
        } else {
            format!("{text}{CUT}")
        }
    }
}

/// Excerpts from the best candidates, no two of which overlap.
pub fn choose<'a>(
    query: &Query,
    mut candidates: Vec<Candidate<'a>>,
    limits: Limits,
    mut read: impl FnMut(&IndexedNote) -> Option<Note>,
) -> Vec<Excerpt<'a>> {
    let mut excerpts: Vec<Excerpt> = Vec::new();
    while excerpts.len() < limits.results {
        let floor = excerpts
            .first()
            .map_or(0.0, |best| best.score * LEAST_SHARE_OF_BEST);
        // Of equals `max_by` gives the last, so the list is walked from its worst end.
        let best = candidates
            .iter()
            .map(|candidate| worth_beside(candidate, &excerpts))
            .enumerate()
            .rev()
            .max_by(|a, b| a.1.total_cmp(&b.1));
        let Some((at, score)) = best.filter(|&(_, score)| score > floor) else {
            break;
        };
        let Candidate { entry, passage, .. } = candidates.remove(at);
        let quoted = of_note(&excerpts, entry)
            .next()
            .map(|excerpt| excerpt.note.clone());
        let Some(note) = quoted.or_else(|| read(entry).map(Rc::new)) else {
            candidates.retain(|other| !std::ptr::eq(other.entry, entry));
            continue;
        };
        let free = unquoted_around(entry, &note, passage, &excerpts);
        let chars = limits.snippet_chars.saturating_sub(CUT.len_utf16());
        let span = stretch(query, entry, &note, passage, free, chars);
        if !span.is_empty() {
            excerpts.push(Excerpt {
                entry,
                note,
                score,
                span,
            });
        }
    }
    excerpts
}

fn of_note<'a, 'b>(
    excerpts: &'a [Excerpt<'b>],
    entry: &IndexedNote,
) -> impl Iterator<Item = &'a Excerpt<'b>> {
    excerpts
        .iter()
        .filter(move |excerpt| std::ptr::eq(excerpt.entry, entry))
}

/// What is left of a candidate's score once `chosen` are shown.
fn worth_beside(candidate: &Candidate, chosen: &[Excerpt]) -> f32 {
    let holds_it = |excerpt: &Excerpt| {
        let span = &excerpt.note.body.passages[candidate.passage].span;
        excerpt
            .span
            .contains(&(span.start.midpoint(span.end) as usize))
    };
    let same_note = || of_note(chosen, candidate.entry);
    match same_note().count() {
        0 => candidate.score,
        MAX_LINES_PER_NOTE.. => 0.0,
        _ if same_note().any(holds_it) => 0.0,
        _ => candidate.score * SECOND_LINE,
    }
}

/// The text around `passage`, up to what is already quoted from its note.
fn unquoted_around(
    entry: &IndexedNote,
    note: &Note,
    passage: usize,
    chosen: &[Excerpt],
) -> Range<usize> {
    let start = note.body.passages[passage].span.start as usize;
    let mut free = 0..note.body.text.len();
    for Excerpt { span, .. } in of_note(chosen, entry) {
        if span.start <= start {
            free.start = span.end
        } else {
            free.end = span.start
        }
    }
    free
}

/// The part of `free` that fits in `chars` and best shows the passage numbered `at`.
fn stretch(
    query: &Query,
    entry: &IndexedNote,
    note: &Note,
    at: usize,
    free: Range<usize>,
    chars: usize,
) -> Range<usize> {
    let body = &note.body;
    let from = |start: usize| start..start + fitting(&body.text[start..free.end], chars);
    let passage = body.passages[at].span.start as usize..body.passages[at].span.end as usize;
    let first = from(passage.start.max(free.start));
    if first.end >= passage.end.min(free.end) {
        // With room to spare, take in what comes before.
        let earlier = body.passages[..at]
            .iter()
            .rev()
            .map(|passage| passage.span.start as usize);
        let wider = earlier
            .take_while(|&start| start >= free.start)
            .map(from)
            .take_while(|span| span.end >= first.end);
        return wider.last().unwrap_or(first);
    }

    let text = &body.text[passage.clone()];
    let mut tokens = entry.tokens(&entry.outlines[at]).chunks(1);
    let mut hits: Vec<(usize, Topics)> = Vec::new();
    words::searched(text, |word| {
        let matches = query.matches(tokens.next().unwrap_or_default());
        hits.extend((matches.any != 0).then_some((passage.start + word.at, matches.any)));
    });
    let weight = |span: &Range<usize>| {
        query.weight(
            hits.iter()
                .filter(|(at, _)| span.contains(at))
                .fold(0, |all, (_, topics)| all | topics),
        )
    };
    // Of two stretches with the same words, the one that stays inside the passage tells more of it.
    let worth = |span: &Range<usize>| {
        let inside = (span.end.min(passage.end) - span.start) as f32 / span.len().max(1) as f32;
        weight(span) * (1.0 + inside)
    };
    let sentences = sentence_starts(text).map(|at| passage.start + at);
    let mid_sentence = hits.iter().filter_map(|&(at, _)| {
        let lead = body
            .text
            .floor_char_boundary(at.saturating_sub(chars / 4).max(passage.start));
        Some(
            body.text
                .get(lead..at)?
                .find(' ')
                .map_or(lead, |space| lead + space + 1),
        )
    });
    let starts = sentences
        .map(|start| (start, 1.0))
        .chain(mid_sentence.map(|start| (start, 0.8)));
    let options = starts
        .filter(|(start, _)| free.contains(start))
        .map(|(start, share)| (from(start), share));
    let best = options.map(|(span, share)| (share * worth(&span), span));
    best.fold((worth(&first), first.clone()), |best, other| {
        if other.0 > best.0 { other } else { best }
    })
    .1
}

/// How many bytes of `text` fit in `chars` UTF-16 units without splitting a word.
fn fitting(text: &str, chars: usize) -> usize {
    let end = text::head(text, chars).len();
    let Some(next) = text[end..].chars().next() else {
        return end;
    };
    let word_start = text[..end]
        .rfind(' ')
        .filter(|&space| next != ' ' && end - space < 20);
    word_start.map_or(end, |space| space + 1)
}
