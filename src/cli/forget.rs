//! `clawbrief forget`: all that is held on one person, and removing it.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::profile::{move_out, only_file};
use super::terminal::{Page, counted, joined};
use super::{Failure, Invocation, Report};
use crate::continuity::retention::{self, StoredRecap};
use crate::engine::Request;
use crate::identity::{Identity, Kind};
use crate::profiles::admin::{self, Room};
use crate::profiles::unknown_senders::{self, Sender};
use crate::profiles::{file_name, index};
use crate::{disk, guard};

/// List all that clawbrief holds on a person and, with --yes, remove it
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  clawbrief forget telegram:1002\n  clawbrief forget telegram:1002 --yes"
)]
pub struct Args {
    /// Any of their ids
    #[arg(value_name = "CHANNEL:ID", value_parser = super::person)]
    id: Identity,
    /// Remove it. The profile is moved out of the workspace, not deleted
    #[arg(long, short)]
    yes: bool,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Held {
    removed: bool,
    identities: Vec<Identity>,
    /// Another profile claims these too, so nothing is done about them.
    shared_identities: Vec<Identity>,
    profiles: Vec<PathBuf>,
    moved_to: Vec<PathBuf>,
    rosters: Vec<PathBuf>,
    recaps: Vec<StoredRecap>,
    recent_sender: bool,
    /// These and the intents are only named.
    vault_notes: Vec<PathBuf>,
    intents: Vec<String>,
    /// What could not be searched or changed.
    errors: Vec<String>,
    #[serde(skip)]
    rooms: Vec<Room>,
}

pub fn run(invocation: &Invocation, Args { id, yes }: Args) -> Result<Held, Failure> {
    let requests = invocation.requests()?;
    let places = &requests[0].setup.config.places;
    let mut held = Held {
        identities: vec![id.clone()],
        ..Held::default()
    };
    for request in &requests {
        held.find_profile(invocation, request, &id, yes)?;
    }
    requests
        .iter()
        .for_each(|request| held.find_traces(invocation, request));
    let ids = held.identities.clone();
    let agent = invocation.agent.as_deref();
    let is_them = |sender: &Sender| {
        ids.iter().any(|id| id.as_str() == sender.id)
            && agent.is_none_or(|agent| agent == sender.agent)
    };
    if held.profiles.is_empty() {
        // Theirs may be among what could not be read.
        held.errors.extend(invocation.profile_warnings());
    }
    held.recent_sender = held
        .attempt(unknown_senders::list(places))
        .is_some_and(|all| all.iter().any(is_them));
    held.recaps = retention::list(places, &ids, agent);
    let review = invocation
        .engine
        .intent_admin(&requests[0].setup, &requests[0].clock);
    held.intents = review
        .mentioning(&ids)
        .into_iter()
        .map(|intent| intent.id)
        .collect();
    if !yes {
        return Ok(held);
    }
    let before = held.errors.len();
    for room in std::mem::take(&mut held.rooms) {
        held.attempt(admin::remove_members(&room, &ids));
    }
    held.attempt(retention::remove(places, &ids, agent));
    for request in &requests {
        guard::remove_copies(&request.turn.workspace);
    }
    if held.recent_sender {
        held.attempt(unknown_senders::change(places, |all| {
            all.retain(|sender| !is_them(sender))
        }));
    }
    // The profile goes last, because a second try needs it to know their other ids.
    if held.errors.len() == before {
        let moved: Vec<_> = held
            .profiles
            .iter()
            .map(|file| move_out(file, places))
            .collect();
        held.moved_to = moved
            .into_iter()
            .filter_map(|result| held.attempt(result))
            .collect();
    }
    held.removed = held.errors.len() == before;
    Ok(held)
}

impl Held {
    fn find_profile(
        &mut self,
        invocation: &Invocation,
        request: &Request,
        id: &Identity,
        yes: bool,
    ) -> Result<(), Failure> {
        let profile_admin = invocation
            .engine
            .profile_admin(&request.setup, &request.turn.workspace);
        let owners = |id: &Identity| profile_admin.files_but_stubs(id);
        let files = owners(id);
        if yes {
            only_file(id, files.clone())?;
        }
        let mut all = profile_admin.files(Kind::Person);
        if let [file] = files.as_slice() {
            // An id that another file claims as well may be somebody else's.
            let (own, shared): (Vec<_>, _) = all
                .remove(file)
                .unwrap_or_default()
                .into_iter()
                .partition(|id| owners(id).len() == 1);
            add(&mut self.identities, own);
            add(&mut self.shared_identities, shared);
        }
        // A file with one of their ids as its name would take over once the profile is gone.
        let is_theirs = |(file, claims): &(PathBuf, Vec<Identity>)| {
            let named = file
                .file_name()
                .and_then(|name| file_name::identity(name.to_str()?, Kind::Person));
            named.is_some()
                && named
                    .iter()
                    .chain(claims)
                    .all(|id| self.identities.contains(id))
        };
        let named: Vec<_> = all
            .into_iter()
            .filter(is_theirs)
            .map(|(file, _)| file)
            .collect();
        add(&mut self.profiles, files.into_iter().chain(named));
        index::drop_second_names(&mut self.profiles);
        Ok(())
    }

