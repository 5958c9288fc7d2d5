//! Scripts without spaces, which are searched by each pair of characters. A dictionary would find
//! their words, but is larger than the rest of recall, and divides a question otherwise than a note.

use std::borrow::Cow;
use std::ops::Range;

use unicode_normalization::char::is_combining_mark;
use unicode_normalization::{UnicodeNormalization, is_nfkc};

use super::function_words::Languages;

/// In characters. No listed function word is longer.
const LONGEST_FUNCTION_WORD: usize = 6;
/// What Korean joins to a noun.
const PARTICLES: [&str; 17] = [
    "은", "는", "이", "가", "을", "를", "의", "에", "도", "와", "과", "로", "만", "에서", "에게",
    "에는", "으로",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Script {
    /// Written with spaces between words.
    Spaced,
    Han,
    /// A question's particles and endings are function words, so a pair that is searched counts as
    /// much as one of katakana does.
    Hiragana,
    Katakana,
    /// Korean, which joins particles to words, and Thai, Lao, Burmese and Khmer.
    Joined,
}

impl Script {
    pub fn of(c: char) -> Self {
        match c {
            '\u{3005}'
            | '\u{3400}'..='\u{9FFF}'
            | '\u{F900}'..='\u{FAFF}'
            | '\u{20000}'..='\u{323AF}' => Self::Han,
            '\u{3041}'..='\u{309F}' => Self::Hiragana,
            '\u{30A1}'..='\u{30FF}' | '\u{FF66}'..='\u{FF9F}' => Self::Katakana,
            '\u{0E00}'..='\u{0EFF}'
            | '\u{1000}'..='\u{11FF}'
            | '\u{1780}'..='\u{17FF}'
            | '\u{AC00}'..='\u{D7A3}' => Self::Joined,
            _ => Self::Spaced,
        }
    }
}

/// A stretch of one such script.
pub struct Run<'a> {
    text: Cow<'a, str>,
    script: Script,
    /// Where each character starts, and where the last ends. A mark belongs to the one before it.
    bounds: Vec<usize>,
}

impl<'a> Run<'a> {
    pub fn new(written: &'a str, script: Script) -> Self {
        let text: Cow<str> = match is_nfkc(written) {
            true => written.into(),
            false => written.nfkc().collect(),
        };
        let characters = text.char_indices();
        let starts = characters.filter(|&(at, c)| at == 0 || !is_combining_mark(c));
        let bounds = starts.map(|(at, _)| at).chain([text.len()]).collect();
        Self {
            text,
            script,
            bounds,
        }
    }

    /// Visits each pair, and each character that may be a word, with its offset and whether it
    /// touches one of the characters that are `grammar`.
    pub fn pieces(&self, grammar: &[bool], mut visit: impl FnMut(&str, usize, bool)) {
        for at in 0..self.len() {
            let mut piece = |characters: Range<usize>| {
                let is_grammar = characters.clone().any(|at| grammar.get(at) == Some(&true));
                visit(self.of(characters), self.bounds[at], is_grammar);
            };
            if at > 0 {
                piece(at - 1..at + 1);
            }
            if self.may_be_word(at) {
                piece(at..at + 1);
            }
        }
    }

    fn may_be_word(&self, at: usize) -> bool {
        let rest = || self.of(1..self.len());
        match self.script {
            Script::Han => true,
            Script::Joined => at == 0 && (self.len() == 1 || PARTICLES.contains(&rest())),
            _ => false,
        }
    }

    /// For each character, whether it is part of a function word. `follows_word` says that no space
    /// or mark stands before the run.
    pub fn grammar(&self, follows_word: bool) -> Vec<bool> {
        match self.script {
            Script::Hiragana => self.grammar_at_ends(follows_word),
            _ => self.grammar_anywhere(),
        }
    }

    fn grammar_anywhere(&self) -> Vec<bool> {
        let longest = match self.script {
            Script::Han => 2,
            _ => LONGEST_FUNCTION_WORD,
        };
        let mut grammar = vec![false; self.len()];
        for start in 0..self.len() {
            let mut ends = (start + 1..=self.len().min(start + longest)).rev();
            if let Some(end) = ends.find(|&end| self.is_listed(start..end)) {
                grammar[start..end].fill(true);
            }
        }
        grammar
    }

    /// Nouns are spelled with the kana that particles are: the first は of はさみは is none. So a
    /// function word counts only at a run's ends, and never two single kana in a row.
    fn grammar_at_ends(&self, follows_word: bool) -> Vec<bool> {
        let first = usize::from(follows_word && self.is_listed(0..1));
        let mut end = self.len();
        let mut shortest = 1;
        while let Some(start) = (end.saturating_sub(LONGEST_FUNCTION_WORD)..end)
            .find(|&start| end - start >= shortest && self.is_listed(start..end))
        {
            let is_single = end - start == 1;
            if is_single && start == 1 && !follows_word {
                break;
            }
            shortest = if is_single { 2 } else { 1 };
            end = start;
        }
        let is_grammar = |at| !(first..end).contains(&at);
        (0..self.len()).map(is_grammar).collect()
    }

    fn is_listed(&self, characters: Range<usize>) -> bool {
        !Languages::listing(self.of(characters)).is_empty()
    }

    fn of(&self, characters: Range<usize>) -> &str {
        &self.text[self.bounds[characters.start]..self.bounds[characters.end]]
    }

    fn len(&self) -> usize {
        self.bounds.len() - 1
    }
}
