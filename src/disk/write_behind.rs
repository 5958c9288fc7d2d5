//! Small private records, one a file. A change takes effect in memory at once, and reaches the disk
//! from another thread. A file that another process changed wins over what is still unwritten here,
//! so that what it removed stays removed. A write that fails is tried again with each later flush,
//! and never by a timer.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Access, At, FolderLock, Stamp};
use crate::disk;
use crate::util::log::Log;

const VERSION: u32 = 1;
const MAX_BYTES: u64 = 2 << 20;
const MAX_HELD: usize = 2_000;
/// After this long, a flush that meets a failure leaves the other earlier failures to the next one.
const RETRY_FOR: Duration = Duration::from_millis(50);
/// The extension of a file that could not be read, and was moved out of the way.
pub const DAMAGED: &str = "damaged";

pub trait Record: Serialize + DeserializeOwned + PartialEq + Send + Sync + 'static {}
impl<T: Serialize + DeserializeOwned + PartialEq + Send + Sync + 'static> Record for T {}

#[derive(Serialize, Deserialize)]
pub struct Versioned<T> {
    version: u32,
    pub record: T,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Saved,
    Queued,
    Failed,
    /// The file is being replaced under its folder's lock, so its stamp says nothing.
    Writing {
        changed_since: bool,
    },
}

struct Held<T> {
    value: Option<Arc<T>>,
    /// Of the file that `value` descends from. Every writer renames, so an equal stamp needs no
    /// time to settle.
    stamp: Option<Stamp>,
    unreadable: bool,
    state: State,
    /// What `Forgetting` gave at the first failure, until a write succeeds.
    failed_under: Option<Option<Stamp>>,
}

/// Gives, for a record's path, a stamp that changes when another process has removed what it could
/// find on disk.
type Forgetting = fn(&Path) -> Option<Stamp>;

struct Records<T> {
    held: HashMap<PathBuf, Held<T>>,
    queue: VecDeque<PathBuf>,
    failed: VecDeque<PathBuf>,
    forgetting: Forgetting,
}

struct Inner<T> {
    records: Mutex<Records<T>>,
    writing: Mutex<()>,
    log: Log,
}

pub struct WriteBehind<T> {
    inner: Arc<Inner<T>>,
    writer: OnceLock<mpsc::SyncSender<()>>,
}

impl<T: Record> WriteBehind<T> {
    pub fn new(log: Log) -> Self {
        Self::forgetful(log, |_| None)
    }

    /// A shelf that drops what it has failed to save once `forgetting` changes, since nobody else
    /// can reach that.
    pub fn forgetful(log: Log, forgetting: Forgetting) -> Self {
        let (held, queue, failed) = Default::default();
        let records = Mutex::new(Records {
            held,
            queue,
            failed,
            forgetting,
        });
        Self {
            inner: Arc::new(Inner {
                records,
                writing: Mutex::default(),
                log,
            }),
            writer: OnceLock::new(),
        }
    }

    pub fn get(&self, path: &Path) -> Option<Arc<T>> {
        self.inner
            .records
            .lock()
            .current(path, &self.inner.log)
            .value
            .clone()
    }

