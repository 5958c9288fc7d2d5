//! The index of one set of folders while it is open, and the reading of each note that is quoted.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::index::budget::Budget;
use super::index::indexer::{self, NoteCounts, SharedIndex};
use super::index::note_index::{IndexedNote, NoteIndex};
use super::meaning::source::NoteSource;
use super::meaning::vector::Vector;
use super::notes::files::ProfileFiles;
use super::notes::note::Note;
use super::notes::reading::NoteReader;
use super::notes::visibility::Reader;
use super::search::memories::{self, Memory, Message};
use super::search::selection::Limits;
use crate::disk::Name;
use crate::hidden::Stretch;
use crate::util::event_loop;
use crate::util::time::Clock;

#[derive(Debug, PartialEq)]
pub enum SearchOutcome {
    /// The index was still being built or changed when the wait ran out.
    NotReady,
    /// Best first. Empty for small talk, and where the notes say nothing.
    Found(Vec<Memory>),
}

/// A set of folders, indexed and watched for as long as this lives.
pub struct VaultIndex {
    reader: Arc<NoteReader>,
    profiles: Mutex<ProfileFiles>,
    shared: Arc<SharedIndex>,
}

impl VaultIndex {
    /// Returns at once, and indexes on a thread of its own. `memory_bytes` is the size of `budget`.
    pub fn open(reader: Arc<NoteReader>, budget: &Budget, memory_bytes: usize) -> Self {
        let shared = Arc::<SharedIndex>::default();
        let moved = (shared.clone(), reader.clone(), budget.clone());
        let thread = std::thread::Builder::new()
            .name("clawbrief-recall".into())
            .spawn(move || {
                let (shared, reader, budget) = moved;
                indexer::run(&shared, &reader, &budget, memory_bytes);
            });
        if let Err(error) = thread {
            reader.log.warn_once(format!(
                "{}: no thread could be started to index it: {error}",
                reader.folders
            ));
            shared.stop();
        }
        Self {
            profiles: Mutex::new(ProfileFiles::new(reader.folders.profiles.clone())),
            reader,
            shared,
        }
    }

    pub fn source(&self) -> NoteSource {
        NoteSource {
            shared: self.shared.clone(),
            reader: self.reader.clone(),
        }
    }

    /// `None` if the index is not ready within `wait`.
    pub fn note_counts(&self, wait: Duration) -> Option<NoteCounts> {
        let is_ready = self.shared.ready(Instant::now() + wait);
        is_ready.then(|| self.shared.note_counts())
    }

    /// The reader's notes, in order of path.
    pub fn notes_of(&self, reader: Reader) -> Vec<Name> {
        let index = self.shared.index.read();
        let view = index.view(reader);
        let mut paths = Vec::from_iter(view.notes().map(|(_, note)| note.path.clone()));
        paths.sort_unstable();
        paths.dedup();
        paths
    }

    /// Each of the reader's notes that has text hidden from them, in order of path.
    pub fn hidden_from(&self, reader: Reader) -> Vec<(Name, Vec<Stretch>)> {
        let index = self.shared.index.read();
        let view = index.view(reader);
        let notes = view
            .notes()
            .map(|(_, note)| note)
            .filter(|note| !note.hidden.is_empty());
        let mut found: Vec<_> = notes
            .map(|note| (note.path.clone(), note.hidden.to_vec()))
            .collect();
        found.sort_by(|(one, _), (other, _)| one.cmp(other));
        found
    }

    /// Blocks for at most `wait`, plus the search itself and a check of each quoted note's file.
    /// `meaning` gives the vector of `message`. It is asked once, with the deadline, when the index
    /// is ready.
    pub fn search(
        &self,
        message: &str,
        reader: Reader,
        limits: Limits,
        clock: &Clock,
        wait: Duration,
        meaning: impl FnOnce(Instant) -> Option<Vector>,
    ) -> SearchOutcome {
        event_loop::forbid("search notes");
        let deadline = Instant::now() + wait;
        if !self.shared.ready(deadline) {
            return SearchOutcome::NotReady;
        }
        let meaning = meaning(deadline);
        let message = Message {
            text: message,
            meaning: meaning.as_ref(),
            today: clock.today(),
        };
        let attempt = || {
            let index = self.shared.index.try_read_until(deadline)?;
            let mut check = FileCheck {
                open: self,
                index: &index,
                clock,
                has_read: false,
                doubted: Vec::new(),
            };
            let memories =
                memories::search(&index, message, reader, limits, |entry| check.read(entry));
            Some((memories, check.doubted))
        };
        let Some((memories, doubted)) = attempt() else {
            return SearchOutcome::NotReady;
        };
        // A note changed a moment ago is worth the wait: it is what the message is about.
        let renewed = !doubted.is_empty() && self.shared.look(doubted, deadline);
        if renewed && let Some((newer, _)) = attempt() {
            return SearchOutcome::Found(newer);
        }
        SearchOutcome::Found(memories)
    }

    /// How many notes are indexed, or `None` if the index is not ready within `wait`.
    #[cfg(test)]
    fn notes(&self, wait: Duration) -> Option<usize> {
        let deadline = Instant::now() + wait;
        self.shared
            .ready(deadline)
            .then(|| Some(self.shared.index.try_read_until(deadline)?.notes()))?
    }
}

impl Drop for VaultIndex {
    /// Does not wait: the thread drops the watch and the index, and ends, after the batch that it
    /// is reading.
    fn drop(&mut self) {
        self.shared.stop();
    }
}

/// Reads the notes that are quoted, and compares each with the index, because the watch reports a
/// little late.
struct FileCheck<'a> {
    open: &'a VaultIndex,
    index: &'a NoteIndex,
    clock: &'a Clock,
    has_read: bool,
    /// The notes that the indexer should read again.
    doubted: Vec<Name>,
}

impl FileCheck<'_> {
    fn read(&mut self, entry: &IndexedNote) -> Option<Note> {
        let VaultIndex {
            reader, profiles, ..
        } = self.open;
        let name = &entry.path;
        if !std::mem::replace(&mut self.has_read, true) {
            profiles.lock().refresh();
        }
        if let Some(real) = reader.real_path(name) {
            let (root, _) = reader.folders.locate(Path::new(&**name))?;
            let real_name = real.to_string_lossy();
            let links_to_a_note = *real_name != **name && self.index.has(&real_name);
            if links_to_a_note || profiles.lock().claim(&real, &root.real) {
                return None;
            }
        }
        let versions = reader.read(name, &self.clock.zone());
        let note = versions.into_iter().find(|note| entry.is(note));
        if note.is_none() {
            self.doubted.push(name.clone());
        }
        note
    }
}

#[cfg(test)]
mod tests;
