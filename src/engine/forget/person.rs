//! Whom an id stands for: all their ids and files, in every workspace that is covered.

use std::path::PathBuf;

use crate::engine::{Engine, Request};
use crate::identity::{Identity, Kind};
use crate::profiles::admin::{Collision, ProfileAdmin, claims_in, only_file};
use crate::profiles::{file_name, index};

#[derive(Default)]
pub struct Person {
    pub ids: Vec<Identity>,
    /// Another profile claims these too, so they may be somebody else's.
    pub shared_ids: Vec<Identity>,
    pub profiles: Vec<PathBuf>,
}

impl Person {
    pub fn find(
        engine: &Engine,
        requests: &[Request],
        id: &Identity,
        refuses_doubt: bool,
    ) -> Result<Self, Collision> {
        let mut person = Self {
            ids: vec![id.clone()],
            ..Self::default()
        };
        // Another agent may know them only by an id that is found on the way.
        let mut done = 0;
        while let Some(id) = person.ids.get(done).cloned() {
            for request in requests {
                let admin = engine.profile_admin(&request.setup, &request.turn.workspace);
                let files = admin.files_but_stubs(&id);
                if refuses_doubt {
                    only_file(&id, &files)?;
                }
                person.add_files(&admin, files);
            }
            done += 1;
        }
        Ok(person)
    }

    fn add_files(&mut self, admin: &ProfileAdmin, files: Vec<PathBuf>) {
        let mut all = admin.files(Kind::Person);
        if let [file] = files.as_slice() {
            let claimed = all.remove(file).unwrap_or_default().into_iter();
            let (own, shared): (Vec<_>, _) =
                claimed.partition(|id| admin.files_but_stubs(id).len() == 1);
            add(&mut self.ids, own);
            add(&mut self.shared_ids, shared);
        }
        // A file with one of their ids as its name would take over once the profile is gone.
        let is_own = |id: &Identity| self.ids.contains(id);
        let is_theirs = |file: &PathBuf| {
            let name = file.file_name().and_then(|name| name.to_str());
            let named = name.and_then(|name| file_name::identity(name, Kind::Person));
            // With `identityResolution` off, the index does not know what a file claims.
            named.is_some_and(|id| is_own(&id))
                && claims_in(file).is_none_or(|claims| claims.ids.iter().all(is_own))
        };
        let named = Vec::from_iter(all.into_keys().filter(is_theirs));
        add(&mut self.profiles, files.into_iter().chain(named));
        index::drop_second_names(&mut self.profiles);
    }
}

/// Agents can share a workspace or a vault.
pub fn add<T: PartialEq>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}