    /// Replaces the record with what `change` makes of it. `None` leaves it as it is.
    pub fn update(&self, path: &Path, change: impl FnOnce(Option<&T>) -> Option<T>) {
        let mut records = self.inner.records.lock();
        let held = records.current(path, &self.inner.log);
        let Some(value) =
            change(held.value.as_deref()).filter(|new| held.value.as_deref() != Some(new))
        else {
            return;
        };
        held.value = Some(Arc::new(value));
        match held.state {
            State::Queued => {}
            State::Writing { .. } => {
                held.state = State::Writing {
                    changed_since: true,
                }
            }
            State::Saved | State::Failed => {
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
        let records = self.inner.records.lock();
        records.queue.is_empty() && records.failed.is_empty() && !self.inner.writing.is_locked()
    }

    pub fn is_unsaved(&self, path: &Path) -> bool {
        self.inner
            .records
            .lock()
            .held
            .get(path)
            .is_some_and(|held| held.state != State::Saved)
    }

    fn start_writer(&self) -> mpsc::SyncSender<()> {
        let (wake, woken) = mpsc::sync_channel(1);
        let inner = self.inner.clone();
        let writer = std::thread::Builder::new().name("clawbrief-recaps".into());
        if let Err(error) = writer.spawn(move || woken.iter().for_each(|()| inner.flush())) {
            self.inner.log.warn_once(format_args!(
                "requests are saved only when their turn ends: {error}"
            ));
        }
        wake
    }
}

impl<T: Record> Records<T> {
    fn current(&mut self, path: &Path, log: &Log) -> &mut Held<T> {
        let is_current = |held: &Held<T>| match held.state {
            State::Writing { .. } => true,
            _ if held.unreadable && held.value.is_none() => false,
            _ if held
                .failed_under
                .is_some_and(|then| then != (self.forgetting)(path)) =>
            {
                log.warn_once("messages that could not be saved were dropped, because `clawbrief forget` has run");
                false
            }
            _ => held.stamp == Stamp::of(path),
        };
        if !self.held.get(path).is_some_and(is_current) {
            if self.held.len() >= MAX_HELD + self.queue.len() + self.failed.len() {
                self.held.retain(|_, held| held.state != State::Saved);
            }
            let stamp = Stamp::of(path);
            let value = if stamp.is_some() {
                load(path)
            } else {
                Ok(None)
            };
            let value =
                value.inspect_err(|error| log.warn_once(format_args!("going on without {error}")));
            let unreadable = value.is_err();
            let value = value.ok().flatten().map(Arc::new);
            self.held.insert(
                path.to_owned(),
                Held {
                    value,
                    stamp,
                    unreadable,
                    state: State::Saved,
                    failed_under: None,
                },
            );
        }
        self.held.get_mut(path).expect("filled above")
    }
}

impl<T: Record> Inner<T> {
    fn flush(&self) {
        let _writing = self.writing.lock();
        let began = Instant::now();
        let mut retries = self.records.lock().failed.len();
        loop {
            let mut records = self.records.lock();
            let path = match records.queue.pop_front() {
                None if retries > 0 => {
                    retries -= 1;
                    records.failed.pop_front()
                }
                queued => queued,
            };
            drop(records);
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

    fn write(&self, path: &Path) -> disk::Result<()> {
        let folder = path.parent().unwrap_or(path);
        let lock = disk::create_folder(folder, Access::OwnerOnly)
            .and_then(|()| FolderLock::acquire(folder));
        let (value, unreadable) = {
            let mut records = self.records.lock();
            let held = records.current(path, &self.log);
            let Some(value) = held.value.clone().filter(|_| held.state != State::Saved) else {
                return Ok(());
            };
            held.state = State::Writing {
                changed_since: false,
            };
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
        let forgetting = records.forgetting;
        let held = records
            .held
            .get_mut(path)
            .expect("only saved records are dropped");
        if lock.is_ok() {
            held.unreadable &= stamp == held.stamp;
            held.stamp = stamp;
        }
        held.failed_under = written
            .is_err()
            .then(|| held.failed_under.unwrap_or_else(|| forgetting(path)));
        if held.state
            == (State::Writing {
                changed_since: true,
            })
        {
            held.state = State::Queued;
            records.queue.push_back(path.to_owned());
        } else if written.is_ok() {
            held.state = State::Saved;
        } else {
            held.state = State::Failed;
            if !records.failed.iter().any(|failed| failed == path) {
                records.failed.push_back(path.to_owned());
            }
        }
        written
    }
}

fn set_aside_name(path: &Path) -> PathBuf {
    let mut names = (1..).map(|number| path.with_extension(format!("{number}.{DAMAGED}")));
    names
        .find(|name| !name.exists())
        .expect("the numbers do not end")
}

pub fn load<T: Record>(path: &Path) -> disk::Result<Option<T>> {
    let Some(file) = disk::optional(disk::read(path, MAX_BYTES))? else {
        return Ok(None);
    };
    let Versioned { version, record } = super::from_json(path, &file.text)?;
    if version != VERSION {
        return Err(disk::Error::invalid(
            path,
            format!("it has version {version} of the format, not {VERSION}"),
        ));
    }
    Ok(Some(record))
}

pub fn save<T: Record>(lock: &FolderLock, path: &Path, record: &T) -> disk::Result<()> {
    let json = serde_json::to_vec(&Versioned {
        version: VERSION,
        record,
    });
    let json = json.map_err(|error| disk::Error::invalid(path, error))?;
    lock.replace(
        path.file_name().unwrap_or_default(),
        &json,
        Access::OwnerOnly,
    )
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn shelf() -> (tempfile::TempDir, PathBuf, WriteBehind<u32>) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("count.json");
        (folder, path, WriteBehind::new(Log::default()))
    }

    fn count(shelf: &WriteBehind<u32>, path: &Path) {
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
    fn failed_writes_outlast_a_crowded_shelf_and_one_that_never_succeeds() {
        let (folder, _, shelf) = shelf();
        let [never, later] = ["never", "later"].map(|name| folder.path().join(name));
        for blocked in [&never, &later] {
            fs::write(blocked, "a file in the folder's place").unwrap();
            for _ in 0..3 {
                count(&shelf, &blocked.join("count.json"));
                shelf.flush();
            }
        }
        assert_eq!(shelf.inner.records.lock().failed.len(), 2);
        (0..2 * MAX_HELD)
            .for_each(|number| drop(shelf.get(&folder.path().join(number.to_string()))));
        fs::remove_file(&later).unwrap();
        // A slow machine may reach only one of them in a flush.
        (0..2).for_each(|_| shelf.flush());
        assert_eq!(load(&later.join("count.json")).unwrap(), Some(3));
        assert!(!shelf.is_saved() && shelf.is_unsaved(&never.join("count.json")));
    }

    #[test]
    fn a_damaged_file_or_a_later_format_is_set_aside() {
        let (_folder, path, shelf) = shelf();
        for (number, text) in [
            (1, "{\"version\":1,\"rec"),
            (2, "{\"version\":2,\"record\":7}"),
        ] {
            fs::write(&path, text).unwrap();
            count(&shelf, &path);
            shelf.flush();
            assert_eq!(load(&path).unwrap(), Some(1));
            assert_eq!(
                fs::read_to_string(path.with_extension(format!("{number}.damaged"))).unwrap(),
                text
            );
        }
    }
}
