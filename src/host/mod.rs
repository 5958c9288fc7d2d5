//! The host's configuration, as far as it concerns us: who the owners are, how chats are routed and
//! where each agent works. Each part reads its own settings from it through `Settings`.

mod accounts;
mod approvals;
mod bindings;
pub mod channel;
pub mod config_file;
mod household;
mod memory;
pub mod openclaw_cli;
mod paths;
mod privileges;
mod routing;
mod sandbox;
pub mod session_key;
pub mod tool_paths;
pub mod tools;
mod who_can_write;

use std::path::PathBuf;

use serde_json::Value;

pub use self::bindings::OwnerBinding;
pub use self::household::{Heartbeat, Household};
pub use self::memory::Remembering;
pub use self::paths::HostPaths;
pub use self::privileges::Grant;
pub use self::sandbox::Sandbox;
pub use self::who_can_write::{OnMain, Reach, Writer};
use crate::settings::{Settings, Sharing, sharing};
use crate::util::json::{items, non_blank};
use crate::util::log::Part;

pub const DEFAULT_AGENT: &str = "main";
/// Where the settings of the plugin stand, and with them all that the three originals did not have.
pub const PLUGIN_SETTINGS: [&str; 4] = ["plugins", "entries", "intent-context", "config"];
/// The original plugin's default, which the host no longer has.
pub const RETIRED_CHANNEL: &str = "bluebubbles";

const GUARD: &str = "guard";

#[derive(Clone)]
pub struct Config {
    pub json: Value,
    pub places: HostPaths,
    pub household: Household,
    pub sharing: Sharing,
}

/// A setting that keeps the plugin from briefing turns. The host says nothing of it.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum PluginBlock {
    #[error("plugins.enabled is false")]
    AllOff,
    #[error("plugins.entries.intent-context.enabled is false")]
    Off,
    #[error("plugins.allow does not list intent-context")]
    NotAllowed,
    #[error("plugins.deny lists intent-context")]
    Denied,
    #[error("plugins.entries.intent-context.hooks.allowConversationAccess is not true")]
    NoAccess,
    #[error("plugins.entries.intent-context.hooks.allowPromptInjection is false")]
    NoInjection,
}

impl Config {
    pub fn new(json: Value, places: HostPaths) -> Self {
        Self {
            household: Household::read(&json, |name| std::env::var_os(name).is_some()),
            sharing: Sharing::read(Settings::at(&json, &PLUGIN_SETTINGS)),
            json,
            places,
        }
    }

    /// The settings of a part that the host knows as a hook.
    pub fn hook_settings(&self, part: Part) -> Settings<'_> {
        Settings::at(
            &self.json,
            &["hooks", "internal", "entries", part.host_name()],
        )
    }

    pub fn plugin_settings(&self) -> Settings<'_> {
        Settings::at(&self.json, &PLUGIN_SETTINGS)
            .read_elsewhere(&sharing::KEYS)
            .read_elsewhere(&[GUARD])
    }

    pub fn guard_settings(&self) -> Settings<'_> {
        Settings::at(&self.json, &[&PLUGIN_SETTINGS[..], &[GUARD]].concat())
    }

    pub fn guard_is_on(&self) -> bool {
        let plugin = PLUGIN_SETTINGS
            .iter()
            .fold(&self.json, |value, key| &value[key]);
        plugin[GUARD]["enabled"] != false
    }

    /// Whether the memory tools are memory-core's, and no bundled plugin adds to their answers.
    pub fn only_we_supplement_memory(&self) -> bool {
        let plugins = &self.json["plugins"];
        let wiki = &plugins["entries"]["memory-wiki"];
        let has_wiki = wiki["enabled"] != false
            && (!wiki.is_null()
                || items(&plugins["allow"])
                    .iter()
                    .any(|id| id == "memory-wiki"));
        non_blank(&plugins["slots"]["memory"]).is_none_or(|slot| slot == "memory-core") && !has_wiki
    }

    /// Whether the host tells the plugin of runs at all.
    pub fn plugin_sees_runs(&self) -> bool {
        !self
            .plugin_blocks()
            .any(|block| matches!(block, PluginBlock::NoAccess))
    }

    /// Whether the host fires hook events such as `agent:bootstrap` at all.
    pub fn hooks_fire(&self) -> bool {
        self.json["hooks"]["internal"]["enabled"] != false
    }

    /// Whether the host would let an installed plugin see turns.
    pub fn plugin_may_brief(&self) -> bool {
        self.plugin_blocks().next().is_none()
    }

    pub fn plugin_blocks(&self) -> impl Iterator<Item = PluginBlock> {
        let plugins = &self.json["plugins"];
        let name = Part::Intents.host_name();
        let entry = &plugins["entries"][name];
        let allowed = items(&plugins["allow"]);
        let blocks = [
            (plugins["enabled"] == false, PluginBlock::AllOff),
            (entry["enabled"] == false, PluginBlock::Off),
            (
                !allowed.is_empty() && allowed.iter().all(|id| id != name),
                PluginBlock::NotAllowed,
            ),
            (
                items(&plugins["deny"]).iter().any(|id| id == name),
                PluginBlock::Denied,
            ),
            (
                entry["hooks"]["allowConversationAccess"] != true,
                PluginBlock::NoAccess,
            ),
            (
                entry["hooks"]["allowPromptInjection"] == false,
                PluginBlock::NoInjection,
            ),
        ];
        blocks
            .into_iter()
            .filter_map(|(holds, block)| holds.then_some(block))
    }

    /// Whether the host can send on `channel`. A config without channels proves nothing, because
    /// the environment can start them.
    pub fn has_channel(&self, channel: &str) -> bool {
        let channels = &self.household.channels;
        if channels.is_empty() {
            channel != RETIRED_CHANNEL && crate::identity::is_known_channel(channel)
        } else {
            channels.iter().any(|own| own == channel)
        }
    }

    /// Every agent's id, the default agent first.
    pub fn agent_ids(&self) -> Vec<String> {
        let mut agents = agents(&self.json);
        let system = non_blank(&self.json["agents"]["defaults"]["systemAgent"]["agentId"])
            .unwrap_or_default();
        agents.sort_by_key(|(id, entry)| {
            (entry["default"] != true, !id.eq_ignore_ascii_case(system))
        });
        let ids: Vec<_> = agents.into_iter().map(|(id, _)| id).collect();
        if ids.is_empty() {
            vec![DEFAULT_AGENT.to_owned()]
        } else {
            ids
        }
    }

    /// The folders of skills that settings add to the host's own.
    pub fn skill_folders(&self) -> Vec<PathBuf> {
        let lists = ["extraDirs", "allowSymlinkTargets"]
            .map(|key| items(&self.json["skills"]["load"][key]));
        let paths = lists.into_iter().flatten().filter_map(non_blank);
        paths.map(|path| self.places.resolve(path)).collect()
    }

    /// Where the host puts `agent`'s workspace.
    pub fn workspace(&self, agent: &str) -> PathBuf {
        let folder = |entry: &Value| Some(self.places.resolve(non_blank(&entry["workspace"])?));
        let agents = agents(&self.json);
        if let Some(own) = agents
            .iter()
            .find(|(id, _)| id == agent)
            .and_then(|(_, entry)| folder(entry))
        {
            return own;
        }
        let defaults = &self.json["agents"]["defaults"];
        let marked: Vec<_> = agents
            .iter()
            .filter(|(_, entry)| entry["default"] == true)
            .collect();
        let inherits = match (agents.as_slice(), marked.as_slice()) {
            ([], _) => agent == DEFAULT_AGENT,
            ([(id, _)], _) => id == agent,
            _ if self.json["agents"]["ownership"] == "explicit" => false,
            (_, [(id, _)]) => id == agent,
            // The running host drops the `default` mark, and records that agent here unless it is
            // `main`.
            _ => {
                non_blank(&defaults["authInheritance"]["agentId"]).unwrap_or(DEFAULT_AGENT) == agent
            }
        };
        match (folder(defaults), inherits) {
            (Some(shared), true) => shared,
            (Some(shared), false) => shared.join(agent),
            (None, true) => self.places.default_workspace.clone(),
            (None, false) => self.places.state.join(format!("workspace-{agent}")),
        }
    }
}

