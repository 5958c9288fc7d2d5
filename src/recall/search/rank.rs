//! Finds the notes that fit a question, then scores their passages.

use super::query::{Matches, Query};
use super::relevance::{self, Evidence};
use super::topic::{Topics, members};
use crate::recall::index::note_index::{IndexView, IndexedNote, NoteSummary};
use crate::recall::index::vocabulary::NoteId;

/// Only the passages of this many notes are scored.
const SHORTLIST: usize = 16;
/// Once this many postings are read, commoner words are left to the scoring of passages.
pub const POSTINGS_BUDGET: usize = 30_000;
const BM25_K1: f32 = 1.6;
const BM25_B: f32 = 0.9;
/// What a note gains by being from the very day that the question names.
const DATE_BONUS: f32 = 10.0;
const LEAST_DATE_RARITY: f32 = 0.01;
/// How much of its note's score a passage inherits.
const NOTE_SHARE: f32 = 1.2;

pub struct Candidate<'a> {
    pub entry: &'a IndexedNote,
    pub passage: usize,
    pub score: f32,
    pub evidence: Evidence,
}

/// The passages that answer the question, best first.
pub fn rank<'a>(query: &Query, view: &IndexView<'a>, wanted: usize) -> Vec<Candidate<'a>> {
    let mut candidates = Vec::new();
    for (id, score) in shortlist(query, view, SHORTLIST.max(wanted.saturating_mul(2))) {
        let Some(entry) = view.index.entry(id) else {
            continue;
        };
        let mut passages =
            score_passages(query, view, entry, view.index.summaries[id as usize], score);
        passages.sort_by(|a, b| b.score.total_cmp(&a.score));
        candidates.extend(
            passages
                .into_iter()
                .filter(|passage| query.is_answered_by(&passage.evidence))
                .take(6),
        );
    }
    candidates.sort_by(|a, b| {
        let x = &a.entry;
        let y = &b.entry;
        b.score
            .total_cmp(&a.score)
            .then(y.date.cmp(&x.date))
            .then_with(|| x.path.cmp(&y.path))
    });
    candidates
}

/// The best notes by BM25 and date, with their scores. Of equals the newer are kept, then the first
/// by path.
fn shortlist(query: &Query, view: &IndexView, size: usize) -> Vec<(NoteId, f32)> {
    const CHUNK: usize = 32;
    let summaries = &view.index.summaries;
    // A day that most notes share tells them apart no more than a common word does. A copied vault
    // is all of one day.
    let of_those_days: usize = query.periods.spans().map(|days| view.notes_of(days)).sum();
    let rarity = 1.0 - of_those_days.saturating_sub(1) as f32 / view.totals.notes as f32;
    let most_for_date = if query.periods.is_empty() {
        0.0
    } else {
        DATE_BONUS * rarity.max(LEAST_DATE_RARITY)
    };
    let key = |&(id, score): &(NoteId, f32)| (score, summaries[id as usize].day);
    let path = |&(id, _): &(NoteId, f32)| view.index.entry(id).map(|entry| &entry.path);
    let mut best: Vec<(NoteId, f32)> = Vec::new();
    let mut floor = f32::MIN_POSITIVE;
    for (first, chunk) in (0..).step_by(CHUNK).zip(bm25(query, view).chunks(CHUNK)) {
        // Without an early exit this test compiles to a few vector instructions.
        if !chunk
            .iter()
            .fold(false, |any, score| any | (score + most_for_date >= floor))
        {
            continue;
        }
        for (id, &score) in (first..).zip(chunk) {
            if score + most_for_date < floor || !view.shows(id) {
                continue;
            }
            let note = (
                id,
                score + most_for_date * query.periods.fit(summaries[id as usize].day),
            );
            if note.1 >= floor {
                let is_ahead = |other: &_| {
                    key(other) > key(&note)
                        || (key(other) == key(&note) && path(other) < path(&note))
                };
                best.insert(best.partition_point(is_ahead), note);
                best.truncate(size);
                floor = best.get(size - 1).map_or(floor, |last| last.1);
            }
        }
    }
    best
}

