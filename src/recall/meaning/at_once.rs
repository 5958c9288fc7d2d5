//! What a command does with vectors. It has no background thread, and does its work at once.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Instant;

use foldhash::HashSet;
use serde::Serialize;

use super::cache::{VectorCache, cache_folder, cache_path};
use super::embedded_text::{Key, embedded_texts};
use super::model::Model;
use super::model_slot::ModelSlot;
use super::source::NoteSource;
use super::survey::Survey;
use super::vector::Vector;
use crate::disk::{self, Name, Stamp};
use crate::host::HostPaths;
use crate::recall::notes::note::Note;
use crate::recall::notes::visibility::Reader;
use crate::util::log::Log;
use crate::util::threads;

/// A search makes up to this many missing vectors for itself, as a gateway would have done by now.
const MAX_MADE_FOR_A_SEARCH: usize = 256;
const ALL_CORES: usize = usize::MAX;

/// The vector of `message`, after giving the notes of `source` theirs. Nothing is written.
pub fn meaning_of(
    message: &str,
    source: &NoteSource,
    reader: Reader,
    deadline: Instant,
    log: &Log,
) -> Option<Vector> {
    let slot = ModelSlot::new(&source.places().model, log);
    slot.refresh();
    slot.model()?;
    let cache = VectorCache::open(&cache_folder(source.places()));
    let mut survey = Survey::new(source.clone());
    survey.update(Some(&cache));
    let keys = survey.waiting().flat_map(|(_, _, keys)| keys);
    if keys.filter(|key| !cache.has_all(&[**key])).count() <= MAX_MADE_FOR_A_SEARCH {
        let waiting = survey.waiting();
        let notes = Vec::from_iter(waiting.flat_map(|(_, path, _)| survey.versions_of(path)));
        let make = |note: &Note| {
            let vectors = slot.with_model(|model| unsaved_vectors(note, &cache, model))?;
            source.shared.index.write().set_vectors(note, vectors);
            Some(())
        };
        threads::filter_map(&notes, 1, ALL_CORES, make);
    } else {
        log.warn_once(format_args!(
            "only words find {} of the notes, until a gateway or `clawbrief index` has made their \
             vectors",
            survey.waiting().len()
        ));
    }
    let is_of_use = source.has_vectors_for(reader, deadline);
    is_of_use.then(|| slot.embed_message(message))?
}

fn unsaved_vectors(note: &Note, cache: &VectorCache, model: &Model) -> disk::Result<Box<[Vector]>> {
    let vector = |text: &String| Ok(cache.find_or_make(text, model)?.0);
    embedded_texts(note).iter().map(vector).collect()
}

pub fn has_cache(places: &HostPaths) -> bool {
    Stamp::of(&cache_path(&cache_folder(places))).is_some()
}

/// The cache, beside the notes of some indexes.
pub struct NoteVectors {
    cache: VectorCache,
    surveys: Vec<Survey>,
}

/// A note that several agents search counts once.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Coverage {
    pub notes: usize,
    pub with_vectors: usize,
}

impl Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "for {} of the {} notes", self.with_vectors, self.notes)
    }
}

impl NoteVectors {
    /// The indexes have been built.
    pub fn new(places: &HostPaths, sources: Vec<NoteSource>) -> Self {
        let surveys = sources.into_iter().map(|source| {
            let mut survey = Survey::new(source);
            survey.update(None);
            survey
        });
        Self {
            surveys: surveys.collect(),
            cache: VectorCache::open(&cache_folder(places)),
        }
    }

    pub fn coverage(&self) -> Coverage {
        let all: HashSet<&Name> = self.files().map(|(path, _)| path).collect();
        let lacking = self.files().filter(|(_, keys)| !self.cache.has_all(keys));
        let lacking: HashSet<&Name> = lacking.map(|(path, _)| path).collect();
        Coverage {
            notes: all.len(),
            with_vectors: all.len() - lacking.len(),
        }
    }

    /// What is wrong with the cache's file.
    pub fn fault(&self) -> Option<disk::Error> {
        self.cache.refresh().err().or_else(|| {
            let damaged = self.cache.damaged();
            let cause = format!("{damaged} of its vectors cannot be read");
            (damaged > 0).then(|| disk::Error::invalid(self.cache.path(), cause))
        })
    }

    /// Makes and saves what the cache lacks, newest notes first, on all cores. `progress` is told
    /// how many notes there are to do, each time that one is done. Returns that number.
    pub fn make_missing(
        &self,
        model: &Model,
        progress: impl Fn(usize) + Sync,
    ) -> disk::Result<usize> {
        let mut missing = Vec::new();
        let mut seen = HashSet::default();
        for survey in &self.surveys {
            for (date, path, keys) in survey.waiting() {
                if !self.cache.has_all(keys) && seen.insert((path, keys)) {
                    missing.push((date, path, survey));
                }
            }
        }
        missing.sort_by_key(|(date, ..)| std::cmp::Reverse(*date));
        let failure = OnceLock::new();
        threads::filter_map(&missing, 1, ALL_CORES, |(_, path, survey)| {
            if failure.get().is_some() {
                return None;
            }
            for version in survey.versions_of(path) {
                if let Err(error) = self.cache.vectors_of(&version, model) {
                    return failure.set(error).ok();
                }
            }
            progress(missing.len());
            None
        });
        failure.into_inner().map_or(Ok(missing.len()), Err)
    }

    /// How many vectors `remove` would.
    pub fn count(&self, unwanted: Unwanted) -> usize {
        self.cache.count(self.test_for(unwanted))
    }

    /// Also removes whatever is damaged. Returns how many vectors went.
    pub fn remove(&self, unwanted: Unwanted) -> disk::Result<usize> {
        self.cache.remove(self.test_for(unwanted))
    }

    fn test_for(&self, unwanted: Unwanted) -> impl Fn(&Key) -> bool {
        let notes: HashSet<PathBuf> = self.indexed_paths(unwanted.notes).collect();
        let of_notes = self
            .files()
            .filter(|(path, _)| notes.contains(Path::new(&***path)));
        let of_notes: HashSet<&Key> = of_notes.flat_map(|(_, keys)| keys).collect();
        let needed: HashSet<&Key> = self.files().flat_map(|(_, keys)| keys).collect();
        move |key| of_notes.contains(key) || (unwanted.unneeded && !needed.contains(key))
    }

    /// An index knows a note by where its folder really is.
    fn indexed_paths(&self, paths: &[PathBuf]) -> impl Iterator<Item = PathBuf> {
        let folders = self.surveys.iter().map(|it| &it.source.reader.folders);
        let roots = folders.flat_map(|folders| &folders.roots);
        roots.flat_map(|root| {
            let names = paths.iter().flat_map(|path| path.strip_prefix(&root.named));
            names.map(|name| root.real.join(name))
        })
    }

    fn files(&self) -> impl Iterator<Item = (&Name, &[Key])> {
        self.surveys.iter().flat_map(Survey::files)
    }
}

/// Which vectors are to leave the cache.
#[derive(Clone, Copy)]
pub struct Unwanted<'a> {
    /// Those of these notes.
    pub notes: &'a [PathBuf],
    /// Those that no note needs. Ask for it only with every agent's indexes.
    pub unneeded: bool,
}
