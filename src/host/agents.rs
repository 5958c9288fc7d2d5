//! The agents in the host's config: their ids, which is the default one, and their workspaces.

use std::path::PathBuf;

use serde_json::Value;

use super::paths::HostPaths;
use crate::util::json::{items, non_blank};

pub const DEFAULT_AGENT: &str = "main";

/// Each agent's id and entry, from `agents.entries` or the older `agents.list`.
pub fn entries(json: &Value) -> Vec<(String, &Value)> {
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

/// Null for an agent that has none.
pub fn entry<'a>(json: &'a Value, agent: &str) -> &'a Value {
    let found = entries(json).into_iter().find(|(id, _)| id == agent);
    found.map_or(&Value::Null, |(_, entry)| entry)
}

/// The name of `agent`'s entry, as `openclaw config set` takes it.
pub fn setting_name(json: &Value, agent: &str) -> Option<String> {
    let place = entries(json).iter().position(|(id, _)| id == agent)?;
    Some(if json["agents"]["entries"].is_object() {
        format!("agents.entries.{agent}")
    } else {
        format!("agents.list[{place}]")
    })
}

/// The default agent comes first.
pub fn ids(json: &Value) -> Vec<String> {
    let mut agents = entries(json);
    if agents.is_empty() {
        return vec![DEFAULT_AGENT.to_owned()];
    }
    let system = non_blank(&json["agents"]["defaults"]["systemAgent"]["agentId"]);
    let is_system = |id: &str| id.eq_ignore_ascii_case(system.unwrap_or_default());
    agents.sort_by_key(|(id, entry)| (entry["default"] != true, !is_system(id)));
    agents.into_iter().map(|(id, _)| id).collect()
}

pub fn workspace(json: &Value, places: &HostPaths, agent: &str) -> PathBuf {
    let folder = |entry: &Value| Some(places.resolve(non_blank(&entry["workspace"])?));
    if let Some(own) = folder(entry(json, agent)) {
        return own;
    }
    match (
        folder(&json["agents"]["defaults"]),
        has_default_workspace(json, agent),
    ) {
        (Some(shared), true) => shared,
        (Some(shared), false) => shared.join(agent),
        (None, true) => places.default_workspace.clone(),
        (None, false) => places.state.join(format!("workspace-{agent}")),
    }
}

fn has_default_workspace(json: &Value, agent: &str) -> bool {
    let agents = entries(json);
    let marked: Vec<_> = agents
        .iter()
        .filter(|(_, entry)| entry["default"] == true)
        .collect();
    match (agents.as_slice(), marked.as_slice()) {
        ([], _) => agent == DEFAULT_AGENT,
        ([(id, _)], _) => id == agent,
        _ if json["agents"]["ownership"] == "explicit" => false,
        (_, [(id, _)]) => id == agent,
        // The running host drops the `default` mark, and records that agent here unless it is
        // `main`.
        _ => {
            let recorded = &json["agents"]["defaults"]["authInheritance"]["agentId"];
            non_blank(recorded).unwrap_or(DEFAULT_AGENT) == agent
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::host::Config;

    #[test]
    fn finds_each_agents_workspace() {
        let two = json!([{ "id": "Pax", "default": true }, { "id": "scout" }]);
        let loaded = json!({
            "defaults": { "authInheritance": { "agentId": "pax" } },
            "entries": { "main": {}, "pax": {} },
        });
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
        let agents = json!({
            "defaults": { "systemAgent": { "agentId": "pax" } },
            "entries": { "scout": {}, "pax": {} },
        });
        assert_eq!(
            Config::of(json!({ "agents": agents })).agent_ids(),
            ["pax", "scout"]
        );
    }
}
