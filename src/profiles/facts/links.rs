//! Which ids get each other's private facts. A profile cannot say that alone, because the agent can
//! edit profiles.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::private;
use crate::disk::{self, Access, CachedFile, FolderLock, Text, record_file};
use crate::host::HostPaths;
use crate::identity::{Identity, Kind};
use crate::util::event_loop::{self, WouldBlock};

const MAX_BYTES: u64 = 2 << 20;

/// The ids of each person who has several. No id stands twice.
type Groups = Vec<Vec<Identity>>;

#[derive(Default)]
pub struct Links(Mutex<Option<CachedFile<disk::Result<Arc<Groups>>>>>);

impl Links {
    /// As `group_of`, from memory while the file stays the same.
    pub fn get(
        &self,
        places: &HostPaths,
        id: &Identity,
    ) -> Result<disk::Result<Vec<Identity>>, WouldBlock> {
        let path = path(places);
        if !path.try_exists().unwrap_or(true) {
            return Ok(Ok(Vec::new()));
        }
        let mut held = event_loop::lock(&self.0)?;
        held.take_if(|cached| cached.path() != path);
        let cached = held.get_or_insert_with(|| CachedFile::new(path.clone(), MAX_BYTES));
        let groups = cached.get(|file| parse(&path, file).map(Arc::new))?;
        Ok(groups.clone().map(|groups| find(&groups, id)))
    }
}

pub fn fault(places: &HostPaths) -> Option<disk::Error> {
    read(&path(places)).err()
}

fn path(places: &HostPaths) -> PathBuf {
    private::folder(places).join("links.json")
}

/// `id` and all that are linked to it, or none if none is.
pub fn group_of(places: &HostPaths, id: &Identity) -> disk::Result<Vec<Identity>> {
    Ok(find(&read(&path(places))?, id))
}

/// Links `ids` to each other, and to no others. Returns whether that is a change.
pub fn join(places: &HostPaths, ids: &[Identity]) -> disk::Result<bool> {
    let mut group = ids.to_vec();
    group.sort();
    group.dedup();
    change(places, |groups| {
        if !groups.contains(&group) {
            take_out(groups, ids);
            groups.push(group);
        }
    })
}

/// Each of `ids` is left with the facts that it gave. Returns whether any was linked.
pub fn separate(places: &HostPaths, ids: &[Identity]) -> disk::Result<bool> {
    if !path(places).exists() {
        return Ok(false);
    }
    change(places, |groups| take_out(groups, ids))
}

fn find(groups: &Groups, id: &Identity) -> Vec<Identity> {
    let group = groups.iter().find(|group| group.contains(id));
    group.cloned().unwrap_or_default()
}

fn take_out(groups: &mut Groups, ids: &[Identity]) {
    for group in groups {
        group.retain(|id| !ids.contains(id));
    }
}

fn change(places: &HostPaths, change: impl FnOnce(&mut Groups)) -> disk::Result<bool> {
    let folder = private::folder(places);
    disk::create_folder(&folder, Access::OwnerOnly)?;
    let lock = FolderLock::acquire(&folder)?;
    let path = path(places);
    let old = read(&path)?;
    let mut new = old.clone();
    change(&mut new);
    new.retain(|group| group.len() > 1);
    if new != old {
        record_file::save(&lock, &path, &new)?;
    }
    Ok(new != old)
}

fn read(path: &Path) -> disk::Result<Groups> {
    parse(path, disk::read(path, MAX_BYTES))
}

fn parse(path: &Path, file: disk::Result<Text>) -> disk::Result<Groups> {
    let groups: Vec<Vec<String>> = record_file::parse_exactly(path, file)?;
    let id = |text: &String| {
        Identity::parse(Kind::Person, text).map_err(|why| disk::Error::invalid(path, why))
    };
    let ids = |group: &Vec<String>| group.iter().map(id).collect();
    groups.iter().map(ids).collect()
}
