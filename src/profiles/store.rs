//! The profile folders of each workspace in use: finding a file, making one, and adding to a
//! roster.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::index::{self, Lookup, ProfileIndex};
use super::profile::{self, Profile};
use super::roster::Roster;
use super::settings::{IndexSettings, Settings};
use super::{file_name, introduced, template, unknown_senders};
use crate::disk::{self, Access, FolderLock, Text};
use crate::frontmatter::{Warning, edit};
use crate::identity::{Identity, Kind};
use crate::turn::Context;
use crate::util::caches::Caches;
use crate::util::event_loop::{self, WouldBlock};
use crate::util::log::Log;

/// Each holds a watch, of which Linux allows a user 128.
const MAX_FOLDERS: usize = 48;
/// How long an editor or git may leave a file missing or empty while it replaces it.
const SAVING: Duration = Duration::from_millis(500);

struct ProfileIndexKey {
    root: PathBuf,
    kind: Kind,
    settings: IndexSettings,
}

pub struct ProfileStore {
    open: Mutex<Caches<ProfileIndexKey, Mutex<ProfileIndex>, MAX_FOLDERS>>,
    watch: bool,
    log: Log,
}

impl ProfileStore {
    pub fn new(log: Log, watch: bool) -> Self {
        Self {
            open: Mutex::default(),
            watch,
            log,
        }
    }

    pub fn index(
        &self,
        workspace: &Path,
        settings: &Settings,
        kind: Kind,
    ) -> Arc<Mutex<ProfileIndex>> {
        if let Some(problem) = settings.folder(kind).problem(workspace) {
            self.log.warn_once(problem);
        }
        let root = settings.folder(kind).under(workspace);
        let mut open = self.open.lock();
        let is_it =
            |key: &ProfileIndexKey| key.kind == kind && key.root.as_os_str() == root.as_os_str();
        if let Some(index) = open.find(|key| is_it(key) && key.settings == settings.index) {
            return index;
        }
        open.remove(is_it);
        let rules = index::rules(&root, workspace, settings.index, self.watch);
        let index = ProfileIndex::new(kind, rules, settings.index, self.log.clone());
        open.insert(
            ProfileIndexKey {
                root,
                kind,
                settings: settings.index,
            },
            Mutex::new(index),
        )
    }

    /// The file of a person or a room. It makes none.
    pub fn find(
        &self,
        call: Context,
        settings: &Settings,
        kind: Kind,
        identity: &Identity,
    ) -> Result<Lookup, WouldBlock> {
        let shared = self.index(&call.turn.workspace, settings, kind);
        let mut index = event_loop::lock(&shared)?;
        index.refresh()?;
        index.lookup(identity)
    }

    /// `own`, and then the other ids of the person or the room.
    pub fn ids_of(
        &self,
        call: Context,
        settings: &Settings,
        kind: Kind,
        own: &Identity,
    ) -> Result<Vec<Identity>, WouldBlock> {
        let mut ids = vec![own.clone()];
        if !settings.enabled {
            return Ok(ids);
        }
        let Lookup::Found(profile) = self.find(call, settings, kind, own)? else {
            return Ok(ids);
        };
        let name = profile.path.file_name().and_then(|name| name.to_str());
        let index = self.index(&call.turn.workspace, settings, kind);
        let named = event_loop::lock(&index)?.id_by_name(name.unwrap_or_default())?;
        for id in profile.claimed.iter().cloned().chain(named) {
            if ids.contains(&id) {
                continue;
            }
            // An id that another file claims as well may be somebody else's.
            let found = self.find(call, settings, kind, &id)?;
            if matches!(found, Lookup::Found(other) if other.path == profile.path) {
                ids.push(id);
            }
        }
        Ok(ids)
    }

