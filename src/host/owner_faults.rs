//! The entries for owners that no sender can match.

use super::accounts::AllowListEntry;
use super::{Config, channel};
use crate::util::json::{id_text, items};

/// An entry that stands for an owner, and may be no sender's id.
#[derive(Debug, PartialEq, Eq)]
pub struct OwnerFault {
    pub entry: String,
    pub cause: Mismatch,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Mismatch {
    #[error("it is not one person's id")]
    NoId,
    #[error("a sender on {0} is {1}")]
    Shape(String, &'static str),
    #[error("the channel {0} is not turned on")]
    NoChannel(String),
    #[error("it has no +, so its first digits are taken for a country code")]
    NoPlus,
}

impl Config {
    pub fn owner_faults(&self) -> Vec<OwnerFault> {
        let named = items(&self.json["commands"]["ownerAllowFrom"]).iter();
        let unread = named.filter(|entry| AllowListEntry::parse(entry).is_none());
        let unread = unread.map(|entry| OwnerFault {
            entry: id_text(entry).unwrap_or_default().to_owned(),
            cause: Mismatch::NoId,
        });
        let unmatched = self.household.owners.entries.iter().filter_map(|owner| {
            let prefix = owner.channel.as_ref().map(|name| format!("{name}:"));
            Some(OwnerFault {
                cause: self.mismatch(owner)?,
                entry: prefix.unwrap_or_default() + &owner.id,
            })
        });
        unread.chain(unmatched).collect()
    }

    /// A bare id needs to fit only one channel.
    fn mismatch(&self, owner: &AllowListEntry) -> Option<Mismatch> {
        let channels = match &owner.channel {
            Some(name) if !self.has_channel(name) => {
                return Some(Mismatch::NoChannel(name.clone()));
            }
            Some(name) => std::slice::from_ref(name),
            None => &self.household.channels,
        };
        let on_each = channels.iter().map(|name| mismatch_on(name, owner));
        on_each.collect::<Option<Vec<_>>>()?.into_iter().next()
    }
}

fn mismatch_on(name: &str, owner: &AllowListEntry) -> Option<Mismatch> {
    let id = owner.on(name);
    let value = id.as_ref().map_or("", |id| id.value());
    if let Some(expected) = channel::expected_sender(name, value) {
        return Some(Mismatch::Shape(name.to_owned(), expected));
    }
    if id.is_none() {
        return Some(Mismatch::NoId);
    }
    // WhatsApp's own ids have no plus, so only a number that is laid out may be a national one.
    let is_own_spelling = name == "whatsapp" && !owner.id.contains([' ', '(', '-']);
    let has_gained_plus = value.starts_with('+') && !owner.id.contains('+');
    (has_gained_plus && !is_own_spelling).then_some(Mismatch::NoPlus)
}