/// `agents.entries`, or the older `agents.list`.
fn agents(json: &Value) -> Vec<(String, &Value)> {
    match json["agents"]["entries"].as_object() {
        Some(entries) => entries
            .iter()
            .map(|(id, entry)| (id.trim().to_lowercase(), entry))
            .collect(),
        None => items(&json["agents"]["list"])
            .iter()
            .filter_map(|entry| Some((non_blank(&entry["id"])?.to_lowercase(), entry)))
            .collect(),
    }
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

#[cfg(all(test, unix))]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn finds_each_agents_workspace() {
        let two = json!([{ "id": "Pax", "default": true }, { "id": "scout" }]);
        let loaded = json!({ "defaults": { "authInheritance": { "agentId": "pax" } }, "entries": { "main": {}, "pax": {} } });
        let with_main = json!({ "main": {}, "scout": {} });
        for (agents, agent, expected) in [
            (loaded.clone(), "pax", "/home/a/.openclaw/workspace"),
            (loaded, "main", "/home/a/.openclaw/workspace-main"),
            (
                json!({ "entries": with_main }),
                "main",
                "/home/a/.openclaw/workspace",
            ),
            (
                json!({ "ownership": "explicit", "entries": with_main }),
                "main",
                "/home/a/.openclaw/workspace-main",
            ),
            (json!({}), "main", "/home/a/.openclaw/workspace"),
            (json!({}), "scout", "/home/a/.openclaw/workspace-scout"),
            (
                json!({ "entries": { "pax": {} } }),
                "pax",
                "/home/a/.openclaw/workspace",
            ),
            (
                json!({ "entries": { "pax": { "workspace": "~/pax" } } }),
                "pax",
                "/home/a/pax",
            ),
            (
                json!({ "defaults": { "workspace": "/w" }, "list": two }),
                "pax",
                "/w",
            ),
            (
                json!({ "defaults": { "workspace": "/w" }, "list": two }),
                "scout",
                "/w/scout",
            ),
        ] {
            assert_eq!(
                Config::of(json!({ "agents": agents })).workspace(agent),
                PathBuf::from(expected)
            );
        }
    }

    #[test]
    fn the_system_agent_is_the_default_where_none_is_marked() {
        let agents = json!({ "defaults": { "systemAgent": { "agentId": "pax" } }, "entries": { "scout": {}, "pax": {} } });
        assert_eq!(
            Config::of(json!({ "agents": agents })).agent_ids(),
            ["pax", "scout"]
        );
    }
}
