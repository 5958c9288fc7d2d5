//! The profile folders of each workspace in use: finding a file, making one, and adding to a
//! roster.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::index::{self, Lookup, ProfileIndex};
use super::profile::{self, Profile, Roster};
use super::settings::{IndexSettings, Settings};
use super::{file_name, template};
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

struct Key {
    root: PathBuf,
    kind: Kind,
    settings: IndexSettings,
}

pub struct Store {
    open: Mutex<Caches<Key, Mutex<ProfileIndex>, MAX_FOLDERS>>,
    watch: bool,
    log: Log,
}

impl Store {
    pub fn new(log: Log, watch: bool) -> Self {
        Self {
            open: Mutex::default(),
            watch,
            log,
        }
    }

    pub fn directory(
        &self,
        workspace: &Path,
        settings: &Settings,
        kind: Kind,
    ) -> Arc<Mutex<ProfileIndex>> {
        settings
            .folder(kind)
            .problem(workspace)
            .into_iter()
            .for_each(|problem| self.log.warn_once(problem));
        let root = settings.folder(kind).under(workspace);
        let mut open = self.open.lock();
        let is_it = |key: &Key| key.kind == kind && key.root.as_os_str() == root.as_os_str();
        if let Some(directory) = open.find(|key| is_it(key) && key.settings == settings.index) {
            return directory;
        }
        open.remove(is_it);
        let rules = index::rules(&root, workspace, settings.index, self.watch);
        let directory = ProfileIndex::new(kind, rules, settings.index, self.log.clone());
        open.insert(
            Key {
                root,
                kind,
                settings: settings.index,
            },
            Mutex::new(directory),
        )
    }

    /// The file of the turn's speaker or room, which `createOnMiss` makes if there is none.
    pub fn resolve(
        &self,
        call: Context,
        settings: &Settings,
        kind: Kind,
        identity: &Identity,
    ) -> Result<Lookup, WouldBlock> {
        let shared = self.directory(&call.turn.workspace, settings, kind);
        let look = |rescan: bool| {
            let mut directory = event_loop::lock(&shared)?;
            if rescan {
                directory.rescan()
            } else {
                directory.refresh()
            }?;
            directory.lookup(identity)
        };
        let found = look(false)?;
        // A chat on the main session may be a direct one that we could not tell from a room.
        let is_certain = kind == Kind::Person || call.turn.keyed;
        if !(matches!(found, Lookup::Missing)
            && settings.create_on_miss
            && is_certain
            && call.may_write())
        {
            return Ok(found);
        }
        let may_create = || {
            let why_not = event_loop::lock(&shared)?.why_no_new_file(identity);
            Ok(why_not
                .inspect(|why| {
                    self.log
                        .warn_once(format_args!("createOnMiss creates nothing: {why}"))
                })
                .is_none())
        };
        if !may_create()? {
            return Ok(found);
        }
        // An alias saved a moment ago would collide with the new file, and so would a profile that
        // is being saved.
        let mut found = look(true)?;
        let missing_since = shared.lock().missing_since(identity);
        while matches!(found, Lookup::Missing)
            && missing_since.is_some_and(|since| since.elapsed() < SAVING)
        {
            std::thread::sleep(SAVING / 20);
            found = look(true)?;
        }
        if !matches!(found, Lookup::Missing) || !may_create()? {
            return Ok(found);
        }
        let created = self.create(call, settings, kind, identity);
        let found = look(false)?;
        match created {
            Err(error) => self.log.warn_once(format_args!("cannot create a profile for {identity}: {error}")),
            Ok(false) if matches!(found, Lookup::Missing) => self.log.warn_once(format_args!(
                "cannot create a profile for {identity}: the name {} is taken, perhaps in another case; \
                 write a profile with that `id` under any other name",
                file_name::of(identity)
            )),
            _ => {}
        }
        Ok(found)
    }

    /// Adds `person` to the room's roster, unless they are in it.
    pub fn enrol(
        &self,
        _call: Context,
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
        kind: Kind,
        identity: &Identity,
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
        let person_name = call
            .turn
            .speaker_name
            .as_deref()
            .filter(|_| kind == Kind::Person);
        let values = template::Values {
            identity,
            kind,
            name: person_name,
            date: &date,
        };
        let text = self
            .new_file(workspace, settings, &values)
            .map_err(|cause| disk::Error::invalid(&folder.join(&name), cause))?;
        disk::create_folder(&folder, Access::Usual)?;
        FolderLock::acquire(&disk::resolve_inside(&folder, workspace)?)?.create(
            &name,
            text.as_bytes(),
            Access::Usual,
        )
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
        place
            .problem(workspace)
            .into_iter()
            .for_each(|problem| self.log.warn_once(problem));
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::{Config, HostPaths};

    #[test]
    fn the_49th_folder_takes_the_place_of_the_least_recently_used() {
        let store = Store::new(Log::default(), false);
        let settings = Settings::read(&Config::new(serde_json::json!({}), HostPaths::current()));
        let open = |n: usize| store.directory(Path::new(&n.to_string()), &settings, Kind::Person);
        let first: Vec<_> = (0..48).map(|n| Arc::downgrade(&open(n))).collect();
        open(0);
        open(48);
        let is_kept = |n: &usize| std::ptr::eq(first[*n].as_ptr(), Arc::as_ptr(&open(*n)));
        assert!((2..48).chain([0]).all(|n| is_kept(&n)) && !is_kept(&1));
    }
}
