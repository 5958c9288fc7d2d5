//! Picks the few notes whose passages are scored: the best by words, and the nearest in meaning.

use super::query::Query;
use super::weights::WordWeights;
use crate::recall::index::note_index::{IndexView, IndexedNote};
use crate::recall::index::vocabulary::NoteId;
use crate::recall::meaning::vector::Vector;

/// How many notes each of the two ways picks, unless more lines are wanted.
const SHORTLIST: usize = 16;
/// Once this many postings are read, commoner words are left to the scoring of passages.
pub const POSTINGS_BUDGET: usize = 30_000;

pub struct Shortlisted {
    pub id: NoteId,
    /// By BM25 and date.
    pub score: f32,
}

/// The best by words come first.
pub fn shortlist(query: &Query, view: &IndexView, wanted: usize) -> Vec<Shortlisted> {
    let size = SHORTLIST.max(wanted.saturating_mul(2));
    let mut scores = bm25(query, view, &query.weights.words);
    add_dates(&mut scores, query, view);
    let mut ids = best(&scores, view, size);
    if let Some(meaning) = query.meaning {
        let mut nearest = best(&similarities(meaning, view), view, size);
        nearest.retain(|id| !ids.contains(id));
        ids.extend(nearest);
    }
    let with_score = |id| Shortlisted {
        id,
        score: scores[id as usize],
    };
    ids.into_iter().map(with_score).collect()
}

/// The reader's notes with the highest scores above zero. Of equals the newer are kept, then the
/// first by path.
pub fn best(scores: &[f32], view: &IndexView, size: usize) -> Vec<NoteId> {
    const CHUNK: usize = 32;
    let key = |id: NoteId| (scores[id as usize], view.index.summaries[id as usize].day);
    let path = |id: NoteId| view.index.entry(id).map(|entry| &entry.path);
    let mut best: Vec<NoteId> = Vec::new();
    let mut floor = f32::MIN_POSITIVE;
    for (first, chunk) in (0..).step_by(CHUNK).zip(scores.chunks(CHUNK)) {
        // Without an early exit this test compiles to a few vector instructions.
        if !chunk
            .iter()
            .fold(false, |any, &score| any | (score >= floor))
        {
            continue;
        }
        for (id, &score) in (first..).zip(chunk) {
            if score < floor || !view.shows(id) {
                continue;
            }
            let is_ahead = |&other: &NoteId| {
                key(other) > key(id) || (key(other) == key(id) && path(other) < path(id))
            };
            best.insert(best.partition_point(is_ahead), id);
            best.truncate(size);
            floor = best
                .get(size - 1)
                .map_or(floor, |&last| scores[last as usize]);
        }
    }
    best
}

/// A score for every note. Topics come rarest first.
fn bm25(query: &Query, view: &IndexView, weights: &WordWeights) -> Vec<f32> {
    let (k1, b) = (weights.bm25_k1, weights.bm25_b);
    let summaries = &view.index.summaries;
    let per_word = k1 * b * view.totals.notes as f32 / view.totals.words.max(1) as f32;
    let mut scores = vec![0.0; summaries.len()];
    let mut read = 0;
    for topic in &query.topics {
        if read > POSTINGS_BUDGET {
            break;
        }
        read += topic.notes;
        for (term, share) in topic.terms(weights.alike / (topic.near.len() as f32).sqrt()) {
            let weight = share * topic.note_weight * (k1 + 1.0);
            for posting in view.postings(term) {
                let note = posting.note() as usize;
                let count = f32::from(posting.count());
                let length = per_word * summaries[note].words;
                scores[note] += weight * count / (count + k1 * (1.0 - b) + length);
            }
        }
    }
    scores
}

fn add_dates(scores: &mut [f32], query: &Query, view: &IndexView) {
    if query.periods.is_empty() {
        return;
    }
    let most = query.weights.words.date * query.date_rarity;
    for (score, summary) in scores.iter_mut().zip(&view.index.summaries) {
        *score += most * query.periods.fit(summary.day);
    }
}

/// For every note of the reader's, the cosine of its nearest passage.
fn similarities(meaning: &Vector, view: &IndexView) -> Vec<f32> {
    let nearest = |entry: &IndexedNote| {
        let vectors = entry.vectors.as_deref().unwrap_or_default();
        vectors
            .iter()
            .map(|vector| vector.similarity(meaning))
            .fold(0.0, f32::max)
    };
    let mut scores = vec![0.0; view.index.summaries.len()];
    for (id, entry) in view.notes() {
        scores[id as usize] = nearest(entry);
    }
    scores
}
