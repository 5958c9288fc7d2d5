//! Whether the host's config lets anybody but an owner reach an agent, and whom it puts on an
//! agent's main session.

use serde_json::Value;

use super::accounts::{Account, person_in};
use super::listed::room_keys;
use super::router::{self, ANY, direct_peer, is_route_on};
use super::{Config, channel};
use crate::identity::Identity;
use crate::util::json::items;

/// Who can reach an agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Openness {
    OwnersOnly,
    /// Only people who were paired, of whom there may be none. The config does not record them.
    Paired,
    Others,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DirectSender {
    Named(Identity),
    Paired,
    Anybody,
}

/// Somebody whose direct messages go to an agent's main session.
pub struct OnMain {
    pub writer: DirectSender,
    pub agent: String,
    /// The place of the binding that says so. Otherwise `session.dmScope` does, or its default.
    pub binding: Option<usize>,
}

impl Config {
    /// Who can write directly.
    pub fn direct_reach(&self) -> Openness {
        let household = &self.household;
        let are_owners = |writers: &Vec<_>| writers.iter().all(|id| household.is_owner(id));
        if !household.writers.as_ref().is_some_and(are_owners) {
            Openness::Others
        } else if household.pairs {
            Openness::Paired
        } else {
            Openness::OwnersOnly
        }
    }

    /// Who can reach an agent by any way.
    pub fn reach(&self) -> Openness {
        if self.has_shared_rooms() || self.household.has_guests || self.household.voice_on_direct {
            Openness::Others
        } else {
            self.direct_reach()
        }
    }

    /// Whether an agent answers in a room that `ownerRooms` does not list.
    pub fn has_shared_rooms(&self) -> bool {
        let accounts = self.accounts();
        let mut enabled = accounts.iter().filter(|account| account.is_enabled());
        enabled.any(|account| {
            let default = self.json["channels"]["defaults"]["groupPolicy"].as_str();
            match account.setting("groupPolicy").as_str().or(default) {
                Some("disabled") => false,
                Some("open") => true,
                _ => self.lists_a_shared_room(account),
            }
        })
    }

    fn lists_a_shared_room(&self, account: &Account) -> bool {
        let rooms = room_keys(account);
        if rooms.is_empty() {
            return !items(account.setting("groupAllowFrom")).is_empty();
        }
        let is_owners = |room: &&str| {
            Identity::room(account.channel, room)
                .is_ok_and(|room| self.sharing.owner_rooms.contains(&room))
        };
        !rooms.iter().all(is_owners)
    }

    /// Everybody whose direct messages go to a main session, owners too.
    pub fn on_main(&self) -> Vec<OnMain> {
        let global = self.json["session"]["dmScope"].as_str().unwrap_or("main");
        let mut found = Vec::new();
        for account in self.accounts().iter().filter(|one| one.is_enabled()) {
            for writer in self.writers_of(account) {
                let peer = match &writer {
                    DirectSender::Named(id) => Some(id.value()),
                    DirectSender::Paired | DirectSender::Anybody => None,
                };
                let route = router::direct_route(self, account, peer);
                let route = route.filter(|route| route.dm_scope.unwrap_or(global) == "main");
                found.extend(route.map(|route| OnMain {
                    writer,
                    agent: route.agent.to_lowercase(),
                    binding: route.place.filter(|_| route.dm_scope.is_some()),
                }));
            }
        }
        found
    }

    /// Whether the guard keeps an owner's things from other people, as far as the config shows.
    pub fn guards_owners(&self) -> bool {
        self.household.has_owner_to_guard() && self.plugin_may_brief() && self.guard_is_on()
    }

    /// Whether only owners get a run on `agent`'s main session: everybody else has a session of
    /// their own, or is turned away by the guard.
    pub fn keeps_main_for_owners(&self, agent: &str) -> bool {
        let household = &self.household;
        let scope = &self.json["session"]["dmScope"];
        let gets_run = |one: &OnMain| match &one.writer {
            DirectSender::Named(person) if household.is_owner(person) => false,
            _ => one.agent == agent && (one.binding.is_some() || !scope.is_null()),
        };
        // A channel that the environment starts is in no list, so `main` proves nothing.
        household.has_owner()
            && scope != "main"
            && (!scope.is_null() || self.guard_is_on())
            && !household.has_other_ways_in
            && !household.routes_rooms_to_main(agent, None)
            && !self.on_main().iter().any(gets_run)
    }

    /// The same, or else nobody but owners can write at all.
    pub fn has_main_to_owners(&self, agent: &str) -> bool {
        let household = &self.household;
        // A channel that the environment starts pairs its senders, and the first becomes an owner.
        let has_only_clients =
            household.channels.is_empty() && !household.has_other_ways_in && !household.has_owner();
        has_only_clients || household.is_closed(agent) || self.keeps_main_for_owners(agent)
    }

    fn writers_of(&self, account: &Account) -> Vec<DirectSender> {
        let unnamed = match (account.policy(), account.writers()) {
            ("disabled", _) => return Vec::new(),
            (_, None) => Some(DirectSender::Anybody),
            ("pairing", _) => Some(DirectSender::Paired),
            _ => None,
        };
        let name = account.channel.to_lowercase();
        let listed = account
            .allow_from()
            .iter()
            .filter_map(|entry| person_in(entry, &name));
        // Where the list is not the only way in, somebody whom a binding names is let in too.
        let bound = self
            .bindings()
            .iter()
            .filter(|binding| unnamed.is_some() && is_route_on(binding, &name))
            .filter_map(direct_peer)
            .filter(|peer| *peer != ANY)
            .filter_map(|peer| channel::person(&name, peer));
        let mut writers: Vec<_> = listed.chain(bound).map(DirectSender::Named).collect();
        writers.extend(unnamed);
        writers
    }

    /// The places of the bindings that hand somebody else's chat to an ACP harness.
    pub fn others_acp_bindings(&self) -> Vec<usize> {
        let is_owners = |binding: &Value| {
            let name = binding["match"]["channel"].as_str().unwrap_or_default();
            let peer = &binding["match"]["peer"]["id"];
            match direct_peer(binding) {
                Some(_) => person_in(peer, name).is_some_and(|id| self.household.is_owner(&id)),
                None => Identity::room(name, peer.as_str().unwrap_or_default())
                    .is_ok_and(|room| self.sharing.owner_rooms.contains(&room)),
            }
        };
        let bindings = self.bindings().iter().enumerate();
        bindings
            .filter(|(_, binding)| binding["type"] == "acp" && !is_owners(binding))
            .map(|(place, _)| place)
            .collect()
    }
}
