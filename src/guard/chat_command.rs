//! `/brief room …`, `/brief allow …` and `/brief disallow …`, by which an owner changes who may do
//! what without a terminal.

use serde_json::{Map, Value};

use super::settings::grantable;
use crate::host::{Config, PLUGIN_SETTINGS};
use crate::identity::{Identity, Kind};
use crate::profiles::directory::{Directory, Named, Unresolved, is_written_as_id};
use crate::settings::ALL;
use crate::turn::Turn;
use crate::util::json::items;

const USAGE: &str = "Send `/brief` to see your id, `/brief me` to see what is kept about you, \
    `/brief forget <words>` or `/brief forget me` to remove it, and `/brief link` to add another \
    app. An owner can also send `/brief room mine`, \
    `/brief room shared`, `/brief allow <tool> <who>` and `/brief disallow <tool> <who>`.";

#[derive(Debug, PartialEq, Eq)]
pub struct Reply {
    pub text: String,
    /// To make before the text is sent.
    pub changes: Vec<ListChange>,
}

/// A change to a list in the host's config. It names only the entries that it touches, because
/// others may change before the host saves it.
#[derive(Debug, PartialEq, Eq)]
pub struct ListChange {
    pub key: Vec<String>,
    pub removed: Vec<String>,
    pub added: Vec<String>,
}

/// `directory` gives those whom an owner has set up, and is called only for an owner who gives a
/// name.
pub fn run(
    turn: &Turn,
    config: &Config,
    arguments: &str,
    directory: impl Fn() -> Directory,
) -> Reply {
    let words: Vec<_> = arguments.split_whitespace().collect();
    let verb = words
        .first()
        .map(|word| word.to_lowercase())
        .unwrap_or_default();
    let is_owner = turn
        .speaker
        .as_ref()
        .map_or(turn.is_operator(), |who| config.household.is_owner(who))
        || turn.administrator.is_some();
    let outcome = match (verb.as_str(), words.get(1..).unwrap_or_default()) {
        ("room" | "allow" | "disallow", _) if !is_owner => Err("Only an owner can do that.".into()),
        ("room", [word]) if word.eq_ignore_ascii_case("mine") => claim_room(turn, config, true),
        ("room", [word]) if word.eq_ignore_ascii_case("shared") => claim_room(turn, config, false),
        ("allow" | "disallow", [tool, who @ ..]) if !who.is_empty() => {
            let who = who.join(" ");
            entries_for(turn, config, &who, directory)
                .and_then(|entries| grant(config, tool, &who, &entries, verb == "allow"))
        }
        _ => Err(USAGE.into()),
    };
    outcome.unwrap_or_else(|text| Reply {
        text,
        changes: Vec::new(),
    })
}

/// The change that lets `who` use `tool`.
pub(super) fn granting(config: &Config, tool: &str, who: &str) -> ListChange {
    changed(
        config,
        &["guard", "tools", tool],
        |entry| entry == who,
        Some(who),
    )
}

fn claim_room(turn: &Turn, config: &Config, is_mine: bool) -> Result<Reply, String> {
    let room = turn.room().ok_or("Send that in the room that you mean.")?;
    let is_it = |entry: &str| Identity::parse(Kind::Room, entry).as_ref() == Ok(room);
    let change = changed(
        config,
        &["ownerRooms"],
        is_it,
        is_mine.then_some(room.as_str()),
    );
    let text = if is_mine {
        "This room is now like your own direct chat, so anything that I know may be said here. \
         Send `/brief room shared` before anybody else joins."
    } else {
        "This room is now guarded like any other. Send `/new` so that I forget what was said here."
    };
    Ok(Reply {
        text: text.to_owned(),
        changes: vec![change],
    })
}

