//! Everybody in one workspace, for commands: which file is whose, who is in which room, and edits
//! to either.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::claims::Claims;
use super::facts::shared;
use super::index::Lookup;
use super::profile;
use super::roster::Roster;
use super::settings::Settings;
use super::store::ProfileStore;
use super::{file_name, introduced, template};
use crate::disk::{self, At};
use crate::frontmatter::{Frontmatter, Item, Warning, edit};
use crate::host::{HostPaths, Store};
use crate::identity::{Identity, Kind};
use crate::util::event_loop;
use crate::util::text::{self, Line};

const ALIASES: &str = "identities";

/// Its text names files, so it is for an owner's eyes.
#[derive(Debug, thiserror::Error)]
#[error("several files claim {id}: {files}; take it out of all but one")]
pub struct Collision {
    id: Identity,
    files: String,
}

/// The one among the `files` that claim `id`, if there is any.
pub fn only_file(id: &Identity, files: &[PathBuf]) -> Result<Option<PathBuf>, Collision> {
    if files.len() > 1 {
        let names = Vec::from_iter(files.iter().map(|file| file.to_string_lossy()));
        return Err(Collision {
            id: id.clone(),
            files: names.join(", "),
        });
    }
    Ok(files.first().cloned())
}

pub struct ProfileAdmin<'a> {
    pub store: &'a ProfileStore,
    pub settings: &'a Settings,
    pub workspace: &'a Path,
}

pub struct Room {
    pub id: Identity,
    pub file: PathBuf,
    pub members: Vec<Identity>,
}

impl ProfileAdmin<'_> {
    /// Each file, and the ids that it claims or that it has by its name.
    pub fn files(&self, kind: Kind) -> BTreeMap<PathBuf, Vec<Identity>> {
        let shared = self.store.index(self.workspace, self.settings, kind);
        let mut index = shared.lock();
        // A command has no watch, and may have written a file itself a moment ago.
        event_loop::never(|| index.rescan());
        let folder = self.settings.folder(kind).under(self.workspace);
        let claimed: Vec<_> = index
            .claims()
            .map(|(name, ids)| (name.clone(), ids.to_vec()))
            .collect();
        let with_name = |(name, mut ids): (disk::Name, Vec<Identity>)| {
            let named = event_loop::never(|| index.id_by_name(&name));
            ids.extend(named.filter(|id| !ids.contains(id)));
            (folder.join(&*name), ids)
        };
        claimed.into_iter().map(with_name).collect()
    }

    /// The id that `file` has by its name alone, and would lose by claiming `alias`. It may be
    /// `known`, one of the file's ids.
    pub fn id_at_risk(&self, file: &Path, known: &Identity, alias: &Identity) -> Option<Identity> {
        let name = file.file_name()?.to_str()?;
        let named = file_name::identity(name, Kind::Person).unwrap_or_else(|| known.clone());
        let mut claims = claims_in(file)?;
        claims.ids.push(alias.clone());
        let is_lost = !claims.leave_name_to(&named, Kind::Person);
        (is_lost && self.files_of(&named) == [file]).then_some(named)
    }

    /// The rooms whose files can be read.
    pub fn rooms(&self) -> Vec<Room> {
        let read = |(file, ids): (PathBuf, Vec<Identity>)| {
            let id = ids.into_iter().next()?;
            let text = disk::read(&file, profile::MAX_BYTES).ok()?.text;
            let members = Roster::read(&text, id.channel())
                .members
                .into_iter()
                .map(|member| member.id)
                .collect();
            Some(Room { id, file, members })
        };
        self.files(Kind::Room)
            .into_iter()
            .filter_map(read)
            .collect()
    }

    /// The files that are `person`'s: none, one, or several in a collision.
    pub fn files_of(&self, person: &Identity) -> Vec<PathBuf> {
        self.files_with(Kind::Person, person)
    }

    /// As `files_of`, for a person or a room.
    pub fn files_with(&self, kind: Kind, id: &Identity) -> Vec<PathBuf> {
        let shared = self.store.index(self.workspace, self.settings, kind);
        let look = || {
            let mut index = shared.lock();
            index.refresh()?;
            index.lookup(id)
        };
        match event_loop::never(look) {
            Lookup::Found(profile) => vec![profile.path.to_path_buf()],
            Lookup::Collision(paths) => paths,
            Lookup::Unreadable(error) => vec![error.path],
            Lookup::Missing => Vec::new(),
        }
    }

    /// As `files_of`, but an unedited `createOnMiss` file gives way to any other.
    pub fn files_but_stubs(&self, person: &Identity) -> Vec<PathBuf> {
        let mut files = self.files_of(person);
        if files.len() > 1 {
            files.retain(|file| !self.is_stub(file, person));
        }
        files
    }

    /// Whether `file` is just what `createOnMiss` writes for `person`, under some name and on some
    /// day.
    pub fn is_stub(&self, file: &Path, person: &Identity) -> bool {
        self.is_stub_after(file, person, str::to_owned)
    }

    /// Whether `file` is such a stub, but for the facts that it has been given and for a link that
    /// has been undone.
    pub fn holds_only_facts(&self, file: &Path, person: &Identity) -> bool {
        let never_linked = |text: &str| without_empty_aliases(&introduced::as_first_made(text));
        self.is_stub(file, person)
            || self.is_stub_after(file, person, introduced::as_first_made)
            || self.is_stub_after(file, person, never_linked)
    }

    /// Whether all in `file` that is not the template's is the ids of `person` and their own facts.
    pub fn holds_nothing_of_an_owner(&self, file: &Path, person: &Identity) -> bool {
        let without_aliases = |text: &str| {
            let emptied = edit::remove(text, ALIASES, |_| true).unwrap_or_default();
            without_empty_aliases(&introduced::as_first_made(&emptied))
        };
        let has_own_facts_only =
            |file: disk::Text| !shared::facts(&file.text).iter().any(|it| it.is_from_owner);
        disk::read(file, profile::MAX_BYTES).is_ok_and(has_own_facts_only)
            && (self.holds_only_facts(file, person)
                || self.is_stub_after(file, person, without_aliases))
    }

    /// Whether the gateway made `file`, and no owner has said since whose it is. Its name is then
    /// the sender's own choice.
    pub fn is_unvouched(&self, file: &Path, person: &Identity) -> bool {
        let is_marked = |file: disk::Text| introduced::read(&file.text) == Some(false);
        self.holds_only_facts(file, person)
            || disk::read(file, profile::MAX_BYTES).is_ok_and(is_marked)
    }

    /// Takes in what has just been written, of which the watch may not have told yet.
    pub fn rescan(&self) {
        let shared = self
            .store
            .index(self.workspace, self.settings, Kind::Person);
        event_loop::never(|| shared.lock().rescan());
    }

    fn is_stub_after(&self, file: &Path, person: &Identity, change: fn(&str) -> String) -> bool {
        let is_named = file
            .file_name()
            .is_some_and(|name| *name == *file_name::of(person));
        let Some(text) = disk::read(file, profile::MAX_BYTES)
            .ok()
            .filter(|_| is_named)
            .map(|file| change(&file.text))
        else {
            return false;
        };
        let from_template = |values: &template::Values| {
            self.store
                .new_file(self.workspace, self.settings, values)
                .ok()
        };
        template::could_render(&text, person, from_template)
            || template::could_render(&text, person, |values| {
                template::render(template::MINIMAL, values).ok()
            })
    }
}

