//! The file of what messages have shown and a restart must not lose: which chats are groups though
//! the host routes them as direct ones, and which owners' ids do arrive.

use std::hash::Hasher;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::disk::{self, Access, FolderLock, record_file};
use crate::host::{HostPaths, Store};
use crate::identity::Identity;

const MAX_CHATS: usize = 2_000;
const MAX_OWNERS: usize = 100;

/// In each list the oldest comes first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Learned {
    pub chats: Vec<KnownChat>,
    heard_owners: Vec<String>,
}

/// An iMessage chat. Its number holds for one account only.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct KnownChat {
    pub account: String,
    pub chat: String,
    /// A hash of the id of the only one who has written there. A group has none.
    sole_sender: Option<String>,
}

impl KnownChat {
    pub fn new(account: &str, chat: &Identity, sole_sender: Option<&Identity>) -> Self {
        let hash = |sender: &Identity| {
            let mut hasher = fnv::FnvHasher::default();
            hasher.write(sender.as_str().as_bytes());
            format!("{:016x}", hasher.finish())
        };
        Self {
            account: account.to_owned(),
            chat: chat.value().to_owned(),
            sole_sender: sole_sender.map(hash),
        }
    }

    pub fn is_group(&self) -> bool {
        self.sole_sender.is_none()
    }

    fn is_same_chat(&self, other: &Self) -> bool {
        self.chat == other.chat && self.account == other.account
    }
}

impl Learned {
    pub fn path(places: &HostPaths) -> PathBuf {
        folder(places).join("learned.json")
    }

    pub fn load(places: &HostPaths) -> disk::Result<Self> {
        record_file::load(&Self::path(places)).map(Option::unwrap_or_default)
    }

    /// A file that cannot be read is left as it is.
    pub fn change(places: &HostPaths, change: impl FnOnce(&mut Self)) -> disk::Result<()> {
        disk::create_folder(&folder(places), Access::OwnerOnly)?;
        let lock = FolderLock::acquire(&folder(places))?;
        let mut learned = Self::load(places)?;
        change(&mut learned);
        record_file::save(&lock, &Self::path(places), &learned)
    }

    pub fn known(&self, chat: &KnownChat) -> Option<&KnownChat> {
        self.chats.iter().find(|known| known.is_same_chat(chat))
    }

    /// Whether `add` would change nothing.
    pub fn has(&self, seen: &KnownChat) -> bool {
        self.known(seen)
            .is_some_and(|known| known.is_group() || known == seen)
    }

    /// A second sender makes a group, and a group stays one.
    pub fn add(&mut self, seen: KnownChat) {
        let mut chats = self.chats.iter_mut();
        if let Some(known) = chats.find(|known| known.is_same_chat(&seen)) {
            if *known != seen {
                known.sole_sender = None;
            }
            return;
        }
        if self.chats.len() >= MAX_CHATS {
            // Strangers who write must not push a group out.
            let oldest_direct = self.chats.iter().position(|known| !known.is_group());
            self.chats.remove(oldest_direct.unwrap_or(0));
        }
        self.chats.push(seen);
    }

    pub fn has_heard(&self, owner: &Identity) -> bool {
        self.heard_owners.iter().any(|id| id == owner.as_str())
    }

    pub fn add_owner(&mut self, owner: &Identity) {
        self.heard_owners.retain(|id| id != owner.as_str());
        if self.heard_owners.len() >= MAX_OWNERS {
            self.heard_owners.remove(0);
        }
        self.heard_owners.push(owner.to_string());
    }
}

fn folder(places: &HostPaths) -> PathBuf {
    Store::Chats.folder(places)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seen(account: &str, chat: usize, sender: &str) -> KnownChat {
        let chat = Identity::room("imessage", &chat.to_string()).unwrap();
        let sender = Identity::person("imessage", sender).unwrap();
        KnownChat::new(account, &chat, Some(&sender))
    }

    #[test]
    fn a_second_sender_makes_a_group_that_outlasts_any_number_of_direct_chats() {
        let mut learned = Learned::default();
        let ann = seen("default", 0, "ann@example.com");
        learned.add(ann.clone());
        learned.add(seen("default", 0, "Ann@example.com"));
        learned.add(seen("work", 0, "bob@example.com"));
        assert!(!learned.chats.iter().any(KnownChat::is_group));
        learned.add(seen("default", 0, "bob@example.com"));
        learned.add(ann.clone());
        for chat in 1..=MAX_CHATS {
            learned.add(seen("default", chat, "cy@example.com"));
        }
        assert_eq!(learned.chats.len(), MAX_CHATS);
        assert!(learned.known(&ann).unwrap().is_group());
    }
}
