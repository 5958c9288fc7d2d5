//! The view "People": everybody who has a file or has written, with their circles and grants.

use std::cmp::Reverse;
use std::path::PathBuf;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::paging::{Paged, Paging};
use crate::cli::history::Selection;
use crate::cli::invocation::Invocation;
use crate::cli::names;
use crate::cli::report::Failure;
use crate::engine::Setup;
use crate::identity::{Identity, Kind};
use crate::profiles::directory::{Directory, Entry};
use crate::profiles::unknown_senders;
use crate::settings::{ALL, Members};
use crate::util::{event_loop, time};

const USUAL_TOOLS: [&str; 5] = ["browser", "cron", "exec", "message", "sessions_spawn"];

#[derive(Deserialize)]
pub struct Args {
    #[serde(flatten)]
    paging: Paging,
    kind: Option<PartyKind>,
    circle: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum PartyKind {
    Person,
    Room,
    Newcomer,
}

#[derive(Serialize)]
pub struct People {
    #[serde(flatten)]
    page: Paged<Row>,
    counts: Counts,
    circles: Vec<String>,
    tools: Vec<String>,
    agents: Vec<String>,
}

#[derive(Serialize)]
struct Counts {
    person: usize,
    room: usize,
    newcomer: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    kind: &'static str,
    name: Option<String>,
    ids: Vec<Identity>,
    file: Option<PathBuf>,
    is_owner: bool,
    circles: Vec<String>,
    grants: Vec<HeldGrant>,
    last_seen: Option<String>,
    private_facts: usize,
}

#[derive(Serialize)]
struct HeldGrant {
    tool: String,
    through: Option<String>,
}

#[derive(Clone, Copy)]
struct Party<'a> {
    kind: Kind,
    entry: &'a Entry,
}

/// In ISO 8601, which sorts as text.
type LastSeen = HashMap<String, String>;

pub fn list(invocation: &Invocation, args: Args) -> Result<People, Failure> {
    let setup = invocation.setup()?;
    let directory = names::directory(invocation)?;
    let last_seen = last_seen(invocation, &setup, &directory)?;
    let new_rooms = rooms_without_file(invocation, &setup, &directory)?;
    let party = |kind| move |entry| Party { kind, entry };
    let only_in_settings = people_only_in_settings(&setup, &directory);
    let people = directory.entries(Kind::Person).chain(&only_in_settings);
    let people = people.map(party(Kind::Person));
    let rooms = directory.entries(Kind::Room).chain(&new_rooms);
    let mut all: Vec<_> = people.chain(rooms.map(party(Kind::Room))).collect();
    let count = |kind| all.iter().filter(|it| it.party_kind() == kind).count();
    let counts = Counts {
        person: count(PartyKind::Person),
        room: count(PartyKind::Room),
        newcomer: count(PartyKind::Newcomer),
    };

    let circles = &setup.config.sharing.circles;
    let circle = args
        .circle
        .map(|it| circles.expand(&it).unwrap_or_default());
    let search = args.paging.search();
    all.retain(|party| {
        args.kind.is_none_or(|kind| kind == party.party_kind())
            && circle.as_ref().is_none_or(|members| party.is_in(members))
            && search.finds(party.texts())
    });
    all.sort_by_cached_key(|party| {
        let name = party.entry.name_or_id().to_lowercase();
        (Reverse(party.last_seen(&last_seen)), name)
    });

    let request = invocation.requests()?.swap_remove(0);
    let fact_store = invocation.engine.fact_store(&request);
    let count_facts =
        |id: &Identity| event_loop::never(|| fact_store.private_facts_in_profile(id)).len();
    let mut tools = Vec::from_iter(USUAL_TOOLS.into_iter().chain(setup.guard.granted_tools()));
    tools.sort_unstable();
    tools.dedup();
    Ok(People {
        page: args
            .paging
            .page(&all, |it| it.row(&setup, &last_seen, count_facts)),
        counts,
        circles: circles.iter().map(|(name, _)| name.to_owned()).collect(),
        tools: tools.into_iter().map(str::to_owned).collect(),
        agents: setup.config.agent_ids(),
    })
}

