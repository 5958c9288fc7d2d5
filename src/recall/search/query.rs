//! A message read as a query: its topics, the days that it names, and its sentences.

use jiff::civil::Date;

use super::sentence::Sentence;
use super::topic::{QueryWord, Topic, Topics, members};
use super::weights::{Judgement, Weights};
use crate::recall::index::note_index::{IndexView, Token};
use crate::recall::language::dates::Periods;
use crate::recall::language::lexicon::{self, Register};
use crate::recall::language::stem::stem;
use crate::recall::language::words::{self, FoldedWord};
use crate::recall::meaning::vector::Vector;
use crate::recall::notes::passages::sentence_starts;
use crate::util::text;

pub const MAX_QUESTION_CHARS: usize = 500;
/// A longer message keeps its rarest words.
const MAX_TOPICS: usize = 24;
const SIEVE_SIZE: usize = 512;
const LEAST_DATE_RARITY: f32 = 0.01;

/// What is searched for.
#[derive(Clone, Copy)]
pub struct Message<'a> {
    pub text: &'a str,
    /// The vector of `text`, if there is a model.
    pub meaning: Option<&'a Vector>,
    pub today: Date,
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

pub struct Query<'a> {
    pub weights: &'a Weights,
    pub meaning: Option<&'a Vector>,
    pub topics: Vec<Topic>,
    pub sentences: Vec<Sentence>,
    pub periods: Periods,
    /// Up to 1, how few of the reader's notes are from `periods`.
    pub date_rarity: f32,
    pub asks_when: bool,
    /// For each topic, those that come just before it.
    follows: [Topics; MAX_TOPICS],
    /// By the low bits of a term: the topics that it may belong to.
    sieve: [Topics; SIEVE_SIZE],
}

impl<'a> Query<'a> {
    pub fn read(message: Message<'a>, view: &IndexView, weights: &'a Weights) -> Self {
        let Message {
            text,
            meaning,
            today,
        } = message;
        let message = text::head(text, MAX_QUESTION_CHARS);
        let mut sentences: Vec<(&str, Vec<QueryWord>)> =
            split(message).map(|text| (text, words_of(text))).collect();
        let all: Vec<&QueryWord> = sentences.iter().flat_map(|(_, words)| words).collect();
        let texts: Vec<&str> = all.iter().map(|word| word.text.as_str()).collect();
        let periods = Periods::named(&texts, today);
        let topics = rarest_topics(&all, view, weights);
        let follows = assign_topics(sentences.iter_mut().flat_map(|(_, words)| words), &topics);
        Self {
            weights,
            meaning,
            date_rarity: date_rarity(&periods, view),
            periods,
            asks_when: sentences.iter().any(|(_, words)| asks_when(words)),
            sentences: sentences
                .iter()
                .map(|(text, words)| Sentence::read(text, words, &topics, weights))
                .collect(),
            sieve: sieve(&topics),
            topics,
            follows,
        }
    }

