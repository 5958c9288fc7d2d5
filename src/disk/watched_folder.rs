//! A watched set of files that reloads only what changed. It keeps names and stamps; its owner
//! keeps what they hold. `suspects` says which files may have changed, and `reload` reads those
//! that did.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Instant;

use foldhash::{HashMap, HashSet};

use super::{
    At, Error, Name, Result, Rules, Stamp, Text, Watch, list, open, optional, read, resolve_inside,
};
use crate::util::event_loop::{self, WouldBlock};
use crate::util::threads;

/// A thread is worth starting for this many files.
const BATCH: usize = 64;

#[derive(Clone, Debug)]
pub enum Suspect {
    Present(Name),
    /// A listing has just shown it, and that it is not a link.
    Listed(Name),
    Gone(Name),
}

impl Suspect {
    pub fn name(&self) -> &Name {
        let (Self::Present(name) | Self::Listed(name) | Self::Gone(name)) = self;
        name
    }
}

pub enum Change<T> {
    Read(Name, T),
    Unreadable(Name, Error),
    Gone(Name),
}

pub struct WatchedFolder {
    rules: Rules,
    /// The stamp is set while the owner holds what the file then said, and the next change is sure
    /// to show.
    files: HashMap<Name, Option<Stamp>>,
    /// Where each link leads.
    links: HashMap<Name, PathBuf>,
    /// The watch, and the folder's real path, under which it reports.
    watch: Option<(Watch, PathBuf)>,
    /// When the folder was last listed, and its stamp then. `None` forces a listing.
    listed: Option<(Instant, Stamp, bool)>,
    /// What the watch has reported, until a worker deals with it.
    backlog: HashSet<PathBuf>,
    /// Why the folder cannot be listed.
    pub error: Option<Error>,
    /// Why it is not watched, so that every look lists it.
    pub unwatched: Option<Error>,
}

