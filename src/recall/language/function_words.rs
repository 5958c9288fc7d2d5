//! The words that carry grammar and not meaning, and the languages in which each does so.
//!
//! One language's function word is another's noun or name: "die", "war", "hat", "son", "Ben". So
//! the index keeps them all but the English ones, and it is a question that leaves out those of its
//! own language. `words::all` does that: `words::is_searched` then tells a question's content words
//! from its function words in any language, and `FoldedWord::languages` says which it is in.

use std::sync::LazyLock;

use foldhash::HashMap;
use frostem::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;

use super::lists::{self, rows};
use super::word_key::WordKey;
use crate::util::fold::fold;

/// The languages in Latin letters, beside English.
const LATIN: [(&str, Algorithm); 16] = [
    ("ca", Algorithm::Catalan),
    ("cs", Algorithm::Czech),
    ("da", Algorithm::Danish),
    ("de", Algorithm::German),
    ("es", Algorithm::Spanish),
    ("fi", Algorithm::Finnish),
    ("fr", Algorithm::French),
    ("hu", Algorithm::Hungarian),
    ("it", Algorithm::Italian),
    ("nl", Algorithm::DutchPorter),
    ("no", Algorithm::Norwegian),
    ("pl", Algorithm::Polish),
    ("pt", Algorithm::Portuguese),
    ("ro", Algorithm::Romanian),
    ("sv", Algorithm::Swedish),
    ("tr", Algorithm::Turkish),
];
/// One such word is as likely to be an English noun: "hat size".
const FEWEST_SIGNS: usize = 2;

/// A set of languages, with a bit for each of `LATIN`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Languages(u32);

impl Languages {
    pub const ENGLISH: Self = Self(1 << LATIN.len());
    /// Any language in another script, whose words no other language shares.
    pub const NOT_LATIN: Self = Self(2 << LATIN.len());
    /// Not a language: it marks a word that shows its own without a second sign.
    const TELLING: Self = Self(4 << LATIN.len());

    pub fn named(code: &str) -> Self {
        match LATIN.iter().position(|(known, _)| *known == code) {
            Some(at) => Self(1 << at),
            None if code == "en" => Self::ENGLISH,
            None => Self::NOT_LATIN,
        }
    }

    /// The languages in which a word is a function word. `folded` is `written`, folded.
    pub fn of_word(written: &str, folded: &str) -> Self {
        let languages = Self::listing(folded);
        if written.is_ascii() || languages.is_empty() || languages == Self::NOT_LATIN {
            return languages;
        }
        // "thé" is not "the".
        let accented: String = written.nfkc().flat_map(char::to_lowercase).collect();
        Self::listing(&accented.replace('’', "'"))
    }

    /// The languages whose list holds exactly this.
    pub fn listing(word: &str) -> Self {
        static LISTS: LazyLock<HashMap<WordKey, Languages>> = LazyLock::new(read_lists);
        LISTS.get(&WordKey::of(word)).copied().unwrap_or_default()
    }

    /// What a question is in, given `of_word` for each of its words: the languages with the most
    /// function words in it, and English in doubt.
    pub fn of_question(words: &[Self]) -> Self {
        let signs = |language: Self| -> usize {
            let own = words.iter().filter(|word| word.meets(language));
            own.map(|word| 1 + usize::from(word.meets(Self::TELLING)))
                .sum()
        };
        let others = (0..LATIN.len()).map(|at| Self(1 << at));
        let most = others.clone().map(signs).max().unwrap_or_default();
        if most < FEWEST_SIGNS || most <= signs(Self::ENGLISH) {
            return Self::ENGLISH;
        }
        let likeliest = others.filter(|&language| signs(language) == most);
        likeliest.fold(Self::default(), Self::with)
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Those of the languages in `LATIN`.
    pub fn stemmers(self) -> impl Iterator<Item = Stemmer> {
        let own = (0..LATIN.len()).filter(move |at| self.meets(Self(1 << at)));
        own.map(|at| Stemmer::new(LATIN[at].1))
    }
}

/// Each word as it is spelled, and as it is typed without accents.
fn read_lists() -> HashMap<WordKey, Languages> {
    let mut words = HashMap::<WordKey, Languages>::default();
    let mut buffer = String::new();
    for (list, is_ours) in [(lists::STOP_WORDS, false), (lists::GRAMMAR, true)] {
        for mut row in rows(list) {
            let language = Languages::named(row.next().unwrap_or_default());
            let is_telling = is_ours && language.stemmers().next().is_some();
            for entry in row {
                let word = entry.trim_start_matches('-');
                // Folding would take kana and Hangul apart.
                let is_spaced = word.starts_with(|c| c < '\u{E00}');
                let folded = is_spaced.then(|| fold(word, &mut buffer));
                for spelling in folded.into_iter().chain([word]) {
                    let known = words.entry(WordKey::of(spelling)).or_default();
                    if word != entry {
                        known.0 &= !language.0;
                    } else if is_telling && (spelling == word || word.len() > 3) {
                        *known = known.with(language).with(Languages::TELLING);
                    } else {
                        *known = known.with(language);
                    }
                }
            }
        }
    }
    words
}
