//! A fact that the notes state again and again. Only its newest statement may still be true.

use std::path::Path;

use super::query::Query;
use super::rank::{self, Candidate};
use super::shortlist::{self, Shortlisted};
use super::topic::{Topics, members};
use crate::recall::index::note_index::{IndexView, Token};
use crate::recall::language::dates;

/// This many of the newest notes that hold a fact's words are searched for a statement of it.
const NEWEST_NOTES: usize = 8;

/// Whether two passages of different daily notes have the same words. In other notes the same words
/// may be about different subjects.
pub fn is_repeat<'a>(one: &Candidate<'a>, other: &Candidate<'a>) -> bool {
    let terms = |candidate| words(candidate).iter().map(|token| token.term());
    let is_of_a_day = |candidate: &Candidate| is_daily_note(&candidate.entry.path);
    !std::ptr::eq(one.entry, other.entry)
        && !words(one).is_empty()
        && terms(one).eq(terms(other))
        && is_of_a_day(one)
        && is_of_a_day(other)
}

/// As `2024-01-05.md` and `2024/01/05.md` are. A date in the name of a folder makes none.
fn is_daily_note(path: &str) -> bool {
    let path = Path::new(path).with_extension("");
    let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
    let last = |count| parts[parts.len().saturating_sub(count)..].join("/");
    dates::written(&last(1)).is_some() || dates::is_only_a_date(&last(3))
}

fn words<'a>(candidate: &Candidate<'a>) -> &'a [Token] {
    candidate
        .entry
        .tokens(&candidate.entry.outlines[candidate.passage])
}

/// The newest passage that bears out all that the best of `candidates` does, if other notes show
/// that this is a repeated fact and a newer one exists. It need not be among `candidates`.
pub fn newest_statement<'a>(
    query: &Query,
    view: &IndexView<'a>,
    candidates: &[Candidate<'a>],
) -> Option<Candidate<'a>> {
    let [best, second, ..] = candidates else {
        return None;
    };
    let fact = best.evidence.within & query.telling_topics();
    if query.specific_topics() & !fact != 0 {
        return None;
    }
    let states_it = |candidate: &Candidate| candidate.evidence.within & fact == fact;
    if fact == 0 || std::ptr::eq(best.entry, second.entry) || !states_it(second) {
        return None;
    }
    let newest = newest_notes(query, view, fact);
    let statement = newest.iter().find_map(|note| {
        let passages = rank::passages_of(query, view, note, 1.0).into_iter();
        passages
            .filter(states_it)
            .max_by(|a, b| a.score.total_cmp(&b.score))
    })?;
    (statement.entry.date > best.entry.date).then_some(statement)
}

/// The newest notes that hold every topic of `fact`, newest first.
fn newest_notes(query: &Query, view: &IndexView, fact: Topics) -> Vec<Shortlisted> {
    let summaries = &view.index.summaries;
    let mut held: Vec<Topics> = vec![0; summaries.len()];
    let mut recency = vec![0.0; summaries.len()];
    for at in members(fact) {
        for (term, _) in query.topics[at].terms(1.0) {
            for posting in view.postings(term) {
                let note = posting.note() as usize;
                held[note] |= 1 << at;
                // Of equal scores, `best` keeps the newer.
                recency[note] = f32::from(held[note] == fact);
            }
        }
    }
    let ids = shortlist::best(&recency, view, NEWEST_NOTES).into_iter();
    ids.map(|id| Shortlisted { id, score: 0.0 }).collect()
}
