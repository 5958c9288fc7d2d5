//! Decides whether a passage is worth an interruption. Ranking always finds something; most
//! messages need nothing.

use super::topic::{QueryWord, Topic, Topics};
use crate::recall::language::dates;
use crate::recall::language::lexicon::{self, Register};
use crate::recall::language::words::Script;

/// What a word counts for, where a specific word that one note holds counts for 1.
const EVERYDAY_WORD: f32 = 0.5;
const LIKE_WORD: f32 = 0.65;
/// What a word loses by being in every note.
const COMMON_LOSS: f32 = 0.6;
/// What a word counts against a passage that lacks it. People ask in their own words, but have one
/// word for a name.
const ELSEWHERE_IN_NOTE: f32 = 0.25;
const MISSING_WORD: f32 = 0.5;
const MISSING_NAME: f32 = 2.0;
/// What a word gains by being in the note's title, and by being a name that the note is about.
const TITLE_GAIN: f32 = 1.3;
const NAME_GAIN: f32 = 3.0;
/// How much more support is needed in a crowded vault, and more again for each tenfold of a short
/// note's length.
const CHANCE: f32 = 0.15;
const CHANCE_BY_LENGTH: f32 = 0.25;
/// However long its note, one telling word must still be enough.
const MOST_TENFOLDS: f32 = 1.5;
const FEW_PASSAGES: f32 = 100.0;
const SHORT_NOTE_WORDS: f32 = 70.0;
/// No more words than this are read as a search: "deadline for the parking ticket".
const MAX_SEARCH_WORDS: usize = 6;

/// Which topics of the question a passage bears out.
#[derive(Clone, Copy, Debug)]
pub struct Evidence {
    /// In the passage, its heading or title, or the question that it answers.
    pub within: Topics,
    /// Anywhere in its note.
    pub anywhere: Topics,
    /// In its note as the very word, not a like one.
    pub exact: Topics,
    /// In its note's title, tags or file name.
    pub title: Topics,
    /// The names that its note is about.
    pub names: Topics,
    /// Its note is from a day that the question names.
    pub dated: bool,
    /// See [`chance`].
    pub chance: f32,
}

/// The support that a passage may have by accident. The more text, the more words meet there, and
/// long notes hold most of it.
pub fn chance(passages_in_vault: usize, words_in_note: f32) -> f32 {
    let crowding = (passages_in_vault as f32 / FEW_PASSAGES)
        .log10()
        .clamp(0.0, 1.0);
    let tenfolds = (words_in_note / SHORT_NOTE_WORDS).log10();
    crowding * (CHANCE + CHANCE_BY_LENGTH * tenfolds.clamp(0.0, MOST_TENFOLDS))
}

/// What a sentence wants, judging by its grammar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Manner {
    /// Asks about the speaker's own affairs: "where did we put…", "when is my…", "remind me…".
    Personal,
    /// Takes something as known to both: "the shed", "my knee", "when is…", or a few bare words.
    Particular,
    Plain,
    /// For general knowledge, a piece of work or an opinion: "how do I boil an egg", "explain…",
    /// "do you like…".
    General,
}

impl Manner {
    /// The support that a passage needs.
    fn bar(self, chance: f32) -> f32 {
        match self {
            // Only the vault can answer it, so even a passing mention is worth showing.
            Self::Personal => 0.2,
            Self::Particular => 0.2 + chance,
            Self::Plain => 0.35 + chance,
            Self::General => 0.8 + chance,
        }
    }
}

#[derive(Debug)]
struct Anchor {
    topic: Topics,
    weight: f32,
    name: bool,
    /// From 0 to 1, how widespread the very word is in the vault, and how widespread with those
    /// like it.
    common: (f32, f32),
}

#[derive(Debug)]
pub struct Sentence {
    manner: Manner,
    /// The words that say what it is about, whether or not any note holds them.
    anchors: Vec<Anchor>,
    /// It is a question, a request or a search, not a remark.
    asks: bool,
    /// It asks what happened, so a day alone can answer it.
    past: bool,
}

