//! One sentence of a message: the words that say what it is about, and how it is worded.

use super::topic::{QueryWord, Topic, Topics};
use super::weights::Weights;
use crate::recall::language::dates;
use crate::recall::language::lexicon::{self, Register};
use crate::recall::language::words::Script;

/// No more words than this are read as a search: "deadline for the parking ticket".
const MAX_SEARCH_WORDS: usize = 6;

/// A word that says what a sentence is about, whether or not any note holds it.
#[derive(Debug)]
pub struct Anchor {
    /// Empty if no note holds it.
    pub topic: Topics,
    pub weight: f32,
    pub is_specific: bool,
    pub is_name: bool,
    /// From 0 to 1, how widespread the very word is in the notes.
    pub common: f32,
    /// The same, with the words that are like it.
    pub common_alike: f32,
}

#[derive(Debug)]
pub struct Sentence {
    pub anchors: Vec<Anchor>,
    /// The features of its wording, which `Weights::wording` may know.
    pub wording: Vec<String>,
    /// It asks what happened, and about nothing in particular, so a day alone can answer it.
    pub asks_what_happened: bool,
}

impl Sentence {
    pub fn read(text: &str, words: &[QueryWord], topics: &[Topic], weights: &Weights) -> Self {
        let mut anchors: Vec<Anchor> = Vec::new();
        let own_words = words.iter().filter(|word| !is_part_of_chat(word, words));
        for anchor in own_words.filter_map(|word| anchor(word, topics, weights)) {
            if anchors.iter().all(|other| other.topic & anchor.topic == 0) {
                anchors.push(anchor);
            }
        }
        let mut spaced = String::from(" ");
        for word in words {
            spaced.extend([if word.opens_clause { "^ " } else { "" }, &word.text, " "]);
        }
        let classes: Vec<&str> = lexicon::classes(&spaced, text).collect();
        let is_vague = anchors.len() <= 1 && anchors.iter().all(|anchor| !anchor.is_specific);
        Self {
            asks_what_happened: is_vague && classes.contains(&"past"),
            wording: wording(text, words, &classes),
            anchors,
        }
    }
}

fn anchor(word: &QueryWord, topics: &[Topic], weights: &Weights) -> Option<Anchor> {
    let stem = word.stem.as_ref().filter(|_| is_telling(word))?;
    let is_everyday =
        word.register == Register::Everyday && (!word.capital || dates::tells_time(stem));
    let is_specific = !is_everyday && !is_character(word);
    let share = |is_whole: bool| {
        if is_whole {
            1.0
        } else {
            weights.words.everyday
        }
    };
    let topic = word.topic.map(|at| &topics[at]);
    Some(Anchor {
        topic: word.topic.map_or(0, |at| 1 << at),
        weight: share(is_specific) * share(!is_piece(word)),
        is_specific,
        is_name: word.capital,
        common: topic.map_or(0.0, |topic| topic.common),
        common_alike: topic.map_or(0.0, |topic| topic.common_alike),
    })
}

fn is_telling(word: &QueryWord) -> bool {
    // Dates are matched against a note's own. "Jan" and "Mar" may be people.
    let is_date = dates::is_date_word(&word.text) && (word.text.len() != 3 || word.text == "may");
    // A pair that no note holds often straddles two words, and its characters count by themselves.
    let is_han = word.text.starts_with(|c| Script::of(c) == Script::Han);
    let is_straddling = is_han && !is_character(word) && word.topic.is_none();
    word.stem.is_some() && word.register != Register::Chat && !is_date && !is_straddling
}

/// Scripts without spaces are searched by overlapping pairs of characters, and Han by single ones
/// too.
fn is_piece(word: &QueryWord) -> bool {
    !word.text.starts_with(|c| Script::of(c) == Script::Spaced)
}

fn is_character(word: &QueryWord) -> bool {
    is_piece(word) && word.text.chars().count() == 1
}

/// Whether `word` is one character of a pair that is small talk.
fn is_part_of_chat(word: &QueryWord, words: &[QueryWord]) -> bool {
    let holds_it =
        |other: &QueryWord| other.register == Register::Chat && other.text.contains(&word.text);
    is_character(word) && words.iter().any(holds_it)
}

/// A sentence's small words, how its clauses open, and the classes of words that it holds. Nothing
/// here says what it is about.
fn wording(text: &str, words: &[QueryWord], classes: &[&str]) -> Vec<String> {
    let mut features = vec!["(any)".to_owned()];
    features.extend(classes.iter().map(|class| format!("({class})")));
    if text.trim_end().ends_with(['?', '？', '؟']) {
        features.push("(question mark)".to_owned());
    }
    let telling = words.iter().filter(|word| is_telling(word)).count();
    if words.len() <= MAX_SEARCH_WORDS && 2 * telling > words.len() {
        features.push("(search)".to_owned());
    }
    let small = |word: &QueryWord| match (is_telling(word), word.capital) {
        (false, _) => word.text.clone(),
        (true, true) => "(name)".to_owned(),
        (true, false) => "(word)".to_owned(),
    };
    for (at, word) in words.iter().enumerate() {
        features.push(small(word));
        if word.opens_clause {
            features.push(format!("^ {}", word.text));
        }
        if let Some(next) = words.get(at + 1) {
            features.push(format!("{} {}", small(word), small(next)));
        }
    }
    features.sort();
    features.dedup();
    features
}
