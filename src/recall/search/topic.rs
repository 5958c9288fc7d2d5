//! One word of a question, with the terms of the vault that stand for it.

use foldhash::HashSet;

use super::weights::WordWeights;
use crate::recall::index::note_index::IndexView;
use crate::recall::index::vocabulary::TermId;
use crate::recall::language::dates;
use crate::recall::language::function_words::Languages;
use crate::recall::language::lexicon::{self, Register};
use crate::recall::language::stem::WordKey;

const MAX_GUESSES: usize = 4;
const MIN_PREFIX_BYTES: usize = 4;
/// Names are cut shorter than other words: "Mel", "Sam".
const MIN_NAME_PREFIX_BYTES: usize = 3;
const MIN_TAIL_BYTES: usize = 6;
const MAX_ENDING_BYTES: usize = 3;
const MIN_MISSPELT_BYTES: usize = 5;
/// A shorter word with one letter changed is usually another word.
const MIN_MISTYPED_BYTES: usize = 7;
/// In a vault of fewer notes, being in all of them does not make a word common.
const FEW_NOTES: f32 = 100.0;

/// A set of topics, one bit each.
pub type Topics = u32;

pub fn members(mut topics: Topics) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let topic = (topics != 0).then(|| topics.trailing_zeros() as usize)?;
        topics &= topics - 1;
        Some(topic)
    })
}

/// A word of the message, kept after the text is split.
pub struct QueryWord {
    pub text: String,
    pub capital: bool,
    pub languages: Languages,
    pub opens_clause: bool,
    pub register: Register,
    /// Set for a word that is searched.
    pub stem: Option<String>,
    pub topic: Option<usize>,
}

pub struct Topic {
    pub stem: String,
    pub exact: Option<TermId>,
    /// Longer and shorter forms, compounds, likely spellings and words of like meaning.
    pub near: Vec<TermId>,
    /// About how many notes hold it.
    pub notes: usize,
    /// From 0 to 1, how widespread the very word is.
    pub common: f32,
    /// The same, with the terms that are near it.
    pub common_alike: f32,
    /// Its inverse document frequency, among notes and among passages.
    pub note_weight: f32,
    pub passage_weight: f32,
}

impl Topic {
    /// None if no note that the reader may see holds the word or one like it.
    pub fn find(
        stem: &str,
        name: bool,
        register: Register,
        compounds: impl Iterator<Item = String>,
        view: &IndexView,
        weights: &WordWeights,
    ) -> Option<Self> {
        let exact = view.find(stem);
        let is_known = exact.is_some();
        let mut near: Vec<TermId> = Vec::new();
        if stem.bytes().all(|byte| byte.is_ascii_lowercase()) && !dates::is_date_word(stem) {
            let shortest = if name {
                MIN_NAME_PREFIX_BYTES
            } else {
                MIN_PREFIX_BYTES
            };
            if stem.len() >= shortest {
                near.extend(first_shown(view.extending(stem), view));
            }
            near.extend(parts(stem, shortest, is_known).filter_map(|part| view.find(part)));
            near.extend(
                lexicon::related(stem)
                    .iter()
                    .filter_map(|like| view.find(like)),
            );
            near.extend(compounds.filter_map(|compound| view.find(&compound)));
            if !is_known && stem.len() >= MIN_MISSPELT_BYTES && register == Register::Specific {
                let misspelt = view
                    .extending(&stem[..2])
                    .filter(|(other, _)| one_typo_apart(stem.as_bytes(), &other.bytes()));
                near.extend(first_shown(misspelt, view));
            }
            // Not by sorting: hidden notes move the terms' numbers, and the order of a sum moves
            // its last digit.
            let mut seen = HashSet::default();
            near.retain(|&term| seen.insert(term));
        }
        if !is_known && near.is_empty() {
            return None;
        }

        let topic = Self {
            stem: stem.to_owned(),
            exact,
            near,
            notes: 0,
            common: 0.0,
            common_alike: 0.0,
            note_weight: 0.0,
            passage_weight: 0.0,
        };
        let mut notes = 0.0;
        let mut passages = 0.0;
        for (term, share) in topic.terms(if is_known { weights.alike } else { 1.0 }) {
            let spread = view.spread(term);
            notes += share * spread.0 as f32;
            passages += share * spread.1 as f32;
        }
        let emphasis = if register == Register::Chat {
            weights.chat
        } else {
            1.0
        };
        let rarity = |holding: f32, of: usize| {
            emphasis * ((of as f32 + 1.0) / (holding.min(of as f32) + 0.5)).ln()
        };
        let common = |holding: f32| {
            (holding.max(1.0).ln() / (view.totals.notes as f32 + FEW_NOTES).ln()).min(1.0)
        };
        Some(Self {
            common: common(exact.map_or(0.0, |term| view.spread(term).0 as f32)),
            common_alike: common(notes),
            notes: notes as usize,
            note_weight: rarity(notes, view.totals.notes),
            passage_weight: rarity(passages, view.totals.passages.max(view.totals.notes)),
            ..topic
        })
    }

    /// Each term with how much it counts: the exact one in full, the others by `near_share`.
    pub fn terms(&self, near_share: f32) -> impl Iterator<Item = (TermId, f32)> {
        self.exact
            .map(|term| (term, 1.0))
            .into_iter()
            .chain(self.near.iter().map(move |&term| (term, near_share)))
    }
}

/// The first few of `guesses` that the reader's notes hold.
fn first_shown(
    guesses: impl Iterator<Item = (WordKey, TermId)>,
    view: &IndexView,
) -> impl Iterator<Item = TermId> {
    let terms = guesses.map(|(_, term)| term);
    terms.filter(|term| view.holds(*term)).take(MAX_GUESSES)
}

/// The starts and ends of `stem` that may stand for it. A word that no note holds may be a
/// compound: "Zahnarzttermin" finds "Zahnarzt", and "remortgage" "mortgage".
fn parts(stem: &str, shortest: usize, is_known: bool) -> impl Iterator<Item = &str> {
    let most_cut = if is_known {
        MAX_ENDING_BYTES
    } else {
        MAX_ENDING_BYTES.max(stem.len() / 2)
    };
    let first_end = shortest.max(stem.len().saturating_sub(most_cut));
    let starts = (first_end..stem.len()).map(|end| &stem[..end]);
    let ends = (2..=most_cut)
        .filter(move |start| !is_known && start + MIN_TAIL_BYTES <= stem.len())
        .map(|start| &stem[start..]);
    // "Planet" and "placebo" only begin like everyday words.
    starts
        .chain(ends)
        .filter(|part| lexicon::register(part, part) == Register::Specific)
}

/// Whether one letter added, dropped, changed or swapped with the next turns one word into the
/// other.
fn one_typo_apart(a: &[u8], padded: &[u8]) -> bool {
    let b = padded.split(|&byte| byte == 0).next().unwrap_or_default();
    let same = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    match (&a[same..], &b[same..]) {
        ([_, a @ ..], b) | (b, [_, a @ ..]) if a == b => true,
        ([a0, a1, a @ ..], [b0, b1, b @ ..]) if a0 == b1 && a1 == b0 && a == b => true,
        ([_, one @ ..], [_, other @ ..]) => one == other && a.len() >= MIN_MISTYPED_BYTES,
        _ => false,
    }
}
