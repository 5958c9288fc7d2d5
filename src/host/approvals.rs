//! Where the host can ask an owner to approve a tool call.

use super::Config;
use super::accounts::{Account, accounts};
use super::channel::{DELIVERS_APPROVALS, OWNERS_APPROVE};
use crate::util::json::items;

impl Config {
    /// Whether a request from a chat on `channel` reaches an owner, and only an owner can grant it.
    pub fn can_ask_owner(&self, channel: &str) -> bool {
        let only_owners_approve = |account: &Account| {
            let approvals = account.approvals();
            OWNERS_APPROVE.contains(&account.channel)
                && approvals["enabled"] != false
                && items(&approvals["approvers"]).is_empty()
        };
        let accounts = accounts(&self.json, |_| false);
        DELIVERS_APPROVALS.contains(&channel)
            && !items(&self.json["commands"]["ownerAllowFrom"]).is_empty()
            && self.household.owner_on(channel).is_some()
            && !self.household.has_guests
            && !accounts.is_empty()
            && accounts
                .iter()
                .filter(|account| account.is_enabled())
                .all(only_owners_approve)
    }
}
