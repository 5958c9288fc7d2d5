//! A message read as a query: its topics, the days that it names, and the manner of each sentence.

use jiff::civil::Date;

use super::dates::Periods;
use super::gate::{Evidence, Sentence};
use super::index::{Token, View};
use super::lexicon::{self, Register};
use super::passages::sentence_starts;
use super::topic::Topic;
use super::words::{self, Word};
use crate::util::text;

pub const MAX_QUESTION_CHARS: usize = 500;
/// A longer message keeps its rarest words.
const MAX_TOPICS: usize = 24;

/// A set of topics, one bit each.
pub type Topics = u32;

pub fn members(mut topics: Topics) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let topic = (topics != 0).then(|| topics.trailing_zeros() as usize)?;
        topics &= topics - 1;
        Some(topic)
    })
}

/// The topics that some words hold.
#[derive(Clone, Copy, Default)]
pub struct Matches {
    pub exact: Topics,
    /// Exactly or nearly.
    pub any: Topics,
    pub capital: Topics,
    pub label: Topics,
    /// Straight after the topic that it follows in the question.
    pub paired: Topics,
}

pub struct Question {
    pub topics: Vec<Topic>,
    sentences: Vec<Sentence>,
    pub periods: Periods,
    pub asks_when: bool,
    /// For each topic, those that come just before it.
    follows: [Topics; MAX_TOPICS],
    /// By the low bits of a term: the topics that it may belong to.
    sieve: [Topics; 512],
}

/// A word of the message, kept after the text is split.
pub struct Said {
    pub text: String,
    pub capital: bool,
    pub opens_clause: bool,
    pub register: Register,
    /// Set for a word that is searched.
    pub stem: Option<String>,
    pub topic: Option<usize>,
}

impl Question {
    pub fn read(message: &str, view: &View, today: Date) -> Self {
        let message = text::head(message, MAX_QUESTION_CHARS);
        let mut sentences: Vec<(&str, Vec<Said>)> =
            split(message).map(|text| (text, said(text))).collect();

        let mut topics: Vec<Topic> = Vec::new();
        let all: Vec<&Said> = sentences.iter().flat_map(|(_, words)| words).collect();
        for (at, word) in all.iter().enumerate() {
            if let Some(stem) = word
                .stem
                .as_ref()
                .filter(|stem| topics.iter().all(|topic| topic.stem != **stem))
            {
                // "ice cream" finds "icecream".
                let pairs = all[at.saturating_sub(1)..all.len().min(at + 2)].windows(2);
                let pairs = pairs.filter(|pair| pair.iter().all(|word| word.stem.is_some()));
                let compounds =
                    pairs.map(|pair| words::stem(&format!("{}{}", pair[0].text, pair[1].text)));
                topics.extend(Topic::find(
                    stem,
                    word.capital,
                    word.register,
                    compounds,
                    view,
                ));
            }
        }
        topics.sort_by(|a, b| b.passage_weight.total_cmp(&a.passage_weight));
        topics.truncate(MAX_TOPICS);
        let mut follows = [0; MAX_TOPICS];
        let mut previous = 0;
        for word in sentences
            .iter_mut()
            .flat_map(|(_, words)| words)
            .filter(|word| word.stem.is_some())
        {
            word.topic = topics
                .iter()
                .position(|topic| word.stem.as_ref() == Some(&topic.stem));
            word.topic.inspect(|&at| follows[at] |= previous);
            previous = word.topic.map_or(0, |at| 1 << at);
        }

        let mut sieve = [0; 512];
        for (at, topic) in topics.iter().enumerate() {
            topic
                .exact
                .iter()
                .chain(&topic.near)
                .for_each(|&term| sieve[term as usize % 512] |= 1 << at);
        }
        let all: Vec<&str> = sentences
            .iter()
            .flat_map(|(_, words)| words)
            .map(|word| word.text.as_str())
            .collect();
        Self {
            periods: Periods::named(&all, today),
            asks_when: sentences.iter().any(|(_, words)| asks_when(words)),
            sentences: sentences
                .iter()
                .map(|(text, words)| Sentence::read(text, words, &topics))
                .collect(),
            topics,
            follows,
            sieve,
        }
    }

    pub fn matches(&self, tokens: &[Token]) -> Matches {
        let mut matches = Matches::default();
        let mut current = 0;
        for token in tokens {
            let previous = std::mem::take(&mut current);
            for at in members(self.sieve[token.term() as usize % self.sieve.len()]) {
                let exact = self.topics[at].exact == Some(token.term());
                if exact || self.topics[at].near.contains(&token.term()) {
                    current |= Topics::from(!token.is_label()) << at;
                    matches.paired |= Topics::from(self.follows[at] & previous != 0) << at;
                    matches.any |= 1 << at;
                    matches.exact |= Topics::from(exact) << at;
                    matches.capital |= Topics::from(token.is_capital()) << at;
                    matches.label |= Topics::from(token.is_label()) << at;
                }
            }
        }
        matches
    }

    pub fn is_answered_by(&self, evidence: &Evidence) -> bool {
        self.sentences
            .iter()
            .any(|sentence| sentence.is_answered_by(evidence))
    }

    /// False for small talk, which is then not searched at all.
    pub fn may_be_answered(&self) -> bool {
        self.sentences
            .iter()
            .any(|sentence| sentence.may_be_answered(!self.periods.is_empty()))
    }

    pub fn weight(&self, topics: Topics) -> f32 {
        members(topics)
            .map(|at| self.topics[at].passage_weight)
            .sum()
    }
}

fn split(message: &str) -> impl Iterator<Item = &str> {
    message.lines().flat_map(|line| {
        let mut start = 0;
        sentence_starts(line)
            .chain([line.len()])
            .map(move |end| &line[std::mem::replace(&mut start, end)..end])
    })
}

fn said(sentence: &str) -> Vec<Said> {
    let mut said = Vec::new();
    let shouted = !sentence.contains(char::is_lowercase);
    words::all(sentence, |word| {
        // A sentence's first capital shows no name.
        let word = Word {
            capital: word.capital && !said.is_empty() && !shouted,
            ..word
        };
        let stem = words::is_searched(word).then(|| words::stem(word.text));
        let register = stem
            .as_ref()
            .map_or(Register::Chat, |stem| lexicon::register(word.text, stem));
        let after_pause = sentence
            .get(..word.at)
            .is_some_and(|before| before.trim_end().ends_with([',', ';', ':']));
        let opens_clause = said.is_empty() || after_pause;
        said.push(Said {
            text: word.text.to_owned(),
            capital: word.capital,
            opens_clause,
            register,
            stem,
            topic: None,
        });
    });
    said
}

fn asks_when(words: &[Said]) -> bool {
    let word = |at: usize| words.get(at).map_or("", |word| word.text.as_str());
    word(0) == "when"
        || (0..words.len()).any(|at| {
            matches!(
                (word(at), word(at + 1)),
                ("how", "long") | ("what" | "which", "year" | "month" | "day" | "date")
            )
        })
}
