//! `clawbrief notes`: the folders that recall searches, and the setting that adds to them.

use std::path::{Path, PathBuf};

use clap::Subcommand;
use serde::Serialize;
use serde_json::{Value, json};

use super::invocation::Invocation;
use super::names;
use super::report::{CommandReport, Failure};
use super::searched_folder::{SearchedFolder, searched_folders};
use super::settings_file;
use super::terminal::{Page, joined};
use crate::engine::Request;
use crate::host::PLUGIN_SETTINGS;
use crate::host::tool_paths::{self, RealFolder};
use crate::install;
use crate::recall::{ListedFolder, audience_of, unmatched_patterns};
use crate::util::json::items;

const EXAMPLES: &str = "\
Examples:
  clawbrief notes add ~/Obsidian --exclude Diary
  clawbrief notes add ~/Obsidian/Home --audience family
  clawbrief notes list
  clawbrief notes remove ~/Obsidian/Home";

/// See which folders of notes are searched; add, share or remove one
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct NotesArgs {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Search a folder too, or change one that is listed
    Add(AddArgs),
    /// List the folders, and whom each is shared with
    List,
    /// Take a folder off the list. Its files are not touched
    Remove { folder: String },
}

#[derive(clap::Args)]
pub struct AddArgs {
    /// From here or, if there is none here, from the agent's workspace
    pub folder: String,
    /// Share its notes with these alone: circles, people, rooms, or all
    #[arg(long, value_name = "WHO", value_delimiter = ',')]
    pub audience: Vec<String>,
    /// Leave out the files and folders that have this name or match this pattern
    #[arg(long, value_name = "PATTERN")]
    pub exclude: Vec<String>,
}

#[derive(Serialize)]
pub struct NotesReport {
    changed: bool,
    /// What was done, and what follows from it.
    messages: Vec<String>,
    folders: Vec<SearchedFolder>,
}

pub fn run(invocation: &Invocation, args: NotesArgs) -> Result<NotesReport, Failure> {
    let (changed, messages) = match args.action {
        Action::List => (false, Vec::new()),
        Action::Add(args) => add_folder(invocation, args)?,
        Action::Remove { folder } => edit(invocation, |request, entries| {
            remove(invocation, request, entries, &folder)
        })?,
    };
    let mut folders = Vec::new();
    for folder in invocation.requests()?.iter().flat_map(searched_folders) {
        if !folders.contains(&folder) {
            folders.push(folder);
        }
    }
    Ok(NotesReport {
        changed,
        messages,
        folders,
    })
}

/// Returns whether the setting changed, and what to say.
pub fn add_folder(invocation: &Invocation, args: AddArgs) -> Result<(bool, Vec<String>), Failure> {
    edit(invocation, |request, entries| {
        add(invocation, request, entries, args)
    })
}

/// Has `change` work on the entries as they are written, and saves them if they differ then.
fn edit(
    invocation: &Invocation,
    change: impl FnOnce(&Request, &mut Vec<Value>) -> Result<Vec<String>, Failure>,
) -> Result<(bool, Vec<String>), Failure> {
    let edited = settings_file::change("notes", |value| {
        if !matches!(value, Value::Null | Value::Array(_)) {
            return Err(settings_file::misshapen("notes", "a list"));
        }
        let request = invocation.request()?;
        let mut entries = items(value).to_vec();
        let messages = change(&request, &mut entries)?;
        *value = json!((!entries.is_empty()).then_some(entries));
        Ok(messages)
    });
    Ok(match edited? {
        (false, _) => (false, vec!["It is listed like that already.".to_owned()]),
        changed => changed,
    })
}

pub fn existing_folder(request: &Request, typed: &str) -> Result<RealFolder, Failure> {
    let folder = meant_folder(request, typed);
    if !folder.real.is_dir() {
        let message = format!("{} is not a folder", folder.named.display());
        return Err(Failure::Failed(message));
    }
    Ok(folder)
}

/// A folder that is listed keeps its patterns, and its audience unless another is given.
fn add(
    invocation: &Invocation,
    request: &Request,
    entries: &mut Vec<Value>,
    args: AddArgs,
) -> Result<Vec<String>, Failure> {
    let folder = existing_folder(request, &args.folder)?;
    let (at, verb) = match places_of(request, &folder).as_slice() {
        [] => {
            entries.push(json!({ "path": spelling(request, &folder.named) }));
            (entries.len() - 1, "Added")
        }
        [at] => (*at, "Changed"),
        _ => {
            let message = "that folder is listed twice; remove it, and add it again";
            return Err(Failure::Failed(message.into()));
        }
    };
    let entry = &mut entries[at];
    if !args.audience.is_empty() {
        entry["audience"] = json!(names::audience(invocation, &args.audience)?);
    }
    for pattern in args.exclude.iter().cloned().map(Value::from) {
        match &mut entry["exclude"] {
            Value::Array(known) if known.contains(&pattern) => {}
            Value::Array(known) => known.push(pattern),
            none @ Value::Null => *none = json!([pattern]),
            one => *one = json!([one.take(), pattern]),
        }
    }
    refuse_mistakes(invocation, request, entry, &folder)?;
    let mut messages = vec![format!("{verb} {}.", folder.named.display())];
    for pattern in unmatched_patterns(&folder.real, &args.exclude) {
        messages.push(format!(
            "Nothing in it matches {pattern}, so that leaves nothing out yet. Each --exclude takes \
             one name, or one path from that folder."
        ));
    }
    if !entry["audience"].is_null() {
        messages.push(
            "Its notes are shared, and so are any that are saved there later. A note's own \
             `audience:` or `private: true` wins, and hidden text stays hidden."
                .to_owned(),
        );
    }
    Ok(messages)
}

