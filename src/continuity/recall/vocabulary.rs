//! Every stem in the vault, with the notes that hold it.

use std::collections::BTreeMap;
use std::ops::Bound;

use foldhash::HashMap;

use super::dates::tells_time;
use super::words::{Key, stem};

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

#[derive(Default)]
struct Term {
    stem: Key,
    postings: Vec<Posting>,
    /// Those of notes that somebody besides the operator may see. Most vaults have few.
    shared: Vec<Posting>,
    /// The sum of the postings' counts.
    passages: u32,
    last_passage: u64,
    tells_time: bool,
}

#[derive(Default)]
pub struct Vocabulary {
    terms: Vec<Term>,
    unused: Vec<TermId>,
    by_stem: BTreeMap<Key, TermId>,
    /// The stems that have shared postings.
    by_shared_stem: BTreeMap<Key, TermId>,
    /// Stemming costs ten times as much as a look-up.
    by_form: HashMap<Key, TermId>,
    /// Counts the passages ever added.
    passage: u64,
}

impl Vocabulary {
    /// Starts the next passage of the note that is being added.
    pub fn next_passage(&mut self) {
        self.passage += 1;
    }

    /// Records a word of the current passage. A note's words are all added before the next note's.
    pub fn add(&mut self, word: &str, note: NoteId, is_shared: bool) -> TermId {
        let id = self.intern(word);
        let term = &mut self.terms[id as usize];
        if std::mem::replace(&mut term.last_passage, self.passage) != self.passage {
            match term.postings.last_mut() {
                Some(last) if last.note() == note && last.count() == u8::MAX => return id,
                Some(last) if last.note() == note => last.0 += 1,
                _ => term.postings.push(Posting(note << 8 | 1)),
            }
            term.passages += 1;
            if is_shared {
                if term.shared.is_empty() {
                    self.by_shared_stem.insert(term.stem, id);
                }
                term.shared.pop_if(|last| last.note() == note);
                term.shared.extend(term.postings.last());
            }
        }
        id
    }

    fn intern(&mut self, word: &str) -> TermId {
        let form = Key::of(word);
        if let Some(&id) = self.by_form.get(&form) {
            return id;
        }
        let stem = stem(word);
        let id = *self
            .by_stem
            .entry(Key::of(&stem))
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
            term.postings.retain(|posting| !gone(posting.note()));
            term.shared.retain(|posting| !gone(posting.note()));
            term.passages = term
                .postings
                .iter()
                .map(|posting| u32::from(posting.count()))
                .sum();
            if term.shared.is_empty() {
                self.by_shared_stem.remove(&term.stem);
            }
            if term.postings.is_empty() {
                self.by_stem.remove(&std::mem::take(term).stem);
                self.unused.push(id);
                self.by_form.clear();
            }
        }
    }

    pub fn find(&self, stem: &str) -> Option<TermId> {
        self.by_stem.get(&Key::of(stem)).copied()
    }

    /// The longer stems that start with this one, in all notes or in the shared ones.
    pub fn extending(&self, stem: &str, only_shared: bool) -> impl Iterator<Item = (Key, TermId)> {
        let stems = if only_shared {
            &self.by_shared_stem
        } else {
            &self.by_stem
        };
        let after = stems.range((Bound::Excluded(Key::of(stem)), Bound::Unbounded));
        after
            .map(|(&other, &id)| (other, id))
            .take_while(|(other, _)| other.bytes().starts_with(stem.as_bytes()))
    }

    pub fn postings(&self, term: TermId) -> &[Posting] {
        &self.terms[term as usize].postings
    }

    pub fn shared_postings(&self, term: TermId) -> &[Posting] {
        &self.terms[term as usize].shared
    }

    pub fn passages(&self, term: TermId) -> usize {
        self.terms[term as usize].passages as usize
    }

    pub fn tells_time(&self, term: TermId) -> bool {
        self.terms[term as usize].tells_time
    }
}
