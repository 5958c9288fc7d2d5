//! Decides whether a passage is worth an interruption. Ranking always finds something; most messages need nothing.

use super::dates;
use super::lexicon::{self, Register};
use super::question::{Said, Topics};
use super::words::Script;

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
    /// In its heading or label.
    pub heading: Topics,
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

#[derive(Debug)]
struct Anchor {
    topic: Topics,
    weight: f32,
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
    pub fn read(text: &str, words: &[Said]) -> Self {
        let mut anchors: Vec<Anchor> = Vec::new();
        for word in words {
            let anchor = Anchor { topic: word.topic.map_or(0, |at| 1 << at), weight: weight(word) };
            if anchor.weight > 0.0 && anchors.iter().all(|other| other.topic & anchor.topic == 0) {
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
        let sum = |topics: Topics| -> f32 {
            let matched = self.anchors.iter().filter(|anchor| anchor.topic & topics != 0);
            matched.map(|anchor| anchor.weight * if anchor.topic & evidence.exact == 0 { 0.7 } else { 1.0 }).sum()
        };
        let total: f32 = self.anchors.iter().map(|anchor| anchor.weight).sum();
        if evidence.dated && self.past && total <= 0.5 {
            return true;
        }
        let beside = sum(evidence.beside);
        if beside == 0.0 {
            return false;
        }
        // `share` is how much of the sentence the passage accounts for, and `strength` how many words' worth that is.
        let named = self.anchors.iter().any(|anchor| anchor.topic & evidence.names != 0 && anchor.weight >= 1.0);
        let titled = sum(evidence.title) >= 1.0;
        let share = (3.0 * beside + sum(evidence.anywhere)) / 4.0 / total;
        let strength = beside + sum(evidence.title | evidence.heading) / 2.0;
        let chance = 0.2 * evidence.crowding;
        let enough =
            |least_strength: f32, least_share: f32| strength >= least_strength + chance && share >= least_share;
        // A vault of any size that holds every word of a question knows something about it.
        let complete = share > 0.99 && beside >= 1.0;
        match self.manner {
            Manner::Personal => {
                named || (titled && share >= 0.25) || share >= 0.5 || enough(0.45, 0.3) || enough(2.0, 0.15)
            }
            Manner::Question => {
                named
                    || complete
                    || (titled && share >= 0.3)
                    || enough(0.45, 0.99)
                    || enough(0.7, 0.7)
                    || enough(0.95, 0.5)
                    || enough(1.5, 0.45)
                    || enough(2.5, 0.3)
            }
            Manner::General => (named && share >= 0.35) || enough(1.5, 0.8) || enough(2.5, 0.55),
            Manner::Remark => {
                ((named || titled) && share >= 0.3) || enough(1.5, 0.6) || enough(2.0, 0.5) || enough(3.0, 0.3)
            }
        }
    }
}

fn weight(word: &Said) -> f32 {
    let Some(stem) = &word.stem else { return 0.0 };
    let register = match lexicon::register(stem) {
        // Dates are matched against a note's own. "Jan" and "Mar" may be people.
        _ if dates::is_date_word(&word.text) && (word.text.len() != 3 || word.text == "may") => return 0.0,
        Register::Chat => return 0.0,
        Register::Everyday if !word.capital => 0.5,
        Register::Specific if word.capital => 1.5,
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
