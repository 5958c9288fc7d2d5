//! One `intentsDir`: its three files as they are now, and the one way to change them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use serde::Serialize;

use super::activity::Activity;
use super::journal;
use super::ledger::Ledger;
use super::lock::{StoreLock, Wait};
use super::outbox::Flights;
use super::selection::Selections;
use crate::disk::{self, Access, CachedFile, Error};
use crate::util::event_loop::{self, WouldBlock};
use crate::util::log::Log;
use crate::util::time::Clock;

pub const MAX_BYTES: u64 = 64 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum File {
    Pending,
    Archive,
}

impl File {
    pub const BOTH: [Self; 2] = [Self::Pending, Self::Archive];

    pub fn name(self) -> &'static str {
        if self == Self::Pending {
            "pending.json"
        } else {
            "archive.json"
        }
    }
}

pub struct Store {
    pub folder: PathBuf,
    pub(super) log: Log,
    files: [Mutex<Held>; 2],
    pub(super) activity: Mutex<Activity>,
    pub(super) selections: Selections,
    pub(super) flights: Mutex<Flights>,
    /// This process's writers queue here, which is fairer and quicker than polling for the lock.
    turnstile: Mutex<Wait>,
}

struct Held {
    file: CachedFile<disk::Result<Arc<Ledger>>>,
    /// What was last read or written, which the next read need not parse again.
    last: Arc<Ledger>,
}

/// The store, locked against every other writer.
pub struct Writer<'a> {
    pub store: &'a Store,
    pub lock: StoreLock,
    _turn: MutexGuard<'a, Wait>,
}

impl Store {
    pub fn new(folder: &Path, log: Log) -> Self {
        let held = |file: File| Held {
            file: CachedFile::new(folder.join(file.name()), MAX_BYTES),
            last: Arc::default(),
        };
        Self {
            folder: folder.to_owned(),
            log,
            files: File::BOTH.map(held).map(Mutex::new),
            activity: Mutex::new(Activity::new(folder.join(journal::NAME))),
            selections: Selections::default(),
            flights: Mutex::default(),
            turnstile: Mutex::default(),
        }
    }

    pub fn path(&self, file: File) -> PathBuf {
        self.folder.join(file.name())
    }

    /// The file as it is now. A missing one is empty.
    pub fn ledger(
        &self,
        file: File,
        clock: &Clock,
    ) -> Result<disk::Result<Arc<Ledger>>, WouldBlock> {
        let mut held = event_loop::lock(&self.files[file as usize])?;
        let Held { file: cached, last } = &mut *held;
        let current = cached.get(|text| {
            let text = disk::optional(text)?;
            let path = self.path(file);
            if text.as_ref().is_some_and(|text| text.lossy) {
                return Err(Error::invalid(&path, disk::Text::LOSSY));
            }
            let parsed = Ledger::parse(text.as_ref().map_or("", |text| &text.text), last, clock);
            *last = parsed.map_err(|cause| Error::invalid(&path, cause))?;
            last.faults
                .iter()
                .for_each(|fault| self.log.warn_once(Error::invalid(&path, fault)));
            Ok(last.clone())
        });
        current.cloned()
    }

    /// As `ledger`, off the event loop.
    pub fn read(&self, file: File, clock: &Clock) -> disk::Result<Arc<Ledger>> {
        event_loop::never(|| self.ledger(file, clock))
    }

    pub(super) fn let_writer_finish(&self) {
        drop(self.turnstile.lock());
    }

    pub fn writer(&self) -> disk::Result<Writer<'_>> {
        let mut turn = self.turnstile.lock();
        Ok(Writer {
            store: self,
            lock: StoreLock::acquire(&self.folder, &mut turn)?,
            _turn: turn,
        })
    }
}

impl Writer<'_> {
    /// Replaces the file with what `change` makes of it, and gives what else `change` returns.
    /// `change` runs again if a person saves the file meanwhile.
    pub fn change<T>(
        &self,
        file: File,
        clock: &Clock,
        mut change: impl FnMut(&Ledger) -> (Option<Ledger>, T),
    ) -> disk::Result<T> {
        let path = self.store.path(file);
        if !path.exists() {
            match change(&Ledger::default()) {
                (None, result) => return Ok(result),
                _ => self
                    .lock
                    .own
                    .create(file.name(), b"[]\n", Access::OwnerOnly)?,
            };
        }
        let held = &self.store.files[file as usize];
        let earlier = held.lock().last.clone();
        let mut outcome = None;
        let written = self.lock.own.edit(
            &path,
            MAX_BYTES,
            |text| text.trim_end().ends_with(']'),
            |old| {
                let (new, _) = outcome.insert(change(&*Ledger::parse(old, &earlier, clock)?));
                Ok::<_, String>(new.as_ref().map(|new| new.text.clone()))
            },
        )?;
        let (new, result) = outcome.expect("an edit that succeeds has called `change`");
        if let Some((new, written)) = new.map(Arc::new).zip(written) {
            let mut held = held.lock();
            held.file.put(&written, Ok(new.clone()));
            held.last = new;
        }
        Ok(result)
    }
}
