//! The store as a whole: what it holds on somebody, removing that, what has expired, and what
//! cannot be read. All of it is safe beside a running gateway, which checks a record's file before
//! each use.

use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use serde::Serialize;

use super::context::ContinuityContext;
use super::conversation::{Conversation, KEEP, Party, Reset, Role, StoredMessage};
use super::crash::Crash;
use super::forgotten;
use super::state_dir::StateDir;
use crate::disk::{self, Access, FolderLock, record_file};
use crate::host::HostPaths;
use crate::host::session_key::SessionKey;
use crate::identity::Identity;
use crate::util::event_loop;
use crate::util::time::Clock;
use crate::vault::checkpoint;

const SWEEP_EVERY: SignedDuration = SignedDuration::from_hours(6);

/// One file's worth of somebody's words, and of the replies to them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredRecap {
    pub path: PathBuf,
    /// The session key. `None` for a file of theirs that cannot be read.
    pub key: Option<String>,
    /// Set if the recap is a room's, in which only their lines count.
    pub room: Option<String>,
    pub messages: usize,
    /// How many of those are requests that are running or were cut off.
    pub unanswered: usize,
}

/// What is held on whoever has `ids`, for one agent or for all.
pub fn list(places: &HostPaths, ids: &[Identity], agent: Option<&str>) -> Vec<StoredRecap> {
    find(&StateDir::new(places), ids, agent)
        .into_iter()
        .map(|(recap, _)| recap)
        .collect()
}

/// Whether `agent` has been made to forget `id`.
pub fn is_forgotten(places: &HostPaths, id: &Identity, agent: &str) -> bool {
    forgotten_at(places, id.as_str(), agent).is_some()
}

/// When `id` was last forgotten by `agent`, or by all agents.
pub fn forgotten_at(places: &HostPaths, id: &str, agent: &str) -> Option<Timestamp> {
    forgotten::last_time(&StateDir::new(places).folder, id, agent)
}

/// Removes all that `list` gives, and makes a running gateway drop those of their messages that
/// it has yet to save.
pub fn remove(places: &HostPaths, ids: &[Identity], agent: Option<&str>) -> disk::Result<()> {
    let dir = StateDir::new(places);
    disk::create_folder(&dir.recaps, Access::OwnerOnly)?;
    // It comes first, so that a gateway either sees it or has saved what it held.
    forgotten::mark(&dir.folder, ids, agent)?;
    let lock = FolderLock::acquire(&dir.recaps)?;
    let mut found = find(&dir, ids, agent);
    // Whole files go first, which makes room for the rest.
    found.sort_by_key(|(_, rest)| rest.is_some());
    for (StoredRecap { path, .. }, rest) in &found {
        match rest {
            Some(rest) => record_file::save(&lock, path, rest)?,
            None => disk::remove_file(path)?,
        }
    }
    lock.flush()?;
    Ok(())
}

/// The recaps that `remove` leaves although they may hold that person's words: one that cannot be
/// read and has their id in it and, for an owner, those of gateway clients, which name nobody.
pub fn unattributed(places: &HostPaths, ids: &[Identity], is_owner: bool) -> Vec<PathBuf> {
    let dir = StateDir::new(places);
    let theirs = list(places, ids, None);
    let has_id = |text: &str| ids.iter().any(|id| text.contains(&format!("\"{id}\"")));
    let may_be_theirs = |path: &PathBuf| match record_file::load::<Conversation>(path) {
        Ok(Some(stored)) => {
            is_owner && stored.id.party == Party::Operator && stored.all_lines().next().is_some()
        }
        Ok(None) => false,
        Err(_) => {
            theirs.iter().all(|recap| recap.path != *path)
                && disk::read(path, u64::MAX).is_ok_and(|file| has_id(&file.text))
        }
    };
    let mut paths = records_in(&dir.recaps);
    paths.retain(may_be_theirs);
    paths
}

/// Each of our records that cannot be read, and the last checkpoint of `vault` if it cannot.
pub fn unreadable(places: &HostPaths, vault: Option<&Path>, clock: &Clock) -> Vec<disk::Error> {
    let dir = StateDir::new(places);
    let conversations = disk::files_in(&dir.recaps, "json")
        .into_iter()
        .filter_map(|path| record_file::load::<Conversation>(&path).err());
    let resets = disk::files_in(&dir.resets, "json")
        .into_iter()
        .filter_map(|path| record_file::load::<Reset>(&path).err());
    let checkpoint = vault.and_then(|vault| checkpoint::fault(vault, clock));
    conversations
        .chain(resets)
        .chain(record_file::load::<Crash>(&dir.crash).err())
        .chain(checkpoint)
        .collect()
}

