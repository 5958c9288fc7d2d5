//! Keeps one cache in step with the open indexes that use it, a small step at a time.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashSet;

use super::cache::VectorCache;
use super::embedded_text::{Key, embedded_texts};
use super::model_slot::ModelSlot;
use super::signals::Signals;
use super::source::NoteSource;
use super::survey::Survey;
use super::vector::Vector;
use crate::disk::{self, Stamp};
use crate::recall::notes::note::Note;
use crate::util::log::Log;

/// Text that is moved to another note, or saved in two steps, is back within this time.
const REMOVAL_DELAY: Duration = Duration::from_secs(1);

pub struct CacheUpdater {
    cache: VectorCache,
    indexes: Vec<FollowedIndex>,
    /// Keys that some note had, and that may now be nobody's.
    former_keys: HashSet<Key>,
    /// Any key may be nobody's. That holds only at a start: later, `clawbrief index` may have made
    /// vectors for a folder that the gateway has yet to open.
    doubts_all_keys: bool,
    removal_due: Option<Instant>,
    has_warned: bool,
    log: Log,
}

struct FollowedIndex {
    survey: Survey,
    slot: Arc<ModelSlot>,
    had_model: bool,
    /// The versions of the note whose vectors are being made.
    jobs: Vec<Job>,
}

struct Job {
    note: Note,
    texts: Vec<String>,
    vectors: Vec<Vector>,
}

impl CacheUpdater {
    pub fn new(folder: &Path, log: &Log) -> Self {
        Self {
            cache: VectorCache::open(folder),
            indexes: Vec::new(),
            former_keys: HashSet::default(),
            doubts_all_keys: false,
            removal_due: None,
            has_warned: false,
            log: log.clone(),
        }
    }

    pub fn follow(&mut self, source: NoteSource, slot: Arc<ModelSlot>) {
        self.indexes.push(FollowedIndex {
            survey: Survey::new(source),
            slot,
            had_model: false,
            jobs: Vec::new(),
        });
    }

    /// Every index of the gateway is being followed, so what none of them needs can go.
    pub fn doubt_all_keys(&mut self) {
        self.doubts_all_keys = true;
        self.plan_removal();
    }

    pub fn is_finished(&self) -> bool {
        self.indexes.is_empty() && self.removal_due.is_none()
    }

    /// When there is next something to do, if no news comes.
    pub fn due(&self) -> Option<Instant> {
        let is_busy = self.indexes.iter().any(FollowedIndex::has_work);
        is_busy.then(Instant::now).or(self.removal_time())
    }

    /// Takes in what has happened to the model, the cache and the indexes.
    pub fn review(&mut self) {
        let is_closed = |index: &mut FollowedIndex| index.survey.source.shared.is_stopped();
        for closed in self.indexes.extract_if(.., is_closed) {
            let keys = closed.survey.files().flat_map(|(_, keys)| keys);
            self.former_keys.extend(keys);
        }
        if let Err(error) = self.cache.refresh() {
            self.warn(&error);
        }
        let news = self.cache.take_news();
        let has_file = Stamp::of(self.cache.path()).is_some();
        for index in &mut self.indexes {
            index.slot.refresh();
            let has_model = index.slot.model().is_some();
            let got_model = !std::mem::replace(&mut index.had_model, has_model) && has_model;
            if news.was_lost {
                index.survey.mark_lost();
            }
            let is_built = index.survey.source.shared.looks().is_some();
            let has_changed =
                got_model || news.has_changed || news.was_lost || !index.survey.is_current();
            // Without a model, notes are read only to learn what must leave the cache.
            if is_built && has_changed && (has_model || has_file) {
                index.jobs.clear();
                let former = index.survey.update(has_model.then_some(&self.cache));
                self.former_keys.extend(former);
            }
        }
        if !self.former_keys.is_empty() {
            self.plan_removal();
        }
    }

    /// Removes what is due, and makes at most one vector.
    pub fn step(&mut self, signals: &Signals) {
        if self.removal_time().is_some_and(|due| due <= Instant::now()) {
            signals.write(|| self.remove_unneeded());
        }
        let busy = self.indexes.iter_mut().filter(|index| index.has_work());
        let newest = busy.max_by_key(|index| {
            let date = index.survey.waiting().next().map(|(date, ..)| date);
            (!index.jobs.is_empty(), date)
        });
        let Some((key, vector)) = newest.and_then(|index| index.next_vector(&self.cache)) else {
            return;
        };
        match signals.write(|| self.cache.add(key, &vector)) {
            Some(Ok(())) => self.has_warned = false,
            Some(Err(error)) => self.warn(&error),
            None => {}
        }
        if self.cache.has_news() {
            signals.tell(|_| {});
        }
    }

    fn plan_removal(&mut self) {
        let due = Instant::now() + REMOVAL_DELAY;
        self.removal_due.get_or_insert(due);
    }

    /// Until every note is known, any vector may be needed.
    fn removal_time(&self) -> Option<Instant> {
        let knows_all = self.indexes.iter().all(|index| index.survey.is_current());
        self.removal_due.filter(|_| knows_all)
    }

    /// After a failure it is tried again at the next review.
    fn remove_unneeded(&mut self) {
        self.removal_due = None;
        let files = self.indexes.iter().flat_map(|index| index.survey.files());
        let needed: HashSet<&Key> = files.flat_map(|(_, keys)| keys).collect();
        let is_doubted = |key: &Key| self.doubts_all_keys || self.former_keys.contains(key);
        let is_unneeded = |key: &Key| is_doubted(key) && !needed.contains(key);
        match self.cache.remove(is_unneeded) {
            Ok(_) => {
                self.former_keys = HashSet::default();
                self.doubts_all_keys = false;
            }
            Err(error) => self.warn(&error),
        }
    }

    /// One fault shows in reading, adding and removing, and costs one line.
    fn warn(&mut self, error: &disk::Error) {
        if !std::mem::replace(&mut self.has_warned, true) {
            self.log.warn_once(format_args!(
                "{error}, so the notes' vectors must be made again; \
                 `openclaw brief doctor` says whether that needs a fix"
            ));
        }
    }
}

impl FollowedIndex {
    fn has_work(&self) -> bool {
        let has_notes = !self.jobs.is_empty() || self.survey.waiting().len() > 0;
        has_notes && self.slot.model().is_some()
    }

    /// Finds or makes the vector of one passage, and returns it if it is new.
    fn next_vector(&mut self, cache: &VectorCache) -> Option<(Key, Vector)> {
        if self.jobs.is_empty() {
            let versions = self.survey.take_newest();
            self.jobs.extend(versions.into_iter().map(Job::new));
        }
        let job = self.jobs.last_mut()?;
        let mut made = None;
        if let Some(text) = job.texts.get(job.vectors.len()) {
            let find_or_make = |model: &_| cache.find_or_make(text, model);
            let (vector, is_new) = self.slot.with_model(find_or_make)?;
            made = is_new.then(|| (Key::of(text), vector.clone()));
            job.vectors.push(vector);
        }
        if let Some(job) = self.jobs.pop_if(|job| job.vectors.len() == job.texts.len()) {
            let vectors = job.vectors.into();
            self.survey.source.give(vec![(job.note, vectors)]);
        }
        made
    }
}

impl Job {
    fn new(note: Note) -> Self {
        Self {
            texts: embedded_texts(&note),
            note,
            vectors: Vec::new(),
        }
    }
}
