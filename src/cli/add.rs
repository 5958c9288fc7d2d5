//! Gives a person or a room a file with a name, for `people add`, `rooms add` and `setup`.

use std::path::PathBuf;

use serde::Serialize;

use super::circles::{self, Membership};
use super::invocation::Invocation;
use super::report::{CommandReport, Failure};
use super::shell::{RESTART, as_typed};
use super::terminal::{Page, joined};
use super::{link, names, owner};
use crate::host::{Config, channel};
use crate::identity::{Identity, Kind};
use crate::profiles::admin::ProfileAdmin;
use crate::profiles::directory::{Directory, Entry};
use crate::profiles::naming::{self, GivenName};
use crate::util::time::Clock;

#[derive(Serialize)]
pub struct Added {
    #[serde(flatten)]
    pub entry: Entry,
    changed: bool,
    /// What else was done, and what follows from it.
    messages: Vec<String>,
}

/// `ids` are one person's, or one room's. Doing it again changes nothing.
pub fn add(
    invocation: &Invocation,
    kind: Kind,
    name: &GivenName,
    ids: &[Identity],
) -> Result<Added, Failure> {
    let setup = invocation.setup()?;
    let workspace = invocation.workspace(&setup)?;
    let admin = invocation.engine.profile_admin(&setup, &workspace);
    for id in ids {
        refuse_wrong_kind(kind, id)?;
    }
    let directory = names::directory(invocation)?;
    let existing = existing_file(&admin, kind, ids)?;
    let first = existing.as_ref().map_or(&ids[0], |(id, _)| id);
    refuse_taken_name(&directory, kind, name, ids)?;
    let is_unvouched = existing
        .as_ref()
        .is_some_and(|(id, file)| admin.is_unvouched(file, id));
    let mut changed = match &existing {
        None => {
            let today = Clock::system().today().to_string();
            admin.create(kind, first, name, &today).map(|_| true)?
        }
        Some((id, file)) => match directory.with_id(kind, id) {
            Some(entry) if entry.is_called(name.as_str()) && entry.name.is_some() => false,
            Some(entry) if entry.name.is_some() && !is_unvouched => {
                let message = format!("{id} belongs to {entry}, in {}", file.display());
                return Err(Failure::Failed(message));
            }
            _ => naming::set_name(file, name)?,
        },
    };
    if let Some((_, file)) = existing.as_ref().filter(|_| is_unvouched) {
        changed |= naming::introduce(file)?;
    }
    for id in ids.iter().filter(|id| *id != first) {
        changed |= link::link_id(invocation, first.clone(), id.clone())?.is_changed();
    }
    let cautions = ids.iter().filter_map(|id| caution(&setup.config, kind, id));
    Ok(Added {
        entry: names::directory(invocation)?.find_one(kind, first.as_str())?,
        changed,
        messages: cautions.collect(),
    })
}

impl Added {
    pub fn join(&mut self, circles: &[String]) -> Result<(), Failure> {
        if circles.is_empty() {
            return Ok(());
        }
        let wanted = circles.iter().map(|circle| Membership {
            circle: circle.clone(),
            member: self.entry.clone(),
        });
        self.changed |= circles::add(&wanted.collect::<Vec<_>>())?;
        let name = self.entry.name_or_id();
        self.messages
            .push(format!("{name} is in {}.", joined(circles)));
        Ok(())
    }

    /// Only `ids` get an owner's rights, and not the other ids of the profile.
    pub fn make_owner(&mut self, invocation: &Invocation, ids: &[Identity]) -> Result<(), Failure> {
        let mut messages = owner::add(invocation, ids)?;
        if !messages.is_empty() {
            self.changed = true;
            let restart = as_typed(RESTART);
            messages.push(format!("Run `{restart}` for that to take effect."));
        }
        self.messages.extend(messages);
        Ok(())
    }
}

/// The file that the ids already have, and the id that leads to it. A stub gives way to any other.
fn existing_file(
    admin: &ProfileAdmin,
    kind: Kind,
    ids: &[Identity],
) -> Result<Option<(Identity, PathBuf)>, Failure> {
    let mut files: Vec<(Identity, PathBuf)> = Vec::new();
    for id in ids {
        for file in admin.files_with(kind, id) {
            if files.iter().all(|(_, known)| *known != file) {
                files.push((id.clone(), file));
            }
        }
    }
    let (stubs, written): (Vec<_>, Vec<_>) = files
        .into_iter()
        .partition(|(id, file)| admin.holds_only_facts(file, id));
    if written.len() > 1 {
        return Err(Failure::Failed(format!(
            "{} each have one of those ids; merge them into one file first",
            joined(written.iter().map(|(_, file)| file.display()))
        )));
    }
    Ok(written.into_iter().chain(stubs).next())
}

pub fn refuse_wrong_kind(kind: Kind, id: &Identity) -> Result<(), Failure> {
    let is_room = channel::is_room(id.channel(), id.value());
    let message = match kind {
        Kind::Person if is_room => format!("{id} is a room; `clawbrief rooms add` adds one"),
        Kind::Person if !channel::is_native_sender(id) => {
            format!("no sender has an id like {id}; /brief in a chat shows theirs")
        }
        Kind::Room if !is_room && channel::marks_rooms(id.channel()) => {
            format!("{id} is not a room's id; /brief in the room shows it")
        }
        _ => return Ok(()),
    };
    Err(Failure::Usage(message))
}

/// Whoever else has a file under `name`. A sender's own choice of name does not count.
pub fn namesake<'a>(directory: &'a Directory, kind: Kind, name: &GivenName) -> Option<&'a Entry> {
    let mut entries = directory.entries(kind);
    entries.find(|entry| entry.is_called(name.as_str()) && !entry.is_self_named())
}

/// Joining two people because they share a name would give one the other's private things.
fn refuse_taken_name(
    directory: &Directory,
    kind: Kind,
    name: &GivenName,
    ids: &[Identity],
) -> Result<(), Failure> {
    let is_another = |entry: &&Entry| ids.iter().all(|id| !entry.ids.contains(id));
    let Some(other) = namesake(directory, kind, name).filter(is_another) else {
        return Ok(());
    };
    let mut message = format!("there is already {other}, so give a fuller name");
    if kind == Kind::Person {
        let link = format!("clawbrief link {} {}", other.id(), ids[0]);
        message += &format!("; if this is the same person, run `{link}`");
    }
    Err(Failure::Failed(message))
}

/// Why no message may ever come from `id`.
fn caution(config: &Config, kind: Kind, id: &Identity) -> Option<String> {
    let household = &config.household;
    let channel = id.channel();
    let is_listed = household
        .writers
        .as_ref()
        .is_none_or(|all| all.contains(id));
    if !config.has_channel(channel) {
        Some(format!(
            "The channel {channel} is not turned on in OpenClaw."
        ))
    } else if kind == Kind::Person
        && !is_listed
        && !household.pairs
        && !household.channels.is_empty()
    {
        Some(format!(
            "{id} cannot write to the agent directly until it is in channels.{channel}.allowFrom."
        ))
    } else {
        None
    }
}

impl CommandReport for Added {
    fn show(&self, page: &mut Page) {
        let entry = &self.entry;
        let state = if self.changed { "now" } else { "already" };
        let file = entry.file.clone().unwrap_or_default();
        page.line(format_args!(
            "{} is {state} known as {}, in {}",
            entry.name_or_id(),
            joined(&entry.ids),
            file.display()
        ));
        self.messages.iter().for_each(|message| page.line(message));
    }
}