/// Each file that holds their words, and for a room what remains without them.
fn find(
    dir: &StateDir,
    ids: &[Identity],
    agent: Option<&str>,
) -> Vec<(StoredRecap, Option<Conversation>)> {
    let parties: Vec<_> = ids
        .iter()
        .flat_map(|id| [Party::person(id), Party::Room(id.to_string())])
        .collect();
    let prefixes: Vec<_> = parties.iter().map(Party::file_prefix).collect();
    let is_named_for_them = |path: &Path| {
        let name = path.file_name().and_then(|name| name.to_str());
        name.is_some_and(|name| prefixes.iter().any(|prefix| name.starts_with(prefix)))
    };
    let mut found = Vec::new();
    for path in records_in(&dir.recaps) {
        if let Ok(Some(conversation)) = record_file::load(&path) {
            found.extend(their_part(path, conversation, &parties, ids));
        } else if is_named_for_them(&path) {
            let unreadable = StoredRecap {
                path,
                key: None,
                room: None,
                messages: 0,
                unanswered: 0,
            };
            found.push((unreadable, None));
        }
    }
    found.retain(|(recap, _)| agent.is_none() || agent_of(recap).as_deref() == agent);
    found
}

fn their_part(
    path: PathBuf,
    mut conversation: Conversation,
    parties: &[Party],
    ids: &[Identity],
) -> Option<(StoredRecap, Option<Conversation>)> {
    let is_whole = parties.contains(&conversation.id.party);
    let is_theirs = |line: &StoredMessage| {
        ids.iter()
            .any(|id| line.person.as_deref() == Some(id.as_str()))
    };
    let lines = || {
        conversation
            .all_lines()
            .filter(|line| is_whole || is_theirs(line))
    };
    let is_unanswered = |line: &&StoredMessage| {
        line.role == Role::CutOff || conversation.pending_line() == Some(line)
    };
    let recap = StoredRecap {
        path,
        key: Some(conversation.id.key.clone()),
        room: match &conversation.id.party {
            Party::Room(room) => Some(room.clone()),
            _ => None,
        },
        messages: lines().count(),
        unanswered: lines().filter(is_unanswered).count(),
    };
    if is_whole {
        return Some((recap, None));
    }
    conversation.retain(|line| !is_theirs(line));
    (recap.messages > 0).then_some((recap, Some(conversation)))
}

fn agent_of(recap: &StoredRecap) -> Option<String> {
    let key = SessionKey::parse(recap.key.as_deref()?)?;
    Some(key.agent.to_lowercase())
}

/// With those that were set aside.
fn records_in(folder: &Path) -> Vec<PathBuf> {
    let mut paths = disk::files_in(folder, "json");
    paths.extend(disk::files_in(folder, record_file::DAMAGED));
    paths
}

/// When a gateway last removed what had expired.
#[derive(Default)]
pub(super) struct LastSweep(Mutex<Option<Timestamp>>);

impl LastSweep {
    /// A timer would cost an idle gateway, so a sweep goes with other writes.
    pub fn sweep_if_due(&self, context: ContinuityContext) {
        let now = context.clock.now;
        let mut last = self.0.lock();
        if last.is_some_and(|last| now.duration_since(last).abs() < SWEEP_EVERY) {
            return;
        }
        *last = Some(now);
        drop(last);
        let dir = context.dir;
        for folder in [&dir.folder, &dir.recaps, &dir.resets] {
            remove_expired_files(context, folder);
        }
        trim_conversations(context);
        // With these in memory, a session's first event can be noted on the event loop, in order.
        for path in disk::files_in(&dir.resets, "json") {
            event_loop::never(|| context.store.resets.get(&path));
        }
    }

    pub fn clear(&self) {
        *self.0.lock() = None;
    }
}

fn remove_expired_files(context: ContinuityContext, folder: &Path) {
    // Removing a file would take with it the newer record that waits to replace it.
    let has_expired = |path: &Path| {
        disk::modified(path).is_some_and(|written| context.clock.now.duration_since(written) > KEEP)
            && !context.store.is_unsaved(path)
    };
    let remove = |path: &Path| {
        let _lock = FolderLock::acquire(folder)?;
        if has_expired(path) {
            disk::remove_file(path)
        } else {
            Ok(())
        }
    };
    let marks = forgotten::surplus_marks(folder);
    for path in records_in(folder).into_iter().chain(marks) {
        if has_expired(&path)
            && let Err(error) = remove(&path)
        {
            let log = &context.store.log;
            log.warn_once(format_args!("cannot remove the expired {error}"));
        }
    }
}

fn trim_conversations(context: ContinuityContext) {
    let now = context.clock.now;
    let max_messages = context.settings.max_messages;
    let conversations = &context.store.conversations;
    for path in disk::files_in(&context.dir.recaps, "json") {
        conversations.update(&path, move |stored| {
            let mut conversation = stored?.clone();
            conversation.trim(now, max_messages);
            Some(conversation)
        });
    }
    conversations.flush();
}
