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

/// Whether a sentence holds one of a cue's phrases. `spaced` is its words, with a space before and
/// after each, and a `^` before each clause.
pub fn cued(cue: &str, spaced: &str, sentence: &str) -> bool {
    static PHRASES: LazyLock<HashMap<&str, Vec<String>>> = LazyLock::new(|| {
        let mut cues = HashMap::<_, Vec<String>>::default();
        let lines = lists::CUES.lines().filter(|line| !line.starts_with('#'));
        for (cue, phrases) in lines.filter_map(|line| line.split_once(": ")) {
            let padded = |phrase: &str| {
                if phrase.is_ascii() {
                    format!(" {phrase} ")
                } else {
                    phrase.to_owned()
                }
            };
            cues.entry(cue)
                .or_default()
                .extend(phrases.split(", ").map(padded));
        }
        cues
    });
    PHRASES[cue].iter().any(|phrase| {
        if phrase.starts_with(' ') {
            spaced
        } else {
            sentence
        }
        .contains(phrase)
    })
}
