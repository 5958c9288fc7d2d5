//! The notes in memory, with the words of each passage, ready to be ranked.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::ops::RangeInclusive;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use jiff::civil::Date;

use super::postings::Postings;
pub use super::tokens::Token;
use super::tokens::TokenSpan;
use super::vocabulary::{NoteId, Side, TermId, Vocabulary};
use crate::hidden::Stretch;
use crate::recall::language::dates::{self, Day};
use crate::recall::language::function_words::Languages;
use crate::recall::language::stem::{self, WordKey};
use crate::recall::language::words;
use crate::recall::meaning::vector::Vector;
use crate::recall::notes::note::Note;
use crate::recall::notes::passages::label;
use crate::recall::notes::visibility::{Others, Reader, Visibility};

/// Of the words that start with a root, so many are tried as its forms.
const MAX_TRIED_FORMS: usize = 64;
/// A note's share of the tables that find it, and what the allocator adds to its parts.
const NOTE_OVERHEAD_BYTES: usize = 100;

/// What ranking needs to know of a passage without reading it.
pub struct PassageOutline {
    pub tokens: TokenSpan,
    pub heading: bool,
    pub asks: bool,
    pub tells_time: bool,
}

/// One version of a note, without its text, which is read from the file when it is wanted.
pub struct IndexedNote {
    pub path: Arc<str>,
    pub date: Date,
    /// Its group's.
    visibility: Arc<Visibility>,
    pub hidden: Box<[Stretch]>,
    pub fingerprint: u64,
    /// One for each passage, once they have been made.
    pub vectors: Option<Box<[Vector]>>,
    /// The words of the title, tags and file name, then those of each passage.
    tokens: Box<[Token]>,
    keywords: u32,
    pub outlines: Box<[PassageOutline]>,
}

impl IndexedNote {
    /// Whether `note` is this version as it was indexed, for the same readers.
    pub fn is(&self, note: &Note) -> bool {
        *self.visibility == note.visibility && self.fingerprint == fingerprint(note)
    }

    pub fn keywords(&self) -> &[Token] {
        &self.tokens[..self.keywords as usize]
    }

    pub fn tokens(&self, outline: &PassageOutline) -> &[Token] {
        outline.tokens.of(&self.tokens)
    }

    /// In bytes, without its vectors.
    fn memory(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&*self.tokens)
            + size_of_val(&*self.outlines)
            + size_of_val(&*self.hidden)
            + NOTE_OVERHEAD_BYTES
    }
}

pub fn fingerprint(note: &Note) -> u64 {
    let words = (
        &note.title,
        &note.keywords,
        &note.body.text,
        &note.body.passages,
        &note.body.link_targets,
    );
    foldhash::quality::FixedState::default().hash_one(words)
}

/// The few facts of a note that are read for every posting, kept apart so that they stay in the
/// CPU's cache.
#[derive(Clone, Copy, Default)]
pub struct NoteSummary {
    pub words: f32,
    pub day: Day,
    group: u32,
}

#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub notes: usize,
    pub passages: usize,
    pub words: usize,
}

/// A file's one or two versions. One stands twice.
#[derive(Clone, Copy)]
struct Versions([NoteId; 2]);

impl Versions {
    fn iter(&self) -> std::slice::Iter<'_, NoteId> {
        let [first, second] = self.0;
        self.0[usize::from(first == second)..].iter()
    }
}

#[derive(Default)]
pub struct NoteIndex {
    pub vocabulary: Vocabulary,
    pub summaries: Vec<NoteSummary>,
    entries: Vec<Option<IndexedNote>>,
    unused: Vec<NoteId>,
    /// Each file's versions.
    by_path: HashMap<Arc<str>, Versions>,
    /// The notes that share a visibility form a group.
    groups: Vec<Totals>,
    by_visibility: HashMap<Arc<Visibility>, u32>,
    /// How many notes each day has in each group.
    by_day: BTreeMap<(Day, u32), usize>,
    /// What the entries take.
    entry_bytes: usize,
}

impl NoteIndex {
    /// Adds one of the at most two versions of a note, whose readers have no other in the index.
    pub fn insert(&mut self, note: Note) {
        let id = self.unused.pop().unwrap_or_else(|| {
            self.entries.push(None);
            self.summaries.push(NoteSummary::default());
            self.entries.len() as NoteId - 1
        });
        let (visibility, group) = self.group(&note.visibility);
        let entry = self.tokenize(note, visibility);
        self.vocabulary.finish_note(id, sides(&entry.visibility));
        let totals = &mut self.groups[group as usize];
        totals.notes += 1;
        totals.passages += entry.outlines.len();
        totals.words += entry.tokens.len();
        self.entry_bytes += entry.memory();
        let day = dates::day(entry.date);
        *self.by_day.entry((day, group)).or_default() += 1;
        self.summaries[id as usize] = NoteSummary {
            words: entry.tokens.len() as f32,
            day,
            group,
        };
        let versions = self.by_path.entry(entry.path.clone());
        versions.or_insert(Versions([id; 2])).0[1] = id;
        self.entries[id as usize] = Some(entry);
    }

