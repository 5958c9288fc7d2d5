//! Decides whether a passage is worth an interruption. Ranking always finds something; most messages need nothing.

use super::dates;
use super::lexicon::{self, Register};
use super::question::{Said, Topics};
use super::topic::Topic;
use super::words::Script;

/// What a word counts for, where a specific word that one note holds counts for 1.
const EVERYDAY_WORD: f32 = 0.5;
const LIKE_WORD: f32 = 0.75;
/// What a word loses by being in every note.
const COMMON_LOSS: f32 = 0.5;
/// What a word counts against a passage that lacks it. People ask in their own words, but have one word for a name.
const MISSING_WORD: f32 = 0.5;
const MISSING_NAME: f32 = 2.0;
/// What a word gains by being in the note's title, and by being a name that the note is about.
const TITLE_GAIN: f32 = 1.3;
const NAME_GAIN: f32 = 2.0;
/// How much more support is needed in a crowded vault. Any more, and a large one silences too many real questions.
const CHANCE: f32 = 0.28;

/// Which topics of the question a passage bears out.
#[derive(Clone, Copy, Debug)]
pub struct Evidence {
    /// In the passage, next to it, or in its heading or title.
    pub beside: Topics,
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
    /// The powers of ten by which the vault outgrows a few notes. The more text, the more words meet by chance.
    pub crowding: f32,
}

/// What a sentence wants, judging by its grammar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Manner {
    /// About the speaker's own affairs: "where did we put…", "when is my…", "remind me…".
    Personal,
    /// Any other question, or a few bare words.
    Question,
    /// For general knowledge, a piece of work or an opinion: "how do I…", "write…", "do you like…".
    General,
    Remark,
}

impl Manner {
    /// The support that a passage needs.
    fn bar(self) -> f32 {
        match self {
            Self::Personal => 0.2,
            Self::Question => 0.35,
            Self::Remark => 0.45,
            Self::General => 0.95,
        }
    }
}

#[derive(Debug)]
struct Anchor {
    topic: Topics,
    weight: f32,
    name: bool,
    /// From 0 to 1, how widespread the very word is in the vault, and how widespread with those like it.
    common: (f32, f32),
}

#[derive(Debug)]
pub struct Sentence {
    manner: Manner,
    /// The words that say what it is about, whether or not any note holds them.
    anchors: Vec<Anchor>,
    /// It asks what happened, so a day alone can answer it.
    past: bool,
}

impl Sentence {
    pub fn read(text: &str, words: &[Said], topics: &[Topic]) -> Self {
        let mut anchors: Vec<Anchor> = Vec::new();
        for word in words {
            let (topic, common) = word.topic.map_or((0, (0.0, 0.0)), |at| (1 << at, topics[at].common));
            let anchor = Anchor { topic, weight: weight(word), name: word.capital, common };
            if anchor.weight > 0.0 && anchors.iter().all(|other| other.topic & topic == 0) {
                anchors.push(anchor);
            }
        }
        let spaced = words.iter().fold(String::from(" "), |all, word| all + &word.text + " ");
        let cued = |cue| lexicon::cued(cue, &spaced, text);
        let bare = words.len() <= 4 && words.iter().all(|word| word.stem.is_some() && weight(word) > 0.0);
        let asks = bare || text.trim_end().ends_with(['?', '？']) || cued("asks");
        let manner = if cued("recalls") || (asks && cued("ours")) {
            Manner::Personal
        } else if cued("general") {
            Manner::General
        } else if !asks {
            Manner::Remark
        } else if cued("particular") {
            Manner::Personal
        } else {
            Manner::Question
        };
        Self { manner, anchors, past: cued("past") }
    }

    pub fn may_be_answered(&self, names_a_day: bool) -> bool {
        (self.past && names_a_day) || self.anchors.iter().any(|anchor| anchor.topic != 0)
    }

    pub fn is_answered_by(&self, evidence: &Evidence) -> bool {
        let only_the_day = || self.anchors.iter().map(|anchor| anchor.weight).sum::<f32>() <= EVERYDAY_WORD;
        (evidence.dated && self.past && only_the_day())
            || self.support(evidence) >= self.manner.bar() + CHANCE * evidence.crowding.min(1.0)
    }

    /// How many words' worth of the sentence a passage bears out, times the share of the sentence that this is.
    fn support(&self, evidence: &Evidence) -> f32 {
        let (mut found, mut gained, mut missing, mut specific) = (0.0, 0.0, 0.0, false);
        for anchor in &self.anchors {
            let is_in = |topics: Topics| anchor.topic & topics != 0;
            let worth = |common: f32| anchor.weight * (1.0 - COMMON_LOSS * common);
            if !is_in(evidence.beside) {
                let stranger = anchor.name && !is_in(evidence.anywhere);
                missing += worth(anchor.common.0) * if stranger { MISSING_NAME } else { MISSING_WORD };
                continue;
            }
            let worth = if is_in(evidence.exact) { worth(anchor.common.0) } else { LIKE_WORD * worth(anchor.common.1) };
            found += worth;
            gained += worth
                * if is_in(evidence.names) {
                    NAME_GAIN
                } else if is_in(evidence.title) {
                    TITLE_GAIN
                } else {
                    0.0
                };
            specific |= anchor.weight > EVERYDAY_WORD;
        }
        // Small talk is made of remarks in everyday words.
        if found == 0.0 || (self.manner == Manner::Remark && !specific) {
            return 0.0;
        }
        (found + gained) * found / (found + missing)
    }
}

fn weight(word: &Said) -> f32 {
    let Some(stem) = &word.stem else { return 0.0 };
    let register = match lexicon::register(stem) {
        // Dates are matched against a note's own. "Jan" and "Mar" may be people.
        _ if dates::is_date_word(&word.text) && (word.text.len() != 3 || word.text == "may") => return 0.0,
        Register::Chat => return 0.0,
        Register::Everyday if !word.capital => EVERYDAY_WORD,
        _ => 1.0,
    };
    // One word of these scripts is several overlapping pairs, and a pair that no note holds often straddles two words.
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
