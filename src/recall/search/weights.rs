//! Every number that recall was tuned by. They stand in `weights.json`, which `bench/fit.js` writes.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::signals::{GateSignals, RankSignals};

pub static FITTED: LazyLock<Weights> = LazyLock::new(|| {
    serde_json::from_str(include_str!("weights.json")).expect("every search's test reads this file")
});

#[derive(Deserialize)]
pub struct Weights {
    pub words: WordWeights,
    /// For each feature of a sentence's wording, how much it speaks for the speaker's own affairs.
    pub wording: HashMap<String, f32>,
    /// The same for each dimension of a message's vector.
    pub affairs: Vec<f32>,
    pub assumed_meaning: AssumedMeaning,
    pub by_words: Judgement,
    pub by_meaning: Judgement,
}

#[derive(Deserialize)]
pub struct WordWeights {
    pub bm25_k1: f32,
    pub bm25_b: f32,
    /// What a note gains by being from the very day that the message names.
    pub date: f32,
    /// What a like word counts for, where the very word counts for 1.
    pub alike: f32,
    /// What a word of small talk counts for in ranking.
    pub chat: f32,
    /// What an everyday word counts for at the gate.
    pub everyday: f32,
    /// What a word loses at the gate by being in every note.
    pub common: f32,
}

/// The cosine that a passage is taken to have until its vector is made.
#[derive(Deserialize)]
pub struct AssumedMeaning {
    pub base: f32,
    /// For its share of the message's words.
    pub share: f32,
}

/// The weights for searching with the model, or those for searching without it.
#[derive(Deserialize)]
pub struct Judgement {
    pub rank: RankSignals,
    /// Tells a question that the notes answer from small talk, general questions and tasks.
    pub wanted: GateSignals,
    /// Tells it from a personal question that they do not answer.
    pub answerable: GateSignals,
    /// What a passage's score loses for each line that its note already has.
    pub same_note: f32,
    /// Further than this below the best passage, a line is noise even if there is room for it.
    pub margin: f32,
}