    pub fn matches(&self, tokens: &[Token]) -> Matches {
        let mut matches = Matches::default();
        let mut current = 0;
        for token in tokens {
            let previous = std::mem::take(&mut current);
            for at in members(self.sieve[token.term() as usize % SIEVE_SIZE]) {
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

    pub fn judgement(&self) -> &'a Judgement {
        match self.meaning {
            Some(_) => &self.weights.by_meaning,
            None => &self.weights.by_words,
        }
    }

    /// The topics that say what the message is about.
    pub fn telling_topics(&self) -> Topics {
        let anchors = self.sentences.iter().flat_map(|sentence| &sentence.anchors);
        anchors.fold(0, |all, anchor| all | anchor.topic)
    }

    /// Those of them that are not everyday words.
    pub fn specific_topics(&self) -> Topics {
        let anchors = self.sentences.iter().flat_map(|sentence| &sentence.anchors);
        anchors
            .filter(|anchor| anchor.is_specific)
            .fold(0, |all, anchor| all | anchor.topic)
    }

    /// Such as "What did I do yesterday?".
    pub fn asks_about_a_day(&self) -> bool {
        let mut sentences = self.sentences.iter();
        !self.periods.is_empty() && sentences.any(|sentence| sentence.asks_what_happened)
    }

    /// Without the model, small talk is not searched at all.
    pub fn may_be_answered(&self) -> bool {
        self.meaning.is_some() || self.telling_topics() != 0 || self.asks_about_a_day()
    }

    /// The share of all topics' weight that `topics` have.
    pub fn share(&self, topics: Topics) -> f32 {
        let all: f32 = self.topics.iter().map(|topic| topic.passage_weight).sum();
        self.weight(topics) / all.max(f32::MIN_POSITIVE)
    }

    pub fn weight(&self, topics: Topics) -> f32 {
        members(topics)
            .map(|at| self.topics[at].passage_weight)
            .sum()
    }
}

/// A day that most notes share tells them apart no more than a common word does. A copied vault is
/// all of one day.
fn date_rarity(periods: &Periods, view: &IndexView) -> f32 {
    let of_those_days: usize = periods.spans().map(|days| view.notes_of(days)).sum();
    let rarity = 1.0 - of_those_days.saturating_sub(1) as f32 / view.totals.notes as f32;
    rarity.max(LEAST_DATE_RARITY)
}

/// The topics of `words` that the reader's notes hold, the rarest first.
fn rarest_topics(words: &[&QueryWord], view: &IndexView, weights: &Weights) -> Vec<Topic> {
    let mut topics: Vec<Topic> = Vec::new();
    for (at, word) in words.iter().enumerate() {
        let Some(own) = &word.stem else { continue };
        if topics.iter().any(|topic| topic.stem == *own) {
            continue;
        }
        // "ice cream" finds "icecream".
        let compounds = words[at.saturating_sub(1)..words.len().min(at + 2)]
            .windows(2)
            .filter(|pair| pair.iter().all(|word| word.stem.is_some()))
            .map(|pair| stem(&format!("{}{}", pair[0].text, pair[1].text)));
        topics.extend(Topic::find(
            own,
            word.capital,
            word.register,
            compounds.chain(view.inflections(&word.text, word.languages)),
            view,
            &weights.words,
        ));
    }
    topics.sort_by(|a, b| b.passage_weight.total_cmp(&a.passage_weight));
    topics.truncate(MAX_TOPICS);
    topics
}

/// Gives each word its topic. Returns, for each topic, those that come just before it.
fn assign_topics<'a>(
    words: impl Iterator<Item = &'a mut QueryWord>,
    topics: &[Topic],
) -> [Topics; MAX_TOPICS] {
    let mut follows = [0; MAX_TOPICS];
    let mut previous = 0;
    for word in words {
        let Some(stem) = &word.stem else { continue };
        word.topic = topics.iter().position(|topic| topic.stem == *stem);
        if let Some(at) = word.topic {
            follows[at] |= previous;
        }
        previous = word.topic.map_or(0, |at| 1 << at);
    }
    follows
}

fn sieve(topics: &[Topic]) -> [Topics; SIEVE_SIZE] {
    let mut sieve = [0; SIEVE_SIZE];
    for (at, topic) in topics.iter().enumerate() {
        for &term in topic.exact.iter().chain(&topic.near) {
            sieve[term as usize % SIEVE_SIZE] |= 1 << at;
        }
    }
    sieve
}

fn split(message: &str) -> impl Iterator<Item = &str> {
    message.lines().flat_map(|line| {
        let mut start = 0;
        sentence_starts(line)
            .chain([line.len()])
            .map(move |end| &line[std::mem::replace(&mut start, end)..end])
    })
}

fn words_of(sentence: &str) -> Vec<QueryWord> {
    let mut said = Vec::new();
    let shouted = !sentence.contains(char::is_lowercase);
    words::all(sentence, |word| {
        // A sentence's first capital shows no name.
        let word = FoldedWord {
            capital: word.capital && !said.is_empty() && !shouted,
            ..word
        };
        let stem = words::is_searched(word).then(|| stem(word.text));
        let register = stem
            .as_ref()
            .map_or(Register::Chat, |stem| lexicon::register(word.text, stem));
        let after_pause = sentence
            .get(..word.at)
            .is_some_and(|before| before.trim_end().ends_with([',', ';', ':']));
        let opens_clause = said.is_empty() || after_pause;
        said.push(QueryWord {
            text: word.text.to_owned(),
            capital: word.capital,
            languages: word.languages,
            opens_clause,
            register,
            stem,
            topic: None,
        });
    });
    said
}

fn asks_when(words: &[QueryWord]) -> bool {
    let word = |at: usize| words.get(at).map_or("", |word| word.text.as_str());
    word(0) == "when"
        || (0..words.len()).any(|at| {
            matches!(
                (word(at), word(at + 1)),
                ("how", "long") | ("what" | "which", "year" | "month" | "day" | "date")
            )
        })
}
