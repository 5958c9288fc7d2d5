//! The form under which a word is indexed, and the roots by which a question finds other forms.

use std::iter::successors;
use std::sync::LazyLock;

use foldhash::HashMap;
use frostem::{Algorithm, Stemmer};

use super::function_words::Languages;
use super::lists::{self, rows};
pub use super::word_key::WordKey;

/// A shorter root starts too many other words.
const MIN_ROOT_BYTES: usize = 3;
/// A stemmer may take a word's last letter for part of its ending, so a root this long may lack one.
const LONG_ROOT_BYTES: usize = 5;
/// Most Hebrew and Arabic words have at least so many letters.
const ROOT_LETTERS: usize = 3;
/// The article, conjunctions and prepositions, each with the fewest letters that it must leave.
const HEBREW_PREFIXES: [(&str, usize); 7] = [
    ("ה", ROOT_LETTERS),
    ("ו", ROOT_LETTERS),
    ("ב", ROOT_LETTERS),
    ("כ", ROOT_LETTERS),
    ("ל", ROOT_LETTERS),
    ("מ", ROOT_LETTERS),
    ("ש", ROOT_LETTERS),
];
/// Snowball has no Hebrew. These are the plurals, "our", the feminine and "my".
const HEBREW_ENDINGS: [&str; 5] = ["ימ", "ות", "נו", "ה", "י"];
/// The feminine ending before a possessive, and alone. Snowball misses it in both, once folded.
const ARABIC_FEMININES: [&str; 7] = ["تها", "تهم", "تنا", "تي", "تك", "ته", "ه"];
const ARABIC_PREFIXES: [(&str, usize); 6] = [
    ("ال", 2),
    ("و", ROOT_LETTERS),
    ("ف", ROOT_LETTERS),
    ("ب", ROOT_LETTERS),
    ("ك", ROOT_LETTERS),
    ("ل", ROOT_LETTERS),
];

/// The form under which a folded word is indexed. It follows from the word alone, so a note and a
/// question cannot disagree on it. The script picks the stemmer, and Latin gets the English one,
/// which takes little from other languages' words. `roots` covers their endings.
pub fn stem(word: &str) -> String {
    let by = |algorithm, word: &str| Stemmer::new(algorithm).stem(word).into_owned();
    match word.chars().next().unwrap_or_default() {
        // Snowball leaves the "ι" of "βιβλίο", and takes that of "βιβλία".
        'α'..='ω' => without_ending(&by(Algorithm::Greek, word), &["ι"]),
        'а'..='џ' => by(Algorithm::Russian, word),
        'א'..='ת' => without_ending(without_prefixes(word, &HEBREW_PREFIXES), &HEBREW_ENDINGS),
        'ء'..='ۓ' => {
            let word = without_prefixes(word, &ARABIC_PREFIXES);
            by(Algorithm::Arabic, &without_ending(word, &ARABIC_FEMININES))
        }
        'ऄ'..='ह' => by(Algorithm::Hindi, word),
        _ if !word.is_ascii() => word.to_owned(),
        _ => match ordinal(word) {
            Some(number) => number.to_owned(),
            None => by(Algorithm::English, regular(word)),
        },
    }
}

/// "3" for "3rd".
fn ordinal(word: &str) -> Option<&str> {
    let number = word.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let is_ordinal = matches!(&word[number.len()..], "st" | "nd" | "rd" | "th");
    (is_ordinal && !number.is_empty()).then_some(number)
}

/// Only a dictionary could tell a prefix from a word's own first letter. So every letter that could
/// be one goes, which leaves the same of a word with a prefix as of the word without.
fn without_prefixes<'a>(word: &'a str, prefixes: &[(&str, usize)]) -> &'a str {
    let without_one = |word: &&'a str| {
        prefixes.iter().find_map(|&(prefix, fewest_left)| {
            let rest = word.strip_prefix(prefix)?;
            (rest.chars().count() >= fewest_left).then_some(rest)
        })
    };
    successors(Some(word), without_one).last().unwrap_or(word)
}

fn without_ending(word: &str, endings: &[&str]) -> String {
    endings
        .iter()
        .filter_map(|ending| word.strip_suffix(ending))
        .find(|rest| rest.chars().count() >= ROOT_LETTERS)
        .unwrap_or(word)
        .to_owned()
}

/// What the forms of a word start with, in one language that is written in Latin letters.
pub struct Root {
    pub text: String,
    stemmer: Stemmer,
}

impl Root {
    /// Whether an indexed stem is that of a word with this root.
    pub fn is_of(&self, stem: &str) -> bool {
        let most = self.text.len() + usize::from(self.text.len() >= LONG_ROOT_BYTES);
        let taken_as_english = ["", "s", "e", "es"];
        taken_as_english.iter().any(|ending| {
            let word = format!("{stem}{ending}");
            let root = self.stemmer.stem(&word);
            root.starts_with(&self.text) && root.len() <= most
        })
    }
}

/// The roots of a question's word, in each language that the question may be in.
pub fn roots(word: &str, languages: Languages) -> impl Iterator<Item = Root> {
    let roots = languages.stemmers().map(|stemmer| Root {
        text: stemmer.stem(word).into_owned(),
        stemmer,
    });
    roots.filter(|root| root.text.len() >= MIN_ROOT_BYTES)
}

/// The word that an irregular form or another spelling stands for.
fn regular(word: &str) -> &str {
    static FORMS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
        let rows = rows(lists::IRREGULAR);
        rows.filter_map(|mut row| row.next().map(|base| row.map(move |form| (form, base))))
            .flatten()
            .collect()
    });
    FORMS.get(word).copied().unwrap_or(word)
}
