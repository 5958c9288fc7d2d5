//! What each store is given while somebody is forgotten.

use super::person::Person;
use super::report::{Finding, PersonData};
use crate::disk;
use crate::engine::{Engine, Request, Setup};
use crate::host::{HostPaths, Store};
use crate::identity::Identity;
use crate::util::time::Clock;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    List,
    Remove,
}

pub struct Job<'a> {
    pub engine: &'a Engine,
    /// A dry run of the operator's turn, for each agent that is covered.
    pub requests: &'a [Request],
    /// Set if only this agent is.
    pub agent: Option<&'a str>,
    pub person: Person,
    /// Every spelling of their ids, because a record holds an id as its channel spelled it.
    pub ids: Vec<Identity>,
    pub data: PersonData,
    mode: Mode,
    has_failed: bool,
}

impl<'a> Job<'a> {
    pub fn new(
        engine: &'a Engine,
        requests: &'a [Request],
        agent: Option<&'a str>,
        person: Person,
        mode: Mode,
    ) -> Self {
        let own_folders = Store::ALL.iter().filter_map(|store| store.folder_name());
        let data = PersonData {
            identities: person.ids.clone(),
            shared_identities: person.shared_ids.clone(),
            has_profile: !person.profiles.is_empty(),
            own_folders: own_folders.collect(),
            ..PersonData::default()
        };
        Self {
            ids: person.ids.iter().flat_map(Identity::spellings).collect(),
            has_failed: false,
            engine,
            requests,
            agent,
            person,
            data,
            mode,
        }
    }

    pub fn setup(&self) -> &'a Setup {
        &self.requests[0].setup
    }

    pub fn places(&self) -> &'a HostPaths {
        &self.setup().config.places
    }

    pub fn clock(&self) -> &'a Clock {
        &self.requests[0].clock
    }

    pub fn is_owner(&self) -> bool {
        let owners = self.requests[0].context().owner_ids();
        owners.iter().any(|owner| self.ids.contains(owner))
    }

    pub fn removes(&self) -> bool {
        self.mode == Mode::Remove
    }

    /// Whether something that is theirs may still be there.
    pub fn has_failed(&self) -> bool {
        self.has_failed
    }

    pub fn holds(&mut self, finding: Finding) {
        self.data.held.push(finding);
    }

    pub fn keeps(&mut self, finding: Finding) {
        self.data.kept.push(finding);
    }

    /// Notes a failure, after which the rest is still tried.
    pub fn attempt<T>(&mut self, result: disk::Result<T>) -> Option<T> {
        self.has_failed |= result.is_err();
        result.map_err(|error| self.cannot_search(&error)).ok()
    }

    /// Notes a fault in a file that would only have been named.
    pub fn cannot_search(&mut self, error: &disk::Error) {
        let error = error.to_string();
        if !self.data.errors.contains(&error) {
            self.data.errors.push(error);
        }
    }
}
