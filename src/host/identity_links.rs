//! `session.identityLinks`: labels under which the host takes several ids for one person.

use serde_json::Value;

use super::Config;
use super::accounts::AllowListEntry;
use crate::identity::Identity;
use crate::util::json::{id_text, items};

/// An entry of `session.identityLinks`.
pub struct IdentityLink<'a> {
    pub label: &'a str,
    pub people: Vec<Identity>,
}

impl Config {
    pub fn identity_links(&self) -> &Value {
        &self.json["session"]["identityLinks"]
    }

    /// Each label, and the entries under it.
    fn links(&self) -> impl Iterator<Item = (&str, &[Value])> {
        let links = self.identity_links().as_object().into_iter().flatten();
        links.map(|(label, entries)| (label.as_str(), items(entries)))
    }

    /// The channel and the id of each entry under `label`. With `channel`, only those on it, where
    /// a bare id counts too.
    pub fn linked_ids<'a>(
        &'a self,
        label: &str,
        channel: Option<&'a str>,
    ) -> Vec<(String, &'a str)> {
        let read = |entry: &'a str| match entry.split_once(':') {
            Some((on, id)) => channel
                .is_none_or(|channel| channel.eq_ignore_ascii_case(on))
                .then(|| (on.to_lowercase(), id)),
            None => Some((channel?.to_owned(), entry)),
        };
        self.links()
            .filter(|(name, _)| name.trim().to_lowercase() == label.to_lowercase())
            .flat_map(|(_, entries)| entries)
            .filter_map(id_text)
            .filter_map(read)
            .collect()
    }

    /// The label that stands for `person` in their session key.
    pub(super) fn link_label(&self, person: &Identity) -> Option<&str> {
        let is_them = |id: &str| {
            id.eq_ignore_ascii_case(person.as_str()) || id.eq_ignore_ascii_case(person.value())
        };
        self.links()
            .find(|(_, entries)| entries.iter().filter_map(id_text).any(is_them))
            .map(|(label, _)| label.trim())
    }

    pub fn linked_people(&self) -> Vec<IdentityLink<'_>> {
        let people = |entries: &[Value]| {
            entries
                .iter()
                .filter_map(|id| self.linked_person(id))
                .collect()
        };
        self.links()
            .map(|(label, entries)| IdentityLink {
                label,
                people: people(entries),
            })
            .collect()
    }

    /// A bare id is taken for an owner's where it can be, and else for one on the first channel.
    fn linked_person(&self, entry: &Value) -> Option<Identity> {
        let allowed = AllowListEntry::parse(entry)?;
        let channels = allowed.channel.iter().chain(&self.household.channels);
        channels
            .filter_map(|channel| allowed.on(channel))
            .min_by_key(|id| !self.household.is_owner(id))
    }
}
