//! The notes in memory, with the words of each passage, ready to be ranked.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::audience::{Audience, Reader};
use super::dates::{self, Day};
use super::note::Note;
use super::passages::label;
use super::vocabulary::{NoteId, Posting, TermId, Vocabulary};
use super::words::{self, Key};
use crate::disk::Stamp;

/// One word of a note: its term, and how it was written.
#[derive(Clone, Copy)]
pub struct Token(u32);

impl Token {
    const CAPITAL: u32 = 1 << 31;
    const LABEL: u32 = 1 << 30;

    pub fn term(self) -> TermId {
        self.0 & !(Self::CAPITAL | Self::LABEL)
    }

    pub fn is_capital(self) -> bool {
        self.0 & Self::CAPITAL != 0
    }

    pub fn is_label(self) -> bool {
        self.0 & Self::LABEL != 0
    }
}

/// What ranking needs to know of a passage without reading it.
pub struct Outline {
    pub tokens: Range<u32>,
    pub heading: bool,
    pub asks: bool,
    pub tells_time: bool,
}

pub struct Entry {
    pub note: Note,
    /// Its file's, if that will show the next change.
    pub stamp: Option<Stamp>,
    /// The words of the title, tags and file name, then those of each passage.
    tokens: Box<[Token]>,
    keywords: usize,
    pub outlines: Box<[Outline]>,
}

impl Entry {
    pub fn keywords(&self) -> &[Token] {
        &self.tokens[..self.keywords]
    }

    pub fn tokens(&self, outline: &Outline) -> &[Token] {
        &self.tokens[outline.tokens.start as usize..outline.tokens.end as usize]
    }
}

/// The few facts of a note that are read for every posting, kept apart so that they stay in the
/// CPU's cache.
#[derive(Clone, Copy, Default)]
pub struct Summary {
    pub words: f32,
    pub day: Day,
    circle: u32,
}

#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub notes: usize,
    pub passages: usize,
    pub words: usize,
}

#[derive(Default)]
pub struct Index {
    pub vocabulary: Vocabulary,
    pub summaries: Vec<Summary>,
    entries: Vec<Option<Entry>>,
    unused: Vec<NoteId>,
    by_path: HashMap<Arc<str>, NoteId>,
    /// The notes that share an audience form a circle.
    circles: Vec<Totals>,
    by_audience: HashMap<Audience, u32>,
    /// How many notes each day has in each circle.
    by_day: BTreeMap<(Day, u32), usize>,
    bytes: usize,
}

impl Index {
    /// Adds a note whose path is not in the index.
    pub fn insert(&mut self, note: Note, stamp: Option<Stamp>) {
        let id = self.unused.pop().unwrap_or_else(|| {
            self.entries.push(None);
            self.summaries.push(Summary::default());
            self.entries.len() as NoteId - 1
        });
        let entry = self.tokenize(id, note, stamp);
        let circle = self.circle(&entry.note.audience);
        let totals = &mut self.circles[circle as usize];
        totals.notes += 1;
        totals.passages += entry.outlines.len();
        totals.words += entry.tokens.len();
        self.bytes += entry.note.body.text.len();
        let day = dates::day(entry.note.date);
        *self.by_day.entry((day, circle)).or_default() += 1;
        self.summaries[id as usize] = Summary {
            words: entry.tokens.len() as f32,
            day,
            circle,
        };
        self.by_path.insert(entry.note.path.clone(), id);
        self.entries[id as usize] = Some(entry);
    }

    fn tokenize(&mut self, id: NoteId, note: Note, stamp: Option<Stamp>) -> Entry {
        let mut tokens = Vec::with_capacity(note.body.text.len() / 6);
        let is_shared = note.audience != Audience::Operator;
        let mut read = |tokens: &mut Vec<Token>, text: &str, label_end: usize| {
            let start = tokens.len();
            let mut tells_time = false;
            self.vocabulary.next_passage();
            words::searched(text, |word| {
                let term = self.vocabulary.add(word.text, id, is_shared);
                let capital = if word.capital { Token::CAPITAL } else { 0 };
                tokens.push(Token(
                    term | capital | if word.at < label_end { Token::LABEL } else { 0 },
                ));
                tells_time |= self.vocabulary.tells_time(term);
            });
            (start as u32..tokens.len() as u32, tells_time)
        };
        read(&mut tokens, &note.title, 0);
        read(&mut tokens, &note.keywords, 0);
        let keywords = tokens.len();
        let outlines = note.body.passages.iter().map(|passage| {
            let text = note.body.of(passage);
            let (tokens, tells_time) = read(&mut tokens, text, label(text).map_or(0, str::len));
            Outline {
                tokens,
                heading: passage.heading,
                asks: text.trim_end().ends_with(['?', '？']),
                tells_time,
            }
        });
        Entry {
            outlines: outlines.collect(),
            tokens: tokens.into(),
            keywords,
            note,
            stamp,
        }
    }

