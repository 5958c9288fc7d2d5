//! Small private records, one a file. A change takes effect in memory at once, and reaches the disk from another thread.
//! A file that another process changed wins over what is still unwritten here, so that what it removed stays removed.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, mpsc};

use foldhash::HashMap;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::disk::{self, Access, At, FolderLock, Stamp};
use crate::log::Log;

const VERSION: u32 = 1;
const MAX_BYTES: u64 = 2 << 20;
const MAX_HELD: usize = 2_000;
/// The extension of a file that could not be read, and was moved out of the way.
pub const DAMAGED: &str = "damaged";

pub trait Record: Serialize + DeserializeOwned + PartialEq + Send + Sync + 'static {}
impl<T: Serialize + DeserializeOwned + PartialEq + Send + Sync + 'static> Record for T {}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    record: T,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Saved,
    Queued,
    /// The file is being replaced under its folder's lock, so its stamp says nothing.
    Writing {
        changed_since: bool,
    },
}

struct Held<T> {
    value: Option<Arc<T>>,
    /// Of the file that `value` descends from. Every writer renames, so an equal stamp needs no time to settle.
    stamp: Option<Stamp>,
    unreadable: bool,
    state: State,
}

struct Records<T> {
    held: HashMap<PathBuf, Held<T>>,
    queue: VecDeque<PathBuf>,
}

struct Inner<T> {
    records: Mutex<Records<T>>,
    writing: Mutex<()>,
    log: Log,
}

pub struct Shelf<T> {
    inner: Arc<Inner<T>>,
    writer: OnceLock<mpsc::SyncSender<()>>,
}

impl<T: Record> Shelf<T> {
    pub fn new(log: Log) -> Self {
        let records = Mutex::new(Records { held: HashMap::default(), queue: VecDeque::new() });
        Self { inner: Arc::new(Inner { records, writing: Mutex::default(), log }), writer: OnceLock::new() }
    }

    pub fn get(&self, path: &Path) -> Option<Arc<T>> {
        self.inner.records.lock().current(path, &self.inner.log).value.clone()
    }

    /// Replaces the record with what `change` makes of it. `None` leaves it as it is.
    pub fn update(&self, path: &Path, change: impl FnOnce(Option<&T>) -> Option<T>) {
        let mut records = self.inner.records.lock();
        let held = records.current(path, &self.inner.log);
        let Some(value) = change(held.value.as_deref()).filter(|new| held.value.as_deref() != Some(new)) else {
            return;
        };
        held.value = Some(Arc::new(value));
        match held.state {
            State::Queued => {}
            State::Writing { .. } => held.state = State::Writing { changed_since: true },
            State::Saved => {
                held.state = State::Queued;
                records.queue.push_back(path.to_owned());
                drop(records);
                // A full channel means that the writer is about to look.
                let _ = self.writer.get_or_init(|| self.start_writer()).try_send(());
            }
        }
    }

    /// Returns once every change so far is on disk, or has failed and been logged.
    pub fn flush(&self) {
        self.inner.flush();
    }

    pub fn is_saved(&self) -> bool {
        self.inner.records.lock().queue.is_empty() && !self.inner.writing.is_locked()
    }

    fn start_writer(&self) -> mpsc::SyncSender<()> {
        let (wake, woken) = mpsc::sync_channel(1);
        let inner = self.inner.clone();
        let writer = std::thread::Builder::new().name("clawbrief-recaps".into());
        if let Err(error) = writer.spawn(move || woken.iter().for_each(|()| inner.flush())) {
            self.inner.log.warn_once(format_args!("requests are saved only when their turn ends: {error}"));
        }
        wake
    }
}

impl<T: Record> Records<T> {
    fn current(&mut self, path: &Path, log: &Log) -> &mut Held<T> {
        let is_current = |held: &Held<T>| match held.state {
            State::Writing { .. } => true,
            _ if held.unreadable && held.value.is_none() => false,
            _ => held.stamp == Stamp::of(path),
        };
        if !self.held.get(path).is_some_and(is_current) {
            if self.held.len() >= MAX_HELD + self.queue.len() {
                self.held.retain(|_, held| held.state != State::Saved);
            }
            let stamp = Stamp::of(path);
            let value = if stamp.is_some() { load(path) } else { Ok(None) };
            let value = value.inspect_err(|error| log.warn_once(format_args!("going on without {error}")));
            let (unreadable, value) = (value.is_err(), value.ok().flatten().map(Arc::new));
            self.held.insert(path.to_owned(), Held { value, stamp, unreadable, state: State::Saved });
        }
        self.held.get_mut(path).expect("filled above")
    }
}

