//! Whom the host's config names as owners.

use serde_json::Value;

use super::accounts::{Account, AllowListEntry};
use crate::util::json::items;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Owners {
    pub entries: Vec<AllowListEntry>,
    /// The one id in the allow lists, where it may as well be somebody whom the owner has let in.
    pub in_doubt: Option<String>,
}

impl Owners {
    pub fn read(json: &Value, accounts: &[Account]) -> Self {
        let named = items(&json["commands"]["ownerAllowFrom"]);
        if !named.is_empty() {
            return Self {
                entries: named.iter().filter_map(AllowListEntry::parse).collect(),
                in_doubt: None,
            };
        }
        let mut entries = sole_listed(accounts).unwrap_or_default();
        let may_list_a_guest =
            |account: &Account| account.admits_own_number() && !account.allow_from().is_empty();
        let is_in_doubt = accounts.iter().any(may_list_a_guest);
        let in_doubt = entries.first().filter(|_| is_in_doubt);
        let in_doubt = in_doubt.map(|entry| entry.id.clone());
        entries.retain(|_| !is_in_doubt);
        Self { entries, in_doubt }
    }
}

/// The one id that the channels' allow lists hold, once for each channel that lists it.
fn sole_listed(accounts: &[Account]) -> Option<Vec<AllowListEntry>> {
    let mut entries: Vec<AllowListEntry> = Vec::new();
    for account in accounts {
        for entry in account.allow_from() {
            let allowed = AllowListEntry::parse_listed(entry)?;
            if entries.first().is_some_and(|first| first.id != allowed.id) {
                return None;
            }
            entries.push(AllowListEntry {
                channel: Some(account.channel.to_lowercase()),
                ..allowed
            });
        }
    }
    entries.dedup();
    Some(entries)
}
