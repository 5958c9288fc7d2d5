//! `clawbrief rooms`: which rooms have a file, and giving one to another.

use std::path::PathBuf;

use clap::Subcommand;
use serde::Serialize;

use super::add::{self, Added};
use super::invocation::Invocation;
use super::report::{CommandReport, Failure};
use super::terminal::{Page, Style, counted, joined};
use super::{circles, names, newcomers};
use crate::identity::{Identity, Kind};
use crate::profiles::directory::Entry;
use crate::profiles::naming::GivenName;

const EXAMPLES: &str = "\
Examples:
  clawbrief rooms
  clawbrief rooms add Kitchen telegram:-100200 --circle family
  clawbrief rooms add Holidays telegram:-100200:topic:7";

/// List the rooms with and without a file, or add one
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct RoomsArgs {
    #[command(subcommand)]
    pub action: Option<Action>,
}

#[derive(Subcommand)]
pub enum Action {
    /// List the rooms with and without a file
    List,
    /// Make the file of a room, or of one topic or thread in it
    Add(AddArgs),
}

#[derive(clap::Args)]
pub struct AddArgs {
    #[arg(value_parser = GivenName::parse)]
    name: GivenName,
    /// As channel:id. /brief in the room shows it
    #[arg(allow_negative_numbers = true)]
    id: String,
    /// A circle to put it in, so that it is told what is shared with that circle
    #[arg(long, value_name = "CIRCLE", value_parser = circles::name, value_delimiter = ',')]
    circle: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Rooms {
    rooms_dir: PathBuf,
    rooms: Vec<Entry>,
    without_file: Vec<Identity>,
}

pub fn add(invocation: &Invocation, args: AddArgs) -> Result<Added, Failure> {
    let id = names::new_id(invocation, Kind::Room, &args.id)?;
    if !args.circle.is_empty() {
        names::refuse_topic(&id)?;
    }
    let mut added = add::add(invocation, Kind::Room, &args.name, &[id])?;
    added.join(&args.circle)?;
    Ok(added)
}

pub fn list(invocation: &Invocation) -> Result<Rooms, Failure> {
    let setup = invocation.setup()?;
    let workspace = invocation.workspace(&setup)?;
    let directory = names::directory(invocation)?;
    let newcomers = newcomers::find(invocation, Kind::Room, &[])?.into_iter();
    let without_file = newcomers.filter(|room| room.file.is_none());
    Ok(Rooms {
        rooms_dir: setup.profiles.folder(Kind::Room).under(&workspace),
        rooms: directory.entries(Kind::Room).cloned().collect(),
        without_file: without_file.map(|room| room.id().clone()).collect(),
    })
}

impl CommandReport for Rooms {
    fn show(&self, page: &mut Page) {
        let count = counted(self.rooms.len(), "room");
        page.heading(format_args!("{count} in {}", self.rooms_dir.display()));
        if self.rooms.is_empty() {
            page.line(
                "  `clawbrief rooms add <name> <id>` adds one. /brief in a room shows its id.",
            );
        }
        for room in &self.rooms {
            let name = format_args!("  {}", room.name.as_deref().unwrap_or("no name"));
            page.labelled(Style::Green, name, format_args!("  {}", joined(&room.ids)));
        }
        page.list("Without a file", &self.without_file);
    }
}
