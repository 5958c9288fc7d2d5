//! Finds where a text repeats some private facts, and puts a mask there.

use std::ops::Range;

use serde_json::Value;

const MASK: &str = "[a private fact]";
/// A fact is the same with other marks of these kinds, as with other spaces.
const MARKS: &str = "\\\"'‘’“”`*_,.;:!。";

/// Some private facts, each as its `Words`.
#[derive(Default)]
pub struct Mask(Vec<String>);

/// A text in lower case, with one space for all that stands between two words.
pub struct Words {
    text: String,
    /// For each byte of `text` and for its end, the place in the original.
    origins: Vec<usize>,
}

impl Mask {
    pub fn new<'a>(facts: impl IntoIterator<Item = &'a str>) -> Self {
        let words = |fact| Words::of(fact).text.trim().to_owned();
        let all = facts.into_iter().map(words);
        Self(all.filter(|fact| !fact.is_empty()).collect())
    }

    pub fn add(&mut self, mut other: Self) {
        other.0.retain(|fact| !self.0.contains(fact));
        self.0.append(&mut other.0);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn repeated_in(&self, words: &Words) -> Self {
        let is_repeated = |fact: &&String| words.places(fact).next().is_some();
        Self(self.0.iter().filter(is_repeated).cloned().collect())
    }

    /// Replaces each fact that `text` repeats.
    pub fn apply(&self, text: &mut String) {
        if self.is_empty() {
            return;
        }
        let words = Words::of(text);
        let mut found = Vec::from_iter(self.0.iter().flat_map(|fact| words.places(fact)));
        found.sort_by_key(|range| range.start);
        let mut masked = String::new();
        let mut done = 0;
        for range in found {
            if range.start >= done {
                masked.extend([&text[done..range.start], MASK]);
            }
            done = done.max(range.end);
        }
        *text = masked + &text[done..];
    }

    pub fn apply_to_strings(&self, value: &mut Value) {
        match value {
            Value::String(text) => self.apply(text),
            Value::Array(items) => items.iter_mut().for_each(|it| self.apply_to_strings(it)),
            Value::Object(map) => map.values_mut().for_each(|it| self.apply_to_strings(it)),
            _ => {}
        }
    }
}

impl Words {
    /// The text may be JSON, as an intent's record is, and a left message in a briefing.
    pub fn of(original: &str) -> Self {
        let mut text = String::with_capacity(original.len());
        let mut origins = Vec::with_capacity(original.len() + 1);
        let mut at = 0;
        while let Some((c, length)) = first_char(&original[at..]) {
            if !c.is_whitespace() && !MARKS.contains(c) {
                text.extend(c.to_lowercase());
            } else if !text.ends_with(' ') {
                text.push(' ');
            }
            origins.resize(text.len(), at);
            at += length;
        }
        origins.push(at);
        Self { text, origins }
    }

    /// Where the original repeats `fact`.
    fn places(&self, fact: &str) -> impl Iterator<Item = Range<usize>> {
        let starts = self.text.match_indices(fact);
        let ranges = starts.map(|(start, found)| start..start + found.len());
        ranges
            .filter(|range| !self.is_in_a_word(range.start) && !self.is_in_a_word(range.end))
            .map(|range| self.origins[range.start]..self.origins[range.end])
    }

    fn is_in_a_word(&self, at: usize) -> bool {
        let is_letter = |c: char| c.is_ascii_alphanumeric();
        self.text[..at].ends_with(is_letter) && self.text[at..].starts_with(is_letter)
    }
}

/// The character that `text` starts with, or that its escape of JSON stands for, and its bytes.
fn first_char(text: &str) -> Option<(char, usize)> {
    let escaped = |length| {
        let decoded: String = serde_json::from_str(&format!("\"{}\"", text.get(..length)?)).ok()?;
        Some((decoded.chars().next()?, length))
    };
    let decoded = match text.as_bytes() {
        [b'\\', b'n' | b'r' | b't', ..] => Some((' ', 2)),
        // Some characters take a pair of them.
        [b'\\', b'u', ..] => escaped(6).or_else(|| escaped(12)),
        _ => None,
    };
    decoded.or_else(|| text.chars().next().map(|c| (c, c.len_utf8())))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(facts: &[&str], text: &str) -> String {
        let mut text = text.to_owned();
        Mask::new(facts.iter().copied()).apply(&mut text);
        text
    }

    #[test]
    fn masks_whole_facts_in_any_case_and_joins_those_that_overlap() {
        let facts = ["Är gravid.", "has a cat", "a cat and a dog", "ill", "."];
        let text = "İ är GRAVID! She has a\ncat and a dog, and will be ill.";
        let expected = "İ [a private fact]! She [a private fact], and will be [a private fact].";
        assert_eq!(masked(&facts, text), expected);
    }

    #[test]
    fn other_spaces_marks_and_escapes_do_not_hide_a_fact() {
        for text in [
            "isn’t  well,\r\n**Åsa** 🤒",
            r#"isn't \"well\"\nÅsa 🤒"#,
            r"isn\u2019t well \u00c5sa \ud83e\udd12",
        ] {
            assert_eq!(masked(&["Isn't well, Åsa 🤒"], text), MASK);
        }
        assert_eq!(masked(&["A+"], r"a \u \ud83e \"), r"a \u \ud83e \");
    }
}
