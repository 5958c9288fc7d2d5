//! `clawbrief circles`: named lists of people and rooms.

use clap::Subcommand;
use foldhash::HashSet;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::invocation::Invocation;
use super::report::{CommandReport, Failure};
use super::terminal::{Page, Style, joined};
use super::{names, settings_file};
use crate::guard::chat_command::ListChange;
use crate::host::{Config, PLUGIN_SETTINGS};
use crate::identity::{Identity, Kind};
use crate::profiles::directory::{Directory, Entry, Named};
use crate::settings::{ALL, Circles, Members};
use crate::util::json::items;

const SETTING: &str = "circles";

const EXAMPLES: &str = "\
Examples:
  clawbrief circles
  clawbrief circles add family Teo Gran Kitchen
  clawbrief circles remove family Teo";

/// List the circles that notes and tools can be shared with, or change who is in one
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct CirclesArgs {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// List each circle with its members
    List,
    /// Put people or rooms into a circle, which is made if it is new
    Add {
        #[arg(value_parser = name)]
        circle: String,
        /// Names or ids
        #[arg(required = true)]
        who: Vec<String>,
    },
    /// Take people or rooms out of a circle or, if none is given, remove the circle
    Remove {
        #[arg(value_parser = name)]
        circle: String,
        /// Names or ids
        who: Vec<String>,
    },
}

#[derive(Serialize)]
pub struct CirclesReport {
    #[serde(skip_serializing_if = "Option::is_none")]
    changed: Option<bool>,
    circles: Vec<Circle>,
}

#[derive(Serialize)]
struct Circle {
    name: String,
    members: Vec<Entry>,
}

/// A person or a room, and a circle that they are to be in.
pub struct Membership {
    pub circle: String,
    pub member: Entry,
}

pub fn run(invocation: &Invocation, args: CirclesArgs) -> Result<CirclesReport, Failure> {
    let directory = names::directory(invocation)?;
    let members = |who: Vec<String>| -> Result<Vec<_>, Failure> {
        who.iter().map(|typed| member(&directory, typed)).collect()
    };
    let changed = match args.action {
        None | Some(Action::List) => None,
        Some(Action::Add { circle, who }) => {
            let in_circle = |member| Membership {
                circle: circle.clone(),
                member,
            };
            let wanted: Vec<_> = members(who)?.into_iter().map(in_circle).collect();
            Some(add(&wanted)?)
        }
        Some(Action::Remove { circle, who }) => Some(remove(&circle, &members(who)?)?),
    };
    let directory = names::directory(invocation)?;
    let circles = list(&directory);
    Ok(CirclesReport { changed, circles })
}

/// A circle's name, in lower case.
pub fn name(typed: &str) -> Result<String, String> {
    Circles::name(typed).ok_or_else(|| format!("a circle's name is one word, other than \"{ALL}\""))
}

pub fn member(directory: &Directory, typed: &str) -> Result<Entry, Failure> {
    match directory.find(typed)? {
        Named::Person(entry) | Named::Room(entry) => Ok(entry),
        Named::Circle { name, .. } => Err(Failure::Usage(format!(
            "{name} is a circle, and a circle holds only people and rooms"
        ))),
    }
}

/// Makes one write for all of `wanted`. Returns whether any was new.
pub fn add(wanted: &[Membership]) -> Result<bool, Failure> {
    edit(|circles| {
        for Membership { circle, member } in wanted {
            put(circles, circle, member)?;
        }
        Ok(())
    })
}

/// The changes to `config` that put `member` into `joins`, and out of each circle that it `leaves`.
pub fn moving(
    config: &Config,
    member: &Entry,
    joins: &[String],
    leaves: impl Fn(&str) -> bool,
) -> Result<Vec<ListChange>, Failure> {
    let setting = [&PLUGIN_SETTINGS[..], &[SETTING]].concat();
    let written = setting.iter().fold(&config.json, |value, key| &value[key]);
    let mut circles = as_map(written.clone())?;
    let is_left = |key: &&String| Circles::name(key).is_some_and(|name| leaves(&name));
    for key in Vec::from_iter(circles.keys().filter(is_left).cloned()) {
        entries(&mut circles, &key)?.retain(|entry| !stands_for(entry, member));
    }
    for circle in joins {
        put(&mut circles, circle, member)?;
    }
    let only_in = |list: &Value, other: &Value| {
        let other = HashSet::from_iter(items(other).iter().filter_map(Value::as_str));
        let own = items(list).iter().filter_map(Value::as_str);
        Vec::from_iter(own.filter(|it| !other.contains(it)).map(str::to_owned))
    };
    let change = |(key, list): (&String, &Value)| ListChange {
        key: Vec::from_iter(setting.iter().chain([&&**key]).map(ToString::to_string)),
        removed: only_in(&written[key], list),
        added: only_in(list, &written[key]),
    };
    let changed = circles.iter().filter(|(key, list)| written[key] != **list);
    Ok(changed.map(change).collect())
}