/// Each way in which the setting may write `who`, the one to add first.
fn entries_for(
    turn: &Turn,
    config: &Config,
    who: &str,
    directory: impl Fn() -> Directory,
) -> Result<Vec<String>, String> {
    match config.sharing.circles.expand(who) {
        _ if who == ALL => return Ok(vec![ALL.to_owned()]),
        Ok(_) => return Ok(vec![who.to_owned()]),
        Err(why) if is_written_as_id(who) => {
            return Err(format!("That is neither a circle nor an id: {why}."));
        }
        Err(_) => {}
    }
    match directory().find(who) {
        Ok(Named::Person(entry) | Named::Room(entry)) => {
            Ok(entry.ids.iter().map(Identity::to_string).collect())
        }
        Ok(Named::Circle { name, .. }) => Ok(vec![name]),
        Err(unresolved) if turn.is_operator() => Err(format!("{unresolved}.")),
        // The choices are other people's names and ids, which a room must not read.
        Err(Unresolved::Ambiguous { .. }) => {
            Err("That name is ambiguous. Send it to me directly to see the choices.".to_owned())
        }
        Err(_) => Err("That is neither a known name, a circle nor an id.".to_owned()),
    }
}

/// `entries` are the ways to write `who`, the one to add first.
pub fn grant(
    config: &Config,
    tool: &str,
    who: &str,
    entries: &[String],
    is_allowed: bool,
) -> Result<Reply, String> {
    let tool = grantable(tool).ok_or(
        "That tool cannot be granted. Files, memory and other conversations follow what is shared \
         with each person.",
    )?;
    let circles = &config.sharing.circles;
    if is_allowed {
        let text = format!(
            "{who} may now use {tool}. Somebody who means to can reach private files with it, so \
             send `/brief disallow {tool} {who}` if you do not trust them with those."
        );
        let changes = vec![granting(config, &tool, &entries[0])];
        return Ok(Reply { text, changes });
    }
    let is_same = |entry: &str, who: &str| {
        let are_same_id = entry.contains(':') && circles.expand(entry) == circles.expand(who);
        entry.eq_ignore_ascii_case(who) || (are_same_id && who.contains(':'))
    };
    let is_them = |entry: &str| entries.iter().any(|who| is_same(entry.trim(), who));
    // One grant can be written under several names, such as `exec` and `process`.
    let written = setting(config, &["guard", "tools"]).as_object();
    let names = written.into_iter().flat_map(Map::keys);
    let names = names.filter(|name| grantable(name).as_ref() == Some(&tool));
    let keys = Vec::from_iter(names.map(|name| ["guard", "tools", name]));
    let all = keys.iter().flat_map(|key| entries_at(config, key));
    let text = match Vec::from_iter(all.filter(|entry| !is_them(entry))).as_slice() {
        [] => format!("Only owners may use {tool} now."),
        rest => format!(
            "Besides owners, {tool} is now allowed only for {}.",
            rest.join(", ")
        ),
    };
    let changes = keys.iter().map(|key| changed(config, key, is_them, None));
    Ok(Reply {
        text,
        changes: changes.collect(),
    })
}

/// Takes what `is_replaced` out of the list at `key` among our settings, and puts `added` in.
fn changed(
    config: &Config,
    key: &[&str],
    is_replaced: impl Fn(&str) -> bool,
    added: Option<&str>,
) -> ListChange {
    let removed = entries_at(config, key).filter(|entry| is_replaced(entry));
    ListChange {
        key: Vec::from_iter(PLUGIN_SETTINGS.iter().chain(key).map(ToString::to_string)),
        removed: removed.map(str::to_owned).collect(),
        added: Vec::from_iter(added.map(str::to_owned)),
    }
}

fn setting<'a>(config: &'a Config, key: &[&str]) -> &'a Value {
    let key = PLUGIN_SETTINGS.iter().chain(key);
    key.fold(&config.json, |value, name| &value[name])
}

fn entries_at<'a>(config: &'a Config, key: &[&str]) -> impl Iterator<Item = &'a str> + use<'a> {
    items(setting(config, key)).iter().filter_map(Value::as_str)
}