    fn tokenize(&mut self, note: Note, visibility: Arc<Visibility>) -> IndexedNote {
        let mut tokens = Vec::with_capacity(note.body.text.len() / 6);
        let read = |vocabulary: &mut Vocabulary, tokens: &mut Vec<_>, text: &str, label_end| {
            let mut tells_time = false;
            words::searched(text, |word| {
                let (term, is_time) = vocabulary.add(word.text);
                tokens.push(Token::new(term, word.capital, word.at < label_end));
                tells_time |= is_time;
            });
            tells_time
        };
        for text in [&note.title, &note.keywords] {
            self.vocabulary.next_passage();
            read(&mut self.vocabulary, &mut tokens, text, 0);
        }
        let keywords = tokens.len() as u32;
        let outlines = note.body.passages.iter().map(|passage| {
            let text = note.body.of(passage);
            let start = tokens.len();
            self.vocabulary.next_passage();
            let label_end = label(text).map_or(0, str::len);
            let tells_time = read(&mut self.vocabulary, &mut tokens, text, label_end);
            for target in note.body.targets_of(passage) {
                read(&mut self.vocabulary, &mut tokens, target, 0);
            }
            PassageOutline {
                tokens: TokenSpan::new(start..tokens.len()),
                heading: passage.heading,
                asks: text.trim_end().ends_with(['?', '？']),
                tells_time,
            }
        });
        IndexedNote {
            outlines: outlines.collect(),
            // A copy fits exactly, where shrinking would leave a gap after each note.
            tokens: tokens[..].into(),
            keywords,
            fingerprint: fingerprint(&note),
            vectors: None,
            path: note.path,
            date: note.date,
            visibility,
            hidden: note.hidden.into(),
        }
    }

    fn group(&mut self, visibility: &Visibility) -> (Arc<Visibility>, u32) {
        if let Some((shared, &group)) = self.by_visibility.get_key_value(visibility) {
            return (shared.clone(), group);
        }
        // Only an emptied group leaves a gap, so there is nothing to look for while a vault is
        // first read.
        let emptied = (self.by_visibility.len() < self.groups.len())
            .then(|| self.groups.iter().position(|totals| totals.notes == 0))
            .flatten();
        let group = emptied.unwrap_or_else(|| {
            self.groups.push(Totals::default());
            self.groups.len() - 1
        });
        let shared = Arc::new(visibility.clone());
        self.by_visibility.insert(shared.clone(), group as u32);
        (shared, group as u32)
    }

    /// Removes many notes in one pass over their terms.
    pub fn remove<'a>(&mut self, paths: impl IntoIterator<Item = &'a str>) {
        let mut terms = HashSet::default();
        let already_unused = self.unused.len();
        let removed = paths
            .into_iter()
            .filter_map(|path| self.by_path.remove(path));
        for id in removed.flat_map(|versions| versions.0) {
            let Some(entry) = self.entries[id as usize].take() else {
                continue;
            };
            let NoteSummary { day, group, .. } = self.summaries[id as usize];
            if let Some(notes @ 2..) = self.by_day.remove(&(day, group)) {
                self.by_day.insert((day, group), notes - 1);
            }
            let totals = &mut self.groups[group as usize];
            totals.notes -= 1;
            totals.passages -= entry.outlines.len();
            totals.words -= entry.tokens.len();
            if totals.notes == 0 {
                self.by_visibility.remove(&entry.visibility);
            }
            self.entry_bytes -= entry.memory();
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

    pub fn entry(&self, id: NoteId) -> Option<&IndexedNote> {
        self.entries[id as usize].as_ref()
    }

    /// Gives `vectors`, one for each of its passages, to the version that is `note`, if the index
    /// still holds it.
    pub fn set_vectors(&mut self, note: &Note, vectors: Box<[Vector]>) {
        let versions = self
            .by_path
            .get(&note.path)
            .into_iter()
            .flat_map(Versions::iter);
        let is_note = |id: &NoteId| self.entry(*id).is_some_and(|entry| entry.is(note));
        if let Some(id) = versions.copied().find(is_note)
            && let Some(entry) = &mut self.entries[id as usize]
        {
            entry.vectors = Some(vectors);
        }
    }

    /// The versions of each file.
    pub fn files(&self) -> impl Iterator<Item = impl Iterator<Item = &IndexedNote> + Clone> {
        let files = self.by_path.values();
        files.map(|ids| ids.iter().filter_map(|id| self.entry(*id)))
    }

    pub fn has(&self, path: &str) -> bool {
        self.by_path.contains_key(path)
    }

    #[cfg(test)]
    pub fn notes(&self) -> usize {
        self.by_path.len()
    }

    /// About how many bytes the index takes, without its vectors. It reads only counters.
    pub fn memory(&self) -> usize {
        self.entry_bytes + self.vocabulary.memory()
    }

    pub fn view(&self, reader: Reader) -> IndexView<'_> {
        let side = match reader {
            Reader::Operator => Side::Operator,
            _ => Side::Shared,
        };
        let mut view = IndexView {
            index: self,
            side,
            open: vec![false; self.groups.len()],
            shows_side: true,
            shows_all: true,
            totals: Totals::default(),
        };
        for (visibility, &group) in &self.by_visibility {
            if !visibility.admits(reader) {
                view.shows_all = false;
                view.shows_side &= !sides(visibility).contains(&side);
                continue;
            }
            let totals = self.groups[group as usize];
            view.open[group as usize] = true;
            view.totals.notes += totals.notes;
            view.totals.passages += totals.passages;
            view.totals.words += totals.words;
        }
        view
    }
}

