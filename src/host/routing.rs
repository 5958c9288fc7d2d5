//! The agent and the session key that the host would give a message, for commands that have no host
//! to ask.

use serde_json::Value;

use super::Config;
use crate::identity::{Identity, Kind};
use crate::util::json::{id_text, items, non_blank};

/// Channels whose keys call a room a `channel`, and not a `group`.
const HAVE_CHANNELS: [&str; 5] = ["discord", "matrix", "mattermost", "msteams", "slack"];

impl Config {
    /// The key for a message from `person`, in `room` or directly. Without `agent`, `bindings`
    /// choose one.
    pub fn session_key(
        &self,
        person: &Identity,
        room: Option<&Identity>,
        agent: Option<&str>,
    ) -> String {
        let chat = room.unwrap_or(person);
        let channel = chat.channel();
        let binding = self.binding(chat, room.is_some(), agent);
        let bound = non_blank(&binding["agentId"]).map(str::to_lowercase);
        let agent = agent
            .map(str::to_owned)
            .or(bound)
            .unwrap_or_else(|| self.agent_ids().swap_remove(0));
        let scope = |key| {
            binding["session"][key]
                .as_str()
                .or(self.json["session"][key].as_str())
        };
        let peer = || {
            self.link_label(person)
                .unwrap_or(person.value())
                .to_lowercase()
        };
        let rest = match (room, scope("groupScope"), scope("dmScope")) {
            (Some(_), Some("main"), _) => "main".to_owned(),
            (Some(room), ..) => {
                let id = if room.ignores_case(Kind::Room) {
                    room.value().to_lowercase()
                } else {
                    room.value().to_owned()
                };
                format!(
                    "{channel}:{}:{id}",
                    if HAVE_CHANNELS.contains(&channel) {
                        "channel"
                    } else {
                        "group"
                    }
                )
            }
            (None, _, Some("per-peer")) => format!("direct:{}", peer()),
            (None, _, Some("per-channel-peer")) => format!("{channel}:direct:{}", peer()),
            (None, _, Some("per-account-channel-peer")) => {
                format!("{channel}:default:direct:{}", peer())
            }
            (None, ..) => "main".to_owned(),
        };
        format!("agent:{agent}:{rest}")
    }

    /// Whether `person` writes on the main session only because nobody has set a `dmScope`.
    pub fn shares_main_by_default(&self, person: &Identity) -> bool {
        let binding = self.binding(person, false, None);
        self.json["session"]["dmScope"].is_null() && binding["session"]["dmScope"].is_null()
    }

    /// The binding for this very chat, for every chat of its kind, or else for all of its channel's
    /// default account.
    fn binding(&self, chat: &Identity, in_room: bool, agent: Option<&str>) -> &Value {
        let is = |value: &Value, wanted: &str| {
            id_text(value).is_some_and(|text| text.eq_ignore_ascii_case(wanted))
        };
        let applies = |binding: &&Value| {
            let rule = &binding["match"];
            let account = &binding["match"]["accountId"];
            is(&rule["channel"], chat.channel())
                && agent.is_none_or(|agent| is(&binding["agentId"], agent))
                && (account.is_null() || is(account, "*") || is(account, "default"))
        };
        let bindings = items(&self.json["bindings"]).iter().filter(applies);
        let whole_channel = |binding: &&Value| {
            ["peer", "guildId", "teamId"]
                .iter()
                .all(|key| binding["match"][key].is_null())
        };
        let own = bindings
            .clone()
            .find(|binding| is(&binding["match"]["peer"]["id"], chat.value()));
        let is_direct = |binding: &Value| {
            ["direct", "dm"]
                .iter()
                .any(|kind| is(&binding["match"]["peer"]["kind"], kind))
        };
        let any_peer = |binding: &&Value| {
            binding["match"]["peer"]["id"] == "*" && is_direct(binding) != in_room
        };
        let own = own.or_else(|| bindings.clone().find(any_peer));
        own.or_else(|| bindings.clone().find(whole_channel))
            .unwrap_or(&Value::Null)
    }

    pub fn identity_links(&self) -> &Value {
        &self.json["session"]["identityLinks"]
    }

    /// The channel and the id of each entry under an `identityLinks` label. With `channel`, only
    /// those on it, where a bare id counts too.
    pub fn linked_ids<'a>(
        &'a self,
        label: &str,
        channel: Option<&'a str>,
    ) -> Vec<(String, &'a str)> {
        let links = self.identity_links().as_object().into_iter().flatten();
        let own = links.filter(|(name, _)| name.trim().to_lowercase() == label.to_lowercase());
        let read = |entry: &'a str| match entry.split_once(':') {
            Some((on, id)) => channel
                .is_none_or(|channel| channel.eq_ignore_ascii_case(on))
                .then(|| (on.to_lowercase(), id)),
            None => Some((channel?.to_owned(), entry)),
        };
        own.flat_map(|(_, ids)| items(ids))
            .filter_map(id_text)
            .filter_map(read)
            .collect()
    }

    fn link_label(&self, person: &Identity) -> Option<&str> {
        let is_them = |id: &str| {
            id.eq_ignore_ascii_case(person.as_str()) || id.eq_ignore_ascii_case(person.value())
        };
        let mut links = self.identity_links().as_object()?.iter();
        links
            .find(|(_, ids)| items(ids).iter().filter_map(id_text).any(is_them))
            .map(|(label, _)| label.trim())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn routes_as_the_host_does() {
        let ann = Identity::person("slack", "U1").unwrap();
        let room = Identity::room("slack", "C1").unwrap();
        let to_pax = json!({ "agentId": "pax", "match": { "channel": "slack", "peer": { "id": "C1" } }, "session": { "groupScope": "main" } });
        let any_room = json!({ "agentId": "pax", "match": { "channel": "slack", "peer": { "kind": "channel", "id": "*" } } });
        for (json, room, expected) in [
            (
                json!({ "bindings": [any_room] }),
                Some(&room),
                "agent:pax:slack:channel:c1",
            ),
            (json!({ "bindings": [any_room] }), None, "agent:main:main"),
            (json!({}), None, "agent:main:main"),
            (json!({}), Some(&room), "agent:main:slack:channel:c1"),
            (
                json!({ "session": { "dmScope": "per-channel-peer" } }),
                None,
                "agent:main:slack:direct:u1",
            ),
            (
                json!({ "session": { "dmScope": "per-peer", "identityLinks": { "Ann": ["slack:u1"] } } }),
                None,
                "agent:main:direct:ann",
            ),
            (
                json!({ "bindings": [to_pax] }),
                Some(&room),
                "agent:pax:main",
            ),
            (json!({ "bindings": [to_pax] }), None, "agent:main:main"),
        ] {
            assert_eq!(Config::of(json).session_key(&ann, room, None), expected);
        }
    }
}
