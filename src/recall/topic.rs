//! One word of a question, with the terms of the vault that stand for it.

use foldhash::HashSet;

use super::dates;
use super::index::View;
use super::lexicon::{self, Register};
use super::vocabulary::TermId;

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

pub struct Topic {
    pub stem: String,
    pub exact: Option<TermId>,
    /// Longer and shorter forms, compounds, likely spellings and words of like meaning.
    pub near: Vec<TermId>,
    /// About how many notes hold it.
    pub notes: usize,
    /// From 0 to 1, how widespread the very word is, and how widespread with those near it.
    pub common: (f32, f32),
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
        view: &View,
    ) -> Option<Self> {
        let vocabulary = &view.index.vocabulary;
        let shown = |term: &TermId| view.holds(*term);
        let exact = vocabulary.find(stem).filter(shown);
        let mut near: Vec<TermId> = Vec::new();
        if stem.bytes().all(|byte| byte.is_ascii_lowercase()) && !dates::is_date_word(stem) {
            let shortest = if name {
                MIN_NAME_PREFIX_BYTES
            } else {
                MIN_PREFIX_BYTES
            };
            if stem.len() >= shortest {
                near.extend(
                    view.extending(stem)
                        .map(|(_, term)| term)
                        .filter(shown)
                        .take(MAX_GUESSES),
                );
            }
            // A word that no note holds may be a compound: "Zahnarzttermin" finds "Zahnarzt", and
            // "remortgage" "mortgage".
            let cut = if exact.is_some() {
                MAX_ENDING_BYTES
            } else {
                MAX_ENDING_BYTES.max(stem.len() / 2)
            };
            let shorter =
                (shortest.max(stem.len().saturating_sub(cut))..stem.len()).map(|end| &stem[..end]);
            let is_unknown = exact.is_none();
            let tails = (2..=cut)
                .filter(|start| is_unknown && start + MIN_TAIL_BYTES <= stem.len())
                .map(|at| &stem[at..]);
            // "Planet" and "placebo" only begin like everyday words.
            let parts = shorter
                .chain(tails)
                .filter(|part| lexicon::register(part, part) == Register::Specific);
            let related = lexicon::related(stem).iter().map(String::as_str);
            near.extend(
                parts
                    .chain(related)
                    .filter_map(|stem| vocabulary.find(stem))
                    .filter(shown),
            );
            near.extend(
                compounds
                    .filter_map(|stem| vocabulary.find(&stem))
                    .filter(shown),
            );
            if exact.is_none() && stem.len() >= MIN_MISSPELT_BYTES && register == Register::Specific
            {
                let misspelt = view
                    .extending(&stem[..2])
                    .filter(|(other, _)| one_slip_apart(stem.as_bytes(), &other.bytes()));
                near.extend(
                    misspelt
                        .map(|(_, term)| term)
                        .filter(shown)
                        .take(MAX_GUESSES),
                );
            }
            // Not by sorting: hidden notes move the terms' numbers, and the order of a sum moves
            // its last digit.
            let mut seen = HashSet::default();
            near.retain(|&term| seen.insert(term));
        }
        if exact.is_none() && near.is_empty() {
            return None;
        }

        let topic = Self {
            stem: stem.to_owned(),
            exact,
            near,
            notes: 0,
            common: (0.0, 0.0),
            note_weight: 0.0,
            passage_weight: 0.0,
        };
        let mut notes = 0.0;
        let mut passages = 0.0;
        for (term, share) in topic.terms(if exact.is_some() { 0.5 } else { 1.0 }) {
            let spread = view.spread(term);
            notes += share * spread.0 as f32;
            passages += share * spread.1 as f32;
        }
        let emphasis = if register == Register::Chat { 0.8 } else { 1.0 };
        let rarity = |holding: f32, of: usize| {
            emphasis * ((of as f32 + 1.0) / (holding.min(of as f32) + 0.5)).ln()
        };
        let common = |holding: f32| {
            (holding.max(1.0).ln() / (view.totals.notes as f32 + FEW_NOTES).ln()).min(1.0)
        };
        Some(Self {
            common: (
                common(exact.map_or(0.0, |term| view.spread(term).0 as f32)),
                common(notes),
            ),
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

/// Whether one letter added, dropped, changed or swapped with the next turns one word into the
/// other.
fn one_slip_apart(a: &[u8], padded: &[u8]) -> bool {
    let b = padded.split(|&byte| byte == 0).next().unwrap_or_default();
    let same = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    match (&a[same..], &b[same..]) {
        ([_, a @ ..], b) | (b, [_, a @ ..]) if a == b => true,
        ([a0, a1, a @ ..], [b0, b1, b @ ..]) if a0 == b1 && a1 == b0 && a == b => true,
        ([_, one @ ..], [_, other @ ..]) => one == other && a.len() >= MIN_MISTYPED_BYTES,
        _ => false,
    }
}
