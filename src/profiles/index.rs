//! The index of one folder of contacts or rooms: which file, if any, is an identity's.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use foldhash::HashMap;

use super::indexed_file::{Damaged, IndexedFile, START_BYTES};
use super::profile::{self, Profile};
use super::settings::IndexSettings;
use super::{claims, file_name};
use crate::disk::{self, Change, Name, Rules, Suspect, WatchedFolder};
use crate::identity::{Identity, Kind};
use crate::util::event_loop::{self, WouldBlock};
use crate::util::log::Log;
use crate::util::recent::Recent;

pub enum Lookup {
    Found(Arc<Profile>),
    /// Several files claim it, in order of name.
    Collision(Vec<PathBuf>),
    Unreadable(disk::Error),
    Missing,
}

impl Lookup {
    pub fn is_missing(&self) -> bool {
        matches!(self, Self::Missing)
    }
}

pub struct ProfileIndex {
    kind: Kind,
    settings: IndexSettings,
    folder: WatchedFolder,
    /// Whether every file is read for its claims. If not, only exact names resolve.
    indexed: bool,
    files: HashMap<Name, IndexedFile>,
    claimants: HashMap<Identity, Vec<Name>>,
    damaged: HashMap<Name, Damaged>,
    /// When each file was last seen to go, and each id to leave a file. Both stand under their file
    /// name in lower case.
    left: Recent<String, Instant>,
    /// The names that are not in lower case, under that form.
    mixed_case: HashMap<String, Vec<Name>>,
    /// Whether a miss since the last `refresh` has already looked for new files.
    looked_for_new: bool,
    generation: u64,
    log: Log,
}

pub fn rules(root: &Path, workspace: &Path, settings: IndexSettings, watch: bool) -> Rules {
    Rules {
        root: root.to_owned(),
        boundary: workspace.to_owned(),
        recursive: false,
        wanted: Arc::new(|name, _| file_name::is_indexed(name)),
        max_bytes: profile::MAX_BYTES,
        watch,
        wake: None,
        recheck: settings.ttl,
        threads: settings.threads,
    }
}

impl ProfileIndex {
    pub fn new(kind: Kind, rules: Rules, settings: IndexSettings, log: Log) -> Self {
        Self {
            kind,
            settings,
            folder: WatchedFolder::new(rules),
            indexed: settings.enabled,
            files: HashMap::default(),
            claimants: HashMap::default(),
            damaged: HashMap::default(),
            left: Recent::default(),
            mixed_case: HashMap::default(),
            looked_for_new: false,
            generation: 0,
            log,
        }
    }

    /// Takes in what changed on disk. Call it once before a turn's lookups.
    pub fn refresh(&mut self) -> Result<(), WouldBlock> {
        self.looked_for_new = false;
        let suspects = self.folder.suspects()?;
        if self.take_in(&suspects) {
            Ok(())
        } else {
            self.rescan()
        }
    }

    /// As `refresh`, but trusting no watch.
    pub fn rescan(&mut self) -> Result<(), WouldBlock> {
        self.folder.suspect_all();
        event_loop::may_block()?;
        self.indexed = self.settings.enabled;
        self.refresh()
    }

    pub fn lookup(&mut self, identity: &Identity) -> Result<Lookup, WouldBlock> {
        let found = self.find(identity)?;
        if !found.is_missing()
            || std::mem::replace(&mut self.looked_for_new, true)
            || !self.folder.may_have_new_names()
        {
            return Ok(found);
        }
        event_loop::may_block()?;
        let suspects = self.folder.new_names();
        if !self.take_in(&suspects) {
            self.rescan()?;
        }
        self.find(identity)
    }

    /// Why a miss does not prove that no file claims the identity, or its file cannot be made.
    pub fn why_no_new_file(&self, identity: &Identity) -> Option<String> {
        if let Some(name) = self.named_after(identity).first() {
            let file = self.folder.path(name);
            return Some(format!(
                "{} has the name for {identity}, but claims another id; rename it",
                file.display()
            ));
        }
        let root = self.folder.root().display();
        let value = identity.value().to_lowercase();
        let is_full = self.folder.names().len() >= self.settings.max_files;
        let damaged = self.damaged.iter().find_map(|(name, damaged)| {
            let fault = match damaged {
                Damaged::Starts(text) => text.contains(&value).then_some("is damaged")?,
                Damaged::Unopened => "cannot be opened",
            };
            Some(format!(
                "{} {fault}, and may be {identity}'s",
                self.folder.path(name).display()
            ))
        });
        let full = is_full.then(|| format!("{root} holds identityResolution.maxFiles files"));
        self.folder
            .error
            .as_ref()
            .map(ToString::to_string)
            .or(full)
            .or(damaged)
    }

