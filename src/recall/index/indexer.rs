//! The thread that builds the index of a set of folders and keeps it current. It sleeps until a
//! watch or a search wakes it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use jiff::tz::TimeZone;
use parking_lot::{Condvar, Mutex, RwLock};

use super::budget::Budget;
use super::held_notes::{HeldNotes, Recency};
use super::note_index::NoteIndex;
use crate::disk::{self, Change, Name, Stamp, Suspect, Wake, WatchedFolder};
use crate::recall::notes::files;
use crate::recall::notes::note::Note;
use crate::recall::notes::reading::{NoteReader, indexed_path};
use crate::util::log::Log;
use crate::util::{event_loop, threads};

/// The index is locked for this many notes at a time, or for this much text.
const BATCH: usize = 512;
const BATCH_BYTES: u64 = 2 << 20;
/// A save is several events, and a checkout thousands. After the first, the rest get this long to
/// arrive.
const SETTLE: Duration = Duration::from_millis(40);
/// Without a watch, a search asks for a scan if the last one is older than this.
const UNWATCHED_RECHECK: Duration = Duration::from_millis(500);

/// What the last look found.
#[derive(Clone, Debug, Default)]
pub struct NoteCounts {
    /// How many files each folder lists.
    pub files: Vec<usize>,
    /// How many of them are too old for the budget.
    pub left_out: usize,
    /// Why a folder could not be listed.
    pub errors: Vec<disk::Error>,
}

/// What the indexer shares with searches.
#[derive(Default)]
pub struct SharedIndex {
    pub index: RwLock<NoteIndex>,
    state: Mutex<Progress>,
    changed: Condvar,
    listener: OnceLock<Wake>,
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
    counts: NoteCounts,
    watched: bool,
    stopped: bool,
}

impl SharedIndex {
    pub fn stop(&self) {
        self.state.lock().stopped = true;
        self.announce();
    }

    pub fn is_stopped(&self) -> bool {
        self.state.lock().stopped
    }

    /// How many looks have finished. `None` before the first, and once stopped.
    pub fn looks(&self) -> Option<u64> {
        let state = self.state.lock();
        (state.finished > 0 && !state.stopped).then_some(state.finished)
    }

    /// Has `listener` called after each look, and at the stop.
    pub fn report_to(&self, listener: Wake) {
        self.listener.get_or_init(|| listener);
    }

    fn announce(&self) {
        self.changed.notify_all();
        if let Some(listener) = self.listener.get() {
            listener();
        }
    }

    pub fn note_counts(&self) -> NoteCounts {
        self.state.lock().counts.clone()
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

    fn finish_look(&self, watched: bool, counts: NoteCounts) {
        let mut state = self.state.lock();
        state.finished = state.begun;
        state.last_finished = Some(Instant::now());
        state.watched = watched;
        state.counts = counts;
        drop(state);
        self.announce();
    }
}

/// Keeps `shared` current until it is stopped. `memory_bytes` is the size of `budget`.
pub fn run(shared: &Arc<SharedIndex>, reader: &NoteReader, budget: &Budget, memory_bytes: usize) {
    let woken = shared.clone();
    let wake: Wake = Arc::new(move || {
        if !std::mem::replace(&mut woken.state.lock().woken, true) {
            woken.changed.notify_all();
        }
    });
    let ended = catch_unwind(AssertUnwindSafe(|| {
        let watched = |root| reader.folders.notes_in(root, Some(wake.clone()));
        let mut indexer = Indexer {
            shared,
            reader,
            folders: reader.folders.real_roots().map(watched).collect(),
            held_notes: HeldNotes::new(budget.join(memory_bytes, wake)),
        };
        while let Some(doubted) = shared.next_look() {
            indexer.look(&doubted);
        }
    }));
    if ended.is_err() {
        reader.log.warn_once(format!(
            "{}: indexing failed, so recall is off until the gateway restarts",
            reader.folders
        ));
        shared.stop();
    }
    // Freeing a large index takes too long for whichever thread drops the last handle.
    drop(std::mem::take(&mut *shared.index.write()));
}

struct Indexer<'a> {
    shared: &'a SharedIndex,
    reader: &'a NoteReader,
    /// One for each of the reader's roots.
    folders: Vec<WatchedFolder>,
    held_notes: HeldNotes,
}

