//! The store as a whole: what it holds on somebody, removing that, what has expired, and what
//! cannot be read. All of it is safe beside a running gateway, which checks a record's file before
//! each use.

use std::path::{Path, PathBuf};

use jiff::SignedDuration;
use serde::Serialize;

use super::conversation::{Conversation, KEEP, Line, Party, Reset, Role};
use super::crash::Crash;
use super::{Continuity, FORGOTTEN, Settings, Site, checkpoint};
use crate::disk::{self, Access, FolderLock, write_behind};
use crate::host::HostPaths;
use crate::host::session_key::SessionKey;
use crate::identity::Identity;
use crate::turn::Context;
use crate::util::time::Clock;

const SWEEP_EVERY: SignedDuration = SignedDuration::from_hours(6);

/// One file's worth of somebody's words, and of the replies to them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Holding {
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
pub fn list(places: &HostPaths, ids: &[Identity], agent: Option<&str>) -> Vec<Holding> {
    find(&Site::new(places), ids, agent)
        .into_iter()
        .map(|(holding, _)| holding)
        .collect()
}

/// Removes all that `list` gives, and makes a running gateway drop the messages that it has failed
/// to save.
pub fn remove(places: &HostPaths, ids: &[Identity], agent: Option<&str>) -> disk::Result<()> {
    let site = Site::new(places);
    disk::create_folder(&site.recaps, Access::OwnerOnly)?;
    // It comes first, so that a gateway either sees it or has saved what it held. It is empty, so
    // that a full disk takes it.
    FolderLock::acquire(&site.folder)?.replace(FORGOTTEN, b"", Access::OwnerOnly)?;
    let lock = FolderLock::acquire(&site.recaps)?;
    let mut found = find(&site, ids, agent);
    // Whole files go first, which makes room for the rest.
    found.sort_by_key(|(_, rest)| rest.is_some());
    for (Holding { path, .. }, rest) in &found {
        match rest {
            Some(rest) => write_behind::save(&lock, path, rest)?,
            None => disk::remove_file(path)?,
        }
    }
    lock.flush()?;
    Ok(())
}

/// Each of our records that cannot be read, and the last checkpoint of `vault` if it cannot.
pub fn unreadable(places: &HostPaths, vault: Option<&Path>, clock: &Clock) -> Vec<disk::Error> {
    let site = Site::new(places);
    let conversations = disk::files_in(&site.recaps, "json")
        .into_iter()
        .filter_map(|path| write_behind::load::<Conversation>(&path).err());
    let resets = disk::files_in(&site.resets, "json")
        .into_iter()
        .filter_map(|path| write_behind::load::<Reset>(&path).err());
    let checkpoint = vault.and_then(|vault| checkpoint::fault(vault, clock));
    conversations
        .chain(resets)
        .chain(write_behind::load::<Crash>(&site.crash).err())
        .chain(checkpoint)
        .collect()
}

/// Each holding, and for a room what remains without it.
fn find(
    site: &Site,
    ids: &[Identity],
    agent: Option<&str>,
) -> Vec<(Holding, Option<Conversation>)> {
    let parties: Vec<_> = ids
        .iter()
        .flat_map(|id| [Party::person(id), Party::Room(id.to_string())])
        .collect();
    let prefixes: Vec<_> = parties.iter().map(Party::file_prefix).collect();
    let is_theirs = |line: &Line| {
        ids.iter()
            .any(|id| line.person.as_deref() == Some(id.as_str()))
    };
    let paths = [
        disk::files_in(&site.recaps, "json"),
        disk::files_in(&site.recaps, write_behind::DAMAGED),
    ]
    .concat();
    let holding = |path: PathBuf| {
        let Ok(Some(mut conversation)) = write_behind::load::<Conversation>(&path) else {
            let name = path.file_name()?.to_str()?;
            let is_named = prefixes.iter().any(|prefix| name.starts_with(prefix));
            return is_named.then_some((
                Holding {
                    path,
                    key: None,
                    room: None,
                    messages: 0,
                    unanswered: 0,
                },
                None,
            ));
        };
        let is_whole = parties.contains(&conversation.scope.party);
        let lines = || {
            conversation
                .all_lines()
                .filter(|line| is_whole || is_theirs(line))
        };
        let is_unanswered =
            |line: &&Line| line.role == Role::CutOff || conversation.pending_line() == Some(line);
        let messages = lines().count();
        let unanswered = lines().filter(is_unanswered).count();
        let room = if let Party::Room(room) = &conversation.scope.party {
            Some(room.clone())
        } else {
            None
        };
        let holding = Holding {
            path,
            key: Some(conversation.scope.key.clone()),
            room,
            messages,
            unanswered,
        };
        conversation.retain(|line| !is_theirs(line));
        (is_whole || messages > 0).then(|| (holding, (!is_whole).then_some(conversation)))
    };
    let agent_of = |held: &Holding| {
        Some(
            SessionKey::parse(held.key.as_deref()?)?
                .agent
                .to_lowercase(),
        )
    };
    let is_asked = |(held, _): &(Holding, _)| agent.is_none() || agent_of(held).as_deref() == agent;
    paths
        .into_iter()
        .filter_map(holding)
        .filter(is_asked)
        .collect()
}

impl Continuity {
    /// Removes from the disk what has expired. A timer would cost an idle gateway, so it goes with
    /// other writes.
    pub(super) fn sweep_if_due(&self, site: &Site, call: Context, settings: &Settings) {
        let now = call.clock.now;
        let mut runs = site.runs.lock();
        if runs
            .swept
            .is_some_and(|swept| now.duration_since(swept).abs() < SWEEP_EVERY)
        {
            return;
        }
        runs.swept = Some(now);
        drop(runs);
        // Removing a file would take with it the newer record that waits to replace it.
        let is_old = |path: &Path| {
            disk::modified(path).is_some_and(|written| now.duration_since(written) > KEEP)
                && !(self.crashes.is_unsaved(path)
                    || self.resets.is_unsaved(path)
                    || self.conversations.is_unsaved(path))
        };
        for folder in [&site.folder, &site.recaps, &site.resets] {
            let paths = [
                disk::files_in(folder, "json"),
                disk::files_in(folder, write_behind::DAMAGED),
            ]
            .concat();
            for path in paths.iter().filter(|path| is_old(path)) {
                let remove = |_lock| {
                    if is_old(path) {
                        disk::remove_file(path)
                    } else {
                        Ok(())
                    }
                };
                let removed = FolderLock::acquire(folder).and_then(remove);
                removed.unwrap_or_else(|error| {
                    self.log
                        .warn_once(format_args!("cannot remove the expired {error}"))
                });
            }
        }
        for path in disk::files_in(&site.recaps, "json") {
            self.conversations.update(&path, |stored| {
                stored.cloned().map(|mut conversation| {
                    conversation.trim(now, settings);
                    conversation
                })
            });
        }
        self.conversations.flush();
    }
}
