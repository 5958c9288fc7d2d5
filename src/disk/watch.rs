//! Collects the paths that the system says have changed. Its news can be late, and on a network
//! share there may be none.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;
use notify::{ErrorKind, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use parking_lot::Mutex;

use super::blocking::off_loop;
use super::platform::LOCK_FILE;
use super::{Error, Result};
use crate::util::threads;

/// Past this many changes, looking at everything is cheaper than keeping the list.
const MAX_PATHS: usize = 10_000;

/// Called on the watcher's thread after each change. It must return at once.
pub type Wake = Arc<dyn Fn() + Send + Sync>;

pub struct Watch {
    /// Set until the watch is dropped.
    watcher: Option<RecommendedWatcher>,
    news: Arc<Mutex<News>>,
}

#[derive(Default)]
struct News {
    changed: HashSet<PathBuf>,
    /// Some changes went unreported, or will.
    is_lost: bool,
    /// The folders that were asked for. The watch on one ends when it is deleted, and goes with it
    /// when it is moved.
    roots: HashSet<PathBuf>,
    /// Folders below those that could not be watched, such as one that we may not read.
    refused: HashSet<PathBuf>,
}

impl Watch {
    /// Changes are reported under `folder` as it is spelled here, so give its real path.
    pub(super) fn new(folder: &Path, recursive: bool, wake: Option<Wake>) -> Result<Self> {
        // Whoever is woken may take the lock, which must not wake them again.
        Self::sifted(folder, recursive, wake, |path| !path.ends_with(LOCK_FILE))
    }

    /// As `new`, but a change counts only if its path `matters`.
    pub fn sifted(
        folder: &Path,
        recursive: bool,
        wake: Option<Wake>,
        matters: impl Fn(&Path) -> bool + Send + 'static,
    ) -> Result<Self> {
        off_loop("watch", folder);
        let news = Arc::<Mutex<News>>::default();
        let shared = news.clone();
        let note = move |event| {
            let is_news = shared.lock().note(event, &matters);
            wake.iter().filter(|_| is_news).for_each(|wake| wake());
        };
        // Without the mask, each of our own reads would be an event.
        let config = notify::Config::default()
            .with_event_kinds(EventKindMask::CORE)
            .with_follow_symlinks(false);
        let watcher =
            RecommendedWatcher::new(note, config).map_err(|error| unwatched(folder, &error))?;
        let mut watch = Self {
            watcher: Some(watcher),
            news,
        };
        watch.add(folder, recursive)?;
        Ok(watch)
    }

    pub(super) fn add(&mut self, folder: &Path, recursive: bool) -> Result<()> {
        off_loop("watch", folder);
        let mode = if recursive {
            RecursiveMode::Recursive
        } else {
            RecursiveMode::NonRecursive
        };
        self.news.lock().roots.insert(folder.to_owned());
        self.watcher.iter_mut().try_for_each(|watcher| {
            watcher
                .watch(folder, mode)
                .map_err(|e| unwatched(folder, &e))
        })
    }

    /// Returns once each new folder that has been reported is watched itself. On Linux the report
    /// comes first.
    pub(super) fn catch_up(&self) {
        // The watcher's thread answers this only between two batches of events.
        let _ = self.watcher.as_ref().map(Watcher::watched_paths);
    }

    /// What changed since the last call. `None` if anything may have, and then only a new watch can
    /// be trusted.
    pub fn take(&self) -> Option<HashSet<PathBuf>> {
        let mut news = self.news.lock();
        let changed = std::mem::take(&mut news.changed);
        (!news.is_lost).then_some(changed)
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        // There, dropping the watcher waits for its thread, which the event loop must not.
        if cfg!(target_os = "macos") {
            threads::discard(self.watcher.take());
        }
    }
}

impl News {
    /// Returns whether the watch's owner should look.
    fn note(&mut self, event: notify::Result<Event>, matters: impl Fn(&Path) -> bool) -> bool {
        match event {
            Ok(mut event) => {
                let needs_new_watch =
                    |path| self.roots.contains(path) || self.refused.contains(path);
                let is_lost = event.need_rescan() || event.paths.iter().any(needs_new_watch);
                event.paths.retain(|path| matters(path));
                if !is_lost && event.paths.is_empty() {
                    return false;
                }
                self.is_lost |= is_lost || self.changed.len() >= MAX_PATHS;
                self.changed
                    .extend(event.paths.into_iter().filter(|_| !self.is_lost));
            }
            // The rest of the tree is watched. A new watch would meet the same folder, and so on
            // for ever.
            Err(notify::Error {
                kind: ErrorKind::Io(_),
                paths,
                ..
            }) if paths.first().is_some_and(|path| !self.roots.contains(path)) => {
                self.refused.extend(paths);
                return false;
            }
            Err(_) => self.is_lost = true,
        }
        true
    }
}

fn unwatched(folder: &Path, error: &notify::Error) -> Error {
    Error::invalid(
        folder,
        format!("it cannot be watched, so it is scanned instead ({error})"),
    )
}

#[cfg(test)]
mod tests {
    use notify::EventKind;
    use notify::event::Flag;

    use super::*;

    #[test]
    fn is_lost_only_when_changes_may_go_unreported() {
        let change = |path: &str| Ok(Event::new(EventKind::Any).add_path(path.into()));
        let denied = |path: &str| {
            Err(notify::Error::io(std::io::Error::other("denied")).add_path(path.into()))
        };
        let flood = |count| {
            (0..count)
                .map(|n| change(&format!("vault/{n}.md")))
                .collect()
        };
        for (events, is_lost) in [
            (flood(MAX_PATHS), false),
            (flood(MAX_PATHS + 1), true),
            (
                vec![Ok(Event::new(EventKind::Other).set_flag(Flag::Rescan))],
                true,
            ),
            (
                vec![Err(
                    notify::Error::new(ErrorKind::MaxFilesWatch).add_path("vault/new".into())
                )],
                true,
            ),
            (vec![change("vault")], true),
            (vec![denied("vault")], true),
            (
                vec![
                    denied("vault/shut"),
                    denied("vault/shut"),
                    change("vault/a.md"),
                ],
                false,
            ),
            (vec![denied("vault/shut"), change("vault/shut")], true),
        ] {
            let mut news = News {
                roots: HashSet::from_iter(["vault".into()]),
                ..News::default()
            };
            let last = format!("{:?}", events.last());
            events
                .into_iter()
                .for_each(|event| _ = news.note(event, |_| true));
            assert_eq!(news.is_lost, is_lost, "{last}");
        }
    }

    #[test]
    fn wakes_only_for_what_matters_or_ends_the_watch() {
        let mut news = News {
            roots: HashSet::from_iter(["store".into()]),
            ..News::default()
        };
        let mut wakes = |path: &str| {
            news.note(
                Ok(Event::new(EventKind::Any).add_path(path.into())),
                |path| path.ends_with("pending.json"),
            )
        };
        assert_eq!(
            ["store/.lock", "store/pending.json", "store"].map(&mut wakes),
            [false, true, true]
        );
    }
}
