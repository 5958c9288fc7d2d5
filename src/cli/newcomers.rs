//! The people and the rooms that reach the agent, and that the operator has not named yet.

use super::invocation::Invocation;
use super::names;
use super::report::Failure;
use crate::host::channel;
use crate::identity::{Identity, Kind};
use crate::profiles::directory::Entry;
use crate::profiles::unknown_senders;
use crate::turn::{HostFacts, Turn};

/// Those whom the config lists come first. `session_keys` are the host's, which know of chats from
/// before the install. A `name` is the one that the sender chose.
pub fn find(
    invocation: &Invocation,
    kind: Kind,
    session_keys: &[String],
) -> Result<Vec<Entry>, Failure> {
    let setup = invocation.setup()?;
    let workspace = invocation.workspace(&setup)?;
    let admin = invocation.engine.profile_admin(&setup, &workspace);
    let directory = names::directory(invocation)?;
    let is_unnamed = |entry: &Entry| match &entry.file {
        // Files in a collision are left to `doctor`.
        None => admin.files_with(kind, entry.id()).is_empty(),
        Some(file) => entry.name.is_none() || admin.is_unvouched(file, entry.id()),
    };
    let mut ids = known_ids(invocation, kind, session_keys)?;
    ids.extend(directory.entries(kind).map(|entry| entry.id().clone()));
    let mut found: Vec<Entry> = Vec::new();
    for id in ids {
        let entry = directory.find_one(kind, id.as_str())?;
        if is_unnamed(&entry) && found.iter().all(|known| !known.ids.contains(&id)) {
            found.push(entry);
        }
    }
    Ok(found)
}

/// With or without a file. An id may be repeated.
pub fn known_ids(
    invocation: &Invocation,
    kind: Kind,
    session_keys: &[String],
) -> Result<Vec<Identity>, Failure> {
    let setup = invocation.setup()?;
    let config = &setup.config;
    let agent = invocation.chosen_agent(&setup)?;
    let workspace = invocation.workspace(&setup)?;
    let mut ids = match kind {
        Kind::Person => config.listed_people(),
        Kind::Room => config.listed_rooms(),
    };
    // `doctor` reports a damaged list.
    let seen = unknown_senders::list_of(&config.places, kind).unwrap_or_default();
    let seen = seen.iter().filter(|seen| seen.agent == agent);
    ids.extend(seen.filter_map(|seen| Identity::parse(kind, &seen.id).ok()));
    for key in session_keys {
        let facts = HostFacts {
            session_key: Some(key.clone()),
            ..HostFacts::default()
        };
        let turn = Turn::new(&facts, config);
        ids.extend(match kind {
            Kind::Person => turn.speaker,
            Kind::Room => turn.room().cloned(),
        });
    }
    if kind == Kind::Person {
        let rooms = invocation.engine.profile_admin(&setup, &workspace).rooms();
        ids.extend(rooms.into_iter().flat_map(|room| room.members));
        ids.retain(channel::is_native_sender);
    }
    Ok(ids)
}
