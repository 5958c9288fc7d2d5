//! What the host's config says about its own memory plugin.

use serde_json::Value;

use super::{Config, agents};
use crate::util::json::{items, non_blank};

const MEMORY_CORE: &str = "memory-core";
const REMEMBER: &str = "rememberAcrossConversations";

/// Why an agent can recall its other direct conversations.
pub enum Remembering {
    /// This setting is `true`.
    Set(String),
    ByDefault,
}

impl Config {
    /// The plugin that holds the host's memory slot.
    pub fn memory_plugin(&self) -> Option<&str> {
        let id = non_blank(&self.json["plugins"]["slots"]["memory"]).unwrap_or(MEMORY_CORE);
        (id != "none" && self.allows_plugin(id)).then_some(id)
    }

    pub fn has_memory_core(&self) -> bool {
        self.memory_plugin() == Some(MEMORY_CORE)
    }

    pub fn remembering(&self, agent: &str) -> Option<Remembering> {
        let shared = &self.json["memory"]["search"];
        let agents = agents(&self.json);
        let place = agents.iter().position(|(id, _)| id == agent);
        let own = place.map_or(&Value::Null, |place| &agents[place].1["memory"]["search"]);
        let is_off = own["enabled"].as_bool().or(shared["enabled"].as_bool()) == Some(false);
        if is_off || !self.has_memory_core() {
            return None;
        }
        let owner = match place.filter(|_| own[REMEMBER].is_boolean()) {
            Some(_) if self.json["agents"]["entries"].is_object() => {
                format!("agents.entries.{agent}.")
            }
            Some(place) => format!("agents.list[{place}]."),
            None => String::new(),
        };
        let global = self.json["session"]["dmScope"].as_str().unwrap_or("main");
        let sets_no_scope = |binding: &Value| binding["session"]["dmScope"].is_null();
        match own[REMEMBER].as_bool().or(shared[REMEMBER].as_bool()) {
            Some(is_on) => {
                is_on.then(|| Remembering::Set(format!("{owner}memory.search.{REMEMBER}")))
            }
            None => (global == "main" && self.bindings().iter().all(sets_no_scope))
                .then_some(Remembering::ByDefault),
        }
    }

    /// `plugins.allow` is left out, because a plugin that a slot names needs no entry there.
    pub fn allows_plugin(&self, id: &str) -> bool {
        let plugins = &self.json["plugins"];
        plugins["enabled"] != false
            && plugins["entries"][id]["enabled"] != false
            && items(&plugins["deny"]).iter().all(|denied| denied != id)
    }
}