/// Whose postings hold a note with this visibility.
fn sides(visibility: &Visibility) -> &'static [Side] {
    match (visibility.operator, &visibility.others) {
        (_, Others::Nobody) => &[Side::Operator],
        (true, _) => &[Side::Operator, Side::Shared],
        (false, _) => &[Side::Shared],
    }
}

/// The index as one reader sees it. Every count comes from here, so a hidden note cannot even move
/// a score.
pub struct IndexView<'a> {
    pub index: &'a NoteIndex,
    side: Side,
    open: Vec<bool>,
    /// Whether the reader may see every note on their side, and every note at all.
    shows_side: bool,
    shows_all: bool,
    pub totals: Totals,
}

impl IndexView<'_> {
    pub fn shows(&self, note: NoteId) -> bool {
        self.shows_all || self.open[self.index.summaries[note as usize].group as usize]
    }

    /// The reader's notes. It looks at every note.
    pub fn notes(&self) -> impl Iterator<Item = (NoteId, &IndexedNote)> {
        let ids = (0..self.index.entries.len() as NoteId).filter(|id| self.shows(*id));
        ids.filter_map(|id| Some((id, self.index.entry(id)?)))
    }

    /// A term's postings, without most of those that the reader cannot see. `shows` decides on the
    /// rest.
    pub fn postings(&self, term: TermId) -> Postings<'_> {
        self.index.vocabulary.postings(term, self.side)
    }

    /// Whether a note that the reader may see holds the term.
    pub fn holds(&self, term: TermId) -> bool {
        self.postings(term)
            .any(|posting| self.shows(posting.note()))
    }

    /// The term for `stem`, if a note that the reader may see holds it.
    pub fn find(&self, stem: &str) -> Option<TermId> {
        self.index
            .vocabulary
            .find(stem)
            .filter(|term| self.holds(*term))
    }

    /// The longer stems that start with this one, without most of those that the reader cannot see.
    pub fn extending(&self, stem: &str) -> impl Iterator<Item = (WordKey, TermId)> {
        self.index.vocabulary.extending(stem, self.side)
    }

    /// The stems of a word's other forms in its question's language, such as "gatti" for "gatto",
    /// that the reader's notes hold. English forms share one stem, so there are none for them.
    pub fn inflections(&self, word: &str, languages: Languages) -> Vec<String> {
        let mut stems = Vec::new();
        for root in stem::roots(word, languages) {
            let longer = self.extending(&root.text);
            let shown = longer.filter(|(_, term)| self.holds(*term));
            let texts = shown
                .take(MAX_TRIED_FORMS)
                .filter_map(|(key, _)| key.text());
            stems.extend(texts.filter(|stem| root.is_of(stem)));
            let bare = [stem::stem(&root.text), root.text].into_iter();
            stems.extend(bare.filter(|stem| self.find(stem).is_some()));
        }
        stems.sort();
        stems.dedup();
        stems.retain(|other| *other != stem::stem(word));
        stems
    }

    /// How many notes are from these days.
    pub fn notes_of(&self, days: RangeInclusive<Day>) -> usize {
        let from_first = self.index.by_day.range((*days.start(), 0)..);
        let within = from_first.take_while(|((day, _), _)| days.contains(day));
        within
            .filter(|((_, group), _)| self.open[*group as usize])
            .map(|(_, notes)| notes)
            .sum()
    }

    /// How many notes, and how many passages, hold a term.
    pub fn spread(&self, term: TermId) -> (usize, usize) {
        if self.shows_side {
            return self.index.vocabulary.spread(term, self.side);
        }
        let shown = self
            .postings(term)
            .filter(|posting| self.shows(posting.note()));
        shown.fold((0, 0), |(notes, passages), posting| {
            (notes + 1, passages + usize::from(posting.count()))
        })
    }
}
