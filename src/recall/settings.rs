//! Recall's settings. ClawVault's stand under `hooks.internal.entries.clawvault`, and the folders of
//! notes among the plugin's.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::notes::exclusion::Exclusion;
use super::notes::shares::FolderRule;
use super::notes::visibility::Others;
use super::search::selection::Limits;
use crate::host::{Config, HostPaths, PLUGIN_SETTINGS};
use crate::settings::{ALL, Members, Problem, SettingsReader};
use crate::util::json::non_blank;
use crate::vault;

const ENTRY_KEYS: [&str; 3] = ["path", "audience", "exclude"];

#[derive(Clone, Debug)]
pub struct Settings {
    /// 0 turns recall off.
    pub max_results: usize,
    pub snippet_chars: usize,
    pub folders: Vec<ListedFolder>,
    /// For all indexes together.
    pub memory_bytes: usize,
    /// Those of the plugin's entry.
    pub problems: Vec<Problem>,
}

/// An entry of `notes`.
#[derive(Clone, Debug)]
pub struct ListedFolder {
    pub rule: FolderRule,
    /// Its place in the setting.
    pub index: usize,
    /// These two as they were written.
    pub audience: Vec<String>,
    pub exclude: Vec<String>,
}

/// A key of an entry, and what it should have held.
type Mistake<'a> = (&'a str, &'static str);

impl Settings {
    pub fn read(entry: &SettingsReader, shared: &vault::Settings, config: &Config) -> Self {
        let plugin = SettingsReader::at(&config.json, &PLUGIN_SETTINGS);
        let entries = plugin.read("notes", "a list of folders", Value::as_array);
        let entries = entries.into_iter().flatten().enumerate();
        let folders = entries
            .filter_map(|(index, entry)| ListedFolder::read(&plugin, index, entry, config))
            .collect();
        Self {
            max_results: entry.number("maxContextResults", 4, 0..=50),
            snippet_chars: shared.snippet_chars,
            folders,
            memory_bytes: plugin.number("notesMemoryMb", 256, 1..=65_536) << 20,
            problems: plugin.bad_values(),
        }
    }

    pub fn limits(&self) -> Limits {
        Limits {
            results: self.max_results,
            snippet_chars: self.snippet_chars,
        }
    }

    /// The listed folders of the agent that has `workspace`.
    pub fn folders_of(&self, workspace: &Path) -> impl Iterator<Item = PathBuf> {
        let folders = self.folders.iter();
        folders.map(move |folder| folder.path_from(workspace))
    }
}

impl ListedFolder {
    /// A folder whose entry has a mistake is still searched and guarded, but shared with nobody.
    fn read(plugin: &SettingsReader, index: usize, entry: &Value, config: &Config) -> Option<Self> {
        let name = format!("notes[{index}]");
        let Some(path) = non_blank(&entry["path"]) else {
            plugin.refuse_entry(&name, "an object with a path");
            return None;
        };
        let audience = audience_of(entry, config);
        let may_lack_patterns = audience.as_ref().is_err_and(|(key, _)| *key != "audience");
        let audience = audience.unwrap_or_else(|mistake| {
            let (key, expected) = mistake;
            plugin.refuse_share(&format!("{name}.{key}"), expected);
            Others::Nobody
        });
        let written = |key: &str| -> Vec<String> {
            let all = texts(&entry[key]).into_iter().flatten();
            all.map(str::to_owned).collect()
        };
        let exclude = written("exclude");
        Some(Self {
            rule: FolderRule {
                path: Self::path_of(path, &config.places),
                audience,
                exclude: exclude
                    .iter()
                    .filter_map(|it| Exclusion::parse(it))
                    .collect(),
                may_lack_patterns,
            },
            index,
            audience: written("audience"),
            exclude,
        })
    }

    /// What an entry's `path` means. It stays relative if it is.
    pub fn path_of(text: &str, places: &HostPaths) -> PathBuf {
        match Path::new(text.trim()) {
            path if path.starts_with("~") => places.resolve(text),
            path => path.to_owned(),
        }
    }

    pub fn path_from(&self, workspace: &Path) -> PathBuf {
        workspace.join(&self.rule.path).components().collect()
    }
}

/// Whom `entry` shares its folder with, if all of it is understood.
pub fn audience_of<'a>(entry: &'a Value, config: &Config) -> Result<Others, Mistake<'a>> {
    let mut keys = entry.as_object().into_iter().flat_map(|keys| keys.keys());
    if let Some(key) = keys.find(|key| !ENTRY_KEYS.contains(&key.as_str())) {
        return Err((key, "named path, audience or exclude"));
    }
    let is_pattern = |text: &&str| Exclusion::parse(text).is_some();
    if !texts(&entry["exclude"]).is_some_and(|patterns| patterns.iter().all(is_pattern)) {
        return Err((
            "exclude",
            "a list of names or patterns inside the folder, such as Private or *.draft.md",
        ));
    }
    let mistake = (
        "audience",
        "a circle, a channel:id, a list of those, or \"all\" alone",
    );
    match texts(&entry["audience"]).ok_or(mistake)?.as_slice() {
        [] => Ok(Others::Nobody),
        [only] if only.eq_ignore_ascii_case(ALL) => Ok(Others::All),
        names => {
            let mut members = Members::default();
            for name in names {
                members.extend([config.sharing.circles.expand(name).map_err(|_| mistake)?]);
            }
            Ok(Others::Named(members))
        }
    }
}

/// Nothing, one text, or a list of them. `None` for anything else.
fn texts(value: &Value) -> Option<Vec<&str>> {
    match value {
        Value::Null => Some(Vec::new()),
        Value::Array(items) => items.iter().map(non_blank).collect(),
        one => Some(vec![non_blank(one)?]),
    }
}