    /// Whether a contact's or a room's file is a link to the real path `target`.
    pub fn has_link_to(
        &self,
        call: Context,
        settings: &Settings,
        target: &Path,
    ) -> Result<bool, WouldBlock> {
        for kind in [Kind::Person, Kind::Room] {
            let shared = self.index(&call.turn.workspace, settings, kind);
            let mut index = event_loop::lock(&shared)?;
            index.refresh()?;
            if index.has_link_to(target) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The file of the turn's speaker or room, which `createOnMiss` makes if there is none.
    pub fn resolve(
        &self,
        call: Context,
        settings: &Settings,
        kind: Kind,
        identity: &Identity,
    ) -> Result<Lookup, WouldBlock> {
        let found = self.find(call, settings, kind, identity)?;
        // A chat on the main session may be a direct one that we could not tell from a room.
        let is_certain = kind == Kind::Person || call.turn.keyed;
        let is_wanted = settings.create_on_miss && is_certain && call.may_write();
        if !found.is_missing() || !is_wanted {
            return Ok(found);
        }
        event_loop::may_block()?;
        let shared = self.index(&call.turn.workspace, settings, kind);
        if !self.may_create(&shared, identity) {
            return Ok(found);
        }
        let found = lookup_after_saves(&shared, identity)?;
        if !found.is_missing() || !self.may_create(&shared, identity) {
            return Ok(found);
        }
        let name = call.turn.speaker_name.as_deref();
        let name = name.filter(|_| kind == Kind::Person);
        let created = self.create(call, settings, (kind, identity, name), Ok);
        let found = self.find(call, settings, kind, identity)?;
        let cause = match created {
            Err(error) => error.to_string(),
            Ok(false) if found.is_missing() => format!(
                "the name {} is taken, perhaps in another case; \
                 write a profile with that `id` under any other name",
                file_name::of(identity)
            ),
            Ok(_) => return Ok(found),
        };
        self.log.warn_once(format_args!(
            "cannot create a profile for {identity}: {cause}"
        ));
        Ok(found)
    }

    /// Makes the profile of `person`, who has none, and marks it as one that no owner has vouched
    /// for. `finish` adds to its text. Returns false if it has been made meanwhile, or if its name
    /// is taken.
    pub(super) fn create_unvouched(
        &self,
        call: Context,
        settings: &Settings,
        person: &Identity,
        finish: impl FnOnce(&str) -> Result<String, &'static str>,
    ) -> disk::Result<bool> {
        let workspace = &call.turn.workspace;
        let index = self.index(workspace, settings, Kind::Person);
        if !event_loop::never(|| lookup_after_saves(&index, person)).is_missing() {
            return Ok(false);
        }
        if let Some(why) = index.lock().why_no_new_file(person) {
            let folder = settings.folder(Kind::Person).under(workspace);
            return Err(disk::Error::invalid(&folder, why));
        }
        // A tool's context has no name. `doctor` reports a damaged list of senders.
        let senders = unknown_senders::list(&call.config.places).unwrap_or_default();
        let sender = senders.iter().find(|sender| sender.id == person.as_str());
        let name = sender.and_then(|sender| sender.name.as_deref());
        let is_owner = call.config.household.is_owner(person);
        let made = self.create(
            call,
            settings,
            (Kind::Person, person, name),
            |text| match is_owner {
                true => finish(&text),
                false => finish(&introduced::set(&text, false)),
            },
        );
        event_loop::never(|| index.lock().rescan());
        made
    }

    /// Whether no owner has vouched for `person`: by the config, a circle or a profile.
    pub fn is_stranger(
        &self,
        call: Context,
        settings: &Settings,
        person: &Identity,
    ) -> Result<bool, WouldBlock> {
        let ids = self.ids_of(call, settings, Kind::Person, person)?;
        if let Lookup::Found(profile) = self.find(call, settings, Kind::Person, person)? {
            let is_named_after = |id: &Identity| profile.path.ends_with(file_name::of(id));
            let may_be_on_miss = settings.create_on_miss
                && ids.iter().any(is_named_after)
                && introduced::read(profile.whole.as_str()) != Some(true);
            if profile.is_introduced && !may_be_on_miss {
                return Ok(false);
            }
        }
        Ok(!ids.iter().any(|id| call.config.names_person(id)))
    }

    /// Logs why not.
    fn may_create(&self, index: &Mutex<ProfileIndex>, identity: &Identity) -> bool {
        let Some(why) = index.lock().why_no_new_file(identity) else {
            return true;
        };
        self.log
            .warn_once(format_args!("createOnMiss creates nothing: {why}"));
        false
    }

    /// Adds `person` to the room's roster, unless they are in it.
    pub fn add_to_roster(
        &self,
        room: &Profile,
        channel: &str,
        person: &Identity,
    ) -> Result<(), WouldBlock> {
        if room.roster(channel)?.has(person) {
            return Ok(());
        }
        event_loop::may_block()?;
        let add = |text: &str| {
            let roster = Roster::read(text, channel);
            (!roster.has(person))
                .then(|| edit::add(text, Roster::KEY, roster.entry(person)))
                .transpose()
        };
        if let Err(error) = disk::edit(&room.path, profile::MAX_BYTES, add) {
            self.log
                .warn_once(format_args!("cannot add to the roster of {error}"));
        }
        Ok(())
    }

    /// Returns false if the file's name is taken.
    fn create(
        &self,
        call: Context,
        settings: &Settings,
        (kind, identity, person_name): (Kind, &Identity, Option<&str>),
        finish: impl FnOnce(String) -> Result<String, &'static str>,
    ) -> disk::Result<bool> {
        let workspace = &call.turn.workspace;
        let folder = settings.folder(kind).under(workspace);
        let name = file_name::of(identity);
        if name.len() > file_name::MAX_BYTES {
            let cause = format!(
                "the file name would be too long, over {} bytes; write a profile with that `id`",
                file_name::MAX_BYTES
            );
            return Err(disk::Error::invalid(&folder, cause));
        }
        let date = call.clock.today().to_string();
        let values = template::Values {
            identity,
            kind,
            name: person_name,
            date: &date,
        };
        let text = self
            .new_file(workspace, settings, &values)
            .map_err(|cause| disk::Error::invalid(&folder.join(&name), cause))?;
        let text =
            finish(text).map_err(|cause| disk::Error::invalid(&folder.join(&name), cause))?;
        disk::create_folder(&folder, Access::Usual)?;
        let lock = FolderLock::acquire(&disk::resolve_inside(&folder, workspace)?)?;
        lock.create(&name, text.as_bytes(), Access::Usual)
    }

    /// What `createOnMiss` writes: the workspace's template if it can be used, or else a minimal
    /// profile.
    pub fn new_file(
        &self,
        workspace: &Path,
        settings: &Settings,
        values: &template::Values,
    ) -> Result<String, Warning> {
        let place = settings.template(values.kind);
        if let Some(problem) = place.problem(workspace) {
            self.log.warn_once(problem);
        }
        let path = place.under(workspace);
        let from_file = disk::resolve_inside(&path, workspace)
            .and_then(|real| disk::read(&real, profile::MAX_BYTES));
        let rendered = from_file.and_then(|file| match file.lossy {
            true => Err(disk::Error::invalid(&path, Text::LOSSY)),
            false => template::render(&file.text, values)
                .map_err(|cause| disk::Error::invalid(&path, cause)),
        });
        rendered.or_else(|error| {
            if !error.is_missing() || place.chosen.is_some() {
                self.log.warn_once(format_args!(
                    "new profiles are minimal, because of the template {error}"
                ));
            }
            template::render(template::MINIMAL, values)
        })
    }
}

/// Looks on the disk itself, and waits for a file that went a moment ago. An alias that was just
/// saved would collide with a new file, and so would a profile that is being saved.
fn lookup_after_saves(
    index: &Mutex<ProfileIndex>,
    identity: &Identity,
) -> Result<Lookup, WouldBlock> {
    let look = || {
        let mut index = event_loop::lock(index)?;
        index.rescan()?;
        index.lookup(identity)
    };
    let mut found = look()?;
    let missing_since = index.lock().missing_since(identity);
    while found.is_missing() && missing_since.is_some_and(|since| since.elapsed() < SAVING) {
        disk::sleep(SAVING / 20);
        found = look()?;
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::{Config, HostPaths};

    #[test]
    fn the_49th_folder_takes_the_place_of_the_least_recently_used() {
        let store = ProfileStore::new(Log::default(), false);
        let settings = Settings::read(&Config::new(serde_json::json!({}), HostPaths::current()));
        let open = |n: usize| store.index(Path::new(&n.to_string()), &settings, Kind::Person);
        let first: Vec<_> = (0..48).map(|n| Arc::downgrade(&open(n))).collect();
        open(0);
        open(48);
        let is_kept = |n: &usize| std::ptr::eq(first[*n].as_ptr(), Arc::as_ptr(&open(*n)));
        assert!((2..48).chain([0]).all(|n| is_kept(&n)) && !is_kept(&1));
    }
}
