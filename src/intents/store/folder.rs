//! The store's three files as they are now, and the one way to change them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use serde::Serialize;

use super::intent_file::IntentFile;
use super::lock::{LockWait, StoreLock};
use crate::disk::{self, Access, CachedFile, Error, FolderLock, Stamp};
use crate::intents::activity::{self, ActivityReader, ActivityWriter};
use crate::intents::messages::MessageStore;
use crate::intents::sources::SourceStore;
use crate::util::event_loop::{self, WouldBlock};
use crate::util::log::Log;
use crate::util::time::Clock;

pub(super) const MAX_BYTES: u64 = 64 << 20;

/// Which of the two files of intents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum StoreFile {
    Pending,
    Archive,
}

impl StoreFile {
    pub const BOTH: [Self; 2] = [Self::Pending, Self::Archive];

    pub fn name(self) -> &'static str {
        match self {
            Self::Pending => "pending.json",
            Self::Archive => "archive.json",
        }
    }
}

pub struct IntentStore {
    pub folder: PathBuf,
    pub log: Log,
    pub activity: Mutex<ActivityReader>,
    pub messages: MessageStore,
    pub sources: SourceStore,
    files: [Mutex<CachedIntents>; 2],
    /// This process's writers queue here, which is fairer and quicker than polling for the lock.
    writers: Mutex<LockWait>,
}

struct CachedIntents {
    file: CachedFile<disk::Result<Arc<IntentFile>>>,
    /// What was last read or written, which the next read need not parse again.
    last: Arc<IntentFile>,
}

impl CachedIntents {
    fn put(&mut self, written: &Stamp, new: IntentFile) {
        self.last = Arc::new(new);
        self.file.put(written, Ok(self.last.clone()));
    }
}

/// The store, locked against every other writer.
pub struct LockedStore<'a> {
    pub store: &'a IntentStore,
    pub(super) lock: StoreLock,
    _first_in_queue: MutexGuard<'a, LockWait>,
}

impl IntentStore {
    pub fn new(folder: &Path, log: Log) -> Self {
        let cached = |file: StoreFile| CachedIntents {
            file: CachedFile::new(folder.join(file.name()), MAX_BYTES),
            last: Arc::default(),
        };
        Self {
            folder: folder.to_owned(),
            log,
            activity: Mutex::new(ActivityReader::new(folder.join(activity::NAME))),
            messages: MessageStore::new(folder),
            sources: SourceStore::new(folder),
            files: StoreFile::BOTH.map(cached).map(Mutex::new),
            writers: Mutex::default(),
        }
    }

    pub fn path(&self, file: StoreFile) -> PathBuf {
        self.folder.join(file.name())
    }

    /// The file as it is now. A missing one is empty.
    pub fn get(
        &self,
        file: StoreFile,
        clock: &Clock,
    ) -> Result<disk::Result<Arc<IntentFile>>, WouldBlock> {
        let mut cached = event_loop::lock(&self.files[file as usize])?;
        let CachedIntents { file: cached, last } = &mut *cached;
        let current = cached.get(|text| {
            *last = self.parse(file, disk::optional(text)?, last, clock)?;
            Ok(last.clone())
        });
        current.cloned()
    }

    /// As `get`, off the event loop.
    pub fn read(&self, file: StoreFile, clock: &Clock) -> disk::Result<Arc<IntentFile>> {
        event_loop::never(|| self.get(file, clock))
    }

    /// Logs what is wrong with single records.
    fn parse(
        &self,
        file: StoreFile,
        text: Option<disk::Text>,
        earlier: &Arc<IntentFile>,
        clock: &Clock,
    ) -> disk::Result<Arc<IntentFile>> {
        let path = self.path(file);
        let text = match &text {
            Some(text) if text.lossy => return Err(Error::invalid(&path, disk::Text::LOSSY)),
            Some(text) => &text.text,
            None => "",
        };
        let parsed = IntentFile::parse(text, earlier, clock)
            .map_err(|cause| Error::invalid(&path, cause))?;
        for fault in &parsed.faults {
            self.log.warn_once(Error::invalid(&path, fault));
        }
        Ok(parsed)
    }