/// A file that may have changed.
struct Pending {
    folder: usize,
    suspect: Suspect,
    recency: Recency,
    bytes: u64,
}

/// What has become of a file, by its indexed path. `None` if it is gone or left out.
type Update = (Name, Option<(Recency, Vec<Note>)>);

impl Indexer<'_> {
    fn look(&mut self, doubted: &[Name]) {
        let mut pending = Vec::new();
        for at in 0..self.folders.len() {
            let mut suspects = event_loop::never(|| self.folders[at].suspects());
            suspects.extend(self.doubted_in(at, doubted));
            suspects.sort_by(|a, b| a.name().cmp(b.name()));
            suspects.dedup_by(|a, b| a.name() == b.name());
            pending.extend(self.weigh(at, &suspects));
        }
        let files: Vec<_> = self.folders.iter().map(|it| it.names().len()).collect();
        self.held_notes.listed = files.iter().sum();
        self.take_in(pending);
        // Another index may have asked for room, or left some.
        if self.held_notes.is_over(&self.shared.index.read()) {
            self.held_notes.make_room(&mut self.shared.index.write());
        }
        if self.held_notes.reopen(&self.shared.index.read()) {
            let left_out = self.left_out();
            self.take_in(left_out);
        }
        self.finish_look(files);
    }

    /// Only a listing may add a name: on a disk that ignores case, a renamed note still opens under
    /// its old one.
    fn doubted_in(&self, at: usize, doubted: &[Name]) -> impl Iterator<Item = Suspect> {
        let folder = &self.folders[at];
        doubted.iter().filter_map(|path| {
            let name = disk::name_under(folder.root(), Path::new(&**path))?;
            folder.get(&name).cloned().map(Suspect::Present)
        })
    }

    /// The files that are not held, so that they are read although they have not changed.
    fn left_out(&mut self) -> Vec<Pending> {
        let mut pending = Vec::new();
        for at in 0..self.folders.len() {
            let folder = &mut self.folders[at];
            let is_left_out =
                |name: &&Name| !self.held_notes.has(&indexed_path(folder.root(), name));
            let names = folder.names().filter(is_left_out).cloned();
            let suspects: Vec<_> = names.map(Suspect::Present).collect();
            suspects.iter().for_each(|it| folder.forget(it.name()));
            pending.extend(self.weigh(at, &suspects));
        }
        pending
    }

    fn weigh(&self, at: usize, suspects: &[Suspect]) -> Vec<Pending> {
        let folder = &self.folders[at];
        threads::filter_map(suspects, BATCH, 4, |suspect| {
            let name = suspect.name();
            let is_listed = !matches!(suspect, Suspect::Gone(_));
            let stamp = is_listed.then(|| Stamp::of(&folder.path(name))).flatten();
            Some(Pending {
                folder: at,
                suspect: suspect.clone(),
                recency: stamp.map_or(Recency::NEWEST, |stamp| Recency::of(name, &stamp)),
                bytes: stamp.map_or(0, |stamp| stamp.size),
            })
        })
    }

    /// The newest go first, so that what does not fit is never read.
    fn take_in(&mut self, mut pending: Vec<Pending>) {
        let Self {
            shared,
            reader,
            folders,
            held_notes,
        } = self;
        pending.sort_unstable_by_key(|file| std::cmp::Reverse(file.recency));
        let zone = TimeZone::system();
        let mut updates = Vec::new();
        for batch in batches(&pending) {
            if shared.state.lock().stopped {
                return;
            }
            let cutoff = held_notes.cutoff();
            // One batch is indexed while the next is read.
            let index_last = || {
                apply(
                    shared,
                    held_notes,
                    std::mem::take(&mut updates),
                    &reader.log,
                )
            };
            updates = threads::beside(index_last, || {
                let read_folder = |(at, folder)| {
                    let own = batch.iter().filter(move |file| file.folder == at);
                    read(folder, own, cutoff, reader, &zone)
                };
                let folders = folders.iter_mut().enumerate();
                folders.flat_map(read_folder).collect()
            });
        }
        apply(shared, held_notes, updates, &reader.log);
    }

    fn finish_look(&self, files: Vec<usize>) {
        let NoteReader { folders, log, .. } = self.reader;
        let left_out = self.held_notes.left_out();
        if left_out > 0 {
            let mib = self.held_notes.allowance.total >> 20;
            log.warn_once(format!(
                "{folders}: the notes need more than the {mib} MiB that notesMemoryMb allows, so \
                 the oldest are not recalled; `openclaw brief doctor` counts them"
            ));
        }
        let mut watched = true;
        for folder in &self.folders {
            for error in folder.error.iter().chain(&folder.unwatched) {
                log.warn_once(error);
                watched = false;
            }
            watched &= folder.is_watched() && folder.root().is_dir();
        }
        let errors = self.folders.iter().filter_map(|it| it.error.clone());
        let counts = NoteCounts {
            files,
            left_out,
            errors: errors.collect(),
        };
        self.shared.finish_look(watched, counts);
    }
}

