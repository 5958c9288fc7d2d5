//! The thread that builds a vault's index and keeps it current. It sleeps until the watch or a
//! search wakes it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use parking_lot::{Condvar, Mutex, RwLock};

use super::note_index::NoteIndex;
use crate::disk::{Change, Name, Suspect, Text, Wake, WatchedFolder};
use crate::host::Config;
use crate::recall::notes::note::Note;
use crate::recall::notes::{files, formats};
use crate::util::event_loop;
use crate::util::log::Log;
use crate::util::threads::beside;

/// The index is locked for this many notes at a time.
const BATCH: usize = 512;
/// A save is several events, and a checkout thousands. After the first, the rest get this long to
/// arrive.
const SETTLE: Duration = Duration::from_millis(40);
/// Without a watch, a search asks for a scan if the last one is older than this.
const UNWATCHED_RECHECK: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
pub struct Capacity {
    pub notes: usize,
    pub bytes: usize,
}

pub const CAPACITY: Capacity = Capacity {
    notes: 1_000_000,
    bytes: 1 << 30,
};

/// What the indexer shares with searches.
#[derive(Default)]
pub struct SharedIndex {
    pub index: RwLock<NoteIndex>,
    state: Mutex<Progress>,
    changed: Condvar,
}

#[derive(Default)]
struct Progress {
    /// A look is one pass over what may have changed. These count them.
    begun: u64,
    finished: u64,
    last_finished: Option<Instant>,
    /// The watch has news.
    woken: bool,
    /// A search is waiting.
    urgent: bool,
    /// Notes that a search found to differ from their files.
    doubted: Vec<Name>,
    watched: bool,
    stopped: bool,
}

impl SharedIndex {
    pub fn stop(&self) {
        self.state.lock().stopped = true;
        self.changed.notify_all();
    }

    /// Waits for the first build and, where no watch reports changes, for a scan. False if there is
    /// no index yet.
    pub fn ready(&self, deadline: Instant) -> bool {
        let mut state = self.state.lock();
        self.changed.wait_while_until(
            &mut state,
            |state| state.finished == 0 && !state.stopped,
            deadline,
        );
        let Some(age) = state
            .last_finished
            .filter(|_| !state.stopped)
            .map(|at| at.elapsed())
        else {
            return false;
        };
        let watched = state.watched;
        drop(state);
        if !watched && age > UNWATCHED_RECHECK {
            self.look(Vec::new(), deadline);
        } else if age > files::RECHECK {
            self.look(Vec::new(), Instant::now());
        }
        true
    }

    /// Asks for a look that includes `doubted`, and says whether it finished in time.
    pub fn look(&self, doubted: Vec<Name>, deadline: Instant) -> bool {
        let mut state = self.state.lock();
        let ticket = state.begun + 1;
        state.doubted.extend(doubted);
        state.urgent = true;
        self.changed.notify_all();
        self.changed.wait_while_until(
            &mut state,
            |state| state.finished < ticket && !state.stopped,
            deadline,
        );
        state.finished >= ticket
    }

    /// Sleeps until there is work, and returns the doubted notes. `None` once stopped.
    fn next_look(&self) -> Option<Vec<Name>> {
        let mut state = self.state.lock();
        if state.begun > 0 {
            self.changed.wait_while(&mut state, |state| {
                !(state.woken || state.urgent || state.stopped)
            });
            self.changed.wait_while_for(
                &mut state,
                |state| !(state.urgent || state.stopped),
                SETTLE,
            );
        }
        state.woken = false;
        state.urgent = false;
        state.begun += 1;
        (!state.stopped).then(|| std::mem::take(&mut state.doubted))
    }

    fn finish_look(&self, watched: bool) {
        let mut state = self.state.lock();
        state.finished = state.begun;
        state.last_finished = Some(Instant::now());
        state.watched = watched;
        self.changed.notify_all();
    }
}

/// Keeps `shared` current until it is stopped.
pub fn run(
    shared: &Arc<SharedIndex>,
    vault: &Path,
    profiles: &[PathBuf],
    config: &Config,
    capacity: Capacity,
    log: &Log,
) {
    let woken = shared.clone();
    let wake: Wake = Arc::new(move || {
        if !std::mem::replace(&mut woken.state.lock().woken, true) {
            woken.changed.notify_all();
        }
    });
    let ended = catch_unwind(AssertUnwindSafe(|| {
        let mut indexer = Indexer {
            shared,
            folder: files::folder(vault, profiles, Some(wake)),
            config,
            capacity,
            log,
        };
        while let Some(doubted) = shared.next_look() {
            indexer.look(doubted);
        }
    }));
    if ended.is_err() {
        log.warn_once(format!(
            "{}: indexing failed, so recall is off until the gateway restarts",
            vault.display()
        ));
        shared.stop();
    }
    // Freeing a large index takes too long for whichever thread drops the last handle.
    drop(std::mem::take(&mut *shared.index.write()));
}

