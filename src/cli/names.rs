//! Reads the people, rooms and circles that are given as arguments, by name or by id.

use std::fmt;
use std::sync::Arc;

use foldhash::HashMap;
use serde::Serialize;

use super::invocation::Invocation;
use super::report::Failure;
use super::revisions;
use crate::host::{channel, session_key};
use crate::identity::{Identity, Kind};
use crate::profiles::directory::{self, Directory, Entry, Named, Unresolved};
use crate::profiles::unknown_senders;
use crate::settings::ALL;
use crate::util::event_loop;

/// A person or a room as a record has it, with the name that they have now.
#[derive(Serialize)]
pub struct NamedId {
    pub id: String,
    pub name: Option<String>,
}

/// The name for each id, for a caller that has many.
pub struct Names<'a>(HashMap<&'a str, &'a str>);

impl<'a> Names<'a> {
    pub fn of(directory: &'a Directory) -> Self {
        let mut names = HashMap::default();
        for entry in directory
            .entries(Kind::Room)
            .chain(directory.entries(Kind::Person))
        {
            let name = entry.name.as_deref();
            names.extend(entry.ids.iter().filter_map(|id| Some((id.as_str(), name?))));
        }
        Self(names)
    }

    pub fn get(&self, id: &str) -> Option<&'a str> {
        self.0.get(id).copied()
    }

    pub fn named(&self, id: String) -> NamedId {
        NamedId {
            name: self.get(&id).map(str::to_owned),
            id,
        }
    }
}

impl fmt::Display for NamedId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name {
            Some(name) => write!(formatter, "{name} ({})", self.id),
            None => formatter.write_str(&self.id),
        }
    }
}

/// Everybody whom the chosen agent knows, and the senders whom it has seen without a profile.
pub fn directory(invocation: &Invocation) -> Result<Arc<Directory>, Failure> {
    let Some(gateway) = &invocation.gateway else {
        return read_directory(invocation).map(Arc::new);
    };
    let setup = invocation.setup()?;
    let mut last = gateway.directory.lock();
    let revision = revisions::directory(invocation)?;
    if let Some((its_setup, its_revision, directory)) = &*last
        && Arc::ptr_eq(its_setup, &setup)
        && Some(its_revision) == revision.as_ref()
    {
        return Ok(directory.clone());
    }
    let directory = Arc::new(read_directory(invocation)?);
    *last = revision.map(|revision| (setup, revision, directory.clone()));
    Ok(directory)
}

fn read_directory(invocation: &Invocation) -> Result<Directory, Failure> {
    let setup = invocation.setup()?;
    let agent = invocation.chosen_agent(&setup)?;
    let workspace = invocation.workspace(&setup)?;
    let mut directory = event_loop::never(|| invocation.engine.directory(&setup, &workspace));
    // `doctor` reports a damaged list of senders.
    for sender in unknown_senders::list(&setup.config.places).unwrap_or_default() {
        if sender.agent == agent
            && let Ok(id) = Identity::parse(Kind::Person, &sender.id)
        {
            directory.add_sender(id, sender.name);
        }
    }
    Ok(directory)
}

/// An id stands for itself alone, and no file is read for it.
pub fn find(invocation: &Invocation, kind: Kind, typed: &str) -> Result<Entry, Failure> {
    let directory = if directory::is_written_as_id(typed) {
        Arc::default()
    } else {
        directory(invocation)?
    };
    Ok(directory.find_one(kind, typed)?)
}

/// The id that was typed, or the first id of the person with that name.
pub fn person(invocation: &Invocation, typed: &str) -> Result<Identity, Failure> {
    Ok(find(invocation, Kind::Person, typed)?.id().clone())
}

/// An id that may be new to us. Where there is one channel, its name can be left out.
pub fn new_id(invocation: &Invocation, kind: Kind, typed: &str) -> Result<Identity, Failure> {
    let setup = invocation.setup()?;
    let could_be_id = typed.contains(|c: char| c.is_ascii_digit());
    let found = directory(invocation)?.find_one(kind, typed);
    let entry = match (found, &setup.config.household.channels[..]) {
        (Err(Unresolved::Unknown { .. }), [only]) if could_be_id => {
            find(invocation, kind, &format!("{only}:{typed}"))?
        }
        (found, _) => found?,
    };
    let id = entry.id();
    let is_new_person = kind == Kind::Person && entry.file.is_none();
    let as_sent = channel::person(id.channel(), id.value()).filter(|_| is_new_person);
    Ok(as_sent.unwrap_or_else(|| id.clone()))
}

/// A topic is told what its room is, so nothing can be shared with it alone.
pub fn refuse_topic(id: &Identity) -> Result<(), Failure> {
    match session_key::topic_of(id.value()) {
        None => Ok(()),
        Some(_) => Err(Failure::Usage(format!(
            "{id} is a topic, and things are shared with whole rooms; give its room"
        ))),
    }
}

/// An audience is stored with ids, since a name can come to mean somebody else.
pub fn audience(invocation: &Invocation, typed: &[String]) -> Result<Vec<String>, Failure> {
    let directory = directory(invocation)?;
    let circles = &invocation.setup()?.config.sharing.circles;
    let entry = |typed: &String| {
        let is_all = typed.trim().eq_ignore_ascii_case(ALL);
        if is_all || directory::is_written_as_id(typed) || circles.expand(typed).is_ok() {
            return Ok(typed.clone());
        }
        let named = directory.find(typed)?;
        if let Named::Room(room) = &named {
            refuse_topic(room.id())?;
        }
        Ok(named.as_setting().to_owned())
    };
    typed.iter().map(entry).collect()
}

impl From<Unresolved> for Failure {
    fn from(unresolved: Unresolved) -> Self {
        Self::Usage(match &unresolved {
            Unresolved::Unknown { similar, .. } if similar.is_empty() => {
                format!("{unresolved}; `clawbrief people` lists both")
            }
            _ => unresolved.to_string(),
        })
    }
}
