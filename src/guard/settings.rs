//! The settings under `plugins.entries.intent-context.config.guard`.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use serde_json::Value;

use crate::host::Config;
use crate::host::tools::{self, Tool};
use crate::identity::{Identity, Kind};
use crate::settings::{ALL, Members, Problem};
use crate::util::json::items;

const DEFAULT_SHARED_DIR: &str = "shared";

#[derive(Debug)]
pub struct Settings {
    pub enabled: bool,
    /// From the workspace.
    pub shared_dir: PathBuf,
    grants: BTreeMap<String, Grant>,
    pub problems: Vec<Problem>,
}

/// Who may use one tool.
#[derive(Debug, Default)]
pub struct Grant {
    pub is_for_all: bool,
    pub members: Members,
    /// As they are written: ids, circles or `all`.
    pub entries: Vec<String>,
}

impl Settings {
    pub fn read(config: &Config) -> Self {
        let settings = config.guard_settings();
        let shared_dir = settings.read("sharedDir", "a folder inside the workspace", |value| {
            subfolder(value.as_str()?)
        });
        let lists = settings.read(
            "tools",
            "an object with a list for each tool",
            Value::as_object,
        );
        let mut grants = BTreeMap::<String, Grant>::new();
        for (name, list) in lists.into_iter().flatten() {
            let key = format!("tools.{name}");
            let Some(tool) = grantable(name) else {
                settings.refuse_entry(
                    &key,
                    "the name of one tool that can be granted, such as exec",
                );
                continue;
            };
            let grant = grants.entry(tool).or_default();
            let expected = "a channel:id, a circle or \"all\"";
            let entries = settings.entries_of(&key, list, expected, |entry| match entry {
                ALL => Some(None),
                _ => config.sharing.circles.expand(entry).ok().map(Some),
            });
            let written = items(list).iter().filter_map(Value::as_str);
            grant
                .entries
                .extend(written.map(|entry| entry.trim().to_owned()));
            grant.is_for_all |= entries.contains(&None);
            grant.members.extend(entries.into_iter().flatten());
        }
        Self {
            enabled: settings.flag("enabled", true),
            shared_dir: shared_dir.unwrap_or_else(|| DEFAULT_SHARED_DIR.into()),
            grants,
            problems: settings.problems(),
        }
    }

    pub fn grant(&self, tool: &str) -> Option<&Grant> {
        self.grants.get(tools::granted_as(tool))
    }

    pub fn grants(&self) -> impl Iterator<Item = (&str, &Grant)> {
        self.grants.iter().map(|(tool, grant)| (&**tool, grant))
    }

    pub fn granted_tools(&self) -> impl Iterator<Item = &str> {
        self.grants.keys().map(String::as_str)
    }
}

impl Grant {
    pub fn names(&self, kind: Kind, ids: &[Identity]) -> bool {
        ids.iter().any(|id| self.members.of_kind(kind).contains(id))
    }
}

/// The name under which `tool` is granted, unless the guard has a rule of its own for it.
pub fn grantable(tool: &str) -> Option<String> {
    let name = tool.trim().to_lowercase();
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
    let is_name = !name.is_empty() && name.chars().all(is_allowed);
    let takes_grant = matches!(Tool::named(&name), Tool::Unbounded | Tool::Message);
    (is_name && takes_grant).then(|| tools::granted_as(&name).to_owned())
}

/// The workspace itself would let anybody write `AGENTS.md`.
fn subfolder(text: &str) -> Option<PathBuf> {
    let parts = Path::new(text.trim()).components();
    let parts: PathBuf = parts.filter(|part| *part != Component::CurDir).collect();
    let is_plain = parts
        .components()
        .all(|part| matches!(part, Component::Normal(_)));
    (is_plain && !parts.as_os_str().is_empty() && !text.starts_with('~')).then_some(parts)
}
