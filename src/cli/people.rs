//! `clawbrief people`: who has a profile, and who was seen without one.

use std::collections::BTreeMap;
use std::path::PathBuf;

use foldhash::HashMap;
use serde::Serialize;

use super::terminal::{Page, Style, counted, joined};
use super::{Failure, Invocation, Report};
use crate::identity::{Identity, Kind};
use crate::profiles::unknown_senders;

/// List profiles with their ids and rooms, then members and recent senders who have none
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  clawbrief people\n  clawbrief people --agent scout --json")]
pub struct Args;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct People {
    contacts_dir: PathBuf,
    profiles: Vec<Known>,
    without_profile: Vec<Unknown>,
}

#[derive(Serialize)]
struct Known {
    file: PathBuf,
    identities: Vec<Identity>,
    rooms: Vec<Identity>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Unknown {
    id: Identity,
    name: Option<String>,
    last_seen: Option<String>,
    rooms: Vec<Identity>,
}

pub fn run(invocation: &Invocation) -> Result<People, Failure> {
    let setup = invocation.setup()?;
    let agent = invocation.agents(&setup)?.swap_remove(0);
    let workspace = invocation.workspace(&setup)?;
    let profile_admin = invocation.engine.profile_admin(&setup, &workspace);
    let mut rooms_of: HashMap<Identity, Vec<Identity>> = HashMap::default();
    for room in profile_admin.rooms() {
        room.members
            .into_iter()
            .for_each(|member| rooms_of.entry(member).or_default().push(room.id.clone()));
    }
    let known = |(file, identities): (PathBuf, Vec<Identity>)| {
        let mut rooms: Vec<_> = identities
            .iter()
            .filter_map(|id| rooms_of.get(id))
            .flatten()
            .cloned()
            .collect();
        rooms.sort();
        rooms.dedup();
        Known {
            file,
            identities,
            rooms,
        }
    };
    let profiles: Vec<_> = profile_admin
        .files(Kind::Person)
        .into_iter()
        .map(known)
        .collect();
    profiles
        .iter()
        .flat_map(|profile| &profile.identities)
        .for_each(|id| drop(rooms_of.remove(id)));

    let unknown = |id: &Identity, rooms| Unknown {
        id: id.clone(),
        name: None,
        last_seen: None,
        rooms,
    };
    let mut seen: BTreeMap<_, _> = rooms_of
        .into_iter()
        .map(|(id, rooms)| (id.clone(), unknown(&id, rooms)))
        .collect();
    // `doctor` reports a damaged list of senders.
    for sender in unknown_senders::list(&setup.config.places)
        .unwrap_or_default()
        .into_iter()
        .filter(|sender| sender.agent == agent)
    {
        let Ok(id) = super::person(&sender.id) else {
            continue;
        };
        let entry = seen
            .entry(id)
            .or_insert_with_key(|id| unknown(id, Vec::new()));
        (entry.name, entry.last_seen) = (sender.name, Some(sender.last_seen));
    }
    let without_profile = seen
        .into_values()
        .filter(|person| profile_admin.files_of(&person.id).is_empty())
        .collect();
    Ok(People {
        contacts_dir: setup.profiles.folder(Kind::Person).under(&workspace),
        profiles,
        without_profile,
    })
}

impl Report for People {
    fn show(&self, page: &mut Page) {
        let in_rooms = |rooms: &[Identity]| {
            if rooms.is_empty() {
                String::new()
            } else {
                format!("  in {}", joined(rooms))
            }
        };
        page.heading(format_args!(
            "{} in {}",
            counted(self.profiles.len(), "profile"),
            self.contacts_dir.display()
        ));
        if self.profiles.is_empty() {
            page.line(
                "  To add one, write a Markdown file there that is named after the id, such as telegram-1001.md.",
            );
        }
        for Known {
            file,
            identities,
            rooms,
        } in &self.profiles
        {
            let ids = if identities.is_empty() {
                "no id".to_owned()
            } else {
                joined(identities)
            };
            let name = file.file_name().unwrap_or_default().display();
            page.labelled(
                Style::Green,
                format_args!("  {name}"),
                format_args!("  {ids}{}", in_rooms(rooms)),
            );
        }
        let line = |Unknown {
                        id,
                        name,
                        last_seen,
                        rooms,
                    }: &Unknown| {
            let name = name
                .as_ref()
                .map(|name| format!("  \"{name}\""))
                .unwrap_or_default();
            let wrote = last_seen
                .as_ref()
                .map(|date| format!("  wrote on {date}"))
                .unwrap_or_default();
            format!("{id}{name}{wrote}{}", in_rooms(rooms))
        };
        page.list("Without a profile", self.without_profile.iter().map(line));
    }
}
