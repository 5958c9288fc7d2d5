//! What the page can do to a person or a room. A change to the config is left to the host.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::cli::invocation::Invocation;
use crate::cli::report::{CommandReport, Failure};
use crate::cli::terminal::{Page, joined};
use crate::cli::{add, circles, forget, link, names};
use crate::engine::forget::Finding;
use crate::guard::chat_command::{self, ListChange, Reply};
use crate::identity::{Identity, Kind};
use crate::profiles::directory::Named;
use crate::profiles::naming::GivenName;
use crate::settings::ALL;

#[derive(Serialize)]
pub struct Done {
    messages: Vec<String>,
    #[serde(skip)]
    pub changes: Vec<ListChange>,
}

#[derive(Deserialize)]
pub struct AddArgs {
    kind: NewKind,
    name: String,
    ids: Vec<String>,
    #[serde(default)]
    circles: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum NewKind {
    Person,
    Room,
}

#[derive(Deserialize)]
pub struct LinkArgs {
    person: String,
    id: String,
}

#[derive(Deserialize)]
pub struct CirclesArgs {
    who: String,
    joins: Vec<String>,
    leaves: Vec<String>,
}

#[derive(Deserialize)]
pub struct GrantArgs {
    who: String,
    tool: String,
    allow: bool,
}

#[derive(Deserialize)]
pub struct ForgetArgs {
    person: String,
    remove: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Forgotten {
    removed: bool,
    ids: Vec<Identity>,
    held: Vec<Listed>,
    kept: Vec<Listed>,
    moved_to: Vec<PathBuf>,
    errors: Vec<String>,
}

#[derive(Serialize)]
struct Listed {
    title: &'static str,
    lines: Vec<String>,
}

impl Done {
    pub fn saying(message: String) -> Self {
        Self {
            messages: vec![message],
            changes: Vec::new(),
        }
    }

    /// In the words of the command.
    pub fn reporting(report: &impl CommandReport) -> Self {
        let mut page = Page::plain();
        report.show(&mut page);
        Self {
            messages: String::from(page).lines().map(str::to_owned).collect(),
            changes: Vec::new(),
        }
    }
}

pub fn add(invocation: &Invocation, args: AddArgs) -> Result<Done, Failure> {
    let kind = match (args.kind, args.ids.len()) {
        (NewKind::Person, 1..) => Kind::Person,
        (NewKind::Room, 1) => Kind::Room,
        _ => {
            let message = "a person needs at least one id, and a room exactly one";
            return Err(Failure::Usage(message.to_owned()));
        }
    };
    let name = GivenName::parse(&args.name).map_err(|why| Failure::Usage(why.to_string()))?;
    let wanted = circle_names(&args.circles)?;
    let read = |typed: &String| names::new_id(invocation, kind, typed);
    let ids = args.ids.iter().map(read).collect::<Result<Vec<_>, _>>()?;
    if !wanted.is_empty() {
        names::refuse_topic(&ids[0])?;
    }
    let added = add::add(invocation, kind, &name, &ids)?;
    let config = &invocation.setup()?.config;
    Ok(Done {
        changes: circles::moving(config, &added.entry, &wanted, |_| false)?,
        ..Done::reporting(&added)
    })
}

pub fn link(invocation: &Invocation, args: LinkArgs) -> Result<Done, Failure> {
    let known = names::person(invocation, &args.person)?;
    let new = names::new_id(invocation, Kind::Person, &args.id)?;
    add::refuse_wrong_kind(Kind::Person, &new)?;
    Ok(Done::reporting(&link::link_id(invocation, known, new)?))
}

pub fn set_circles(invocation: &Invocation, args: CirclesArgs) -> Result<Done, Failure> {
    let joins = circle_names(&args.joins)?;
    let leaves = circle_names(&args.leaves)?;
    let directory = names::directory(invocation)?;
    let member = circles::member(&directory, &args.who)?;
    let name = member.name_or_id();
    let moves = [("has joined", &joins), ("has left", &leaves)];
    let moves = moves.into_iter().filter(|(_, circles)| !circles.is_empty());
    let messages = moves.map(|(verb, circles)| format!("{name} {verb} {}.", joined(circles)));
    let is_left = |circle: &str| leaves.iter().any(|name| name == circle);
    Ok(Done {
        messages: messages.collect(),
        changes: circles::moving(&invocation.setup()?.config, &member, &joins, is_left)?,
    })
}

pub fn grant(invocation: &Invocation, args: GrantArgs) -> Result<Done, Failure> {
    let config = &invocation.setup()?.config;
    let spellings = match args.who.trim() {
        ALL => vec![ALL.to_owned()],
        who => match names::directory(invocation)?.find(who)? {
            Named::Circle { name, .. } => vec![name],
            Named::Person(entry) | Named::Room(entry) => {
                names::refuse_topic(entry.id())?;
                entry.ids.iter().map(Identity::to_string).collect()
            }
        },
    };
    let granted = chat_command::grant(config, &args.tool, args.who.trim(), &spellings, args.allow);
    let Reply { text, changes } = granted.map_err(Failure::Usage)?;
    Ok(Done {
        changes,
        ..Done::saying(text)
    })
}

pub fn forget(invocation: &Invocation, args: ForgetArgs) -> Result<Forgotten, Failure> {
    let data = forget::person(invocation, &args.person, None, args.remove)?;
    let listed = |findings: Vec<Finding>| {
        let found = findings.into_iter().filter(|it| !it.lines.is_empty());
        let list = |Finding { title, lines, .. }| Listed { title, lines };
        found.map(list).collect()
    };
    Ok(Forgotten {
        removed: data.removed,
        ids: data.identities,
        held: listed(data.held),
        kept: listed(data.kept),
        moved_to: data.moved_to,
        errors: data.errors,
    })
}

fn circle_names(typed: &[String]) -> Result<Vec<String>, Failure> {
    let name = |typed: &String| circles::name(typed).map_err(Failure::Usage);
    typed.iter().map(name).collect()
}