fn last_seen(
    invocation: &Invocation,
    setup: &Setup,
    directory: &Directory,
) -> Result<LastSeen, Failure> {
    let mut seen = LastSeen::default();
    // The view "History" says why it cannot be read.
    let history = Selection::read(invocation, directory, None).ok();
    for line in history.iter().flat_map(Selection::newest_first) {
        let head = line.head;
        for id in head.speaker.iter().chain(&head.room) {
            if !seen.contains_key(id) {
                seen.insert(id.clone(), time::iso(head.at));
            }
        }
    }
    for kind in [Kind::Person, Kind::Room] {
        for sender in senders(invocation, setup, kind)? {
            seen.entry(sender.id).or_insert(sender.last_seen);
        }
    }
    Ok(seen)
}

fn senders(
    invocation: &Invocation,
    setup: &Setup,
    kind: Kind,
) -> Result<Vec<unknown_senders::Sender>, Failure> {
    let agent = invocation.agents(setup)?.swap_remove(0);
    // `doctor` reports a damaged list.
    let mut senders = unknown_senders::list_of(&setup.config.places, kind).unwrap_or_default();
    senders.retain(|sender| sender.agent == agent);
    Ok(senders)
}

/// Those who have a circle or a tool and nothing else, as after `forget`. They need a row in which
/// to take that back.
fn people_only_in_settings(setup: &Setup, directory: &Directory) -> Vec<Entry> {
    let circles = setup.config.sharing.circles.iter();
    let grants = setup.guard.grants().map(|(_, grant)| &grant.members);
    let lists = circles.map(|(_, members)| members).chain(grants);
    let ids = lists.flat_map(|members| &members.people);
    let unknown = ids.filter(|id| directory.with_id(Kind::Person, id).is_none());
    let named = HashSet::from_iter(unknown).into_iter();
    let found = named.flat_map(|id| directory.find(id.as_str()));
    found
        .filter_map(|it| it.entry(Kind::Person).cloned())
        .collect()
}

fn rooms_without_file(
    invocation: &Invocation,
    setup: &Setup,
    directory: &Directory,
) -> Result<Vec<Entry>, Failure> {
    let seen = senders(invocation, setup, Kind::Room)?;
    let rooms = seen
        .iter()
        .flat_map(|it| directory.find_one(Kind::Room, &it.id));
    Ok(rooms.filter(|room| room.file.is_none()).collect())
}

impl<'a> Party<'a> {
    fn party_kind(self) -> PartyKind {
        match self.kind {
            _ if self.entry.file.is_none() => PartyKind::Newcomer,
            Kind::Person => PartyKind::Person,
            Kind::Room => PartyKind::Room,
        }
    }

    fn is_in(self, members: &Members) -> bool {
        let members = members.of_kind(self.kind);
        self.entry.ids.iter().any(|id| members.contains(id))
    }

    fn texts(self) -> impl Iterator<Item = &'a str> {
        let names = self.entry.name.iter().chain(&self.entry.aliases);
        let ids = self.entry.ids.iter().map(Identity::as_str);
        names.map(String::as_str).chain(ids)
    }

    fn last_seen(self, seen: &LastSeen) -> Option<&String> {
        let ids = self.entry.ids.iter().flat_map(Identity::spellings);
        ids.filter_map(|id| seen.get(id.as_str())).max()
    }

    fn grants(self, setup: &Setup) -> Vec<HeldGrant> {
        let circles = &setup.config.sharing.circles;
        let mut held = Vec::new();
        for (tool, grant) in setup.guard.grants() {
            let is_theirs = |entry: &&String| {
                *entry == ALL || circles.expand(entry).is_ok_and(|it| self.is_in(&it))
            };
            held.extend(
                grant
                    .entries
                    .iter()
                    .filter(is_theirs)
                    .map(|entry| HeldGrant {
                        tool: tool.to_owned(),
                        through: (!entry.contains(':')).then(|| entry.to_lowercase()),
                    }),
            );
        }
        held
    }

    fn row(self, setup: &Setup, seen: &LastSeen, count_facts: impl Fn(&Identity) -> usize) -> Row {
        let Self { kind, entry } = self;
        let config = &setup.config;
        let is_person = kind == Kind::Person;
        let circles = config.sharing.circles.iter();
        let circles = circles.filter(|(_, members)| self.is_in(members));
        Row {
            kind: if is_person { "person" } else { "room" },
            name: entry.name.clone(),
            ids: entry.ids.clone(),
            file: entry.file.clone(),
            is_owner: is_person && entry.ids.iter().any(|id| config.household.is_owner(id)),
            circles: circles.map(|(name, _)| name.to_owned()).collect(),
            grants: self.grants(setup),
            last_seen: self.last_seen(seen).cloned(),
            private_facts: if is_person {
                count_facts(entry.id())
            } else {
                0
            },
        }
    }
}
