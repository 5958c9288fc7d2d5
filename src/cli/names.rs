//! Reads the people, rooms and circles that are given as arguments, by name or by id.

use super::invocation::Invocation;
use super::report::Failure;
use crate::identity::{Identity, Kind};
use crate::profiles::directory::{self, Directory, Entry, Unresolved};
use crate::profiles::unknown_senders;
use crate::util::event_loop;

/// Everybody whom the chosen agent knows, and the senders whom it has seen without a profile.
pub fn directory(invocation: &Invocation) -> Result<Directory, Failure> {
    let setup = invocation.setup()?;
    let agent = invocation.agents(&setup)?.swap_remove(0);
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
        Directory::default()
    } else {
        directory(invocation)?
    };
    Ok(directory.find_one(kind, typed)?)
}

/// The id that was typed, or the first id of the person with that name.
pub fn person(invocation: &Invocation, typed: &str) -> Result<Identity, Failure> {
    Ok(find(invocation, Kind::Person, typed)?.id().clone())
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
