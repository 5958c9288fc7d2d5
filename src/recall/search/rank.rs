//! Measures and scores the passages of the notes on the shortlist.

use std::cmp::Ordering;

use super::query::{Matches, Query};
use super::shortlist::{Shortlisted, shortlist};
use super::signals::RankSignals;
use super::topic::{Topics, members};
use crate::recall::index::note_index::{IndexView, IndexedNote};

/// No more of a note's passages than this can become lines, unless more lines are wanted.
const MAX_CANDIDATES_PER_NOTE: usize = 8;

pub struct Candidate<'a> {
    pub entry: &'a IndexedNote,
    pub passage: usize,
    pub signals: RankSignals,
    pub score: f32,
    pub evidence: Evidence,
}

/// Which topics of the message a passage bears out.
#[derive(Clone, Copy, Debug)]
pub struct Evidence {
    /// In the passage, its heading or title, or the question that it answers.
    pub within: Topics,
    /// Anywhere in its note.
    pub anywhere: Topics,
    /// In its note as the very word, not a like one.
    pub exact: Topics,
    /// In its note's title, tags or file name.
    pub title: Topics,
    /// The names that its note is about.
    pub names: Topics,
}

/// The passages that may answer the message, best first.
pub fn rank<'a>(query: &Query, view: &IndexView<'a>, wanted: usize) -> Vec<Candidate<'a>> {
    let notes = shortlist(query, view, wanted);
    let best_score = notes.first().map_or(0.0, |note| note.score);
    let mut candidates = Vec::new();
    for note in &notes {
        let mut passages = passages_of(query, view, note, best_score);
        passages.sort_by(best_first);
        passages.truncate(MAX_CANDIDATES_PER_NOTE.max(wanted));
        candidates.append(&mut passages);
    }
    candidates.sort_by(best_first);
    candidates
}

fn best_first(a: &Candidate, b: &Candidate) -> Ordering {
    let by_score = b.score.total_cmp(&a.score);
    by_score.then_with(|| (b.entry.date, &a.entry.path).cmp(&(a.entry.date, &b.entry.path)))
}

/// The passages of `note` that have anything to do with the message, in the note's order.
pub fn passages_of<'a>(
    query: &Query,
    view: &IndexView<'a>,
    note: &Shortlisted,
    best_score: f32,
) -> Vec<Candidate<'a>> {
    let Some(entry) = view.index.entry(note.id) else {
        return Vec::new();
    };
    let summary = view.index.summaries[note.id as usize];
    let matches: Vec<Matches> = entry
        .outlines
        .iter()
        .map(|outline| query.matches(entry.tokens(outline)))
        .collect();
    let title = query.matches(entry.keywords());
    let cosines = cosines(query, entry);
    let of_note = RankSignals {
        title_named: query.weight(title.exact) * named_share(query, entry),
        note: note.score,
        note_share: note.score / best_score.max(f32::MIN_POSITIVE),
        dated: query.date_rarity * query.periods.fit(summary.day),
        meaning_of_note: cosines.iter().copied().fold(0.0, f32::max),
        ..RankSignals::default()
    };
    let evidence = Evidence {
        within: 0,
        anywhere: matches.iter().fold(title.any, |all, own| all | own.any),
        exact: matches.iter().fold(title.exact, |all, own| all | own.exact),
        title: title.exact,
        names: names(&matches),
    };

    let mut candidates = Vec::new();
    let mut heading = 0;
    for (at, (outline, own)) in entry.outlines.iter().zip(&matches).enumerate() {
        if outline.heading {
            heading = own.any;
        }
        // A label belongs to its own line alone.
        let near = |offset| beside(&matches, at, offset).map_or(0, |near| near.any & !near.label);
        let follows_question = beside(&entry.outlines, at, -1).is_some_and(|before| before.asks);
        let asked = if follows_question { near(-1) } else { 0 };
        let within = own.any | asked | heading | title.any;
        if within == 0 && of_note.dated == 0.0 && cosines.is_empty() {
            continue;
        }
        let mut counted = 0;
        let mut first_here = |topics: Topics| {
            let weight = query.weight(topics & !counted);
            counted |= topics;
            weight
        };
        let signals = RankSignals {
            own: first_here(own.exact),
            own_alike: first_here(own.any),
            asked: first_here(asked),
            heading: first_here(heading),
            title: first_here(title.any),
            before: first_here(near(-1)),
            after: first_here(near(1)),
            two_away: first_here(near(-2) | near(2)),
            share: query.share(within),
            paired: query.weight(own.paired),
            label: f32::from(own.label & own.exact != 0),
            length: (outline.tokens.len() as f32).ln_1p(),
            is_heading: f32::from(outline.heading),
            is_question: f32::from(outline.asks),
            tells_when: f32::from(query.asks_when && outline.tells_time),
            ..of_note
        };
        let signals = with_meaning(signals, query, &cosines, at);
        candidates.push(Candidate {
            entry,
            passage: at,
            score: signals.weighed_by(&query.judgement().rank),
            signals,
            evidence: Evidence { within, ..evidence },
        });
    }
    candidates
}

fn beside<T>(all: &[T], at: usize, offset: isize) -> Option<&T> {
    all.get(at.checked_add_signed(offset)?)
}

/// One for each passage, if both the message and the note have vectors.
fn cosines(query: &Query, entry: &IndexedNote) -> Vec<f32> {
    let Some((meaning, vectors)) = query.meaning.zip(entry.vectors.as_deref()) else {
        return Vec::new();
    };
    vectors
        .iter()
        .map(|vector| vector.similarity(meaning))
        .collect()
}

fn with_meaning(signals: RankSignals, query: &Query, cosines: &[f32], at: usize) -> RankSignals {
    if query.meaning.is_none() {
        return signals;
    }
    let assumed = &query.weights.assumed_meaning;
    let own = cosines.get(at).copied();
    let own = own.unwrap_or(assumed.base + assumed.share * signals.share);
    let near = |offset| beside(cosines, at, offset).copied().unwrap_or(own);
    RankSignals {
        meaning: own,
        meaning_before: near(-1),
        meaning_after: near(1),
        meaning_of_note: signals.meaning_of_note.max(own),
        ..signals
    }
}

/// The share of a note's title that the message names. "Boiler" is about the boiler, and "Boiler
/// room door code" less so.
fn named_share(query: &Query, entry: &IndexedNote) -> f32 {
    let words = entry.keywords().chunks(1);
    let named = words.filter(|word| query.matches(word).any != 0).count();
    named as f32 / entry.keywords().len().max(1) as f32
}

/// The topics that a note keeps coming back to, and always writes with a capital.
fn names(matches: &[Matches]) -> Topics {
    let capital = matches.iter().fold(0, |all, own| all | own.capital);
    let plain = matches
        .iter()
        .fold(0, |all, own| all | (own.exact & !own.capital));
    let count = |topic: usize| {
        let holds = |own: &&Matches| (own.capital & own.exact) >> topic & 1 == 1;
        matches.iter().filter(holds).count()
    };
    let often = (matches.len() / 8).max(3);
    members(capital & !plain)
        .filter(|&topic| count(topic) >= often)
        .fold(0, |names, topic| names | 1 << topic)
}