fn batches(pending: &[Pending]) -> impl Iterator<Item = &[Pending]> {
    let mut rest = pending;
    std::iter::from_fn(move || {
        let mut bytes = 0;
        let has_room = |file: &&Pending| {
            let before = bytes;
            bytes += file.bytes;
            before < BATCH_BYTES
        };
        let count = rest.iter().take(BATCH).take_while(has_room).count();
        rest.split_off(..count).filter(|batch| !batch.is_empty())
    })
}

/// Reads those of one folder's `files` that have changed and are newer than `cutoff`.
fn read<'a>(
    folder: &mut WatchedFolder,
    files: impl Iterator<Item = &'a Pending>,
    cutoff: Option<Recency>,
    reader: &NoteReader,
    zone: &TimeZone,
) -> Vec<Update> {
    let root = folder.root().to_owned();
    let (recent, old): (Vec<_>, Vec<_>) = files.partition(|file| Some(file.recency) > cutoff);
    let suspects: Vec<_> = recent.iter().map(|file| file.suspect.clone()).collect();
    let by_name: HashMap<_, _> = recent.iter().map(|it| (it.suspect.name(), it)).collect();
    let changes = folder.reload(&suspects, |name, file| {
        let path = indexed_path(&root, name);
        let real = match by_name[name].suspect {
            Suspect::Listed(_) => Some(PathBuf::from(&*path)),
            _ => reader.real_path(&path),
        };
        let versions = real.map(|real| reader.parse(&path, &real, &file, zone));
        (path, versions.unwrap_or_default())
    });
    let update = |change| match change {
        Change::Read(name, (path, versions)) => (path, Some((by_name[&name].recency, versions))),
        Change::Unreadable(name, error) => {
            reader.log.warn_once(format!("{error}; it is not recalled"));
            let nothing = (by_name[&name].recency, Vec::new());
            (indexed_path(&root, &name), Some(nothing))
        }
        Change::Gone(name) => (indexed_path(&root, &name), None),
    };
    let left_out = |file: &Pending| (indexed_path(&root, file.suspect.name()), None);
    let updates = changes.into_iter().map(update);
    updates.chain(old.into_iter().map(left_out)).collect()
}

fn apply(shared: &SharedIndex, held_notes: &mut HeldNotes, updates: Vec<Update>, log: &Log) {
    let paths = updates.iter().map(|(path, _)| path);
    let held: Vec<_> = paths.filter(|path| held_notes.has(path)).cloned().collect();
    let mut read: Vec<_> = updates
        .into_iter()
        .filter_map(|(path, file)| Some((path, file?)))
        .collect();
    if held.is_empty() && read.is_empty() {
        return;
    }
    read.sort_unstable_by_key(|(_, (recency, _))| std::cmp::Reverse(*recency));
    let mut index = shared.index.write();
    held_notes.remove(&mut index, &held);
    for (path, (recency, mut versions)) in read {
        if held_notes.is_too_large(&versions) {
            log.warn_once(format!(
                "{path}: it alone needs over half of what notesMemoryMb allows; it is not recalled"
            ));
            versions.clear();
        }
        held_notes.insert(&mut index, path, recency, versions);
    }
}