struct Indexer<'a> {
    shared: &'a SharedIndex,
    folder: WatchedFolder,
    config: &'a Config,
    capacity: Capacity,
    log: &'a Log,
}

impl Indexer<'_> {
    fn look(&mut self, doubted: Vec<Name>) {
        let zone = TimeZone::system();
        let mut suspects = event_loop::never(|| self.folder.suspects());
        // Only a listing may add a name: on a disk that ignores case, a renamed note still opens
        // under its old one.
        let index = self.shared.index.read();
        suspects.extend(
            doubted
                .into_iter()
                .filter(|name| index.has(name))
                .map(Suspect::Present),
        );
        drop(index);
        suspects.sort_by(|a, b| a.name().cmp(b.name()));
        suspects.dedup_by(|a, b| a.name() == b.name());

        let Self {
            shared,
            config,
            capacity,
            log,
            ..
        } = *self;
        let vault = self.folder.root().to_owned();
        let mut read = Vec::new();
        let mut refused = Vec::new();
        for batch in suspects.chunks(BATCH) {
            if shared.state.lock().stopped {
                return;
            }
            // One batch is indexed while the next is read.
            let index_last =
                || refused.extend(apply(shared, std::mem::take(&mut read), capacity, log));
            read = beside(index_last, || {
                self.folder.reload(batch, |name, file| {
                    parse(&vault, name, &file, &zone, config, log)
                })
            });
        }
        refused.extend(apply(shared, read, capacity, log));
        if !refused.is_empty() {
            let vault = vault.display();
            let notes = capacity.notes;
            let mib = capacity.bytes >> 20;
            log.warn_once(format!(
                "{vault}: it is over the limit of {notes} notes or {mib} MiB, \
                so some notes are not recalled"
            ));
            refused.iter().for_each(|name| self.folder.forget(name));
        }
        self.folder
            .error
            .iter()
            .chain(&self.folder.unwatched)
            .for_each(|error| log.warn_once(error));
        self.shared.finish_look(
            self.folder.unwatched.is_none() && self.folder.error.is_none() && vault.is_dir(),
        );
    }
}

/// Puts changes into the index, and returns the notes for which it has no room.
fn apply(
    shared: &SharedIndex,
    changes: Vec<Change<Option<Vec<Note>>>>,
    capacity: Capacity,
    log: &Log,
) -> Vec<Name> {
    let mut refused = Vec::new();
    if changes.is_empty() {
        return refused;
    }
    let mut index = shared.index.write();
    index.remove(
        changes.iter().map(
            |(Change::Read(name, _) | Change::Unreadable(name, _) | Change::Gone(name))| &**name,
        ),
    );
    for change in changes {
        match change {
            Change::Read(name, Some(versions)) => {
                let bytes: usize = versions.iter().map(|note| note.body.text.len()).sum();
                if index.notes() < capacity.notes && index.bytes() + bytes <= capacity.bytes {
                    for note in versions {
                        index.insert(note);
                    }
                } else {
                    refused.push(name)
                }
            }
            Change::Unreadable(_, error) => log.warn_once(format!("{error}; it is not recalled")),
            Change::Read(_, None) | Change::Gone(_) => {}
        }
    }
    refused
}

/// A note's versions. `None` for a file that is not to be recalled.
pub fn parse(
    vault: &Path,
    name: &Name,
    file: &Text,
    zone: &TimeZone,
    config: &Config,
    log: &Log,
) -> Option<Vec<Note>> {
    if formats::is_boilerplate(name, &file.text) {
        return None;
    }
    let path = || vault.join(&**name).display().to_string();
    let modified = Timestamp::try_from(file.stamp.modified).unwrap_or_default();
    // The Markdown parser is handed anything that people save, and one note must not cost the rest.
    let Ok((versions, warnings)) = catch_unwind(AssertUnwindSafe(|| {
        Note::parse(name.clone(), &file.text, modified, zone, config)
    })) else {
        log.warn_once(format!(
            "{}: its Markdown cannot be parsed; it is not recalled",
            path()
        ));
        return None;
    };
    for warning in warnings {
        log.warn_once(format!("{}:{}: {}", path(), warning.line, warning.cause));
    }
    if file.lossy {
        log.warn_once(format!("{}: {}", path(), Text::LOSSY));
    }
    Some(versions)
}