impl Sentence {
    pub fn read(text: &str, words: &[QueryWord], topics: &[Topic]) -> Self {
        let mut anchors: Vec<Anchor> = Vec::new();
        for word in words {
            let (topic, common) = word
                .topic
                .map_or((0, (0.0, 0.0)), |at| (1 << at, topics[at].common));
            let anchor = Anchor {
                topic,
                weight: weight(word),
                name: word.capital,
                common,
            };
            if anchor.weight > 0.0 && anchors.iter().all(|other| other.topic & topic == 0) {
                anchors.push(anchor);
            }
        }
        let mut spaced = String::from(" ");
        for word in words {
            spaced.extend([if word.opens_clause { "^ " } else { "" }, &word.text, " "]);
        }
        let cued = |cue| lexicon::cued(cue, &spaced, text);
        let is_term = |word: &QueryWord| {
            weight(word) > 0.0 || matches!(&*word.text, "the" | "my" | "our" | "of" | "for")
        };
        let is_search = words.len() <= MAX_SEARCH_WORDS && words.iter().all(is_term);
        let recalls = cued("recalls");
        let how_to = cued("how");
        let definite = has_definite_noun(words);
        let asks = is_search
            || recalls
            || how_to
            || text.trim_end().ends_with(['?', '？'])
            || cued("asks");
        let ours = cued("ours");
        let manner = if recalls || (asks && ours) {
            Manner::Personal
        } else if how_to {
            if definite {
                Manner::Particular
            } else {
                Manner::General
            }
        } else if asks && cued("speaker") {
            Manner::Personal
        } else if cued("general") {
            Manner::General
        } else if is_search || definite || ours || (asks && cued("particular")) {
            Manner::Particular
        } else {
            Manner::Plain
        };
        Self {
            manner,
            anchors,
            asks,
            past: cued("past"),
        }
    }

    pub fn may_be_answered(&self, names_a_day: bool) -> bool {
        (self.past && names_a_day) || self.anchors.iter().any(|anchor| anchor.topic != 0)
    }

    pub fn is_answered_by(&self, evidence: &Evidence) -> bool {
        let only_the_day =
            || self.anchors.iter().map(|anchor| anchor.weight).sum::<f32>() <= EVERYDAY_WORD;
        (evidence.dated && self.past && only_the_day())
            || self.support(evidence) >= self.manner.bar(evidence.chance)
    }

    /// How many words' worth of the sentence a passage bears out, times the share of the sentence
    /// that this is.
    fn support(&self, evidence: &Evidence) -> f32 {
        let mut found = 0.0;
        let mut gained = 0.0;
        let mut missing = 0.0;
        let mut weight = 0.0;
        for anchor in &self.anchors {
            let is_in = |topics: Topics| anchor.topic & topics != 0;
            let worth = |common: f32| anchor.weight * (1.0 - COMMON_LOSS * common);
            if !is_in(evidence.within) {
                let cost = if is_in(evidence.anywhere) {
                    ELSEWHERE_IN_NOTE
                } else if anchor.name {
                    MISSING_NAME
                } else {
                    MISSING_WORD
                };
                missing += worth(anchor.common.0) * cost;
                continue;
            }
            let worth = if is_in(evidence.exact) {
                worth(anchor.common.0)
            } else {
                LIKE_WORD * worth(anchor.common.1)
            };
            found += worth;
            if is_in(evidence.names) {
                gained += worth * NAME_GAIN;
            } else if is_in(evidence.title) {
                gained += worth * TITLE_GAIN;
            }
            // Kana and single characters are scraps of words.
            if anchor.weight >= EVERYDAY_WORD {
                weight += anchor.weight;
            }
        }
        // Small talk is made of remarks, and most of them share one everyday word with some note.
        if found == 0.0 || (!self.asks && weight <= EVERYDAY_WORD) {
            return 0.0;
        }
        (found + gained) * found / (found + missing)
    }
}

/// Whether a "the" leaves the listener to know which. "The Eiffel Tower", "the longest river" and
/// "the rules of chess" say which.
fn has_definite_noun(words: &[QueryWord]) -> bool {
    (0..words.len())
        .filter(|&at| words[at].text == "the")
        .any(|at| {
            let rest = &words[at + 1..];
            let (noun, after) =
                rest.split_at(rest.iter().take_while(|word| word.stem.is_some()).count());
            noun.iter().any(|word| weight(word) > 0.0)
                && !(noun[0].capital
                    || noun[0].text.ends_with("est")
                    || after.first().is_some_and(|word| word.text == "of"))
        })
}

fn weight(word: &QueryWord) -> f32 {
    let Some(stem) = &word.stem else { return 0.0 };
    let register = match word.register {
        // Dates are matched against a note's own. "Jan" and "Mar" may be people.
        _ if dates::is_date_word(&word.text) && (word.text.len() != 3 || word.text == "may") => {
            return 0.0;
        }
        Register::Chat => return 0.0,
        Register::Everyday if !word.capital || dates::tells_time(stem) => EVERYDAY_WORD,
        _ => 1.0,
    };
    // One word of these scripts is several overlapping pairs, and a pair that no note holds often
    // straddles two words.
    let pair = stem.chars().count() > 1;
    register
        * match stem.chars().next().map_or(Script::Spaced, Script::of) {
            Script::Spaced => 1.0,
            Script::Han if pair && word.topic.is_some() => 0.6,
            Script::Han if pair => 0.1,
            Script::Han => 0.25,
            Script::Hiragana => 0.05,
            Script::Katakana | Script::Joined if word.topic.is_some() => 0.7,
            Script::Katakana | Script::Joined => 0.25,
        }
}
