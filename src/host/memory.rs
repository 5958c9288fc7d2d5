//! What the host's config says about its own memory plugin.

use serde_json::Value;

use super::{Config, agents};
use crate::util::json::{items, non_blank};

const MEMORY_CORE: &str = "memory-core";
const MEMORY_WIKI: &str = "memory-wiki";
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

    /// The wiki is off until the config names it.
    pub fn has_memory_wiki(&self) -> bool {
        let plugins = &self.json["plugins"];
        let is_named = !plugins["entries"][MEMORY_WIKI].is_null()
            || items(&plugins["allow"]).iter().any(|id| id == MEMORY_WIKI);
        is_named && self.allows_plugin(MEMORY_WIKI)
    }

    /// Whether the memory tools are memory-core's, and no bundled plugin adds to their answers.
    pub fn only_we_supplement_memory(&self) -> bool {
        self.has_memory_core() && !self.has_memory_wiki()
    }

    pub fn remembering(&self, agent: &str) -> Option<Remembering> {
        let shared = &self.json["memory"]["search"];
        let own = &agents::entry(&self.json, agent)["memory"]["search"];
        let flag = |key: &str| own[key].as_bool().or(shared[key].as_bool());
        if flag("enabled") == Some(false) || !self.has_memory_core() {
            return None;
        }
        let Some(is_on) = flag(REMEMBER) else {
            return self.sets_no_dm_scope().then_some(Remembering::ByDefault);
        };
        let setting = format!("memory.search.{REMEMBER}");
        let setting = match agents::setting_name(&self.json, agent) {
            Some(entry) if own[REMEMBER].is_boolean() => format!("{entry}.{setting}"),
            _ => setting,
        };
        is_on.then_some(Remembering::Set(setting))
    }

    /// `main` counts as none in `session`, but not in a binding.
    fn sets_no_dm_scope(&self) -> bool {
        let global = self.json["session"]["dmScope"].as_str().unwrap_or("main");
        let sets_none = |binding: &Value| binding["session"]["dmScope"].is_null();
        global == "main" && self.bindings().iter().all(sets_none)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn another_memory_plugin_that_runs_may_add_to_an_answer() {
        for (plugins, expected) in [
            (json!({}), true),
            (json!({ "slots": { "memory": "memory-lancedb" } }), false),
            (json!({ "deny": ["memory-core"] }), false),
            (json!({ "entries": { "memory-wiki": {} } }), false),
            (json!({ "allow": ["memory-wiki"] }), false),
            (
                json!({ "entries": { "memory-wiki": { "enabled": false } } }),
                true,
            ),
            (
                json!({ "allow": ["memory-wiki"], "deny": ["memory-wiki"] }),
                true,
            ),
        ] {
            let config = Config::of(json!({ "plugins": plugins }));
            assert_eq!(config.only_we_supplement_memory(), expected, "{plugins}");
        }
    }
}
