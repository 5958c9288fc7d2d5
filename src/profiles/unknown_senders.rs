//! Who wrote lately without having a profile, and in which rooms that have no file, so that an
//! operator can copy their ids. Nothing that they said is kept.

use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::disk::{self, Access, CachedFile, FolderLock, Text};
use crate::host::{HostPaths, Store};
use crate::identity::{Identity, Kind};
use crate::turn::Context;
use crate::util::event_loop::{self, WouldBlock};
use crate::util::text;

const VERSION: u32 = 1;
const MAX_BYTES: u64 = 1 << 20;
const MAX_SENDERS: usize = 200;
const MAX_NAME: usize = 60;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sender {
    pub id: String,
    pub agent: String,
    pub name: Option<String>,
    /// The date in UTC, so that a sender costs one write a day.
    pub last_seen: String,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    /// The latest comes first.
    senders: Vec<Sender>,
}

/// The list of people, or that of rooms.
pub struct Senders {
    pub kind: Kind,
    held: Mutex<Option<CachedFile<disk::Result<Vec<Sender>>>>>,
}

impl Senders {
    pub fn new(kind: Kind) -> Self {
        Self {
            kind,
            held: Mutex::default(),
        }
    }

    pub fn note(&self, call: Context, id: &Identity) -> Result<disk::Result<()>, WouldBlock> {
        let path = path(&call.config.places, self.kind);
        let name = call.turn.speaker_name.as_deref();
        let name = name.filter(|_| self.kind == Kind::Person);
        let today = call.clock.now.strftime("%Y-%m-%d").to_string();
        let is_them = |sender: &Sender| sender.id == id.as_str() && sender.agent == call.turn.agent;
        // A command comes without the sender's name.
        let is_current = |sender: &Sender| {
            is_them(sender)
                && sender.last_seen == today
                && (sender.name.is_some() || name.is_none())
        };
        {
            let mut held = event_loop::lock(&self.held)?;
            held.take_if(|cached| cached.path() != path);
            match held
                .get_or_insert_with(|| CachedFile::new(path.clone(), MAX_BYTES))
                .get(|file| parse(&path, file))?
            {
                Ok(known) if known.iter().any(is_current) => return Ok(Ok(())),
                Ok(_) => event_loop::may_block()?,
                Err(error) => return Ok(Err(error.clone())),
            }
        }
        Ok(change_of(&call.config.places, self.kind, |senders| {
            let earlier = senders.iter().find(|sender| is_them(sender));
            let name = name.map(|name| text::snippet(name, MAX_NAME));
            let latest = Sender {
                id: id.to_string(),
                agent: call.turn.agent.clone(),
                name: name.or_else(|| earlier?.name.clone()),
                last_seen: today,
            };
            senders.retain(|sender| !is_them(sender));
            senders.insert(0, latest);
            senders.truncate(MAX_SENDERS);
        }))
    }
}

pub fn list(places: &HostPaths) -> disk::Result<Vec<Sender>> {
    list_of(places, Kind::Person)
}

pub fn list_of(places: &HostPaths, kind: Kind) -> disk::Result<Vec<Sender>> {
    let path = path(places, kind);
    parse(&path, disk::read(&path, MAX_BYTES))
}

pub fn change(places: &HostPaths, change: impl FnOnce(&mut Vec<Sender>)) -> disk::Result<()> {
    change_of(places, Kind::Person, change)
}

fn change_of(
    places: &HostPaths,
    kind: Kind,
    change: impl FnOnce(&mut Vec<Sender>),
) -> disk::Result<()> {
    disk::create_folder(&folder(places), Access::OwnerOnly)?;
    let lock = FolderLock::acquire(&folder(places))?;
    let mut stored = Stored {
        version: VERSION,
        senders: list_of(places, kind)?,
    };
    change(&mut stored.senders);
    let json = serde_json::to_vec_pretty(&stored)
        .map_err(|error| disk::Error::invalid(&path(places, kind), error))?;
    lock.replace(file_name(kind), &json, Access::OwnerOnly)
}

fn folder(places: &HostPaths) -> PathBuf {
    Store::Senders.folder(places)
}

fn file_name(kind: Kind) -> &'static str {
    match kind {
        Kind::Person => "recent.json",
        Kind::Room => "rooms.json",
    }
}

fn path(places: &HostPaths, kind: Kind) -> PathBuf {
    folder(places).join(file_name(kind))
}

fn parse(path: &Path, file: disk::Result<Text>) -> disk::Result<Vec<Sender>> {
    let Some(file) = disk::optional(file)? else {
        return Ok(Vec::new());
    };
    let stored = serde_json::from_str::<Stored>(&file.text)
        .ok()
        .filter(|stored| stored.version == VERSION);
    stored
        .map(|stored| stored.senders)
        .ok_or_else(|| disk::Error::invalid(path, "it is not a list of senders in format 1"))
}
