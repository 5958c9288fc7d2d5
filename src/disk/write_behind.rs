//! Small private records, one a file. A change takes effect in memory at once, and reaches the disk
//! from another thread. A file that another process changed wins over what is still unwritten here,
//! unless the store can tell for itself what has been forgotten. A write that fails is tried again with each later change
//! or flush, and never by a timer.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use parking_lot::{Mutex, MutexGuard};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Access, FolderLock, Result, Stamp, create_folder, record_file};
use crate::util::event_loop::{self, WouldBlock};
use crate::util::log::Log;

const MAX_CACHED: usize = 2_000;
/// After this long, a flush that meets a failure leaves the other earlier failures to the next one.
const RETRY_FOR: Duration = Duration::from_millis(50);

pub trait Storable: Serialize + DeserializeOwned + PartialEq + Send + Sync + 'static {}
impl<T: Serialize + DeserializeOwned + PartialEq + Send + Sync + 'static> Storable for T {}

/// Gives a record's new value, or `None` to leave it as it is.
pub trait RecordEdit<T>: FnOnce(Option<&T>) -> Option<T> + Send + 'static {}
impl<T, F: FnOnce(Option<&T>) -> Option<T> + Send + 'static> RecordEdit<T> for F {}

/// Gives the record at a path without what has been forgotten, or `None` if nothing has.
type Forgetting<T> = fn(&Path, &T) -> Option<T>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum SaveState {
    Saved,
    Queued,
    Failed,
    /// The file is being replaced under its folder's lock, so its stamp says nothing.
    Writing {
        changed_since: bool,
    },
}

struct CachedRecord<T> {
    value: Option<Arc<T>>,
    /// Of the file that `value` descends from. Every writer renames, so an equal stamp needs no
    /// time to settle.
    stamp: Option<Stamp>,
    /// Set until the file has been read, with the edits that the event loop has made meanwhile.
    unread: Option<Vec<Box<dyn RecordEdit<T>>>>,
    unreadable: bool,
    state: SaveState,
}

struct RecordCache<T> {
    records: HashMap<PathBuf, CachedRecord<T>>,
    queue: VecDeque<PathBuf>,
    failed: VecDeque<PathBuf>,
}

/// What callers share with the thread that writes.
struct SharedRecords<T> {
    /// The event loop takes this lock, so nobody reads or writes a file while they hold it.
    cache: Mutex<RecordCache<T>>,
    writing: Mutex<()>,
    forgetting: Option<Forgetting<T>>,
    log: Log,
}

pub struct WriteBehind<T> {
    shared: Arc<SharedRecords<T>>,
    writer: OnceLock<mpsc::SyncSender<()>>,
}

impl<T: Storable> WriteBehind<T> {
    pub fn new(log: Log) -> Self {
        Self::with(log, None)
    }

    /// What is unwritten passes through `forgetting`, since no other process can reach it. The
    /// rest of it then wins over a file that was changed.
    pub fn forgetful(log: Log, forgetting: Forgetting<T>) -> Self {
        Self::with(log, Some(forgetting))
    }

    fn with(log: Log, forgetting: Option<Forgetting<T>>) -> Self {
        let cache = RecordCache {
            records: HashMap::default(),
            queue: VecDeque::new(),
            failed: VecDeque::new(),
        };
        let shared = SharedRecords {
            cache: Mutex::new(cache),
            writing: Mutex::default(),
            forgetting,
            log,
        };
        Self {
            shared: Arc::new(shared),
            writer: OnceLock::new(),
        }
    }

    pub fn get(&self, path: &Path) -> Result<Option<Arc<T>>, WouldBlock> {
        let mut cache = self.shared.current(path);
        let record = cache.record(path);
        match record.unread {
            Some(_) => Err(WouldBlock),
            None => Ok(record.value.clone()),
        }
    }