fn put(circles: &mut Map<String, Value>, circle: &str, member: &Entry) -> Result<(), Failure> {
    names::refuse_topic(member.id())?;
    let key = keys_of(circles, circle).pop().unwrap_or(circle.to_owned());
    let list = entries(circles, &key)?;
    if !list.iter().any(|entry| stands_for(entry, member)) {
        list.push(json!(member.id()));
    }
    Ok(())
}

fn as_map(setting: Value) -> Result<Map<String, Value>, Failure> {
    match setting {
        Value::Null => Ok(Map::new()),
        Value::Object(circles) => Ok(circles),
        _ => Err(settings_file::misshapen(SETTING, "an object")),
    }
}

fn remove(circle: &str, members: &[Entry]) -> Result<bool, Failure> {
    edit(|circles| {
        let keys = keys_of(circles, circle);
        if keys.is_empty() {
            let message = format!("there is no circle {circle}; `clawbrief circles` lists them");
            return Err(Failure::Failed(message));
        }
        for key in keys {
            if members.is_empty() {
                circles.shift_remove(&key);
                continue;
            }
            let stays = |entry: &Value| !members.iter().any(|member| stands_for(entry, member));
            entries(circles, &key)?.retain(stays);
        }
        Ok(())
    })
}

fn edit(
    change: impl FnOnce(&mut Map<String, Value>) -> Result<(), Failure>,
) -> Result<bool, Failure> {
    let edited = settings_file::change(SETTING, |value| {
        let mut circles = as_map(value.take())?;
        change(&mut circles)?;
        *value = json!((!circles.is_empty()).then_some(circles));
        Ok(())
    });
    edited.map(|(changed, ())| changed)
}

/// The setting may spell a circle's name in any case.
fn keys_of(circles: &Map<String, Value>, circle: &str) -> Vec<String> {
    let is_it = |key: &&String| Circles::name(key).as_deref() == Some(circle);
    circles.keys().filter(is_it).cloned().collect()
}

fn entries<'a>(
    circles: &'a mut Map<String, Value>,
    key: &str,
) -> Result<&'a mut Vec<Value>, Failure> {
    let list = circles.entry(key).or_insert_with(|| json!([]));
    let misshapen = || settings_file::misshapen(&format!("{SETTING}.{key}"), "a list");
    list.as_array_mut().ok_or_else(misshapen)
}

fn stands_for(entry: &Value, member: &Entry) -> bool {
    let text = entry.as_str().unwrap_or_default();
    let mut ids = [Kind::Person, Kind::Room].into_iter();
    ids.any(|kind| Identity::parse(kind, text).is_ok_and(|id| member.ids.contains(&id)))
}

fn list(directory: &Directory) -> Vec<Circle> {
    let circle = |named: &Named| match named {
        Named::Circle { name, members } => Some(Circle {
            name: name.clone(),
            members: entries_of(directory, members),
        }),
        _ => None,
    };
    directory.all().iter().filter_map(circle).collect()
}

/// Each person and room once, by whichever of their ids the circle holds.
fn entries_of(directory: &Directory, members: &Members) -> Vec<Entry> {
    let mut found: Vec<Entry> = Vec::new();
    for id in members.people.iter().chain(&members.rooms) {
        let is_it = |known: &Identity| known.as_str().eq_ignore_ascii_case(id.as_str());
        if !found.iter().flat_map(|entry| &entry.ids).any(is_it) {
            found.extend(member(directory, id.as_str()));
        }
    }
    found
}

impl CommandReport for CirclesReport {
    fn show(&self, page: &mut Page) {
        if self.changed == Some(false) {
            page.line("Nothing to change.");
        }
        if self.circles.is_empty() {
            page.line("There is no circle. `clawbrief circles add family <name>` makes one.");
        }
        for Circle { name, members } in &self.circles {
            let members = Some(joined(members)).filter(|list| !list.is_empty());
            let members = members.unwrap_or_else(|| "nobody".to_owned());
            page.labelled(Style::Green, name, format_args!("  {members}"));
        }
    }
}