impl<T: Record> Inner<T> {
    fn flush(&self) {
        let _writing = self.writing.lock();
        loop {
            let Some(path) = self.records.lock().queue.pop_front() else { return };
            if let Err(error) = self.write(&path) {
                self.log.warn_once(format_args!("kept in memory only: {error}"));
            }
        }
    }

    fn write(&self, path: &Path) -> disk::Result<()> {
        let folder = path.parent().unwrap_or(path);
        let lock = disk::create_folder(folder, Access::OwnerOnly).and_then(|()| FolderLock::acquire(folder));
        let (value, unreadable) = {
            let mut records = self.records.lock();
            let held = records.current(path, &self.log);
            let Some(value) = held.value.clone().filter(|_| held.state == State::Queued) else { return Ok(()) };
            held.state = State::Writing { changed_since: false };
            (value, held.unreadable)
        };
        let written = lock.as_ref().map_err(Clone::clone).and_then(|lock| {
            if unreadable {
                disk::rename(path, set_aside_name(path)).at(path)?;
            }
            save(lock, path, &*value)
        });
        let stamp = Stamp::of(path);
        let mut records = self.records.lock();
        let held = records.held.get_mut(path).expect("only saved records are dropped");
        if lock.is_ok() {
            held.unreadable &= stamp == held.stamp;
            held.stamp = stamp;
        }
        let again = held.state == State::Writing { changed_since: true };
        held.state = if again { State::Queued } else { State::Saved };
        records.queue.extend(again.then(|| path.to_owned()));
        written
    }
}

fn set_aside_name(path: &Path) -> PathBuf {
    let mut names = (1..).map(|number| path.with_extension(format!("{number}.{DAMAGED}")));
    names.find(|name| !name.exists()).expect("the numbers do not end")
}

pub fn load<T: Record>(path: &Path) -> disk::Result<Option<T>> {
    let Some(file) = disk::optional(disk::read(path, MAX_BYTES))? else { return Ok(None) };
    let Versioned { version, record } = super::from_json(path, &file.text)?;
    if version != VERSION {
        return Err(disk::Error::invalid(path, format!("it has version {version} of the format, not {VERSION}")));
    }
    Ok(Some(record))
}

pub fn save<T: Record>(lock: &FolderLock, path: &Path, record: &T) -> disk::Result<()> {
    let json = serde_json::to_vec(&Versioned { version: VERSION, record });
    let json = json.map_err(|error| disk::Error::invalid(path, error))?;
    lock.replace(path.file_name().unwrap_or_default(), &json, Access::OwnerOnly)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn shelf() -> (tempfile::TempDir, PathBuf, Shelf<u32>) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("count.json");
        (folder, path, Shelf::new(Log::default()))
    }

    fn count(shelf: &Shelf<u32>, path: &Path) {
        shelf.update(path, |old| Some(old.unwrap_or(&0) + 1));
    }

    #[test]
    fn no_change_is_lost_while_the_writer_runs() {
        let (_folder, path, shelf) = shelf();
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| (0..2_000).for_each(|_| count(&shelf, &path)));
            }
        });
        shelf.flush();
        assert_eq!(load(&path).unwrap(), Some(8_000));
    }

    #[test]
    fn what_another_process_removed_stays_removed() {
        let (folder, path, shelf) = shelf();
        count(&shelf, &path);
        shelf.flush();
        let lock = FolderLock::acquire(folder.path()).unwrap();
        count(&shelf, &path);
        assert_eq!(shelf.get(&path).as_deref(), Some(&2));
        fs::remove_file(&path).unwrap();
        drop(lock);
        shelf.flush();
        assert!(shelf.get(&path).is_none() && !path.exists());
    }

    #[test]
    fn a_damaged_file_or_a_later_format_is_set_aside() {
        let (_folder, path, shelf) = shelf();
        for (number, text) in [(1, "{\"version\":1,\"rec"), (2, "{\"version\":2,\"record\":7}")] {
            fs::write(&path, text).unwrap();
            count(&shelf, &path);
            shelf.flush();
            assert_eq!(load(&path).unwrap(), Some(1));
            assert_eq!(fs::read_to_string(path.with_extension(format!("{number}.damaged"))).unwrap(), text);
        }
    }
}
