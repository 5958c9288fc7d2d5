//! The form under which a word is indexed, and that form as a key.

use std::hash::{DefaultHasher, Hasher};
use std::sync::LazyLock;

use foldhash::HashMap;
use frostem::{Algorithm, Stemmer};

use super::lists::{self, rows};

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

    /// The word, padded with zeros.
    pub fn bytes(self) -> [u8; 16] {
        (u128::from(self.0) << 64 | u128::from(self.1)).to_be_bytes()
    }
}

/// The form under which a word is indexed.
pub fn stem(word: &str) -> String {
    if word.starts_with(|c| matches!(c, 'а'..='я')) {
        return Stemmer::new(Algorithm::Russian).stem(word).into_owned();
    }
    if !word.is_ascii() {
        return word.to_owned();
    }
    // "3rd" is "3".
    let number = word.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    if !number.is_empty() && matches!(&word[number.len()..], "st" | "nd" | "rd" | "th") {
        return number.to_owned();
    }
    Stemmer::new(Algorithm::English)
        .stem(regular(word))
        .into_owned()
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
