//! The host's config as a whole, and where our own settings stand in it. Files beside this one add
//! the questions on their own subject, such as `plugins` and `memory`.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value;

use super::accounts::{Account, accounts};
use super::agents;
use super::claude_code::ClaudeFolder;
use super::household::Household;
use super::observed::Observed;
use super::paths::HostPaths;
use crate::identity::Identity;
use crate::settings::{SettingsReader, Sharing, sharing};
use crate::util::json::{items, non_blank};
use crate::util::log::Part;

/// The id under which the host knows our plugin.
pub const PLUGIN: &str = "intent-context";
/// Where the settings of the plugin stand, and with them all that the three originals did not have.
pub const PLUGIN_SETTINGS: [&str; 4] = ["plugins", "entries", PLUGIN, "config"];

const GUARD: &str = "guard";

#[derive(Clone)]
pub struct Config {
    pub json: Value,
    pub places: HostPaths,
    pub household: Household,
    pub sharing: Sharing,
    pub claude: ClaudeFolder,
    /// Every version of a running gateway's config shares it.
    pub observed: Arc<Observed>,
}

impl Config {
    pub fn new(json: Value, places: HostPaths) -> Self {
        Self {
            household: Household::read(&json, &places, is_variable_set),
            sharing: Sharing::read(SettingsReader::at(&json, &PLUGIN_SETTINGS)),
            claude: ClaudeFolder::current(&places),
            observed: Arc::default(),
            json,
            places,
        }
    }

    /// The settings of a part that the host knows as a hook.
    pub fn hook_settings(&self, part: Part) -> SettingsReader<'_> {
        SettingsReader::at(
            &self.json,
            &["hooks", "internal", "entries", part.host_name()],
        )
    }

    pub fn plugin_settings(&self) -> SettingsReader<'_> {
        SettingsReader::at(&self.json, &PLUGIN_SETTINGS)
            .read_elsewhere(&sharing::KEYS)
            .read_elsewhere(&[GUARD])
            .read_elsewhere(&["notes", "notesMemoryMb"])
    }

    /// Whether `person` is an owner or in a circle.
    pub fn names_person(&self, person: &Identity) -> bool {
        let mut circles = self.sharing.circles.iter();
        self.household.is_owner(person) || circles.any(|(_, it)| it.people.contains(person))
    }

    pub fn guard_settings(&self) -> SettingsReader<'_> {
        SettingsReader::at(&self.json, &[&PLUGIN_SETTINGS[..], &[GUARD]].concat())
    }

    pub fn guard_is_on(&self) -> bool {
        let plugin = PLUGIN_SETTINGS
            .iter()
            .fold(&self.json, |value, key| &value[key]);
        plugin[GUARD]["enabled"] != false
    }

    /// Whether the host can send on `channel`. A config without channels proves nothing, because
    /// the environment can start them.
    pub fn has_channel(&self, channel: &str) -> bool {
        let channels = &self.household.channels;
        if channels.is_empty() {
            channel != super::channel::RETIRED && crate::identity::is_known_channel(channel)
        } else {
            channels.iter().any(|own| own == channel)
        }
    }

    /// Every agent's id, the default agent first.
    pub fn agent_ids(&self) -> Vec<String> {
        agents::ids(&self.json)
    }

    /// Where the host puts `agent`'s workspace.
    pub fn workspace(&self, agent: &str) -> PathBuf {
        agents::workspace(&self.json, &self.places, agent)
    }

    /// The folders of skills that settings add to the host's own.
    pub fn skill_folders(&self) -> Vec<PathBuf> {
        let load = &self.json["skills"]["load"];
        let lists = ["extraDirs", "allowSymlinkTargets"].map(|key| items(&load[key]));
        let paths = lists.into_iter().flatten().filter_map(non_blank);
        paths.map(|path| self.places.resolve(path)).collect()
    }

    pub fn bindings(&self) -> &[Value] {
        items(&self.json["bindings"])
    }

    pub(super) fn accounts(&self) -> Vec<Account<'_>> {
        accounts(&self.json, is_variable_set)
    }
}

fn is_variable_set(name: &str) -> bool {
    std::env::var_os(name).is_some()
}

#[cfg(test)]
impl Config {
    pub fn of(json: Value) -> Self {
        Self::new(
            json,
            HostPaths::from_env(|name| (name == "HOME").then(|| "/home/a".into())),
        )
    }
}
