//! The questions about folders of notes, and the search for likely ones.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::cli::invocation::Invocation;
use crate::cli::notes::{self, AddArgs};
use crate::cli::questions::Questions;
use crate::cli::report::Failure;
use crate::disk;
use crate::host::tool_paths::RealFolder;

/// Obsidian's list of its vaults, on Linux and on macOS.
const VAULT_LISTS: [&str; 2] = [
    ".config/obsidian/obsidian.json",
    "Library/Application Support/obsidian/obsidian.json",
];
const MAX_LIST_BYTES: u64 = 1 << 20;

pub fn ask(invocation: &Invocation, questions: &Questions) -> Result<(), Failure> {
    let request = invocation.request()?;
    if request.setup.recall.max_results == 0 {
        return Ok(());
    }
    questions.say(format_args!(
        "\nThe agent recalls the Markdown notes in {}.",
        request.note_folders()
    ));
    for folder in likely_folders(&request.setup.config.places.user_home) {
        let searched = invocation.request()?.note_folders();
        let question = format!("Search the notes in {} too?", folder.display());
        if searched.locate(&RealFolder::new(&folder).real).is_none()
            && questions.confirm(&question, false)?
        {
            questions.or_say(add(invocation, questions, &folder.to_string_lossy()))?;
        }
    }
    let question = "The path of any other folder of notes";
    let add = |typed: &str| add(invocation, questions, typed);
    while questions.until_accepted(question, add)?.is_some() {}
    Ok(())
}

fn add(invocation: &Invocation, questions: &Questions, folder: &str) -> Result<(), Failure> {
    notes::existing_folder(&invocation.request()?, folder)?;
    let add_for = |audience: Vec<String>| {
        let args = AddArgs {
            folder: folder.to_owned(),
            audience,
            exclude: Vec::new(),
        };
        notes::add_folder(invocation, args).map(|(_, messages)| messages)
    };
    let question = "The circles or people to share it with, or Enter to keep it to the owners";
    let shared = questions.until_accepted(question, |typed| {
        add_for(typed.split(',').map(|who| who.trim().to_owned()).collect())
    })?;
    for message in shared.map_or_else(|| add_for(Vec::new()), Ok)? {
        questions.say(message);
    }
    Ok(())
}

/// Obsidian's vaults, and what is called Notes, in the home folder or in its Documents.
fn likely_folders(home: &Path) -> Vec<PathBuf> {
    let holds_notes = |folder: &PathBuf| {
        let name = folder.file_name().unwrap_or_default();
        name.eq_ignore_ascii_case("notes") || folder.join(".obsidian").is_dir()
    };
    let nearby = [home.to_owned(), home.join("Documents")]
        .into_iter()
        .filter_map(|parent| fs::read_dir(parent).ok())
        .flat_map(|entries| entries.flatten().map(|entry| entry.path()))
        .filter(holds_notes);
    let listed = VAULT_LISTS
        .iter()
        .filter_map(|list| vaults(&home.join(list)));
    let mut found: Vec<_> = nearby.chain(listed.flatten()).collect();
    found.retain(|folder| folder.is_dir());
    found.sort();
    found.dedup();
    found
}

fn vaults(list: &Path) -> Option<Vec<PathBuf>> {
    let json: Value = serde_json::from_str(&disk::read(list, MAX_LIST_BYTES).ok()?.text).ok()?;
    let vaults = json["vaults"].as_object()?.values();
    let paths = vaults.filter_map(|vault| vault["path"].as_str());
    Some(paths.map(PathBuf::from).collect())
}
