//! Which vectors the notes of one index need, and which notes still wait for theirs.

use std::collections::VecDeque;

use foldhash::HashMap;
use jiff::civil::Date;

use super::cache::VectorCache;
use super::embedded_text::{Key, keys};
use super::source::{IndexedFile, NoteSource};
use super::vector::Vector;
use crate::disk::Name;
use crate::recall::notes::note::Note;

/// The index is locked to give vectors to the notes of this many files at a time.
const BATCH: usize = 64;

pub struct Survey {
    pub source: NoteSource,
    files: HashMap<Name, SurveyedFile>,
    /// Newest first.
    waiting: VecDeque<(Date, Name)>,
    /// The index's count of its looks, at the last update.
    looks: Option<u64>,
}

struct SurveyedFile {
    fingerprint: u64,
    /// Of all its versions.
    keys: Box<[Key]>,
    /// The cache has lost its vectors, though the index may have them.
    is_lost: bool,
}

impl Survey {
    pub fn new(source: NoteSource) -> Self {
        Self {
            source,
            files: HashMap::default(),
            waiting: VecDeque::new(),
            looks: None,
        }
    }

    /// Whether it knows every note that the index has.
    pub fn is_current(&self) -> bool {
        self.looks.is_some() && self.looks == self.source.shared.looks()
    }

    /// Reads the notes that have changed, and gives notes the vectors that `cache` has for them.
    /// Returns the keys that the changed and the removed notes had.
    pub fn update(&mut self, cache: Option<&VectorCache>) -> Vec<Key> {
        self.looks = self.source.shared.looks();
        self.waiting.clear();
        let mut earlier = std::mem::take(&mut self.files);
        let mut former_keys = Vec::new();
        for batch in self.source.files_newest_first().chunks(BATCH) {
            if self.source.shared.is_stopped() {
                break;
            }
            let mut found = Vec::new();
            for file in batch {
                let mut known = earlier.remove(&file.path);
                let outdated = known.take_if(|known| known.fingerprint != file.fingerprint);
                former_keys.extend(outdated.into_iter().flat_map(|known| known.keys));
                self.take_in(file, known, cache, &mut found);
            }
            self.source.give(found);
        }
        former_keys.extend(earlier.into_values().flat_map(|known| known.keys));
        former_keys
    }

    /// `found` gets the versions of `file` whose vectors are all in `cache`.
    fn take_in(
        &mut self,
        file: &IndexedFile,
        known: Option<SurveyedFile>,
        cache: Option<&VectorCache>,
        found: &mut Vec<(Note, Box<[Vector]>)>,
    ) {
        let is_cached = |known: &SurveyedFile| cache.is_some_and(|it| it.has_all(&known.keys));
        let (surveyed, is_waiting) = match known {
            Some(known) if file.has_vectors => {
                let is_waiting = known.is_lost && !is_cached(&known);
                (known, is_waiting)
            }
            Some(known) if !is_cached(&known) => (known, true),
            _ => self.read(&file.path, cache, found),
        };
        // If the file has changed again, the index will soon say so.
        if is_waiting && surveyed.fingerprint == file.fingerprint {
            self.waiting.push_back((file.date, file.path.clone()));
        }
        self.files.insert(file.path.clone(), surveyed);
    }

    /// Also says whether a version has yet to get its vectors.
    fn read(
        &self,
        path: &Name,
        cache: Option<&VectorCache>,
        found: &mut Vec<(Note, Box<[Vector]>)>,
    ) -> (SurveyedFile, bool) {
        let read = self.source.read(path);
        let mut all_keys = Vec::new();
        let mut is_waiting = false;
        for version in read.versions {
            let keys = keys(&version);
            match cache.and_then(|cache| keys.iter().map(|key| cache.get(*key)).collect()) {
                Some(vectors) => found.push((version, vectors)),
                None => is_waiting = true,
            }
            all_keys.extend(keys);
        }
        let surveyed = SurveyedFile {
            fingerprint: read.fingerprint,
            keys: all_keys.into(),
            is_lost: false,
        };
        (surveyed, is_waiting)
    }

    /// From the next update on, every note waits until the cache has its vectors again.
    pub fn mark_lost(&mut self) {
        self.files.values_mut().for_each(|file| file.is_lost = true);
    }

    /// Each file, with the keys of all its versions.
    pub fn files(&self) -> impl Iterator<Item = (&Name, &[Key])> {
        self.files.iter().map(|(path, file)| (path, &*file.keys))
    }

    pub fn waiting(&self) -> impl ExactSizeIterator<Item = (Date, &Name, &[Key])> {
        let waiting = self.waiting.iter();
        waiting.map(|(date, path)| (*date, path, &*self.files[path].keys))
    }

    /// Takes the newest note off the waiting list, and reads it.
    pub fn take_newest(&mut self) -> Vec<Note> {
        let Some((_, path)) = self.waiting.pop_front() else {
            return Vec::new();
        };
        if let Some(file) = self.files.get_mut(&path) {
            file.is_lost = false;
        }
        self.versions_of(&path)
    }

    /// There are none if the file has changed: nobody would know of the vectors made from it, and
    /// so nobody would remove them.
    pub fn versions_of(&self, path: &Name) -> Vec<Note> {
        let read = self.source.read(path);
        match self.files.get(path) {
            Some(known) if known.fingerprint == read.fingerprint => read.versions,
            _ => Vec::new(),
        }
    }
}