    /// When the file of an identity that is now missing was found to be gone, or to claim it no
    /// longer.
    pub fn missing_since(&mut self, identity: &Identity) -> Option<Instant> {
        self.left
            .get(&file_name::of(identity).to_lowercase())
            .copied()
    }

    pub fn has_link_to(&self, target: &Path) -> bool {
        self.folder.has_link_to(target)
    }

    /// The id that the file `name` has by its name alone.
    pub fn id_by_name(&mut self, name: &str) -> Result<Option<Identity>, WouldBlock> {
        let Some(id) = file_name::identity(name, self.kind) else {
            return Ok(None);
        };
        if !self.indexed {
            // Only a lookup reads the file.
            self.find(&id)?;
        }
        let is_claimed = self.indexed && self.claimants.contains_key(&id);
        Ok((!is_claimed && self.may_be_for(name, &id)).then_some(id))
    }

    /// It grows whenever an indexed file is found to have changed.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// Each indexed file, and the ids that it claims.
    pub fn claims(&self) -> impl Iterator<Item = (&Name, &[Identity])> {
        self.folder.names().map(|name| {
            (
                name,
                self.files
                    .get(name)
                    .map_or(&[][..], |file| &file.claims.ids),
            )
        })
    }

    /// Returns false if the folder has shrunk below its bound, so that it needs indexing afresh.
    fn take_in(&mut self, suspects: &[Suspect]) -> bool {
        for error in self.folder.error.iter().chain(&self.folder.unwatched) {
            self.log.warn_once(error);
        }
        for suspect in suspects {
            self.note_spelling(suspect.name());
        }
        let fits = self.folder.names().len() <= self.settings.max_files;
        if !(self.indexed && fits) {
            // What is not reloaded now is read afresh when it is next needed.
            for suspect in suspects {
                self.drop_file(suspect.name());
                self.folder.forget(suspect.name());
            }
        }
        match (self.settings.enabled, fits) {
            (true, true) if self.indexed => self.reload(suspects, false),
            (true, true) => return false,
            (true, false) => {
                self.indexed = false;
                self.log.warn_once(format_args!(
                    "{} holds more than {} profiles, so only exact file names resolve; \
                     raise identityResolution.maxFiles",
                    self.folder.root().display(),
                    self.settings.max_files
                ));
            }
            (false, _) => {}
        }
        true
    }

    /// Keeps `mixed_case` true for a name that has come or gone.
    fn note_spelling(&mut self, name: &Name) {
        if name.contains(char::is_uppercase) {
            let names = self.mixed_case.entry(name.to_lowercase()).or_default();
            names.retain(|known| known != name);
            names.extend(self.folder.get(name).cloned());
        }
    }

    /// The watch can be late, so each file that the answer rests on is checked on disk.
    fn find(&mut self, identity: &Identity) -> Result<Lookup, WouldBlock> {
        let mut checked: Vec<Name> = Vec::new();
        let mut names = loop {
            let names = self.candidates(identity);
            let is_held = |name: &Name| {
                self.files
                    .get(name)
                    .is_some_and(|file| file.profile.is_some())
            };
            let is_stale = |name: &&Name| {
                !checked.contains(name) && (!is_held(name) || !self.folder.is_current(name))
            };
            let Some(stale) = names.iter().find(is_stale) else {
                break names;
            };
            event_loop::may_block()?;
            self.generation += u64::from(!self.folder.is_current(stale));
            self.folder.forget(stale);
            self.reload(&[Suspect::Present(stale.clone())], true);
            checked.push(stale.clone());
        };
        for name in names.extract_if(.., |name| !self.may_be_for(name, identity)) {
            self.log_refusal(&name, identity);
        }
        if names.len() > 1 {
            names.sort();
            let mut paths = names.iter().map(|name| self.folder.path(name)).collect();
            drop_second_names(&mut paths);
            if paths.len() > 1 {
                return Ok(Lookup::Collision(paths));
            }
        }
        let profile = names
            .first()
            .and_then(|name| self.files.get(name)?.profile.clone());
        Ok(profile.map_or(Lookup::Missing, |profile| {
            profile.map_or_else(Lookup::Unreadable, Lookup::Found)
        }))
    }

    /// The files that claim `identity`, or else those that have its name.
    fn candidates(&self, identity: &Identity) -> Vec<Name> {
        if let Some(names) = self.claimants.get(identity).filter(|_| self.indexed) {
            return names.clone();
        }
        self.named_after(identity)
    }

