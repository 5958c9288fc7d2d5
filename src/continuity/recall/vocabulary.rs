//! Every stem in the vault, with the notes that hold it.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::Arc;

use foldhash::HashMap;

use super::dates::tells_time;
use super::words::stem;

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
    stem: Arc<str>,
    postings: Vec<Posting>,
    /// The sum of the postings' counts.
    passages: u32,
    tells_time: bool,
}

#[derive(Default)]
pub struct Vocabulary {
    terms: Vec<Term>,
    unused: Vec<TermId>,
    by_stem: BTreeMap<Arc<str>, TermId>,
    /// Stemming costs ten times as much as a look-up.
    by_form: HashMap<Box<str>, TermId>,
}

impl Vocabulary {
    pub fn intern(&mut self, word: &str) -> TermId {
        if let Some(&id) = self.by_form.get(word) {
            return id;
        }
        let id = *self.by_stem.entry(stem(word).into()).or_insert_with_key(|stem| {
            let id = self.unused.pop().unwrap_or_else(|| {
                self.terms.push(Term::default());
                self.terms.len() as TermId - 1
            });
            self.terms[id as usize] = Term { stem: stem.clone(), tells_time: tells_time(stem), ..Term::default() };
            id
        });
        if self.by_form.len() == MAX_REMEMBERED_FORMS {
            self.by_form.clear();
        }
        self.by_form.insert(word.into(), id);
        id
    }

    /// Counts one more passage of `note`. A note's terms are all posted before the next note's.
    pub fn post(&mut self, term: TermId, note: NoteId) {
        let term = &mut self.terms[term as usize];
        match term.postings.last_mut() {
            Some(last) if last.note() == note && last.count() == u8::MAX => return,
            Some(last) if last.note() == note => last.0 += 1,
            _ => term.postings.push(Posting(note << 8 | 1)),
        }
        term.passages += 1;
    }

    /// Takes notes out of these terms, and forgets a term that no note holds any more.
    pub fn withdraw(&mut self, terms: impl IntoIterator<Item = TermId>, gone: impl Fn(NoteId) -> bool) {
        for id in terms {
            let term = &mut self.terms[id as usize];
            term.postings.retain(|posting| !gone(posting.note()));
            term.passages = term.postings.iter().map(|posting| u32::from(posting.count())).sum();
            if term.postings.is_empty() {
                self.by_stem.remove(&std::mem::take(term).stem);
                self.unused.push(id);
                self.by_form.clear();
            }
        }
    }

    pub fn find(&self, stem: &str) -> Option<TermId> {
        self.by_stem.get(stem).copied()
    }

    /// The longer stems that start with this one.
    pub fn extending<'a>(&'a self, stem: &'a str) -> impl Iterator<Item = (&'a str, TermId)> {
        let after = self.by_stem.range::<str, _>((Bound::Excluded(stem), Bound::Unbounded));
        after.map(|(other, &id)| (&**other, id)).take_while(move |(other, _)| other.starts_with(stem))
    }

    pub fn postings(&self, term: TermId) -> &[Posting] {
        &self.terms[term as usize].postings
    }

    pub fn passages(&self, term: TermId) -> usize {
        self.terms[term as usize].passages as usize
    }

    pub fn tells_time(&self, term: TermId) -> bool {
        self.terms[term as usize].tells_time
    }
}
