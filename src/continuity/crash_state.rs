//! Finds out whether the last gateway crashed, and keeps the marker that will tell the next one.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use jiff::Timestamp;
use parking_lot::Mutex;

use super::crash::{Crash, Marker};
use super::state_dir::StateDir;
use super::store::RecordStore;
use crate::disk::{self, Access, FolderLock};
use crate::turn::Context;
use crate::util::event_loop::{self, WouldBlock};
use crate::util::time::Clock;

const CANNOT_TELL: &str = "cannot tell whether the gateway crashed";

pub struct CrashState {
    dir: StateDir,
    store: Arc<RecordStore>,
    /// Whether this process has looked for a crash.
    has_looked: AtomicBool,
    /// Whether the disk refused a step of `mark`, so that it must be tried again.
    is_behind: AtomicBool,
    markers: Mutex<Markers>,
}

#[derive(Default)]
struct Markers {
    is_started: bool,
    own: Option<Marker>,
    /// The marker that a crash left. It is the only evidence until the crash's record is on disk,
    /// and stands in for ours.
    abandoned: Option<Marker>,
    /// The crash that this process found.
    crash: Option<Crash>,
}

impl CrashState {
    pub fn new(dir: StateDir, store: Arc<RecordStore>) -> Self {
        Self {
            dir,
            store,
            has_looked: AtomicBool::default(),
            is_behind: AtomicBool::default(),
            markers: Mutex::default(),
        }
    }

    /// The gateway has started, or reloaded the plugin. Returns the crash that this process found.
    pub fn start(&self, clock: &Clock) -> Option<Crash> {
        let log = &self.store.log;
        let mut markers = self.markers.lock();
        if !markers.is_started {
            markers.is_started = true;
            log.info("Checking for context death");
            self.mark(&mut markers, clock.now);
            match &markers.crash {
                Some(crash) => log.info(format_args!(
                    "Context death detected: the gateway crashed after {}",
                    clock.show(crash.after)
                )),
                None => log.info("Clean startup - no context death"),
            }
        }
        markers.crash.clone()
    }

    pub fn stop(&self) {
        let warn = |error| {
            let log = &self.store.log;
            log.warn_once(format_args!("this stop will look like a crash: {error}"))
        };
        let mut markers = self.markers.lock();
        let Markers {
            mut own,
            mut abandoned,
            ..
        } = std::mem::take(&mut *markers);
        Marker::remove(&mut own).unwrap_or_else(warn);
        // If it is still there, the process's exit tries again, and a restart within the process
        // goes on with it.
        markers.own = own;
        if abandoned.is_some() && self.save_crash() {
            Marker::remove(&mut abandoned).unwrap_or_else(warn);
        }
        self.is_behind.store(false, Ordering::Release);
    }

    /// The host may run a turn before it says that it has started, so a process's first turn looks
    /// for a crash too. A dry run records nothing, and is given what it found.
    pub fn look_once(&self, call: Context) -> Result<Option<Crash>, WouldBlock> {
        if self.has_looked.load(Ordering::Acquire) {
            return Ok(None);
        }
        event_loop::may_block()?;
        let mut markers = self.markers.lock();
        if !call.dry_run {
            self.mark(&mut markers, call.clock.now);
            return Ok(None);
        }
        let found = FolderLock::acquire(&self.dir.folder)
            .and_then(|lock| Marker::abandoned(&self.dir, &lock, call.clock.now));
        let found = disk::optional(found).unwrap_or_else(|error| {
            self.store
                .log
                .warn_once(format_args!("{CANNOT_TELL}: {error}"));
            None
        });
        Ok(found.flatten().map(|(_, crash)| crash))
    }

    pub fn is_behind(&self) -> bool {
        self.is_behind.load(Ordering::Acquire)
    }

    /// Takes up what the disk refused at the start. It goes with the end of a turn, so that nobody
    /// waits for it.
    pub fn mark_if_behind(&self, now: Timestamp) {
        if self.is_behind() {
            self.mark(&mut self.markers.lock(), now);
        }
    }

    fn mark(&self, markers: &mut Markers, now: Timestamp) {
        let marked = self.try_mark(markers, now);
        if let Err(error) = &marked {
            let cost = if markers.is_started {
                "for now, a crash of this gateway may not be noticed"
            } else {
                CANNOT_TELL
            };
            self.store.log.warn_once(format_args!("{cost}: {error}"));
        }
        let is_behind = marked.is_err() || markers.abandoned.is_some();
        self.is_behind.store(is_behind, Ordering::Release);
        self.has_looked.store(true, Ordering::Release);
    }

    /// Turns an abandoned marker into a record and then, in a gateway, places our own. It goes on
    /// where it last failed.
    fn try_mark(&self, markers: &mut Markers, now: Timestamp) -> disk::Result<()> {
        let folder = &self.dir.folder;
        if markers.own.is_some() {
            return Ok(());
        }
        if markers.is_started {
            disk::create_folder(folder, Access::OwnerOnly)?;
        }
        let Some(mut lock) = disk::optional(FolderLock::acquire(folder))? else {
            return Ok(());
        };
        if let Some((marker, crash)) = Marker::abandoned(&self.dir, &lock, now)? {
            markers.abandoned = Some(marker);
            markers.crash = Some(crash.clone());
            self.store.crashes.update(&self.dir.crash, |_| Some(crash));
        }
        if markers.abandoned.is_some() {
            // Saving takes this same lock. The marker's own keeps anybody from finding the crash
            // again.
            drop(lock);
            if !self.save_crash() {
                return Ok(());
            }
            lock = FolderLock::acquire(folder)?;
            Marker::remove(&mut markers.abandoned)?;
        }
        if markers.is_started {
            let taken = || disk::Error::invalid(folder, "another gateway is using it");
            markers.own = Some(Marker::place(&self.dir, &lock)?.ok_or_else(taken)?);
        }
        Ok(())
    }

    /// Returns whether the record is now on disk.
    fn save_crash(&self) -> bool {
        self.store.crashes.flush();
        !self.store.crashes.is_unsaved(&self.dir.crash)
    }
}
