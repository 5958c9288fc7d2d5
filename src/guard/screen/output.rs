//! Finds the guarded pieces of a tool's output, and puts a mark in their place.

use std::ops::Range;

use foldhash::HashSet;

use super::keys::{Keys, Match, keys_of};
use super::pieces::{Key, Letters, pieces};
use crate::guard::check::Check;
use crate::guard::refusal::ADVICE;
use crate::recall::Reader;
use crate::util::event_loop::{self, WouldBlock};

const MARK: &str = "[private text hidden]";

struct Screen<'a> {
    index: &'a Keys,
    reader: Option<Reader<'a>>,
    /// The keys of the reader's own file.
    own: HashSet<Key>,
}

impl Check<'_> {
    /// Screens each of `texts`, and returns whether any changed.
    pub(in crate::guard) fn screen_texts(&self, texts: &mut [String]) -> Result<bool, WouldBlock> {
        let own = self
            .own_file()?
            .map(|file| keys_of(&file.text))
            .unwrap_or_default();
        let ids = self.reader_ids()?;
        let indexes = &self.guard.indexes;
        let shared = indexes.get(self.layout(), &(self.shares)(), self.call.config);
        let mut index = event_loop::lock(&shared)?;
        index.refresh(self.call.config, self.recall_settings, &self.guard.log)?;
        let screen = Screen {
            index: &index.keys,
            reader: Reader::of(&self.call.turn.audience, &ids),
            own: own.into_iter().collect(),
        };
        let mut has_changed = false;
        for text in texts {
            if let Some(screened) = screen.text(text) {
                *text = screened;
                has_changed = true;
            }
        }
        Ok(has_changed)
    }
}

impl Screen<'_> {
    /// `None` if nothing in it is guarded.
    fn text(&self, text: &str) -> Option<String> {
        let hidden = self.hidden_pieces(text);
        let mut screened = String::new();
        let mut done = None;
        for piece in &hidden {
            let between = &text[done.unwrap_or(0)..piece.start];
            // Lines that follow each other share a mark. Quotes stay, so that JSON stays JSON.
            let is_blank = between
                .bytes()
                .all(|byte| byte.is_ascii_whitespace() || b"\\n".contains(&byte));
            if done.is_none() || !is_blank {
                screened.extend([between, MARK]);
            }
            done = Some(piece.end);
        }
        Some(screened + &text[done?..])
    }

    /// Each run of matching pieces is hidden if one of them is telling.
    fn hidden_pieces(&self, text: &str) -> Vec<Range<usize>> {
        let mut hidden = Vec::new();
        let mut certain = 0;
        let mut is_in_telling_run = false;
        let mut letters = Letters::default();
        for piece in pieces(text) {
            letters.read(&text[piece.clone()]);
            if letters.is_empty() {
                continue;
            }
            let found = self.strongest_match(&letters);
            // The host passes our own refusal through here as the call's result.
            if found == Match::None || text[piece.clone()].contains(ADVICE) {
                hidden.truncate(certain);
                is_in_telling_run = false;
                continue;
            }
            hidden.push(piece);
            is_in_telling_run |= found == Match::Telling;
            if is_in_telling_run {
                certain = hidden.len();
            }
        }
        hidden.truncate(certain);
        hidden
    }

    fn strongest_match(&self, letters: &Letters) -> Match {
        let outside_view = |key| match self.index.find(key) {
            Match::None => Match::None,
            _ if self.own.contains(&key) => Match::None,
            _ if self
                .reader
                .is_some_and(|reader| self.index.is_shared(key, reader)) =>
            {
                Match::None
            }
            found => found,
        };
        let mut strongest = Match::None;
        for key in letters.candidate_keys() {
            strongest = strongest.max(outside_view(key));
            if strongest == Match::Telling {
                break;
            }
        }
        strongest
    }
}