impl WatchedFolder {
    pub fn new(rules: Rules) -> Self {
        Self {
            rules,
            files: HashMap::default(),
            links: HashMap::default(),
            backlog: HashSet::default(),
            watch: None,
            listed: None,
            error: None,
            unwatched: None,
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        super::join(&self.rules.root, name)
    }

    pub fn root(&self) -> &Path {
        &self.rules.root
    }

    pub fn names(&self) -> impl ExactSizeIterator<Item = &Name> {
        self.files.keys()
    }

    pub fn get(&self, name: &str) -> Option<&Name> {
        self.files.get_key_value(name).map(|(name, _)| name)
    }

    /// False after a look that found no folder, even if there is one by now.
    pub fn is_watched(&self) -> bool {
        self.watch.is_some()
    }

    pub fn has_link_to(&self, target: &Path) -> bool {
        self.links.values().any(|own| own == target)
    }

    /// Makes the next `suspects` list the whole folder.
    pub fn suspect_all(&mut self) {
        self.listed = None;
    }

    /// Makes the next `reload` of `name` read it, changed or not.
    pub fn forget(&mut self, name: &str) {
        self.files.get_mut(name).and_then(Option::take);
    }

    /// Whether a file may have come or gone since the last listing. The watch reports that too, but
    /// a little late.
    pub fn may_have_new_names(&self) -> bool {
        self.listed.is_some_and(|(_, stamp, settled)| {
            !settled || Stamp::of(&self.rules.root) != Some(stamp)
        })
    }

    /// The names that came or went, with no look at the other files.
    pub fn new_names(&mut self) -> Vec<Suspect> {
        let known: HashSet<Name> = self.files.keys().cloned().collect();
        let since = self.listed.map(|(at, ..)| at);
        let mut suspects = self.list();
        self.listed = self
            .listed
            .zip(since)
            .map(|((_, stamp, settled), at)| (at, stamp, settled));
        suspects.retain(|suspect| {
            matches!(suspect, Suspect::Gone(_)) || !known.contains(suspect.name())
        });
        suspects
    }

    /// The files that may have changed since the last call. Pass them to `reload`.
    pub fn suspects(&mut self) -> Result<Vec<Suspect>, WouldBlock> {
        let root = Stamp::of(&self.rules.root);
        if root.is_none()
            && self.files.is_empty()
            && optional(fs::metadata(self.root()).at(self.root())).is_ok()
        {
            (self.watch, self.listed, self.error) = (None, None, None);
            return Ok(Vec::new());
        }
        match self.watch.as_ref().map(|(watch, _)| watch.take()) {
            Some(Some(paths)) => self.backlog.extend(paths),
            None if !self.rules.watch => {}
            // Once events were lost, new folders may be unwatched too.
            _ => (self.watch, self.listed) = (None, None),
        }
        let same_folder = self
            .listed
            .zip(root)
            .is_some_and(|((_, old, _), new)| old.inode == new.inode);
        if self.listed.is_some() && !same_folder {
            (self.watch, self.listed) = (None, None);
        }
        let is_recent = self
            .listed
            .is_some_and(|(at, ..)| at.elapsed() < self.rules.recheck);
        if is_recent && self.backlog.is_empty() {
            return Ok(Vec::new());
        }
        event_loop::may_block()?;
        if is_recent && let Some(suspects) = self.reported() {
            return Ok(suspects);
        }
        self.backlog.clear();
        // Watch before listing, so that no change falls between the two.
        self.start_watch();
        Ok(self.list())
    }

    /// Reads those of `suspects` that changed, several at a time, and hands each text to `parse`.
    pub fn reload<T: Send>(
        &mut self,
        suspects: &[Suspect],
        parse: impl Fn(&Name, Text) -> T + Sync,
    ) -> Vec<Change<T>> {
        let loaded = threads::filter_map(suspects, BATCH, self.rules.threads, |suspect| {
            self.load(suspect, &parse)
        });
        loaded
            .into_iter()
            .map(|(change, stamp, link)| self.record(change, stamp, link))
            .collect()
    }

    /// Whether `name` is as it was when last read. Ask before using what it held.
    pub fn is_current(&self, name: &str) -> bool {
        self.files
            .get(name)
            .copied()
            .flatten()
            .is_some_and(|stamp| Stamp::of(&self.path(name)) == Some(stamp))
    }

    /// The first `bytes` of a file, whatever its size and whatever it holds.
    pub fn peek(&self, name: &str, bytes: usize) -> Result<Vec<u8>> {
        let path = self.path(name);
        let mut start = Vec::new();
        let (file, _) = open(&resolve_inside(&path, &self.rules.boundary)?, u64::MAX)?;
        file.take(bytes as u64).read_to_end(&mut start).at(&path)?;
        Ok(start)
    }

    fn start_watch(&mut self) {
        if !self.rules.watch {
            return;
        }
        if let Some((watch, _)) = &self.watch {
            if self.rules.recursive {
                watch.catch_up();
            }
            return;
        }
        let Ok(real) = dunce::canonicalize(self.root()) else {
            return;
        };
        let watch = Watch::new(&real, self.rules.recursive, self.rules.wake.clone());
        self.unwatched = watch.as_ref().err().cloned();
        self.watch = watch.ok().map(|watch| (watch, real));
        self.links
            .retain(|_, target| target.parent().is_some_and(Path::is_dir));
        for target in self.links.values().cloned().collect::<Vec<_>>() {
            self.watch_target(&target);
        }
    }

    /// A link's target changes without an event in the link's own folder.
    fn watch_target(&mut self, target: &Path) {
        let Some(((watch, real), parent)) = self.watch.as_mut().zip(target.parent()) else {
            return;
        };
        let covered = if self.rules.recursive {
            parent.starts_with(&*real)
        } else {
            parent == real
        };
        if !covered && let Err(error) = watch.add(parent, false) {
            (self.watch, self.unwatched) = (None, Some(error));
        }
    }

    /// The suspects among the paths that the watch reported, or `None` if only a listing can tell.
    fn reported(&mut self) -> Option<Vec<Suspect>> {
        let Some((_, real)) = &self.watch else {
            return Some(Vec::new());
        };
        if self.backlog.iter().any(|path| {
            path.strip_prefix(real)
                .is_ok_and(|name| name.to_str().is_none())
        }) {
            return None;
        }
        let linked = self
            .links
            .iter()
            .filter(|(_, target)| self.backlog.contains(*target));
        let mut suspects: Vec<_> = linked
            .map(|(name, _)| Suspect::Present(name.clone()))
            .collect();
        for name in self
            .backlog
            .iter()
            .filter_map(|path| super::name_under(real, path))
            .map(Name::from)
        {
            let kind = fs::symlink_metadata(self.path(&name))
                .ok()
                .map(|metadata| metadata.file_type());
            let is_known = self.files.contains_key(&name);
            let holds_files = || {
                self.files.keys().any(|file| {
                    file.strip_prefix(&*name)
                        .is_some_and(|r| r.starts_with('/'))
                })
            };
            match kind {
                None if is_known => suspects.push(Suspect::Gone(name)),
                None if self.rules.recursive && self.rules.wants(&name, true) && holds_files() => {
                    return None;
                }
                Some(kind)
                    if kind.is_dir()
                        && (is_known
                            || (self.rules.recursive && self.rules.wants(&name, true))) =>
                {
                    return None;
                }
                // On a disk that ignores case, only a listing tells a new file from a known one's
                // other spelling.
                Some(_)
                    if !is_known
                        && !cfg!(target_os = "linux")
                        && self.rules.wants(&name, false) =>
                {
                    return None;
                }
                Some(kind) if !kind.is_dir() && self.rules.wants(&name, false) => {
                    suspects.push(Suspect::Present(name));
                }
                _ => {}
            }
        }
        self.backlog.clear();
        for suspect in &suspects {
            match suspect {
                Suspect::Gone(name) => drop(self.files.remove(name)),
                _ => drop(self.files.entry(suspect.name().clone()).or_default()),
            }
        }
        Some(suspects)
    }

    /// Lists the folder. Every file is a suspect, and so is every known name that is no longer
    /// there.
    fn list(&mut self) -> Vec<Suspect> {
        self.listed =
            Stamp::of(self.root()).map(|stamp| (Instant::now(), stamp, stamp.is_settled()));
        self.error = optional(resolve_inside(self.root(), &self.rules.boundary)).err();
        let mut old = std::mem::take(&mut self.files);
        let mut suspects = Vec::with_capacity(old.len());
        // Links to folders are not followed, so there is no loop to fall into.
        let mut folders: Vec<String> = self.error.is_none().then(String::new).into_iter().collect();
        while let Some(prefix) = folders.pop() {
            let path = self.path(&prefix);
            let entries = optional(list(&path)).unwrap_or_else(|error| {
                self.error = Some(error);
                None
            });
            for entry in entries.into_iter().flatten() {
                let Ok(kind) = entry.file_type() else {
                    continue;
                };
                let own_name = entry.file_name();
                let name = [&prefix, &*own_name.to_string_lossy()].concat();
                if (kind.is_dir() && !self.rules.recursive)
                    || !(self.rules.wanted)(&name, kind.is_dir())
                {
                    continue;
                }
                // A folder whose name is not UTF-8 is reported as such a file is.
                if kind.is_dir() && own_name.to_str().is_some() {
                    folders.push(name + "/");
                } else {
                    let (name, stamp) = old
                        .remove_entry(&*name)
                        .unwrap_or_else(|| (name.into(), None));
                    self.files.insert(name.clone(), stamp);
                    suspects.push(if kind.is_symlink() {
                        Suspect::Present(name)
                    } else {
                        Suspect::Listed(name)
                    });
                }
            }
        }
        if self.error.is_some() && self.files.is_empty() {
            self.listed = None;
        }
        suspects.extend(old.into_keys().map(Suspect::Gone));
        suspects
    }

    /// The change in one file, if any, with its trusted stamp and the target if it is a link.
    fn load<T>(&self, suspect: &Suspect, parse: impl Fn(&Name, Text) -> T) -> Option<Loaded<T>> {
        let name = match suspect {
            Suspect::Gone(name) => return Some((Change::Gone(name.clone()), None, None)),
            _ if self.is_current(suspect.name()) => return None,
            _ => suspect.name(),
        };
        let path = self.path(name);
        let is_link = !matches!(suspect, Suspect::Listed(_)) && path.is_symlink();
        let target = is_link
            .then(|| resolve_inside(&path, &self.rules.boundary))
            .transpose();
        let link = target.as_ref().ok().cloned().flatten();
        let text =
            target.and_then(|target| read(target.as_ref().unwrap_or(&path), self.rules.max_bytes));
        let stamp = text
            .as_ref()
            .ok()
            .filter(|text| text.settled)
            .map(|text| text.stamp);
        let change = match text {
            Ok(text) => Change::Read(name.clone(), parse(name, text)),
            Err(error) if error.is_missing() && name.contains(char::REPLACEMENT_CHARACTER) => {
                Change::Unreadable(
                    name.clone(),
                    Error::invalid(&path, "its name is not valid UTF-8; rename it"),
                )
            }
            Err(error) if error.is_missing() && !path.is_symlink() => Change::Gone(name.clone()),
            Err(error) => Change::Unreadable(name.clone(), error),
        };
        Some((change, stamp, link))
    }

    fn record<T>(
        &mut self,
        change: Change<T>,
        stamp: Option<Stamp>,
        link: Option<PathBuf>,
    ) -> Change<T> {
        let (Change::Read(name, _) | Change::Unreadable(name, _) | Change::Gone(name)) = &change;
        match change {
            Change::Gone(_) => drop(self.files.remove(name)),
            _ => drop(self.files.insert(name.clone(), stamp)),
        }
        match link {
            Some(target) if self.links.get(name) != Some(&target) => {
                self.watch_target(&target);
                self.links.insert(name.clone(), target);
            }
            Some(_) => {}
            // An editor may have moved the target away to save it.
            None if matches!(change, Change::Unreadable(..)) => {}
            None => drop(self.links.remove(name)),
        }
        change
    }
}

type Loaded<T> = (Change<T>, Option<Stamp>, Option<PathBuf>);

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::time::Duration;

