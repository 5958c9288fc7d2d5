//! The host's lists that name people across channels: who may use chat commands, and who may leave
//! the sandbox.

use serde_json::Value;

use super::Config;
use super::accounts::person_in;
use crate::identity::Identity;
use crate::util::json::{id_text, items};

const EVERY_CHANNEL: &str = "*";

/// One channel's list, which names somebody who is not an owner.
pub struct PrivilegeList<'a> {
    /// A channel, or `*`.
    pub channel: &'a str,
    /// The list as it would be with only owners in it.
    pub owners: Vec<String>,
}

impl Config {
    /// The lists in `commands.allowFrom` that name others.
    pub fn command_grants(&self) -> Vec<PrivilegeList<'_>> {
        self.grants(&self.json["commands"]["allowFrom"])
    }

    /// Whether others on `channel` may use the chat commands that are not for owners alone.
    pub fn others_may_command(&self, channel: &str) -> bool {
        let commands = &self.json["commands"];
        let lists = &commands["allowFrom"];
        match lists.get(channel).or(lists.get(EVERY_CHANNEL)) {
            Some(list) => self.grant(channel, list).is_some(),
            None => items(&commands["ownerAllowFrom"]).is_empty(),
        }
    }

    /// The lists in `tools.elevated.allowFrom` that name others.
    pub fn elevated_grants(&self) -> Vec<PrivilegeList<'_>> {
        let elevated = &self.json["tools"]["elevated"];
        let mut grants = self.grants(&elevated["allowFrom"]);
        // The host reads no list for every channel here.
        grants.retain(|grant| elevated["enabled"] != false && grant.channel != EVERY_CHANNEL);
        grants
    }

    fn grants<'a>(&self, lists: &'a Value) -> Vec<PrivilegeList<'a>> {
        let lists = lists.as_object().into_iter().flatten();
        lists
            .filter_map(|(channel, list)| self.grant(channel, list))
            .collect()
    }

    fn grant<'a>(&self, channel: &'a str, list: &Value) -> Option<PrivilegeList<'a>> {
        let owners: Vec<_> = self
            .household
            .owners()
            .into_iter()
            .flatten()
            .filter(|owner| channel == EVERY_CHANNEL || owner.channel() == channel)
            .collect();
        let entries: Vec<_> = items(list).iter().filter_map(id_text).collect();
        let names = |entry: &str, owner: &Identity| {
            // `tools.elevated` may say which of a sender's fields it means.
            let id = ["id:", "e164:", "from:"]
                .iter()
                .find_map(|field| entry.strip_prefix(field));
            person_in(&id.unwrap_or(entry).into(), owner.channel()).as_ref() == Some(owner)
        };
        if entries
            .iter()
            .all(|entry| owners.iter().any(|owner| names(entry, owner)))
        {
            return None;
        }
        let mut kept: Vec<_> = owners
            .iter()
            .filter(|owner| entries.iter().any(|one| *one == "*" || names(one, owner)))
            .map(|owner| owner.value().to_owned())
            .collect();
        kept.dedup();
        Some(PrivilegeList {
            channel,
            owners: kept,
        })
    }
}
