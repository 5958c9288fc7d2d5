//! A word as a key of fixed size.

use std::hash::{DefaultHasher, Hasher};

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
