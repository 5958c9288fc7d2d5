//! `clawbrief people`: who has a profile, who was seen without one, and giving somebody one.

use std::collections::BTreeMap;
use std::path::PathBuf;

use foldhash::HashMap;
use serde::Serialize;

use super::add::{self, Added};
use super::invocation::Invocation;
use super::report::{CommandReport, Failure};
use super::terminal::{Page, Style, counted, joined};
use super::{circles, names};
use crate::identity::{Identity, Kind};
use crate::profiles::naming::GivenName;
use crate::profiles::unknown_senders::{self, Sender};

const EXAMPLES: &str = "\
Examples:
  clawbrief people
  clawbrief people add Marit telegram:1001 whatsapp:+12025550141 --owner
  clawbrief people add Teo telegram:1002 --circle family";

/// List who has a profile and who has written without one, or add somebody
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct PeopleArgs {
    #[command(subcommand)]
    pub action: Option<Action>,
}

#[derive(clap::Subcommand)]
pub enum Action {
    /// List profiles with their ids and rooms, then members and recent senders who have none
    List,
    /// Make a profile for one person
    Add(AddArgs),
}

#[derive(clap::Args)]
pub struct AddArgs {
    #[arg(value_parser = GivenName::parse)]
    name: GivenName,
    /// Each of their ids, as channel:id. /brief in a chat shows it
    #[arg(value_name = "ID", required = true)]
    ids: Vec<String>,
    /// A circle to put them in
    #[arg(long, value_name = "CIRCLE", value_parser = circles::name, value_delimiter = ',')]
    circle: Vec<String>,
    /// Make these ids an owner's, from whom nothing is kept
    #[arg(long)]
    owner: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct People {
    contacts_dir: PathBuf,
    profiles: Vec<WithProfile>,
    without_profile: Vec<WithoutProfile>,
}

#[derive(Serialize)]
struct WithProfile {
    name: Option<String>,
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

pub fn add(invocation: &Invocation, args: AddArgs) -> Result<Added, Failure> {
    let read = |typed: &String| names::new_id(invocation, Kind::Person, typed);
    let ids = args.ids.iter().map(read).collect::<Result<Vec<_>, _>>()?;
    let mut added = add::add(invocation, Kind::Person, &args.name, &ids)?;
    added.join(&args.circle)?;
    if args.owner {
        added.make_owner(invocation, &ids)?;
    }
    Ok(added)
}

pub fn run(invocation: &Invocation) -> Result<People, Failure> {
    let setup = invocation.setup()?;
    let agent = invocation.chosen_agent(&setup)?;
    let workspace = invocation.workspace(&setup)?;
    let profile_admin = invocation.engine.profile_admin(&setup, &workspace);
    let mut rooms_of = RoomsOf::default();
    for room in profile_admin.rooms() {
        for member in room.members {
            rooms_of.entry(member).or_default().push(room.id.clone());
        }
    }
    let directory = names::directory(invocation)?;
    let names: HashMap<_, _> = directory
        .entries(Kind::Person)
        .filter_map(|person| person.file.as_ref().zip(person.name.as_ref()))
        .collect();
    let files = profile_admin.files(Kind::Person).into_iter();
    let profiles: Vec<_> = files
        .map(|(file, ids)| {
            WithProfile::new(names.get(&file).copied().cloned(), file, ids, &rooms_of)
        })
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
        let Ok(id) = Identity::parse(Kind::Person, &sender.id) else {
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
    fn new(
        name: Option<String>,
        file: PathBuf,
        identities: Vec<Identity>,
        rooms_of: &RoomsOf,
    ) -> Self {
        let lists = identities.iter().filter_map(|id| rooms_of.get(id));
        let mut rooms: Vec<_> = lists.flatten().cloned().collect();
        rooms.sort();
        rooms.dedup();
        Self {
            name,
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
        let file = self.file.file_name().unwrap_or_default().display();
        let name = match &self.name {
            Some(name) => format!("{name}  {file}"),
            None => file.to_string(),
        };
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
                "  `clawbrief setup` asks about each person, and `clawbrief people add` adds one.",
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
