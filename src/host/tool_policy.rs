//! The settings by which the host keeps our plugin's tools from an agent's model.

use serde_json::Value;

use super::{Config, PLUGIN, agents};
use crate::util::json::{items, non_blank};

/// The manifest puts our tools into every other profile.
const SMALLEST_PROFILE: &str = "minimal";

/// One setting that hides some tools.
#[derive(Debug, PartialEq, Eq)]
pub struct HiddenTools {
    pub tools: Vec<&'static str>,
    pub cause: HiddenBy,
    /// The list that must change, by the name that `openclaw config set` takes.
    pub list_name: String,
    pub list: Vec<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HiddenBy {
    DenyList,
    AllowList,
    Profile,
    /// It holds for every session, or for all but the main one.
    Sandbox {
        has_main: bool,
    },
}

/// An object of the config that may hold `profile`, `allow`, `alsoAllow` and `deny`.
#[derive(Clone)]
struct Policy<'a> {
    name: String,
    json: &'a Value,
}

impl Config {
    pub fn hidden_tools(&self, agent: &str, tools: &[&'static str]) -> Vec<HiddenTools> {
        // The agent's own comes first, because its keys stand in for the global ones.
        let mut scopes = Vec::new();
        if let Some(name) = agents::setting_name(&self.json, agent) {
            let json = agents::entry(&self.json, agent);
            scopes.push(Policy { name, json }.child("tools"));
        }
        scopes.push(Policy {
            name: "tools".into(),
            json: &self.json["tools"],
        });
        let providers: Vec<_> = scopes.iter().flat_map(Policy::by_provider).collect();

        let mut hidden = Vec::new();
        hidden.extend(outside_profile(&scopes, tools));
        for provider in &providers {
            hidden.extend(outside_profile(std::slice::from_ref(provider), tools));
        }
        for policy in scopes.iter().chain(&providers) {
            hidden.push(policy.denied(tools));
            if !items(&policy.json["allow"]).is_empty() {
                hidden.push(policy.unlisted("allow", tools, HiddenBy::AllowList));
            }
        }
        if self.sandbox(agent, "").is_some() {
            let has_main = self.sandbox(agent, &self.main_key(agent)).is_some();
            hidden.extend(outside_sandbox(&scopes, tools, has_main));
        }
        hidden.retain(|found| !found.tools.is_empty());
        hidden
    }
}

fn outside_profile(scopes: &[Policy], tools: &[&'static str]) -> Option<HiddenTools> {
    let profile = &first_with(scopes, "profile").json["profile"];
    (non_blank(profile) == Some(SMALLEST_PROFILE))
        .then(|| first_with(scopes, "alsoAllow").unlisted("alsoAllow", tools, HiddenBy::Profile))
}

/// A sandbox has no plugin's tools unless a list names them. An empty `allow` names everything.
fn outside_sandbox(scopes: &[Policy], tools: &[&'static str], has_main: bool) -> Vec<HiddenTools> {
    let scopes: Vec<_> = scopes
        .iter()
        .map(|scope| scope.child("sandbox").child("tools"))
        .collect();
    let mut hidden = vec![first_with(&scopes, "deny").denied(tools)];
    let cause = HiddenBy::Sandbox { has_main };
    let allowing = first_with(&scopes, "allow");
    let unlisted = first_with(&scopes, "alsoAllow").unlisted("alsoAllow", tools, cause);
    match allowing.json["allow"].as_array() {
        Some(allowed) if allowed.is_empty() => {}
        // The host refuses both lists in one object.
        Some(_) => hidden.push(allowing.unlisted("allow", &unlisted.tools, cause)),
        None => hidden.push(unlisted),
    }
    hidden
}

/// The first that sets `key`, or else the last.
fn first_with<'a, 'json>(scopes: &'a [Policy<'json>], key: &str) -> &'a Policy<'json> {
    let found = scopes.iter().find(|scope| !scope.json[key].is_null());
    found.unwrap_or(&scopes[scopes.len() - 1])
}

impl<'a> Policy<'a> {
    fn child(&self, key: &str) -> Self {
        Self {
            name: format!("{}.{key}", self.name),
            json: &self.json[key],
        }
    }

    fn by_provider(&self) -> Vec<Self> {
        let providers = self.json["byProvider"].as_object().into_iter().flatten();
        let policy = |(provider, json): (&String, &'a Value)| Self {
            name: format!("{}.byProvider[{}]", self.name, Value::from(&**provider)),
            json,
        };
        providers.map(policy).collect()
    }

    fn denied(&self, tools: &[&'static str]) -> HiddenTools {
        self.hiding("deny", tools, HiddenBy::DenyList, true)
    }

    fn unlisted(&self, key: &str, tools: &[&'static str], cause: HiddenBy) -> HiddenTools {
        self.hiding(key, tools, cause, false)
    }

    fn hiding(
        &self,
        key: &str,
        tools: &[&'static str],
        cause: HiddenBy,
        hides_listed: bool,
    ) -> HiddenTools {
        let list = items(&self.json[key]);
        let entries = || list.iter().filter_map(non_blank);
        let is_listed = |tool| entries().any(|entry| names_our_tool(entry, tool));
        HiddenTools {
            tools: Vec::from_iter(
                tools
                    .iter()
                    .copied()
                    .filter(|tool| is_listed(*tool) == hides_listed),
            ),
            cause,
            list_name: format!("{}.{key}", self.name),
            list: list.to_vec(),
        }
    }
}

fn names_our_tool(entry: &str, tool: &str) -> bool {
    let entry = entry.to_lowercase();
    entry == PLUGIN || entry == "group:plugins" || matches(&entry, tool)
}

/// A `*` in `pattern` stands for any text.
fn matches(pattern: &str, name: &str) -> bool {
    let Some((start, pattern)) = pattern.split_once('*') else {
        return pattern == name;
    };
    let (middle, end) = pattern.rsplit_once('*').unwrap_or(("", pattern));
    let between = name
        .strip_prefix(start)
        .and_then(|rest| rest.strip_suffix(end));
    between.is_some_and(|between| {
        let mut pieces = middle.split('*');
        pieces
            .try_fold(between, |rest, piece| Some(rest.split_once(piece)?.1))
            .is_some()
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn names_the_list_that_hides_each_tool() {
        let sandboxed = json!({ "defaults": { "sandbox": { "mode": "all" } } });
        let in_sandbox =
            |tools| json!({ "agents": sandboxed, "tools": { "sandbox": { "tools": tools } } });
        let own = |tools| json!({ "entries": { "main": { "tools": tools } } });
        let minimal = json!({ "profile": "minimal" });
        for (config, expected) in [
            (json!({ "tools": { "profile": "coding", "allow": [] } }), ""),
            (json!({ "tools": minimal }), "tools.alsoAllow: ab cd"),
            (
                json!({ "tools": minimal, "agents": own(json!({ "profile": "full" })) }),
                "",
            ),
            (
                json!({ "tools": minimal, "agents": own(json!({ "alsoAllow": ["A*"] })) }),
                "agents.entries.main.tools.alsoAllow: cd",
            ),
            (
                json!({ "tools": { "allow": ["read", "*d"] } }),
                "tools.allow: ab",
            ),
            (json!({ "tools": { "allow": ["group:plugins"] } }), ""),
            (
                json!({ "tools": { "deny": ["*a*", "c*c*d"] } }),
                "tools.deny: ab",
            ),
            (
                json!({ "tools": { "byProvider": { "x/y": { "deny": [PLUGIN] } } } }),
                "tools.byProvider[\"x/y\"].deny: ab cd",
            ),
            (
                in_sandbox(json!({})),
                "tools.sandbox.tools.alsoAllow: ab cd",
            ),
            (in_sandbox(json!({ "alsoAllow": [PLUGIN] })), ""),
            (in_sandbox(json!({ "allow": [] })), ""),
            (
                in_sandbox(json!({ "allow": ["ab"] })),
                "tools.sandbox.tools.allow: cd",
            ),
        ] {
            let hidden = Config::of(config.clone()).hidden_tools("main", &["ab", "cd"]);
            let told = hidden
                .iter()
                .map(|found| format!("{}: {}", found.list_name, found.tools.join(" ")));
            assert_eq!(told.collect::<String>(), expected, "{config}");
        }
    }
}