    /// Waits for a write that this process has under way.
    pub fn wait_for_writer(&self) {
        drop(self.writers.lock());
    }

    /// Adds `line` to the activity log, and returns once it is on disk. Other programs append
    /// without `.lock`, so only a pruning of ours has to be kept out.
    pub fn append_activity(&self, line: &str) -> disk::Result<()> {
        disk::create_folder(&self.folder, Access::OwnerOnly)?;
        let lock = FolderLock::acquire(&self.folder)?;
        let appended = self.activity_writer(&lock).begin_append(line)?;
        drop(lock);
        appended.finish()
    }

    fn activity_writer<'a>(&'a self, lock: &'a FolderLock) -> ActivityWriter<'a> {
        ActivityWriter {
            folder: &self.folder,
            lock,
            log: &self.log,
        }
    }

    pub fn lock(&self) -> disk::Result<LockedStore<'_>> {
        let mut wait = self.writers.lock();
        Ok(LockedStore {
            store: self,
            lock: StoreLock::acquire(&self.folder, &mut wait)?,
            _first_in_queue: wait,
        })
    }
}

impl LockedStore<'_> {
    pub fn activity(&self) -> ActivityWriter<'_> {
        self.store.activity_writer(&self.lock.own)
    }

    /// Replaces the file with what `change` makes of it, and gives what else `change` returns.
    /// `change` runs again if a person saves the file meanwhile.
    pub fn change<T>(
        &self,
        file: StoreFile,
        clock: &Clock,
        mut change: impl FnMut(&IntentFile) -> (Option<IntentFile>, T),
    ) -> disk::Result<T> {
        let path = self.store.path(file);
        if !path.exists() {
            if let (None, result) = change(&IntentFile::default()) {
                return Ok(result);
            }
            self.lock
                .own
                .create(file.name(), b"[]\n", Access::OwnerOnly)?;
        }
        if let Some(result) = self.change_unread(file, &mut change)? {
            return Ok(result);
        }
        let cached = &self.store.files[file as usize];
        let earlier = cached.lock().last.clone();
        let mut outcome = None;
        let is_whole = |text: &str| text.trim_end().ends_with(']');
        let new_text = |old: &str| {
            let old = IntentFile::parse(old, &earlier, clock)?;
            let (new, _) = outcome.insert(change(&old));
            Ok::<_, String>(new.as_ref().map(|new| new.text.clone()))
        };
        let written = self.lock.own.edit(&path, MAX_BYTES, is_whole, new_text)?;
        let (new, result) = outcome.expect("an edit that succeeds has called `change`");
        if let Some((new, written)) = new.zip(written) {
            cached.lock().put(&written, new);
        }
        Ok(result)
    }

    /// As `change`, where what was last read or written is still the file, byte for byte. Reading
    /// a large one back would take longer than writing it. `None` if that cannot be relied on.
    fn change_unread<T>(
        &self,
        file: StoreFile,
        change: impl FnOnce(&IntentFile) -> (Option<IntentFile>, T),
    ) -> disk::Result<Option<T>> {
        let path = self.store.path(file);
        let cached = &self.store.files[file as usize];
        let (seen, old) = match cached.lock().file.trusted() {
            Some((seen, Ok(old))) => (seen, old.clone()),
            _ => return Ok(None),
        };
        // A byte order mark, or UTF-16, makes the file differ in length from its text.
        let is_plain = seen.size == old.text.len() as u64;
        if !is_plain || Stamp::of(&path) != Some(seen) {
            return Ok(None);
        }
        let (new, result) = change(&old);
        let Some(new) = new else {
            return Ok(Some(result));
        };
        if new.text.len() as u64 > MAX_BYTES {
            return Ok(None);
        }
        let written = self
            .lock
            .own
            .replace_seen(&path, &seen, new.text.as_bytes())?;
        Ok(written.map(|written| {
            cached.lock().put(&written, new);
            result
        }))
    }
}
