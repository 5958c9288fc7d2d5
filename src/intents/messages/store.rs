//! The file `messages/messages.json` in the intents store, and the changes to it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;

use super::message::{LeftMessage, Standing};
use crate::disk::{self, Access, CachedFile, FolderLock, record_file};
use crate::util::event_loop::{self, WouldBlock};

const MAX_BYTES: u64 = 64 << 20;
/// Of the messages that wait.
const MAX_FROM_ONE: usize = 200;
/// How long an author can see that a message was told, and of how many that is kept in all.
const KEEP_TOLD: SignedDuration = SignedDuration::from_hours(7 * 24);
const MAX_TOLD: usize = 1_000;

/// The oldest comes first.
type Messages = Arc<[LeftMessage]>;

pub struct MessageStore {
    folder: PathBuf,
    pub path: PathBuf,
    cached: Mutex<CachedFile<disk::Result<Messages>>>,
}

#[derive(Debug, thiserror::Error)]
pub enum NotLeft {
    #[error("too many messages are waiting already; there is room again once they have been told")]
    TooMany,
    #[error(transparent)]
    Disk(#[from] disk::Error),
}

impl MessageStore {
    pub fn new(intents_folder: &Path) -> Self {
        let folder = intents_folder.join("messages");
        let path = folder.join("messages.json");
        Self {
            cached: Mutex::new(CachedFile::new(path.clone(), MAX_BYTES)),
            folder,
            path,
        }
    }

    /// As the file is now. A missing one is empty.
    pub fn get(&self) -> Result<disk::Result<Messages>, WouldBlock> {
        let mut cached = event_loop::lock(&self.cached)?;
        let parse =
            |file| record_file::parse_exactly::<Vec<_>>(&self.path, file).map(Messages::from);
        cached.get(parse).cloned()
    }

    /// As `get`, off the event loop.
    pub fn read(&self) -> disk::Result<Messages> {
        event_loop::never(|| self.get())
    }

    /// Adds all of `new` or none, and returns once that is on disk. One that already waits is kept
    /// once, and gives `new` its id.
    pub fn leave(&self, new: &mut [LeftMessage]) -> Result<(), NotLeft> {
        self.change(|all| {
            for message in new {
                let is_same = |old: &&LeftMessage| {
                    old.is_waiting()
                        && message.standing != Standing::Notification
                        && (&old.from, &old.left_in) == (&message.from, &message.left_in)
                        && (&old.to, &old.text) == (&message.to, &message.text)
                };
                if let Some(same) = all.iter().find(is_same) {
                    message.id.clone_from(&same.id);
                } else if has_room(all, message) {
                    all.push(message.clone());
                } else {
                    return Err(NotLeft::TooMany);
                }
            }
            Ok(())
        })
    }

    pub(super) fn clear(&self, ids: &[String], now: Timestamp) -> disk::Result<()> {
        self.change(|all| {
            let told = all.iter_mut().filter(|message| ids.contains(&message.id));
            told.for_each(|message| message.clear(now));
            let told = all.iter().filter(|message| !message.is_waiting());
            let mut excess = told.count().saturating_sub(MAX_TOLD);
            all.retain(|message| {
                let is_extra = excess > 0 && !message.is_waiting();
                excess -= usize::from(is_extra);
                !is_extra
            });
            Ok(())
        })
    }

    /// Returns how many went.
    pub fn remove(&self, is_unwanted: impl Fn(&LeftMessage) -> bool) -> disk::Result<usize> {
        if !self.read()?.iter().any(&is_unwanted) {
            return Ok(0);
        }
        self.change(|all| Ok(all.extract_if(.., |message| is_unwanted(message)).count()))
    }

    /// Removes what was told long ago.
    pub fn tidy(&self, now: Timestamp) -> disk::Result<()> {
        let is_old = |told_at| now.duration_since(told_at) > KEEP_TOLD;
        self.remove(|message| message.told_at.is_some_and(is_old))
            .map(drop)
    }

    /// A file that cannot be read is left as it is, and so is any if `change` fails.
    fn change<T, E: From<disk::Error>>(
        &self,
        change: impl FnOnce(&mut Vec<LeftMessage>) -> Result<T, E>,
    ) -> Result<T, E> {
        disk::create_folder(&self.folder, Access::OwnerOnly)?;
        let lock = FolderLock::acquire(&self.folder)?;
        let file = disk::read(&self.path, MAX_BYTES);
        let mut all = record_file::parse_exactly(&self.path, file)?;
        let result = change(&mut all)?;
        record_file::save(&lock, &self.path, &all)?;
        Ok(result)
    }
}

fn has_room(all: &[LeftMessage], new: &LeftMessage) -> bool {
    let waiting = || {
        let peers = all.iter().filter(|old| old.standing == new.standing);
        peers.filter(|old| old.is_waiting())
    };
    let from_author = || waiting().filter(|old| old.from == new.from);
    let to_addressee = from_author().filter(|old| old.to == new.to).count();
    let (max_of_standing, max_to_addressee) = match new.standing {
        Standing::Owner | Standing::Member => (2_000, 20),
        Standing::Stranger => (50, 5),
        Standing::Notification => (1_000, 100),
    };
    waiting().count() < max_of_standing
        && from_author().count() < MAX_FROM_ONE
        && to_addressee < max_to_addressee
}

#[cfg(test)]
mod tests {
    use super::*;

    fn message(standing: Standing, from: usize, to: usize) -> LeftMessage {
        LeftMessage {
            id: format!("{from}-{to}"),
            to: format!("telegram:{to}"),
            to_name: String::new(),
            text: String::new(),
            from: Some(format!("telegram:{from}")),
            from_name: None,
            left_in: None,
            agent: String::new(),
            standing,
            left_at: Timestamp::UNIX_EPOCH,
            told_at: None,
        }
    }

    #[test]
    fn each_standing_has_its_own_room() {
        let mut all = Vec::new();
        for (standing, for_one, from_one, in_all) in [
            (Standing::Stranger, 5, 50, 50),
            (Standing::Notification, 100, 200, 1_000),
            (Standing::Member, 20, 200, 2_000),
            (Standing::Owner, 20, 200, 2_000),
        ] {
            let before = all.len();
            let mut fill = |parties: fn(usize) -> (usize, usize)| {
                loop {
                    let (from, to) = parties(all.len());
                    let next = message(standing, from, to);
                    if !has_room(&all, &next) {
                        return all.len() - before;
                    }
                    all.push(next);
                }
            };
            assert_eq!(fill(|_| (0, 0)), for_one);
            assert_eq!(fill(|count| (0, count)), from_one);
            assert_eq!(fill(|count| (count, 0)), in_all);
        }
    }

    #[test]
    fn the_latest_1000_that_were_told_are_kept_for_a_week() {
        let folder = tempfile::tempdir().unwrap();
        let store = MessageStore::new(folder.path());
        let mut all = Vec::from_iter((0..1_002).map(|from| message(Standing::Owner, from, 0)));
        store.leave(&mut all).unwrap();
        let told = Vec::from_iter(all[1..].iter().map(|message| message.id.clone()));
        store.clear(&told, Timestamp::UNIX_EPOCH).unwrap();
        let ids_after = |seconds| {
            store.tidy(Timestamp::constant(seconds, 0)).unwrap();
            Vec::from_iter(store.read().unwrap().iter().map(|it| it.id.clone()))
        };
        let week = 7 * 24 * 3_600;
        assert_eq!(ids_after(week)[1..], told[1..]);
        assert_eq!(ids_after(week + 1), ["0-0"]);
    }
}
