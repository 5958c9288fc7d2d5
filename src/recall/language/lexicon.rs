//! What is known about words before any note is read.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::lists::{self, rows};
use super::stem::stem;

/// How much a word says about what a message is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Register {
    Chat,
    Everyday,
    Specific,
}

pub fn register(word: &str, stemmed: &str) -> Register {
    type Registers = HashMap<String, Register>;
    static LISTED: LazyLock<(Registers, Registers)> = LazyLock::new(|| {
        let mut forms = Registers::default();
        let mut stems = Registers::default();
        let listed = |list, register| rows(list).flatten().map(move |word| (word, register));
        let everyday = listed(lists::EVERYDAY, Register::Everyday);
        for (word, register) in everyday.chain(listed(lists::CHAT, Register::Chat)) {
            // "Tired" and "kidding" say nothing of tires and kids.
            if (word.ends_with("ed") || word.ends_with("ing")) && stem(word) != word {
                forms.insert(word.to_owned(), register);
            } else {
                stems.insert(stem(word), register);
            }
        }
        (forms, stems)
    });
    let (forms, stems) = &*LISTED;
    forms
        .get(word)
        .or_else(|| stems.get(stemmed))
        .copied()
        .unwrap_or(Register::Specific)
}

/// The stems that people use in place of this one.
pub fn related(stemmed: &str) -> &'static [String] {
    static STEMS: LazyLock<HashMap<String, Vec<String>>> = LazyLock::new(|| {
        let mut related = HashMap::<String, Vec<String>>::default();
        for row in rows(lists::RELATED) {
            let group: Vec<String> = row.map(stem).collect();
            for word in &group {
                related
                    .entry(word.clone())
                    .or_default()
                    .extend(group.iter().filter(|other| *other != word).cloned());
            }
        }
        related
    });
    STEMS.get(stemmed).map_or(&[], Vec::as_slice)
}

/// The classes of `lists/classes.txt` that a sentence holds a word of. `spaced` is its words, with
/// a space before and after each, and a `^` before each clause.
pub fn classes(spaced: &str, sentence: &str) -> impl Iterator<Item = &'static str> {
    static CLASSES: LazyLock<Vec<(&str, Vec<String>)>> = LazyLock::new(|| {
        let padded = |phrase: &str| match phrase.strip_prefix('*') {
            Some(unspaced) => unspaced.to_owned(),
            None => format!(" {phrase} "),
        };
        let lines = lists::CLASSES.lines().filter(|line| !line.starts_with('#'));
        let classes = lines.filter_map(|line| line.split_once(": "));
        classes
            .map(|(class, phrases)| (class, phrases.split(", ").map(padded).collect()))
            .collect()
    });
    let is_held = move |phrase: &String| {
        let text = if phrase.starts_with(' ') {
            spaced
        } else {
            sentence
        };
        text.contains(phrase)
    };
    let held = CLASSES
        .iter()
        .filter(move |(_, phrases)| phrases.iter().any(is_held));
    held.map(|(class, _)| *class)
}