    fn find_traces(&mut self, invocation: &Invocation, request: &Request) {
        let rooms = invocation
            .engine
            .profile_admin(&request.setup, &request.turn.workspace)
            .rooms();
        for room in rooms
            .into_iter()
            .filter(|room| room.members.iter().any(|id| self.identities.contains(id)))
        {
            add(&mut self.rosters, [room.file.clone()]);
            self.rooms.push(room);
        }
        if let (Ok(vault), Ok(found)) = (
            invocation.engine.vault(request),
            invocation
                .engine
                .notes_mentioning(request, &self.identities),
        ) {
            add(
                &mut self.vault_notes,
                found.notes.iter().map(|note| vault.join(note)),
            );
            add(
                &mut self.errors,
                found.errors.iter().map(ToString::to_string),
            );
        }
    }

    fn attempt<T>(&mut self, result: disk::Result<T>) -> Option<T> {
        result
            .map_err(|error| self.errors.push(error.to_string()))
            .ok()
    }
}

/// Agents can share a workspace or a vault.
fn add<T: PartialEq>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}

impl Report for Held {
    fn show(&self, page: &mut Page) {
        let recap = |held: &StoredRecap| match &held.key {
            Some(key) => format!("{} in {key}", counted(held.messages, "message")),
            None => format!("{}, which cannot be read", held.path.display()),
        };
        let paths = |paths: &'_ [PathBuf]| {
            paths
                .iter()
                .map(|path| Path::display(path).to_string())
                .collect::<Vec<_>>()
        };
        page.line(format_args!("Ids: {}", joined(&self.identities)));
        page.list(
            "Passed over, because another profile claims them too",
            &self.shared_identities,
        );
        page.list("Profile", paths(&self.profiles));
        page.list("Roster entries", paths(&self.rosters));
        page.list("Recaps", self.recaps.iter().map(recap));
        page.list(
            "Recent senders",
            self.recent_sender.then_some("their id and display name"),
        );
        page.list(
            "Vault notes that hold one of these ids, which are yours to edit",
            paths(&self.vault_notes),
        );
        page.list(
            "Intents that hold one of these ids, which are yours to edit",
            &self.intents,
        );
        page.list("Could not be searched or changed", &self.errors);
        page.list("The profile was moved to", paths(&self.moved_to));
        let is_empty = self.profiles.is_empty()
            && self.rosters.is_empty()
            && self.recaps.is_empty()
            && !self.recent_sender;
        page.heading(match (is_empty, self.removed, self.errors.is_empty()) {
            (true, true, _) | (true, _, true) => "There is nothing to remove.",
            (_, true, _) => "Removed. The host's own transcripts are not touched.",
            (_, _, true) => "Nothing was changed. Add --yes to remove it.",
            _ => "Not all of it is removed. Mend what is listed, then run this with --yes.",
        });
    }

    fn is_fine(&self) -> bool {
        self.errors.is_empty()
    }
}
