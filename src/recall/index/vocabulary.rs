//! Every stem in the vault, with the notes that hold it.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;

pub use super::postings::NoteId;
use super::postings::{Posting, PostingList, PostingStore, Postings};
use super::sorted_ids::SortedIds;
use crate::recall::language::dates::tells_time;
use crate::recall::language::stem::{WordKey, stem};

const MAX_REMEMBERED_FORMS: usize = 100_000;
/// What a token has room for. The memory budget is spent long before so many terms are.
pub const TERM_BITS: u32 = 22;
/// Stands for each new word once all other numbers are taken. It is never found.
const OVERFLOW: TermId = (1 << TERM_BITS) - 1;
/// A term, with its share of the two tables that find it.
const TERM_BYTES: usize = size_of::<Term>() + 16;

pub type TermId = u32;

/// Each term has the postings of the operator's notes, and those of the notes that anybody else may
/// see. Most vaults have few of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Operator,
    Shared,
}

#[derive(Default)]
struct Term {
    stem: WordKey,
    /// The operator's.
    postings: PostingList,
    /// In how many passages of the note that is being added it stands, and the last of them.
    open_count: u8,
    last_passage: u16,
    marks: u8,
}

impl Term {
    const TELLS_TIME: u8 = 1;
    /// A word that is spelled like the stem is known to have this stem.
    const OWN_FORM: u8 = 2;
}

#[derive(Default)]
pub struct Vocabulary {
    terms: Vec<Term>,
    unused: Vec<TermId>,
    by_stem: HashTable<TermId>,
    hasher: RandomState,
    /// Stemming costs ten times as much as a look-up. This has the words that differ from their
    /// stems.
    by_form: HashMap<WordKey, TermId>,
    in_order: SortedIds,
    store: PostingStore,
    shared: HashMap<TermId, PostingList>,
    shared_in_order: SortedIds,
    /// The terms of the note that is being added, and the number of its current passage.
    open: Vec<TermId>,
    passage: u16,
}

impl Vocabulary {
    /// Starts the next passage of the note that is being added.
    pub fn next_passage(&mut self) {
        self.passage = self.passage.wrapping_add(1);
    }

    /// Records a word of the current passage. Returns its term, and whether that tells a time.
    pub fn add(&mut self, word: &str) -> (TermId, bool) {
        let Some(id) = self.intern(word) else {
            return (OVERFLOW, false);
        };
        let term = &mut self.terms[id as usize];
        if term.open_count == 0 {
            self.open.push(id);
        }
        if term.open_count == 0 || term.last_passage != self.passage {
            term.open_count = term.open_count.saturating_add(1);
            term.last_passage = self.passage;
        }
        (id, term.marks & Term::TELLS_TIME != 0)
    }

    /// Gives `note` the words that were added since the last call.
    pub fn finish_note(&mut self, note: NoteId, sides: &[Side]) {
        let is_operators = sides.contains(&Side::Operator);
        let is_shared = sides.contains(&Side::Shared);
        for id in self.open.drain(..) {
            let term = &mut self.terms[id as usize];
            let posting = Posting::new(note, std::mem::take(&mut term.open_count));
            if is_operators {
                self.store.push(&mut term.postings, posting);
            }
            if is_shared {
                let list = self.shared.entry(id).or_insert_with(|| {
                    self.shared_in_order.insert(id, before(&self.terms, id));
                    PostingList::default()
                });
                self.store.push(list, posting);
            }
        }
        self.passage = 0;
    }

    fn intern(&mut self, word: &str) -> Option<TermId> {
        let form = WordKey::of(word);
        let is_own = |&id: &TermId| self.terms[id as usize].marks & Term::OWN_FORM != 0;
        let known = self.of_stem(form).filter(is_own);
        if let Some(id) = known.or_else(|| self.by_form.get(&form).copied()) {
            return Some(id);
        }
        let stem = stem(word);
        let id = self.find(&stem).or_else(|| self.create(&stem))?;
        if stem == word {
            self.terms[id as usize].marks |= Term::OWN_FORM;
            return Some(id);
        }
        if self.by_form.len() == MAX_REMEMBERED_FORMS {
            self.by_form.clear();
        }
        self.by_form.insert(form, id);
        Some(id)
    }