    use super::*;
    use crate::disk::Wake;

    #[test]
    fn a_file_is_seen_in_a_folder_that_was_reported_a_moment_ago() {
        let root = tempfile::tempdir().unwrap();
        let (wake, woken) = std::sync::mpsc::channel();
        // It holds up the watcher's thread between reporting a folder and watching it, as a busy
        // machine does.
        let wake: Wake = Arc::new(move || {
            let _ = wake.send(());
            std::thread::sleep(Duration::from_millis(100));
        });
        let mut folder = WatchedFolder::new(Rules {
            root: root.path().to_owned(),
            boundary: root.path().to_owned(),
            recursive: true,
            wanted: Arc::new(|_, _| true),
            max_bytes: 100,
            watch: true,
            wake: Some(wake),
            recheck: Duration::MAX,
            threads: 1,
        });
        let mut sees_note = || {
            folder
                .suspects()
                .unwrap()
                .iter()
                .any(|suspect| &**suspect.name() == "new/note.md")
        };
        let wait = || {
            woken
                .recv_timeout(Duration::from_secs(10))
                .expect("a change is reported")
        };
        assert!(!sees_note());
        fs::create_dir(root.path().join("new")).unwrap();
        wait();
        assert!(!sees_note());
        fs::write(root.path().join("new/note.md"), "").unwrap();
        while !sees_note() {
            wait();
        }
    }
}
