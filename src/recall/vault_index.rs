//! One vault's index while it is open, and the reading of each note that is quoted.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::index::indexer::{self, Capacity, SharedIndex};
use super::index::note_index::{IndexedNote, NoteIndex};
use super::notes::access;
use super::notes::files::{self, ProfileFiles};
use super::notes::note::Note;
use super::notes::visibility::Reader;
use super::search::excerpt::Limits;
use super::search::memories::{self, Memory, Message};
use crate::disk::{self, Name};
use crate::hidden::Stretch;
use crate::host::Config;
use crate::util::event_loop;
use crate::util::log::Log;
use crate::util::time::Clock;

#[derive(Debug, PartialEq)]
pub enum SearchOutcome {
    /// The index was still being built or changed when the wait ran out.
    NotReady,
    /// Best first. Empty for small talk, and where the vault knows nothing.
    Found(Vec<Memory>),
}

/// One vault, indexed and watched for as long as this lives.
pub struct VaultIndex {
    vault: PathBuf,
    profiles: Mutex<ProfileFiles>,
    /// What decided who may see each note.
    config: Arc<Config>,
    shared: Arc<SharedIndex>,
    log: Log,
}

impl VaultIndex {
    /// Returns at once, and indexes on a thread of its own.
    /// `profiles` are the contact and room folders and their templates, which are never recalled.
    /// They need not exist.
    pub fn open(vault: &Path, profiles: &[PathBuf], config: &Config, log: Log) -> Self {
        Self::with_capacity(vault, profiles, config, indexer::CAPACITY, log)
    }

    fn with_capacity(
        vault: &Path,
        profiles: &[PathBuf],
        config: &Config,
        capacity: Capacity,
        log: Log,
    ) -> Self {
        let config = Arc::new(config.clone());
        let shared = Arc::<SharedIndex>::default();
        let moved = (
            shared.clone(),
            vault.to_owned(),
            profiles.to_vec(),
            config.clone(),
            log.clone(),
        );
        let thread = std::thread::Builder::new()
            .name("clawbrief-recall".into())
            .spawn(move || {
                let (shared, vault, profiles, config, log) = moved;
                indexer::run(&shared, &vault, &profiles, &config, capacity, &log);
            });
        if let Err(error) = thread {
            log.warn_once(format!(
                "{}: no thread could be started to index it: {error}",
                vault.display()
            ));
            shared.stop();
        }
        Self {
            vault: vault.to_owned(),
            profiles: Mutex::new(ProfileFiles::new(profiles.to_vec())),
            config,
            shared,
            log,
        }
    }

    /// Whether each reader has the notes that `config` would give them.
    pub fn follows(&self, config: &Config) -> bool {
        access::is_same(&self.config, config)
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
    pub fn search(
        &self,
        message: &str,
        reader: Reader,
        limits: Limits,
        clock: &Clock,
        wait: Duration,
    ) -> SearchOutcome {
        event_loop::forbid("search notes");
        let deadline = Instant::now() + wait;
        if !self.shared.ready(deadline) {
            return SearchOutcome::NotReady;
        }
        let message = Message {
            text: message,
            meaning: None,
            today: clock.today(),
        };
        let attempt = || {
            let index = self.shared.index.try_read_until(deadline)?;
            let mut check = FileCheck {
                open: self,
                index: &index,
                clock,
                real_vault: None,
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
    real_vault: Option<PathBuf>,
    /// The notes that the indexer should read again.
    doubted: Vec<Name>,
}

impl FileCheck<'_> {
    fn read(&mut self, entry: &IndexedNote) -> Option<Note> {
        let VaultIndex {
            vault,
            profiles,
            config,
            log,
            ..
        } = self.open;
        let name = &entry.path;
        if self.real_vault.is_none() {
            // Not dunce, which on Windows would spell a long path and the short one above it
            // differently.
            self.real_vault = std::fs::canonicalize(vault).ok();
            profiles.lock().refresh();
        }
        let real = std::fs::canonicalize(vault.join(&**name)).ok();
        let Some((real, real_vault)) = real
            .zip(self.real_vault.as_ref())
            .filter(|(real, vault)| real.starts_with(vault))
        else {
            self.doubted.push(name.clone());
            return None;
        };
        let real_name = disk::name_under(real_vault, &real).unwrap_or_default();
        let links_to_a_note = real_name != **name && self.index.has(&real_name);
        if links_to_a_note || profiles.lock().claim(&real, real_vault) {
            return None;
        }
        let file = disk::read(&real, files::MAX_NOTE_BYTES).ok();
        let zone = self.clock.zone();
        let now = file.and_then(|file| indexer::parse(vault, name, &file, &zone, config, log));
        let note = now.into_iter().flatten().find(|note| entry.is(note));
        if note.is_none() {
            self.doubted.push(name.clone());
        }
        note
    }
}

#[cfg(test)]
mod tests;