    /// Replaces the record with what `edit` makes of it. If the event loop would have to read the
    /// file for that, the next thread that reads it runs `edit` first.
    pub fn update(&self, path: &Path, edit: impl FnOnce(Option<&T>) -> Option<T> + Send + 'static) {
        let mut cache = self.shared.current(path);
        let record = cache.record(path);
        if let Some(edits) = &mut record.unread {
            edits.push(Box::new(edit));
        } else if !record.apply(edit) {
            return;
        }
        match &mut record.state {
            SaveState::Queued => {}
            SaveState::Writing { changed_since } => *changed_since = true,
            SaveState::Saved | SaveState::Failed => {
                cache.enqueue(path);
                drop(cache);
                self.wake_writer();
            }
        }
    }

    /// Returns once every change so far is on disk, or has failed and been logged. Nothing more is
    /// written until the next change or flush.
    pub fn flush(&self) {
        event_loop::forbid("wait for records to be saved");
        self.shared.write_all(self.shared.writing.lock());
    }

    pub fn is_saved(&self) -> bool {
        let cache = self.shared.cache.lock();
        cache.queue.is_empty() && cache.failed.is_empty() && !self.shared.writing.is_locked()
    }

    pub fn is_unsaved(&self, path: &Path) -> bool {
        let cache = self.shared.cache.lock();
        let record = cache.records.get(path);
        record.is_some_and(|record| record.state != SaveState::Saved)
    }

    fn wake_writer(&self) {
        // A full channel means that the writer is about to look.
        let _ = self.writer.get_or_init(|| self.start_writer()).try_send(());
    }

    fn start_writer(&self) -> mpsc::SyncSender<()> {
        let (wake, woken) = mpsc::sync_channel(1);
        let shared = self.shared.clone();
        let writer = std::thread::Builder::new().name("clawbrief-recaps".into());
        if let Err(error) =
            writer.spawn(move || woken.iter().for_each(|()| shared.write_if_changed()))
        {
            self.shared.log.warn_once(format_args!(
                "requests are saved only when their turn ends: {error}"
            ));
        }
        wake
    }
}

impl<T: Storable> CachedRecord<T> {
    /// For the file that has `stamp`, or for none.
    fn new(stamp: Option<Stamp>) -> Self {
        Self {
            value: None,
            stamp,
            unread: stamp.map(|_| Vec::new()),
            unreadable: false,
            state: SaveState::Saved,
        }
    }

    /// Returns whether the value changed.
    fn apply(&mut self, edit: impl FnOnce(Option<&T>) -> Option<T>) -> bool {
        let old = self.value.as_deref();
        let Some(new) = edit(old).filter(|new| old != Some(new)) else {
            return false;
        };
        self.value = Some(Arc::new(new));
        true
    }

    /// Takes in what its file held.
    fn fill(&mut self, loaded: Result<Option<T>>) {
        self.unreadable = loaded.is_err();
        self.value = loaded.ok().flatten().map(Arc::new);
        let mut has_changed = false;
        for edit in self.unread.take().into_iter().flatten() {
            has_changed |= self.apply(edit);
        }
        if !has_changed {
            self.state = SaveState::Saved;
        }
    }
}

impl<T> RecordCache<T> {
    fn record(&mut self, path: &Path) -> &mut CachedRecord<T> {
        let record = self.records.get_mut(path);
        record.expect("only a saved record is dropped, and never under the caller's lock")
    }

    fn insert(&mut self, path: &Path, record: CachedRecord<T>) {
        if self.records.len() >= MAX_CACHED + self.queue.len() + self.failed.len() {
            self.records
                .retain(|_, record| record.state != SaveState::Saved);
        }
        self.records.insert(path.to_owned(), record);
    }

    fn enqueue(&mut self, path: &Path) {
        self.record(path).state = SaveState::Queued;
        self.queue.push_back(path.to_owned());
    }
}

