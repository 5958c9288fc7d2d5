//! Decides whether a message is worth an interruption. Ranking always finds something; most
//! messages need nothing.

use super::query::Query;
use super::rank::Candidate;
use super::sentence::{Anchor, Sentence};
use super::signals::GateSignals;
use super::topic::Topics;
use super::weights::WordWeights;
use crate::recall::index::note_index::IndexView;

/// Only the best few passages can open the gate.
const JUDGED_PASSAGES: usize = 4;
/// Beyond this size nothing was fitted, so more text counts for no more.
const MOST_PASSAGES: f32 = 20_000.0;

/// One sentence of the message, against one passage.
#[derive(serde::Serialize)]
pub struct Pairing {
    pub sentence: usize,
    pub signals: GateSignals,
}

/// From 0 to 1, how sure it is that the message should be shown `candidates`, which are best first.
/// `None` if it should not.
pub fn confidence(query: &Query, view: &IndexView, candidates: &[Candidate]) -> Option<f32> {
    let is_dated = candidates
        .iter()
        .any(|candidate| candidate.signals.dated > 0.0);
    if is_dated && query.asks_about_a_day() {
        return Some(1.0);
    }
    let log_odds = log_odds(query, view, candidates)?;
    (log_odds > 0.0).then(|| 1.0 / (1.0 + (-log_odds).exp()))
}

/// Those of the less sure of the gate's two tests, each of which takes its own best pairing.
fn log_odds(query: &Query, view: &IndexView, candidates: &[Candidate]) -> Option<f32> {
    let pairings = pairings(query, view, candidates);
    let best = |weights: &GateSignals| {
        let each = pairings
            .iter()
            .map(|pairing| pairing.signals.weighed_by(weights));
        each.reduce(f32::max)
    };
    let judgement = query.judgement();
    Some(best(&judgement.wanted)?.min(best(&judgement.answerable)?))
}

/// Without the model, a sentence is paired only with passages that hold a telling word of it.
pub fn pairings(query: &Query, view: &IndexView, candidates: &[Candidate]) -> Vec<Pairing> {
    let of_message = GateSignals {
        bias: 1.0,
        crowding: (view.totals.passages as f32).min(MOST_PASSAGES).ln_1p(),
        affairs: affairs(query),
        ..GateSignals::default()
    };
    let of_sentence = |sentence| wording(query, sentence);
    let wordings: Vec<f32> = query.sentences.iter().map(of_sentence).collect();
    let mut pairings = Vec::new();
    for candidate in candidates.iter().take(JUDGED_PASSAGES) {
        let of_passage = with_passage(of_message, candidate, candidates);
        for (at, sentence) in query.sentences.iter().enumerate() {
            let signals = GateSignals {
                wording: wordings[at],
                ..with_words(of_passage, sentence, candidate, &query.weights.words)
            };
            if query.meaning.is_some() || signals.found_any > 0.0 {
                pairings.push(Pairing {
                    sentence: at,
                    signals,
                });
            }
        }
    }
    pairings
}

fn affairs(query: &Query) -> f32 {
    let Some(meaning) = query.meaning else {
        return 0.0;
    };
    let weighed = meaning.floats().zip(&query.weights.affairs);
    weighed.map(|(float, weight)| float * weight).sum()
}

fn wording(query: &Query, sentence: &Sentence) -> f32 {
    let features = sentence.wording.iter();
    features
        .filter_map(|feature| query.weights.wording.get(feature))
        .sum()
}

fn with_passage(signals: GateSignals, candidate: &Candidate, all: &[Candidate]) -> GateSignals {
    let of_other_notes = all
        .iter()
        .filter(|other| !std::ptr::eq(other.entry, candidate.entry));
    let rivals = of_other_notes.map(|other| other.signals.meaning);
    let (sum, count) = rivals
        .take(JUDGED_PASSAGES)
        .fold((0.0, 0), |(sum, count), meaning| (sum + meaning, count + 1));
    // With no rival there is nothing to lead, and nothing to fall behind.
    let rival = if count == 0 {
        candidate.signals.meaning
    } else {
        sum / count as f32
    };
    GateSignals {
        dated: candidate.signals.dated,
        tells_when: candidate.signals.tells_when,
        meaning: candidate.signals.meaning,
        meaning_lead: candidate.signals.meaning - rival,
        ..signals
    }
}

fn with_words(
    signals: GateSignals,
    sentence: &Sentence,
    candidate: &Candidate,
    weights: &WordWeights,
) -> GateSignals {
    let evidence = &candidate.evidence;
    let is_in = |anchor: &Anchor, topics: Topics| anchor.topic & topics != 0;
    let worth = |anchor: &Anchor| {
        if is_in(anchor, evidence.within & !evidence.exact) {
            weights.alike * anchor.weight * (1.0 - weights.common * anchor.common_alike)
        } else {
            anchor.weight * (1.0 - weights.common * anchor.common)
        }
    };
    let amount = |counts: &dyn Fn(&Anchor) -> bool| -> f32 {
        sentence
            .anchors
            .iter()
            .filter(|anchor| counts(anchor))
            .map(worth)
            .sum()
    };
    let found_in = |topics: Topics| amount(&|anchor| is_in(anchor, evidence.within & topics));
    let found = found_in(Topics::MAX);
    let specific =
        amount(&|anchor| anchor.is_specific && is_in(anchor, evidence.within & evidence.exact));
    let is_lacking = |anchor: &Anchor| !is_in(anchor, evidence.anywhere);
    GateSignals {
        found: found.ln_1p(),
        found_specific: specific.ln_1p(),
        found_in_title: found_in(evidence.title).ln_1p(),
        found_as_name: found_in(evidence.names).ln_1p(),
        share: found / amount(&|_| true).max(f32::MIN_POSITIVE),
        found_any: f32::from(found > 0.0),
        elsewhere: amount(&|anchor| is_in(anchor, evidence.anywhere & !evidence.within)).ln_1p(),
        missing: amount(&|anchor| is_lacking(anchor) && anchor.topic != 0).ln_1p(),
        unknown: amount(&|anchor| anchor.topic == 0).ln_1p(),
        missing_names: amount(&|anchor| is_lacking(anchor) && anchor.is_name).ln_1p(),
        ..signals
    }
}
