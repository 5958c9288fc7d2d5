//! Every stem in the vault, with the notes that hold it.

use std::collections::BTreeMap;
use std::ops::Bound;

use foldhash::HashMap;

use crate::recall::language::dates::tells_time;
use crate::recall::language::stem::{WordKey, stem};

const MAX_REMEMBERED_FORMS: usize = 100_000;

pub type TermId = u32;
pub type NoteId = u32;

/// A note, and in how many of its passages a term stands, in four bytes.
#[derive(Clone, Copy)]
pub struct Posting(u32);

impl Posting {
    pub fn note(self) -> NoteId {
        self.0 >> 8
    }

    pub fn count(self) -> u8 {
        self.0 as u8
    }
}

/// Each term has the postings of the operator's notes, and those of the notes that anybody else may
/// see. Most vaults have few of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Operator,
    Shared,
}

#[derive(Default)]
struct Postings {
    list: Vec<Posting>,
    /// The sum of their counts.
    passages: u32,
}

impl Postings {
    /// Counts one more passage of `note`.
    fn add(&mut self, note: NoteId) {
        match self.list.last_mut() {
            Some(last) if last.note() == note && last.count() == u8::MAX => return,
            Some(last) if last.note() == note => last.0 += 1,
            _ => self.list.push(Posting(note << 8 | 1)),
        }
        self.passages += 1;
    }

    fn withdraw(&mut self, gone: impl Fn(NoteId) -> bool) {
        self.list.retain(|posting| !gone(posting.note()));
        let counts = self.list.iter().map(|posting| u32::from(posting.count()));
        self.passages = counts.sum();
    }
}

#[derive(Default)]
struct Term {
    stem: WordKey,
    /// By `Side`.
    postings: [Postings; 2],
    last_passage: u64,
    tells_time: bool,
}

#[derive(Default)]
pub struct Vocabulary {
    terms: Vec<Term>,
    unused: Vec<TermId>,
    by_stem: BTreeMap<WordKey, TermId>,
    /// The stems that have shared postings.
    by_shared_stem: BTreeMap<WordKey, TermId>,
    /// Stemming costs ten times as much as a look-up.
    by_form: HashMap<WordKey, TermId>,
    /// Counts the passages ever added.
    passage: u64,
}

impl Vocabulary {
    /// Starts the next passage of the note that is being added.
    pub fn next_passage(&mut self) {
        self.passage += 1;
    }

    /// Records a word of the current passage. A note's words are all added before the next note's.
    pub fn add(&mut self, word: &str, note: NoteId, sides: &[Side]) -> TermId {
        let id = self.intern(word);
        let term = &mut self.terms[id as usize];
        if std::mem::replace(&mut term.last_passage, self.passage) != self.passage {
            for &side in sides {
                let postings = &mut term.postings[side as usize];
                if side == Side::Shared && postings.list.is_empty() {
                    self.by_shared_stem.insert(term.stem, id);
                }
                postings.add(note);
            }
        }
        id
    }

    fn intern(&mut self, word: &str) -> TermId {
        let form = WordKey::of(word);
        if let Some(&id) = self.by_form.get(&form) {
            return id;
        }
        let stem = stem(word);
        let id = *self
            .by_stem
            .entry(WordKey::of(&stem))
            .or_insert_with_key(|&key| {
                let id = self.unused.pop().unwrap_or_else(|| {
                    self.terms.push(Term::default());
                    self.terms.len() as TermId - 1
                });
                self.terms[id as usize] = Term {
                    stem: key,
                    tells_time: tells_time(&stem),
                    ..Term::default()
                };
                id
            });
        if self.by_form.len() == MAX_REMEMBERED_FORMS {
            self.by_form.clear();
        }
        self.by_form.insert(form, id);
        id
    }

    /// Takes notes out of these terms, and forgets a term that no note holds any more.
    pub fn withdraw(
        &mut self,
        terms: impl IntoIterator<Item = TermId>,
        gone: impl Fn(NoteId) -> bool,
    ) {
        for id in terms {
            let term = &mut self.terms[id as usize];
            let [operator, shared] = &mut term.postings;
            operator.withdraw(&gone);
            shared.withdraw(&gone);
            if shared.list.is_empty() {
                self.by_shared_stem.remove(&term.stem);
            }
            if operator.list.is_empty() && shared.list.is_empty() {
                self.by_stem.remove(&std::mem::take(term).stem);
                self.unused.push(id);
                self.by_form.clear();
            }
        }
    }

    pub fn term_count(&self) -> usize {
        self.terms.len() - self.unused.len()
    }

    pub fn find(&self, stem: &str) -> Option<TermId> {
        self.by_stem.get(&WordKey::of(stem)).copied()
    }

    /// The longer stems that start with this one, in all notes or in the shared ones.
    pub fn extending(&self, stem: &str, side: Side) -> impl Iterator<Item = (WordKey, TermId)> {
        let stems = match side {
            Side::Operator => &self.by_stem,
            Side::Shared => &self.by_shared_stem,
        };
        let after = stems.range((Bound::Excluded(WordKey::of(stem)), Bound::Unbounded));
        after
            .map(|(&other, &id)| (other, id))
            .take_while(|(other, _)| other.bytes().starts_with(stem.as_bytes()))
    }

    pub fn postings(&self, term: TermId, side: Side) -> &[Posting] {
        &self.terms[term as usize].postings[side as usize].list
    }

    pub fn passages(&self, term: TermId, side: Side) -> usize {
        self.terms[term as usize].postings[side as usize].passages as usize
    }

    pub fn tells_time(&self, term: TermId) -> bool {
        self.terms[term as usize].tells_time
    }
}
