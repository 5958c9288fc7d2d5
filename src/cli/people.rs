//! `clawbrief people`: who has a profile, and who was seen without one.

use std::collections::BTreeMap;
use std::path::PathBuf;

use foldhash::HashMap;
use serde::Serialize;

use super::ids;
use super::invocation::Invocation;
use super::report::{CommandReport, Failure};
use super::terminal::{Page, Style, counted, joined};
use crate::identity::{Identity, Kind};
use crate::profiles::unknown_senders::{self, Sender};

/// List profiles with their ids and rooms, then members and recent senders who have none
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  clawbrief people\n  clawbrief people --agent scout --json")]
pub struct PeopleArgs;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct People {
    contacts_dir: PathBuf,
    profiles: Vec<WithProfile>,
    without_profile: Vec<WithoutProfile>,
}

#[derive(Serialize)]
struct WithProfile {
    file: PathBuf,
    identities: Vec<Identity>,
    rooms: Vec<Identity>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct WithoutProfile {
    id: Identity,
    name: Option<String>,
    last_seen: Option<String>,
    rooms: Vec<Identity>,
}

/// The rooms whose rosters name each id.
type RoomsOf = HashMap<Identity, Vec<Identity>>;

pub fn run(invocation: &Invocation) -> Result<People, Failure> {
    let setup = invocation.setup()?;
    let agent = invocation.agents(&setup)?.swap_remove(0);
    let workspace = invocation.workspace(&setup)?;
    let profile_admin = invocation.engine.profile_admin(&setup, &workspace);
    let mut rooms_of = RoomsOf::default();
    for room in profile_admin.rooms() {
        for member in room.members {
            rooms_of.entry(member).or_default().push(room.id.clone());
        }
    }
    let files = profile_admin.files(Kind::Person).into_iter();
    let profiles: Vec<_> = files
        .map(|(file, ids)| WithProfile::new(file, ids, &rooms_of))
        .collect();
    for id in profiles.iter().flat_map(|profile| &profile.identities) {
        rooms_of.remove(id);
    }
    // `doctor` reports a damaged list of senders.
    let mut senders = unknown_senders::list(&setup.config.places).unwrap_or_default();
    senders.retain(|sender| sender.agent == agent);
    let mut without_profile = members_and_senders(rooms_of, senders);
    without_profile.retain(|person| profile_admin.files_of(&person.id).is_empty());
    Ok(People {
        contacts_dir: setup.profiles.folder(Kind::Person).under(&workspace),
        profiles,
        without_profile,
    })
}

/// Each once, in the order of their ids.
fn members_and_senders(members: RoomsOf, senders: Vec<Sender>) -> Vec<WithoutProfile> {
    let mut seen = BTreeMap::new();
    for (id, rooms) in members {
        seen.insert(id.clone(), WithoutProfile::new(id, rooms));
    }
    for sender in senders {
        let Ok(id) = ids::person(&sender.id) else {
            continue;
        };
        let person = seen
            .entry(id.clone())
            .or_insert_with(|| WithoutProfile::new(id, Vec::new()));
        person.name = sender.name;
        person.last_seen = Some(sender.last_seen);
    }
    seen.into_values().collect()
}

impl WithProfile {
    fn new(file: PathBuf, identities: Vec<Identity>, rooms_of: &RoomsOf) -> Self {
        let lists = identities.iter().filter_map(|id| rooms_of.get(id));
        let mut rooms: Vec<_> = lists.flatten().cloned().collect();
        rooms.sort();
        rooms.dedup();
        Self {
            file,
            identities,
            rooms,
        }
    }

    fn show(&self, page: &mut Page) {
        let ids = if self.identities.is_empty() {
            "no id".to_owned()
        } else {
            joined(&self.identities)
        };
        let name = self.file.file_name().unwrap_or_default().display();
        page.labelled(
            Style::Green,
            format_args!("  {name}"),
            format_args!("  {ids}{}", in_rooms(&self.rooms)),
        );
    }
}

impl WithoutProfile {
    fn new(id: Identity, rooms: Vec<Identity>) -> Self {
        Self {
            id,
            name: None,
            last_seen: None,
            rooms,
        }
    }

    fn line(&self) -> String {
        let mut line = self.id.to_string();
        if let Some(name) = &self.name {
            line += &format!("  \"{name}\"");
        }
        if let Some(date) = &self.last_seen {
            line += &format!("  wrote on {date}");
        }
        line + &in_rooms(&self.rooms)
    }
}

fn in_rooms(rooms: &[Identity]) -> String {
    if rooms.is_empty() {
        String::new()
    } else {
        format!("  in {}", joined(rooms))
    }
}

impl CommandReport for People {
    fn show(&self, page: &mut Page) {
        let count = counted(self.profiles.len(), "profile");
        page.heading(format_args!("{count} in {}", self.contacts_dir.display()));
        if self.profiles.is_empty() {
            page.line(
                "  To add one, write a Markdown file there that is named after the id, \
                 such as telegram-1001.md.",
            );
        }
        for profile in &self.profiles {
            profile.show(page);
        }
        page.list(
            "Without a profile",
            self.without_profile.iter().map(WithoutProfile::line),
        );
    }
}