fn remove(
    invocation: &Invocation,
    request: &Request,
    entries: &mut Vec<Value>,
    typed: &str,
) -> Result<Vec<String>, Failure> {
    // It may be gone from the disk, and so not be found from here.
    let from_here = RealFolder::new(&request.setup.config.places.resolve(typed));
    let listed = Some(from_here).filter(|folder| !places_of(request, folder).is_empty());
    let folder = listed.unwrap_or_else(|| meant_folder(request, typed));
    let path = folder.named.display();
    let places = places_of(request, &folder);
    if places.is_empty() {
        let message = format!("{path} is not listed in the setting `notes`");
        return Err(Failure::Failed(message));
    }
    for at in places.into_iter().rev() {
        entries.remove(at);
    }
    let after = with_entries(invocation, request, entries)?;
    let folders = after.note_folders();
    let holder = folders.locate(&folder.real).and_then(|(root, _)| {
        let mut searched = searched_folders(&after).into_iter();
        searched.find(|searched| searched.path == root.named)
    });
    let outcome = match holder {
        Some(holder) if !holder.audience.is_empty() => format!(
            "It is inside {}, so it is now shared with {}, but for what that folder excludes.",
            holder.path.display(),
            joined(&holder.audience)
        ),
        Some(holder) => format!("It is still searched as part of {}.", holder.path.display()),
        None => "It is no longer searched, shared or guarded.".to_owned(),
    };
    let mut messages = vec![format!("Removed {path}."), outcome];
    for inner in searched_folders(&after) {
        let is_inside = RealFolder::new(&inner.path).real.starts_with(&folder.real);
        if is_inside && !inner.audience.is_empty() {
            messages.push(format!(
                "{} is still shared, and the removed entry's patterns no longer hold there.",
                inner.path.display()
            ));
        }
    }
    Ok(messages)
}

fn meant_folder(request: &Request, typed: &str) -> RealFolder {
    let places = &request.setup.config.places;
    let from_here = places.resolve(typed);
    let path = if from_here.is_dir() {
        from_here
    } else {
        let workspace = &request.turn.workspace;
        workspace.join(ListedFolder::path_of(typed, places))
    };
    // A path that climbs would be a poor name to store.
    let climbs = path.iter().any(|part| part == "..");
    let plain = tool_paths::real(&path).filter(|_| climbs);
    RealFolder::new(&plain.unwrap_or_else(|| path.components().collect::<PathBuf>()))
}

/// Always whole, since a relative path would name a folder in every agent's workspace.
fn spelling(request: &Request, folder: &Path) -> String {
    let from_home = folder.strip_prefix(&request.setup.config.places.home);
    let path = from_home.map_or_else(|_| folder.to_owned(), |rest| Path::new("~").join(rest));
    path.display().to_string()
}

/// Where the entries for `folder` stand in the setting.
fn places_of(request: &Request, folder: &RealFolder) -> Vec<usize> {
    let names_it = |entry: &&ListedFolder| {
        RealFolder::new(&entry.path_from(&request.turn.workspace)).real == folder.real
    };
    let entries = request.setup.recall.folders.iter();
    entries.filter(names_it).map(|entry| entry.index).collect()
}

/// Fails for whatever the gateway would refuse `entry` for.
fn refuse_mistakes(
    invocation: &Invocation,
    request: &Request,
    entry: &Value,
    folder: &RealFolder,
) -> Result<(), Failure> {
    let mut entry = entry.clone();
    entry["path"] = json!(folder.named.to_string_lossy());
    if let Err((key, expected)) = audience_of(&entry, &request.setup.config) {
        let given = &entry[key];
        return Err(Failure::Usage(format!(
            "{key} must be {expected}, and is {given}"
        )));
    }
    let trial = with_entries(invocation, request, &[entry])?;
    match trial.note_folders().shares.faults.first() {
        Some(fault) => Err(Failure::Failed(format!("{fault}, so it cannot be shared"))),
        None => Ok(()),
    }
}

/// `request` as it would be if the setting held `entries`.
fn with_entries(
    invocation: &Invocation,
    request: &Request,
    entries: &[Value],
) -> Result<Request, Failure> {
    let mut config = request.setup.config.json.clone();
    let key = [&PLUGIN_SETTINGS[..], &["notes"]].concat();
    install::put(&mut config, &key, json!(entries));
    Ok(Request {
        setup: invocation.engine.setup(Some(&config.to_string()))?,
        ..request.clone()
    })
}

impl CommandReport for NotesReport {
    fn show(&self, page: &mut Page) {
        self.messages.iter().for_each(|message| page.line(message));
        page.list("Folders that are searched", &self.folders);
        if self.folders.is_empty() {
            page.line("No folder is searched; `clawbrief doctor` says why.");
        }
    }
}