/// What a person's file claims, read anew. `None` if it cannot be read.
pub(crate) fn claims_in(file: &Path) -> Option<Claims> {
    let text = disk::read(file, profile::MAX_BYTES).ok()?.text;
    Some(Claims::read(&Frontmatter::parse(&text), Kind::Person))
}

/// Moves a profile out of the workspace, and returns where to. Each link to it in its folder goes
/// too.
pub fn move_out(file: &Path, places: &HostPaths) -> disk::Result<PathBuf> {
    let real = dunce::canonicalize(file).at(file)?;
    let names = disk::list(&file.with_file_name(""))?.map(|entry| entry.path());
    let leads_there = |name: &PathBuf| {
        name.is_symlink() && dunce::canonicalize(name).is_ok_and(|end| end == real)
    };
    let links: Vec<_> = names.filter(leads_there).collect();
    let moved = disk::move_aside(file, &Store::Removed.folder(places))?;
    for link in &links {
        disk::optional(disk::remove_file(link))?;
    }
    Ok(moved)
}

pub fn add_alias(file: &Path, alias: &Identity) -> disk::Result<bool> {
    disk::edit(file, profile::MAX_BYTES, |text| {
        (!has_alias_in(text, alias))
            .then(|| edit::add(text, ALIASES, alias.as_str()))
            .transpose()
    })
}

pub fn remove_alias(file: &Path, alias: &Identity) -> disk::Result<bool> {
    remove(file, ALIASES, |item| {
        item.ids().map(|id| is_alias(id, alias)).collect()
    })
}

pub fn has_alias(file: &Path, alias: &Identity) -> bool {
    disk::read(file, profile::MAX_BYTES).is_ok_and(|file| has_alias_in(&file.text, alias))
}

pub fn remove_members(room: &Room, people: &[Identity]) -> disk::Result<bool> {
    remove(&room.file, Roster::KEY, |item| {
        Roster::named(item, room.id.channel())
            .map(|(id, _)| id.is_ok_and(|id| people.contains(&id)))
            .collect()
    })
}

/// `unwanted` answers for each id in an entry.
fn remove(file: &Path, key: &str, unwanted: impl Fn(&Item) -> Vec<bool>) -> disk::Result<bool> {
    let holds = |item: &Item, answer| unwanted(item).contains(&answer);
    disk::edit(file, profile::MAX_BYTES, |text| {
        if let Some(item) = Frontmatter::parse(text)
            .list(key)
            .items
            .iter()
            .find(|item| holds(item, true) && holds(item, false))
        {
            return Err(Warning::new(
                item.line,
                "this entry holds other ids too; write one a line",
            ));
        }
        edit::remove(text, key, |item| holds(item, true)).map(|new| (new != text).then_some(new))
    })
}

/// Taking the last alias out leaves its key behind.
fn without_empty_aliases(profile: &str) -> String {
    let frontmatter = Frontmatter::parse(profile);
    let is_key = |line: &Line| {
        line.start < frontmatter.body_start() && line.text.strip_suffix(':') == Some(ALIASES)
    };
    match text::lines(profile).find(is_key) {
        Some(key) if frontmatter.list(ALIASES).items.is_empty() => {
            [&profile[..key.start], &profile[key.next..]].concat()
        }
        _ => profile.to_owned(),
    }
}

fn has_alias_in(text: &str, alias: &Identity) -> bool {
    Frontmatter::parse(text)
        .list(ALIASES)
        .items
        .iter()
        .flat_map(Item::ids)
        .any(|id| is_alias(id, alias))
}

fn is_alias(id: &str, alias: &Identity) -> bool {
    Identity::parse(Kind::Person, id).as_ref() == Ok(alias)
}
