//! The form under which a word is indexed, and that form as a key.

use std::hash::{DefaultHasher, Hasher};
use std::iter::successors;
use std::sync::LazyLock;

use foldhash::HashMap;
use frostem::{Algorithm, Stemmer};

use super::function_words::Languages;
use super::lists::{self, rows};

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

/// A word as two numbers, which hash and compare several times faster than text, and sort as it
/// does. A word of over 16 bytes keeps its first 8, and a hash of the rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct WordKey(u64, u64);

impl WordKey {
    pub fn of(word: &str) -> Self {
        let number = |bytes: &[u8]| {
            bytes
                .iter()
                .zip((0..8).rev())
                .fold(0, |all, (&byte, at)| all | u64::from(byte) << (8 * at))
        };
        let (head, tail) = word.as_bytes().split_at(word.len().min(8));
        if tail.len() <= 8 {
            return Self(number(head), number(tail));
        }
        let mut hasher = DefaultHasher::new();
        hasher.write(tail);
        Self(number(head), hasher.finish())
    }

    /// The word, unless it is too long for the key to hold.
    pub fn text(self) -> Option<String> {
        let bytes = self.bytes();
        let text = str::from_utf8(&bytes).ok()?;
        Some(text.trim_end_matches('\0').to_owned())
    }

    /// The word, padded with zeros.
    pub fn bytes(self) -> [u8; 16] {
        (u128::from(self.0) << 64 | u128::from(self.1)).to_be_bytes()
    }
}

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_sort_as_text_and_tell_long_words_apart() {
        assert!(
            ["a", "ab", "abcdefgh", "abcdefghi", "b"]
                .map(WordKey::of)
                .is_sorted_by(|a, b| a < b)
        );
        assert_ne!(
            WordKey::of("900000000000000014"),
            WordKey::of("900000000000000015")
        );
    }
}
