//! `clawbrief forget`: all that is held on one person, and removing it.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::ids;
use super::invocation::Invocation;
use super::profile_files::{move_out, only_file};
use super::report::{CommandReport, Failure};
use super::terminal::{Page, counted, joined};
use crate::continuity::retention::{self, StoredRecap};
use crate::engine::Request;
use crate::identity::{Identity, Kind};
use crate::profiles::admin::{self, Room};
use crate::profiles::unknown_senders::{self, Sender};
use crate::profiles::{file_name, index};
use crate::recall::{NoteVectors, Unwanted};
use crate::{disk, guard, recall};

const EXAMPLES: &str = "\
Examples:
  clawbrief forget telegram:1002
  clawbrief forget telegram:1002 --yes";

/// List all that clawbrief holds on a person and, with --yes, remove it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct ForgetArgs {
    /// Any of their ids
    #[arg(value_name = "CHANNEL:ID", value_parser = ids::person)]
    id: Identity,
    /// Remove it. The profile is moved out of the workspace, not deleted
    #[arg(long, short)]
    yes: bool,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PersonData {
    removed: bool,
    identities: Vec<Identity>,
    /// Another profile claims these too, so nothing is done about them.
    shared_identities: Vec<Identity>,
    profiles: Vec<PathBuf>,
    moved_to: Vec<PathBuf>,
    rosters: Vec<PathBuf>,
    recaps: Vec<StoredRecap>,
    recent_sender: bool,
    /// How many cached vectors are of the notes below, or of text that has been deleted.
    vectors: usize,
    /// These and the intents are only named.
    vault_notes: Vec<PathBuf>,
    intents: Vec<String>,
    /// What could not be searched or changed.
    errors: Vec<String>,
    #[serde(skip)]
    rooms: Vec<Room>,
}

pub fn run(
    invocation: &Invocation,
    ForgetArgs { id, yes }: ForgetArgs,
) -> Result<PersonData, Failure> {
    let requests = invocation.requests()?;
    let mut data = PersonData {
        identities: vec![id.clone()],
        ..PersonData::default()
    };
    for request in &requests {
        data.find_profile(invocation, request, &id, yes)?;
    }
    for request in &requests {
        data.find_traces(invocation, request);
    }
    if data.profiles.is_empty() {
        // Theirs may be among what could not be read.
        data.errors.extend(invocation.profile_warnings());
    }
    data.find_records(invocation, &requests[0]);
    let vectors = data.find_vectors(invocation, &requests);
    if yes {
        data.remove(&requests, invocation.agent.as_deref(), vectors);
    }
    Ok(data)
}

impl PersonData {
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
        let files_of = |id: &Identity| profile_admin.files_but_stubs(id);
        let files = files_of(id);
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
                .partition(|id| files_of(id).len() == 1);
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

    /// The rosters and the notes of one agent.
    fn find_traces(&mut self, invocation: &Invocation, request: &Request) {
        let engine = &invocation.engine;
        let profile_admin = engine.profile_admin(&request.setup, &request.turn.workspace);
        for room in profile_admin.rooms() {
            if room.members.iter().any(|id| self.identities.contains(id)) {
                add(&mut self.rosters, [room.file.clone()]);
                self.rooms.push(room);
            }
        }
        let found = recall::notes_mentioning(&request.note_folders(), &self.identities);
        self.vault_notes.extend(found.notes);
        self.vault_notes.sort();
        self.vault_notes.dedup();
        add(
            &mut self.errors,
            found.errors.iter().map(ToString::to_string),
        );
    }

    /// What is kept once for all agents: recent senders, recaps and intents.
    fn find_records(&mut self, invocation: &Invocation, request: &Request) {
        let places = &request.setup.config.places;
        let agent = invocation.agent.as_deref();
        let ids = self.spellings();
        let senders = self.attempt(unknown_senders::list(places));
        self.recent_sender = senders
            .iter()
            .flatten()
            .any(|sender| is_them(sender, &ids, agent));
        self.recaps = retention::list(places, &ids, agent);
        let review = invocation
            .engine
            .intent_admin(&request.setup, &request.clock);
        self.intents = review
            .mentioning(&ids)
            .into_iter()
            .map(|intent| intent.id)
            .collect();
    }

    fn find_vectors(
        &mut self,
        invocation: &Invocation,
        requests: &[Request],
    ) -> Option<NoteVectors> {
        if !recall::has_cache(&requests[0].setup.config.places) {
            return None;
        }
        let vectors = self.attempt(invocation.engine.note_vectors(requests))?;
        self.vectors = vectors.count(self.unwanted_vectors(invocation.agent.as_deref()));
        Some(vectors)
    }

    fn unwanted_vectors(&self, agent: Option<&str>) -> Unwanted<'_> {
        Unwanted {
            notes: &self.vault_notes,
            unneeded: agent.is_none(),
        }
    }

    fn remove(&mut self, requests: &[Request], agent: Option<&str>, vectors: Option<NoteVectors>) {
        let places = &requests[0].setup.config.places;
        let ids = self.spellings();
        let errors_before = self.errors.len();
        for room in std::mem::take(&mut self.rooms) {
            self.attempt(admin::remove_members(&room, &ids));
        }
        self.attempt(retention::remove(places, &ids, agent));
        for request in requests {
            guard::remove_copies(&request.turn.workspace);
        }
        if let Some(vectors) = vectors {
            self.attempt(vectors.remove(self.unwanted_vectors(agent)));
        }
        if self.recent_sender {
            self.attempt(unknown_senders::change(places, |all| {
                all.retain(|sender| !is_them(sender, &ids, agent))
            }));
        }
        // The profile goes last, because a second try needs it to know their other ids.
        if self.errors.len() == errors_before {
            for file in self.profiles.clone() {
                let moved = self.attempt(move_out(&file, places));
                self.moved_to.extend(moved);
            }
        }
        self.removed = self.errors.len() == errors_before;
    }

    /// Records hold an id as the channel spelled it.
    fn spellings(&self) -> Vec<Identity> {
        let ids = self.identities.iter();
        ids.flat_map(Identity::spellings).collect()
    }

    fn attempt<T>(&mut self, result: disk::Result<T>) -> Option<T> {
        result
            .map_err(|error| self.errors.push(error.to_string()))
            .ok()
    }
}

fn is_them(sender: &Sender, ids: &[Identity], agent: Option<&str>) -> bool {
    ids.iter().any(|id| id.as_str() == sender.id) && agent.is_none_or(|agent| agent == sender.agent)
}

/// Agents can share a workspace or a vault.
fn add<T: PartialEq>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}

impl CommandReport for PersonData {
    fn show(&self, page: &mut Page) {
        let recap = |data: &StoredRecap| match &data.key {
            Some(key) => format!("{} in {key}", counted(data.messages, "message")),
            None => format!("{}, which cannot be read", data.path.display()),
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
            "Cached for the notes below, or for deleted text",
            (self.vectors > 0).then(|| counted(self.vectors, "vector")),
        );
        page.list(
            "Notes that hold one of these ids, which are yours to edit",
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
            && !self.recent_sender
            && self.vectors == 0;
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