/// A score for every note. Topics come rarest first.
fn bm25(query: &Query, view: &IndexView) -> Vec<f32> {
    let summaries = &view.index.summaries;
    let per_word = BM25_K1 * BM25_B * view.totals.notes as f32 / view.totals.words.max(1) as f32;
    let mut scores = vec![0.0; summaries.len()];
    let mut read = 0;
    for topic in &query.topics {
        if read > POSTINGS_BUDGET {
            break;
        }
        read += topic.notes;
        for (term, share) in topic.terms(0.6 / (topic.near.len() as f32).sqrt()) {
            let weight = share * topic.note_weight * (BM25_K1 + 1.0);
            for posting in view.postings(term) {
                let note = posting.note() as usize;
                let count = f32::from(posting.count());
                scores[note] += weight * count
                    / (count + BM25_K1 * (1.0 - BM25_B) + per_word * summaries[note].words);
            }
        }
    }
    scores
}

fn score_passages<'a>(
    query: &Query,
    view: &IndexView,
    entry: &'a IndexedNote,
    summary: NoteSummary,
    note_score: f32,
) -> Vec<Candidate<'a>> {
    let matches: Vec<Matches> = entry
        .outlines
        .iter()
        .map(|outline| query.matches(entry.tokens(outline)))
        .collect();
    let title = query.matches(entry.keywords());
    // "Boiler" is about the boiler, and "Boiler room door code" less so.
    let named = entry
        .keywords()
        .chunks(1)
        .filter(|word| query.matches(word).any != 0)
        .count();
    let inherited = NOTE_SHARE * note_score
        + query.weight(title.exact) * named as f32 / entry.keywords().len().max(1) as f32;
    let dated = query.periods.fit(summary.day) > 0.0;
    let of_note = Evidence {
        within: 0,
        anywhere: matches
            .iter()
            .fold(title.any, |all, matches| all | matches.any),
        exact: matches
            .iter()
            .fold(title.exact, |all, matches| all | matches.exact),
        title: title.exact,
        names: names(&matches),
        dated,
        chance: relevance::chance(view.totals.passages, summary.words),
    };
    let usual_length = view.totals.words.max(1) as f32 / view.totals.passages.max(1) as f32;

    let mut candidates = Vec::new();
    let mut heading = 0;
    for (at, (outline, own)) in entry.outlines.iter().zip(&matches).enumerate() {
        if outline.heading {
            heading = own.any;
        }
        // A label belongs to its own line alone.
        let near = |offset| {
            at.checked_add_signed(offset)
                .and_then(|at| matches.get(at))
                .map_or(0, |m| m.any & !m.label)
        };
        let asked = if at > 0 && entry.outlines[at - 1].asks {
            near(-1)
        } else {
            0
        };
        let within = own.any | asked | heading | title.any;
        if within == 0 && !dated {
            continue;
        }
        let length = outline.tokens.len() as f32 / usual_length;
        // Each topic counts once, at the first place in this list that holds it.
        let places = [
            (own.exact, 1.0 / (1.0 + 0.12 * (length - 1.0))),
            (own.any, 0.8),
            (asked, 0.95),
            (heading | title.any, 0.6),
            (near(-1), 0.5),
            (near(1), 0.45),
            (near(-2) | near(2), 0.4),
        ];
        let mut score = 0.0;
        let mut counted = 0;
        for (topics, share) in places {
            score += share * query.weight(topics & !counted);
            counted |= topics;
        }
        score += 0.25 * query.weight(own.paired);
        if outline.asks {
            score *= 0.75;
        }
        if query.asks_when && outline.tells_time {
            score += 1.0;
        }
        if own.label & own.exact != 0 {
            score = 1.1 * (score + 3.0);
        }
        let evidence = Evidence { within, ..of_note };
        candidates.push(Candidate {
            entry,
            passage: at,
            score: score + inherited,
            evidence,
        });
    }
    candidates
}

/// The topics that a note keeps coming back to, and always writes with a capital.
fn names(matches: &[Matches]) -> Topics {
    let count = |topic: usize| {
        matches
            .iter()
            .filter(|m| (m.capital & m.exact) >> topic & 1 == 1)
            .count()
    };
    let (capital, plain) = matches.iter().fold((0, 0), |(c, p), m| {
        (c | m.capital, p | (m.exact & !m.capital))
    });
    let often = (matches.len() / 8).max(3);
    members(capital & !plain)
        .filter(|&topic| count(topic) >= often)
        .fold(0, |names, topic| names | 1 << topic)
}
