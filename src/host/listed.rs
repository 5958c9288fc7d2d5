//! The people and the rooms that the channels' settings name.

use serde_json::Value;

use super::accounts::{Account, person_in};
use super::{Config, channel};
use crate::identity::Identity;
use crate::util::json::items;

/// Stands for every room.
const ANY: &str = "*";

impl Config {
    /// The owners, and whoever is allowed to write directly or in rooms. An id may be repeated.
    pub fn listed_people(&self) -> Vec<Identity> {
        let mut people = self.household.owners().concat();
        for account in self.accounts().iter().filter(|one| one.is_enabled()) {
            let rooms = channel::ROOM_LISTS
                .iter()
                .filter_map(|key| account.setting(key).as_object())
                .flat_map(|rooms| rooms.values());
            let entries = (account.allow_from().iter())
                .chain(items(account.setting("groupAllowFrom")))
                .chain(rooms.flat_map(|room| items(&room["allowFrom"])));
            people.extend(entries.filter_map(|entry| person_in(entry, account.channel)));
        }
        people.retain(channel::is_native_sender);
        people
    }

    pub fn listed_rooms(&self) -> Vec<Identity> {
        let mut rooms = Vec::new();
        for account in self.accounts().iter().filter(|one| one.is_enabled()) {
            // Slack's and Discord's lists also take a room's title, which is not its id.
            let is_id = |key: &&str| {
                channel::is_room(account.channel, key) || key.contains(|c: char| c.is_ascii_digit())
            };
            let ids = room_keys(account).into_iter().filter(is_id);
            rooms.extend(ids.filter_map(|key| Identity::room(account.channel, key).ok()));
        }
        rooms
    }
}

/// Each room as the account's settings write it.
pub(super) fn room_keys<'a>(account: &Account<'a>) -> Vec<&'a str> {
    let guilds = account.setting("guilds").as_object().into_iter().flatten();
    let of_guilds = guilds.flat_map(|(_, guild)| match names(&guild["channels"]) {
        rooms if rooms.is_empty() => vec![ANY],
        rooms => rooms,
    });
    channel::ROOM_LISTS
        .iter()
        .flat_map(|key| names(account.setting(key)))
        .chain(of_guilds)
        .collect()
}

/// The keys of an object, or the texts of a list.
fn names(value: &Value) -> Vec<&str> {
    let keys = value.as_object().into_iter().flat_map(|map| map.keys());
    keys.map(String::as_str)
        .chain(items(value).iter().filter_map(Value::as_str))
        .collect()
}