    fn circle(&mut self, audience: &Audience) -> u32 {
        if let Some(&circle) = self.by_audience.get(audience) {
            return circle;
        }
        // Only an emptied circle leaves a gap, so there is nothing to look for while a vault is
        // first read.
        let emptied = (self.by_audience.len() < self.circles.len())
            .then(|| self.circles.iter().position(|totals| totals.notes == 0))
            .flatten();
        let circle = emptied.unwrap_or_else(|| {
            self.circles.push(Totals::default());
            self.circles.len() - 1
        });
        self.by_audience.insert(audience.clone(), circle as u32);
        circle as u32
    }

    /// Removes many notes in one pass over their terms.
    pub fn remove<'a>(&mut self, paths: impl IntoIterator<Item = &'a str>) {
        let mut terms = HashSet::default();
        let already_unused = self.unused.len();
        for path in paths {
            let Some(id) = self.by_path.remove(path) else {
                continue;
            };
            let Some(entry) = self.entries[id as usize].take() else {
                continue;
            };
            let Summary { day, circle, .. } = self.summaries[id as usize];
            if let Some(notes @ 2..) = self.by_day.remove(&(day, circle)) {
                self.by_day.insert((day, circle), notes - 1);
            }
            let totals = &mut self.circles[circle as usize];
            totals.notes -= 1;
            totals.passages -= entry.outlines.len();
            totals.words -= entry.tokens.len();
            if totals.notes == 0 {
                self.by_audience.remove(&entry.note.audience);
            }
            self.bytes -= entry.note.body.text.len();
            terms.extend(entry.tokens.iter().map(|token| token.term()));
            // An empty place holds no word, and must not be found by its day either.
            self.summaries[id as usize].day = Day::MIN;
            self.unused.push(id);
        }
        let mut gone = vec![false; self.entries.len()];
        self.unused[already_unused..]
            .iter()
            .for_each(|&id| gone[id as usize] = true);
        self.vocabulary.withdraw(terms, |id| gone[id as usize]);
    }

    pub fn entry(&self, id: NoteId) -> Option<&Entry> {
        self.entries[id as usize].as_ref()
    }

    pub fn entry_at(&self, path: &str) -> Option<&Entry> {
        self.entry(*self.by_path.get(path)?)
    }

    pub fn notes(&self) -> usize {
        self.by_path.len()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn view(&self, reader: Reader) -> View<'_> {
        let mut view = View {
            index: self,
            open: vec![false; self.circles.len()],
            totals: Totals::default(),
        };
        for (_, &circle) in self
            .by_audience
            .iter()
            .filter(|(audience, _)| audience.admits(reader))
        {
            let totals = self.circles[circle as usize];
            view.open[circle as usize] = true;
            view.totals.notes += totals.notes;
            view.totals.passages += totals.passages;
            view.totals.words += totals.words;
        }
        view
    }
}

/// The index as one reader sees it. Every count comes from here, so a hidden note cannot even move
/// a score.
pub struct View<'a> {
    pub index: &'a Index,
    open: Vec<bool>,
    pub totals: Totals,
}

impl View<'_> {
    fn shows_all(&self) -> bool {
        self.totals.notes == self.index.notes()
    }

    pub fn shows(&self, note: NoteId) -> bool {
        self.shows_all() || self.open[self.index.summaries[note as usize].circle as usize]
    }

    /// A term's postings, without most of those that the reader cannot see. `shows` decides on the
    /// rest.
    pub fn postings(&self, term: TermId) -> &[Posting] {
        let vocabulary = &self.index.vocabulary;
        if self.shows_all() {
            vocabulary.postings(term)
        } else {
            vocabulary.shared_postings(term)
        }
    }

    /// Whether a note that the reader may see holds the term.
    pub fn holds(&self, term: TermId) -> bool {
        self.postings(term)
            .iter()
            .any(|posting| self.shows(posting.note()))
    }

    /// The longer stems that start with this one, without most of those that the reader cannot see.
    pub fn extending(&self, stem: &str) -> impl Iterator<Item = (Key, TermId)> {
        self.index.vocabulary.extending(stem, !self.shows_all())
    }

    /// How many notes are from these days.
    pub fn notes_of(&self, days: RangeInclusive<Day>) -> usize {
        let from_first = self.index.by_day.range((*days.start(), 0)..);
        let within = from_first.take_while(|((day, _), _)| days.contains(day));
        within
            .filter(|((_, circle), _)| self.open[*circle as usize])
            .map(|(_, notes)| notes)
            .sum()
    }

    /// How many notes, and how many passages, hold a term.
    pub fn spread(&self, term: TermId) -> (usize, usize) {
        let vocabulary = &self.index.vocabulary;
        if self.shows_all() {
            return (vocabulary.postings(term).len(), vocabulary.passages(term));
        }
        let shown = self
            .postings(term)
            .iter()
            .filter(|posting| self.shows(posting.note()));
        shown.fold((0, 0), |(notes, passages), posting| {
            (notes + 1, passages + usize::from(posting.count()))
        })
    }
}
