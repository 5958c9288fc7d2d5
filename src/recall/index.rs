//! The notes in memory, with the words of each passage, ready to be ranked.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::dates::{self, Day};
use super::note::Note;
use super::passages::label;
use super::visibility::{Audience, Others, Reader};
use super::vocabulary::{NoteId, Posting, Side, TermId, Vocabulary};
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
    /// Each file's versions.
    by_path: HashMap<Arc<str>, Vec<NoteId>>,
    /// The notes that share an audience form a circle.
    circles: Vec<Totals>,
    by_audience: HashMap<Audience, u32>,
    /// How many notes each day has in each circle.
    by_day: BTreeMap<(Day, u32), usize>,
    bytes: usize,
}

impl Index {
    /// Adds a version of a note, whose readers have no other in the index.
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
        let versions = self.by_path.entry(entry.note.path.clone()).or_default();
        versions.push(id);
        self.entries[id as usize] = Some(entry);
    }

    fn tokenize(&mut self, id: NoteId, note: Note, stamp: Option<Stamp>) -> Entry {
        let mut tokens = Vec::with_capacity(note.body.text.len() / 6);
        let sides = sides(&note.audience);
        let mut read = |tokens: &mut Vec<Token>, text: &str, label_end: usize| {
            let start = tokens.len();
            let mut tells_time = false;
            self.vocabulary.next_passage();
            words::searched(text, |word| {
                let term = self.vocabulary.add(word.text, id, sides);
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
        let removed = paths
            .into_iter()
            .filter_map(|path| self.by_path.remove(path));
        for id in removed.flatten() {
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

    pub fn has(&self, path: &str) -> bool {
        self.by_path.contains_key(path)
    }

    pub fn notes(&self) -> usize {
        self.by_path.len()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn view(&self, reader: Reader) -> View<'_> {
        let side = match reader {
            Reader::Operator => Side::Operator,
            _ => Side::Shared,
        };
        let mut view = View {
            index: self,
            side,
            open: vec![false; self.circles.len()],
            shows_side: true,
            shows_all: true,
            totals: Totals::default(),
        };
        for (audience, &circle) in &self.by_audience {
            if !audience.admits(reader) {
                view.shows_all = false;
                view.shows_side &= !sides(audience).contains(&side);
                continue;
            }
            let totals = self.circles[circle as usize];
            view.open[circle as usize] = true;
            view.totals.notes += totals.notes;
            view.totals.passages += totals.passages;
            view.totals.words += totals.words;
        }
        view
    }
}

/// Whose postings hold a note with this audience.
fn sides(audience: &Audience) -> &'static [Side] {
    match (audience.operator, &audience.others) {
        (_, Others::Nobody) => &[Side::Operator],
        (true, _) => &[Side::Operator, Side::Shared],
        (false, _) => &[Side::Shared],
    }
}

/// The index as one reader sees it. Every count comes from here, so a hidden note cannot even move
/// a score.
pub struct View<'a> {
    pub index: &'a Index,
    side: Side,
    open: Vec<bool>,
    /// Whether the reader may see every note on their side, and every note at all.
    shows_side: bool,
    shows_all: bool,
    pub totals: Totals,
}

impl View<'_> {
    pub fn shows(&self, note: NoteId) -> bool {
        self.shows_all || self.open[self.index.summaries[note as usize].circle as usize]
    }

    /// The reader's notes. It looks at every note.
    pub fn notes(&self) -> impl Iterator<Item = &Note> {
        let ids = (0..self.index.entries.len() as NoteId).filter(|id| self.shows(*id));
        ids.filter_map(|id| Some(&self.index.entry(id)?.note))
    }

    /// A term's postings, without most of those that the reader cannot see. `shows` decides on the
    /// rest.
    pub fn postings(&self, term: TermId) -> &[Posting] {
        self.index.vocabulary.postings(term, self.side)
    }

    /// Whether a note that the reader may see holds the term.
    pub fn holds(&self, term: TermId) -> bool {
        self.postings(term)
            .iter()
            .any(|posting| self.shows(posting.note()))
    }

    /// The longer stems that start with this one, without most of those that the reader cannot see.
    pub fn extending(&self, stem: &str) -> impl Iterator<Item = (Key, TermId)> {
        self.index.vocabulary.extending(stem, self.side)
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
        if self.shows_side {
            let passages = self.index.vocabulary.passages(term, self.side);
            return (self.postings(term).len(), passages);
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
