//! Collects the paths that the system says have changed. It holds no other state, and its news can be late.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;
use notify::{Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use parking_lot::Mutex;

use super::lock::LOCK_FILE;
use super::{Error, Result};

/// Past this many changes, looking at everything is cheaper than keeping the list.
const MAX_PATHS: usize = 10_000;

/// Called on the watcher's thread after each change. It must return at once.
pub type Wake = Arc<dyn Fn() + Send + Sync>;

pub struct Watch {
    watcher: RecommendedWatcher,
    /// `None` once some changes were lost.
    changed: Arc<Mutex<Option<HashSet<PathBuf>>>>,
}

impl Watch {
    /// Changes are reported under `folder` as it is spelled here, so give its real path.
    pub fn new(folder: &Path, recursive: bool, wake: Option<Wake>) -> Result<Self> {
        let changed = Arc::new(Mutex::new(Some(HashSet::default())));
        let shared = changed.clone();
        let note = move |event: notify::Result<Event>| {
            // Whoever is woken may take the lock, which must not wake them again.
            if matches!(event.as_ref().map(|event| &*event.paths), Ok([path]) if path.ends_with(LOCK_FILE)) {
                return;
            }
            let mut changed = shared.lock();
            match (event, changed.as_mut()) {
                (Ok(event), Some(paths)) if !event.need_rescan() && paths.len() < MAX_PATHS => {
                    paths.extend(event.paths)
                }
                _ => *changed = None,
            }
            drop(changed);
            wake.iter().for_each(|wake| wake());
        };
        // Without the mask, each of our own reads would be an event.
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        let watcher = RecommendedWatcher::new(note, config).map_err(|error| unwatched(folder, &error))?;
        let mut watch = Self { watcher, changed };
        watch.add(folder, recursive)?;
        Ok(watch)
    }

    pub fn add(&mut self, folder: &Path, recursive: bool) -> Result<()> {
        let mode = if recursive { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
        self.watcher.watch(folder, mode).map_err(|error| unwatched(folder, &error))
    }

    /// What changed since the last call, or `None` if anything may have.
    pub fn take(&self) -> Option<HashSet<PathBuf>> {
        self.changed.lock().replace(HashSet::default())
    }
}

fn unwatched(folder: &Path, error: &notify::Error) -> Error {
    Error::invalid(folder, format!("it cannot be watched, so it is scanned instead ({error})"))
}