    fn create(&mut self, stem: &str) -> Option<TermId> {
        let id = self.unused.pop().unwrap_or(self.terms.len() as TermId);
        if id == OVERFLOW {
            return None;
        }
        if id as usize == self.terms.len() {
            self.terms.push(Term::default());
        }
        let term = &mut self.terms[id as usize];
        term.stem = WordKey::of(stem);
        term.marks = if tells_time(stem) {
            Term::TELLS_TIME
        } else {
            0
        };
        let hash = |&id: &TermId| self.hasher.hash_one(self.terms[id as usize].stem);
        self.by_stem.insert_unique(hash(&id), id, hash);
        self.in_order.insert(id, before(&self.terms, id));
        Some(id)
    }

    /// Takes notes out of these terms, and forgets a term that no note holds any more.
    pub fn withdraw(
        &mut self,
        terms: impl IntoIterator<Item = TermId>,
        gone: impl Fn(NoteId) -> bool,
    ) {
        for id in terms.into_iter().filter(|&id| id != OVERFLOW) {
            let postings = &mut self.terms[id as usize].postings;
            self.store.withdraw(postings, &gone);
            let is_operators = postings.notes > 0;
            if let Some(shared) = self.shared.get_mut(&id) {
                self.store.withdraw(shared, &gone);
                if shared.notes > 0 {
                    continue;
                }
                self.shared.remove(&id);
                self.shared_in_order.remove(id, before(&self.terms, id));
            }
            if !is_operators {
                self.forget(id);
            }
        }
    }

    fn forget(&mut self, id: TermId) {
        self.in_order.remove(id, before(&self.terms, id));
        let hash = self.hasher.hash_one(self.terms[id as usize].stem);
        if let Ok(entry) = self.by_stem.find_entry(hash, |&other| other == id) {
            entry.remove();
        }
        self.unused.push(id);
        self.by_form.clear();
    }

    pub fn find(&self, stem: &str) -> Option<TermId> {
        self.of_stem(WordKey::of(stem))
    }

    fn of_stem(&self, stem: WordKey) -> Option<TermId> {
        let is_it = |&id: &TermId| self.terms[id as usize].stem == stem;
        self.by_stem
            .find(self.hasher.hash_one(stem), is_it)
            .copied()
    }

    /// The longer stems that start with this one, in all notes or in the shared ones.
    pub fn extending(&self, stem: &str, side: Side) -> impl Iterator<Item = (WordKey, TermId)> {
        let terms = match side {
            Side::Operator => &self.in_order,
            Side::Shared => &self.shared_in_order,
        };
        let key = WordKey::of(stem);
        terms
            .after(move |id| self.terms[id as usize].stem <= key)
            .map(|id| (self.terms[id as usize].stem, id))
            .take_while(|(other, _)| other.bytes().starts_with(stem.as_bytes()))
    }

    pub fn postings(&self, term: TermId, side: Side) -> Postings<'_> {
        self.store.read(&self.list(term, side))
    }

    /// How many notes, and how many passages, hold a term.
    pub fn spread(&self, term: TermId, side: Side) -> (usize, usize) {
        let list = self.list(term, side);
        (list.notes as usize, list.passages as usize)
    }

    fn list(&self, term: TermId, side: Side) -> PostingList {
        let list = match side {
            Side::Operator => self.terms.get(term as usize).map(|term| &term.postings),
            Side::Shared => self.shared.get(&term),
        };
        list.copied().unwrap_or_default()
    }

    /// The bytes that are in use. A hash table is about half full.
    pub fn memory(&self) -> usize {
        let forms = self.by_form.len() * size_of::<(WordKey, TermId)>();
        let shared = self.shared.len() * size_of::<(TermId, PostingList)>();
        self.by_stem.len() * TERM_BYTES + self.store.memory() + 2 * (forms + shared)
    }
}

/// Whether another term's stem sorts before that of `id`.
fn before(terms: &[Term], id: TermId) -> impl Fn(TermId) -> bool {
    let stem = terms[id as usize].stem;
    move |other| terms[other as usize].stem < stem
}
