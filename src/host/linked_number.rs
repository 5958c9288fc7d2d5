//! The phone number that a WhatsApp account is linked to, which only its credentials tell.

use serde_json::Value;

use super::accounts::Account;
use super::channel;
use super::paths::HostPaths;
use crate::disk;
use crate::identity::Identity;
use crate::util::json::non_blank;

const MAX_BYTES: u64 = 1 << 20;

/// `None` before the first link, or if the credentials cannot be read.
pub fn linked_number(account: &Account, places: &HostPaths) -> Option<Identity> {
    let folder = match non_blank(account.setting("authDir")) {
        Some(folder) => places.resolve(folder),
        None => disk::join(&places.state, "credentials/whatsapp").join(account.id.to_lowercase()),
    };
    let path = folder.join("creds.json");
    let credentials: Value =
        disk::from_json(&path, &disk::read(&path, MAX_BYTES).ok()?.text).ok()?;
    // As in `12025550100:3@s.whatsapp.net`, where 3 is the device.
    let number = credentials["me"]["id"].as_str()?.split([':', '@']).next()?;
    channel::person(account.channel, number)
}