    /// False if what the file claims shows that it is somebody else's.
    fn may_be_for(&self, name: &str, identity: &Identity) -> bool {
        self.files
            .get(name)
            .is_none_or(|file| file.claims.leave_name_to(identity, self.kind))
    }

    /// Reading the file has reported a name that looks like an id. That `irc-bob.md` is one shows
    /// only when `irc:bob` comes.
    fn log_refusal(&self, name: &str, identity: &Identity) {
        let is_reported = |file: &IndexedFile| file.claims.id_in_name(name, self.kind).is_some();
        if !self.files.get(name).is_some_and(is_reported) {
            let path = self.folder.path(name);
            let cause = claims::not_by_name("another id", identity);
            self.log
                .warn_once(format_args!("{}: {cause}", path.display()));
        }
    }

    fn named_after(&self, identity: &Identity) -> Vec<Name> {
        let spellings = identity.spellings();
        spellings.flat_map(|id| self.named_exactly(&id)).collect()
    }

    fn named_exactly(&self, identity: &Identity) -> Vec<Name> {
        let exact = file_name::of(identity);
        let lower = exact.to_lowercase();
        let spellings = self
            .mixed_case
            .get(&lower)
            .into_iter()
            .flatten()
            .filter_map(|name| self.folder.get(name));
        let named = self.folder.get(&lower).into_iter().chain(spellings);
        named
            .filter(|name| file_name::matches(name, &exact, identity, self.kind))
            .cloned()
            .collect()
    }

    fn reload(&mut self, suspects: &[Suspect], keep_text: bool) {
        let root = self.folder.root().to_owned();
        let changes = self.folder.reload(suspects, |name, text| {
            IndexedFile::read(&root, name, &text, self.kind, keep_text, &self.log)
        });
        // A file whose text is wanted is read whether or not it has changed.
        self.generation += u64::from(!changes.is_empty() && !keep_text);
        self.files
            .reserve(changes.len().saturating_sub(self.files.len()));
        self.claimants
            .reserve(changes.len().saturating_sub(self.claimants.len()));
        for change in changes {
            match change {
                Change::Read(name, file) => self.put_file(name, file),
                Change::Gone(name) => self.drop_file(&name),
                Change::Unreadable(name, error) => self.put_unreadable(name, error),
            }
        }
    }

    /// It is still that person's file. A miss would make them a second one, and the two would
    /// collide.
    fn put_unreadable(&mut self, name: Name, error: disk::Error) {
        self.log.warn_once(&error);
        let known = self.files.get(&name);
        let claims = known.map(|file| file.claims.clone()).unwrap_or_default();
        let damaged = claims.ids.is_empty().then(|| self.peek(&name)).flatten();
        let file = IndexedFile {
            claims,
            damaged,
            profile: Some(Err(error)),
        };
        self.put_file(name, file);
    }

    /// What can be told of a file that has never been read. `None` for what is no profile at all,
    /// such as a FIFO.
    fn peek(&self, name: &str) -> Option<Damaged> {
        match self.folder.peek(name, START_BYTES) {
            // Without its NUL bytes, UTF-16 shows an id too.
            Ok(start) => Some(Damaged::Starts(
                String::from_utf8_lossy(&start)
                    .replace('\0', "")
                    .to_lowercase(),
            )),
            Err(error) => (!error.is_invalid() && self.folder.path(name).is_file())
                .then_some(Damaged::Unopened),
        }
    }

    fn put_file(&mut self, name: Name, mut file: IndexedFile) {
        self.drop_file(&name);
        self.damaged
            .extend(file.damaged.take().map(|damaged| (name.clone(), damaged)));
        for identity in &file.claims.ids {
            self.claimants
                .entry(identity.clone())
                .or_default()
                .push(name.clone());
        }
        self.files.insert(name, file);
    }

    fn drop_file(&mut self, name: &Name) {
        let Some(file) = self.files.remove(name) else {
            return;
        };
        self.damaged.remove(name);
        self.left.insert(name.to_lowercase(), Instant::now());
        for identity in file.claims.ids {
            let Some(names) = self.claimants.get_mut(&identity) else {
                continue;
            };
            names.retain(|claimant| claimant != name);
            if names.is_empty() {
                self.claimants.remove(&identity);
                self.left
                    .insert(file_name::of(&identity).to_lowercase(), Instant::now());
            }
        }
    }
}

/// A link and its target are one file, and so no collision.
pub fn drop_second_names(paths: &mut Vec<PathBuf>) {
    let mut seen = foldhash::HashSet::default();
    if paths.len() > 1 {
        paths.retain(|path| dunce::canonicalize(path).map_or(true, |real| seen.insert(real)));
    }
}