impl<T: Storable> SharedRecords<T> {
    /// The cache, with a record for `path` that follows its file. Only on the event loop can that
    /// record still be unread.
    fn current(&self, path: &Path) -> MutexGuard<'_, RecordCache<T>> {
        let mut cache = self.cache.lock();
        loop {
            if let Some(record) = cache.records.get_mut(path) {
                self.forget_in_unsaved(record, path);
            }
            let cached = cache.records.get(path);
            if !cached.is_some_and(|record| self.is_current(record, path)) {
                cache.insert(path, CachedRecord::new(Stamp::of(path)));
            }
            let record = cache.record(path);
            if record.unread.is_none() || event_loop::may_block().is_err() {
                return cache;
            }
            let stamp = record.stamp;
            let loaded = MutexGuard::unlocked(&mut cache, || record_file::load(path));
            // Another thread may have read, replaced or dropped the record meanwhile.
            if let Some(record) = cache.records.get_mut(path)
                && record.unread.is_some()
                && record.stamp == stamp
            {
                if let Err(error) = &loaded {
                    self.log.warn_once(format_args!("going on without {error}"));
                }
                record.fill(loaded);
                self.forget_in_unsaved(record, path);
                return cache;
            }
        }
    }

    fn forget_in_unsaved(&self, record: &mut CachedRecord<T>, path: &Path) {
        let is_unsaved = matches!(record.state, SaveState::Queued | SaveState::Failed);
        let Some(forgetting) = self.forgetting.filter(|_| is_unsaved) else {
            return;
        };
        let stamp = Stamp::of(path);
        record.unreadable &= stamp == record.stamp;
        record.stamp = stamp;
        record.apply(|value| forgetting(path, value?));
    }

    fn is_current(&self, record: &CachedRecord<T>, path: &Path) -> bool {
        if matches!(record.state, SaveState::Writing { .. }) {
            return true;
        }
        if record.unreadable && record.value.is_none() {
            return false;
        }
        record.stamp == Stamp::of(path)
    }

    /// A flush may have dealt with the change that woke the writer. To try its failures again then
    /// would be to write after that flush has returned.
    fn write_if_changed(&self) {
        let writing = self.writing.lock();
        let has_changes = !self.cache.lock().queue.is_empty();
        if has_changes {
            self.write_all(writing);
        }
    }

    fn write_all(&self, _writing: MutexGuard<()>) {
        let began = Instant::now();
        let mut retries = self.cache.lock().failed.len();
        loop {
            let mut cache = self.cache.lock();
            let path = match cache.queue.pop_front() {
                None if retries > 0 => {
                    retries -= 1;
                    cache.failed.pop_front()
                }
                queued => queued,
            };
            drop(cache);
            let Some(path) = path else { return };
            if let Err(error) = self.write(&path) {
                self.log.warn_once(format_args!(
                    "kept in memory until it can be saved: {error}"
                ));
                if began.elapsed() > RETRY_FOR {
                    retries = 0;
                }
            }
        }
    }

    fn write(&self, path: &Path) -> Result<()> {
        let folder = path.parent().unwrap_or(path);
        let lock =
            create_folder(folder, Access::OwnerOnly).and_then(|()| FolderLock::acquire(folder));
        let mut cache = self.current(path);
        let record = cache.record(path);
        let Some(value) = record
            .value
            .clone()
            .filter(|_| record.state != SaveState::Saved)
        else {
            return Ok(());
        };
        record.state = SaveState::Writing {
            changed_since: false,
        };
        let unreadable = record.unreadable;
        drop(cache);

        let written = lock.as_ref().map_err(Clone::clone).and_then(|lock| {
            if unreadable {
                record_file::set_aside(path)?;
            }
            record_file::save(lock, path, &*value)
        });
        self.note_outcome(path, lock.is_ok(), written.is_ok());
        written
    }

    /// Without the folder's lock, a change of the file is somebody else's.
    fn note_outcome(&self, path: &Path, has_lock: bool, is_written: bool) {
        let stamp = Stamp::of(path);
        let mut cache = self.cache.lock();
        let record = cache.record(path);
        if has_lock {
            record.unreadable &= stamp == record.stamp;
            record.stamp = stamp;
        }
        if record.state
            == (SaveState::Writing {
                changed_since: true,
            })
        {
            cache.enqueue(path);
        } else if is_written {
            record.state = SaveState::Saved;
        } else {
            record.state = SaveState::Failed;
            if !cache.failed.iter().any(|failed| failed == path) {
                cache.failed.push_back(path.to_owned());
            }
        }
    }
}

#[cfg(test)]
mod tests;
