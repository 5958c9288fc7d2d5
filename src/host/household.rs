//! What the host's configuration proves about people: who owns the gateway, and who else can reach
//! an agent.

use serde_json::Value;

use super::accounts::{Account, AllowListEntry, accounts, person_in};
use super::agents::{self, DEFAULT_AGENT};
use super::channel;
use super::owners::Owners;
use crate::identity::Identity;
use crate::util::json::{items, non_blank};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Household {
    pub(super) owners: Owners,
    /// The enabled channels.
    pub channels: Vec<String>,
    /// Who the config lets write directly, or `None` if it does not name them all.
    pub writers: Option<Vec<Identity>>,
    /// Whether more people can be let in by pairing, which the config does not record.
    pub pairs: bool,
    /// Whether a gateway client can be somebody with a limited role, which no turn's context shows.
    pub has_guests: bool,
    /// Whether whoever is in a Discord voice channel talks on the session of a direct chat.
    pub voice_on_direct: bool,
    /// Whether guests or callers can speak on the main session, whatever `dmScope` is.
    pub(super) has_other_ways_in: bool,
    only_owners_write: bool,
    rooms_on_main: Vec<RoomsOnMain>,
    link_labels: Vec<String>,
    /// For each agent, and under `None` for the rest: whether its heartbeat goes to nobody or to an
    /// owner.
    heartbeats: Vec<(Option<String>, Heartbeat)>,
}

/// Where a scheduled heartbeat delivers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heartbeat {
    OwnerOrNobody,
    /// To whichever chat last used its session.
    LastChat,
    Elsewhere,
}

/// Rooms that share the main session. `None` stands for any.
#[derive(Clone, Debug, PartialEq)]
struct RoomsOnMain {
    agent: Option<String>,
    channel: Option<String>,
}

impl Household {
    pub(super) fn read(json: &Value, is_set: impl Fn(&str) -> bool) -> Self {
        let accounts = accounts(json, is_set);
        let enabled: Vec<_> = accounts
            .iter()
            .filter(|account| account.is_enabled())
            .collect();
        let labels = json["session"]["identityLinks"]
            .as_object()
            .into_iter()
            .flat_map(|links| links.keys());
        let mut household = Self {
            owners: Owners::read(json, &accounts),
            channels: enabled
                .iter()
                .map(|account| account.channel.to_lowercase())
                .collect(),
            has_guests: has_guests(json),
            voice_on_direct: enabled.iter().any(|account| account.voices_a_direct_chat()),
            rooms_on_main: rooms_on_main(json),
            link_labels: labels.map(|label| label.trim().to_lowercase()).collect(),
            ..Self::default()
        };
        household.channels.dedup();
        let writers: Option<Vec<_>> = enabled.iter().map(|account| account.writers()).collect();
        household.writers = writers.map(|lists| lists.concat());
        household.pairs = enabled.iter().any(|account| account.policy() == "pairing");
        let all_owners = household
            .writers
            .as_ref()
            .is_some_and(|all| all.iter().all(|id| household.is_owner(id)));
        household.has_other_ways_in =
            household.has_guests || household.voice_on_direct || has_calls_on_main(json);
        let lets_others_in = household.pairs || household.has_other_ways_in;
        // With no channel in the config, the gateway may be running ones that the environment
        // started.
        household.only_owners_write = all_owners && !lets_others_in && !enabled.is_empty();
        household.heartbeats = household.read_heartbeats(json, &accounts);
        household
    }

    pub fn is_owner(&self, person: &Identity) -> bool {
        let keeps_case = channel::OWNER_KEEPS_CASE.contains(&person.channel());
        let matches = |owner: Identity| {
            owner == *person || (!keeps_case && owner.value().eq_ignore_ascii_case(person.value()))
        };
        self.owners
            .entries
            .iter()
            .filter_map(|owner| owner.on(person.channel()))
            .any(matches)
    }

    pub fn has_owner(&self) -> bool {
        !self.owners.entries.is_empty()
    }

    /// Whether somebody's things are to be kept from the rest, even if it is not known whose.
    pub fn has_owner_to_guard(&self) -> bool {
        self.has_owner() || self.owners.in_doubt.is_some()
    }

    /// Why the one id in the allow lists is not taken for the owner's.
    pub fn doubt_of_owner(&self) -> Option<String> {
        let id = self.owners.in_doubt.as_ref()?;
        Some(format!(
            "{id} is alone in allowFrom, but WhatsApp also lets the linked number write, so either \
             may be the owner; every chat is guarded until commands.ownerAllowFrom names one"
        ))
    }

    /// Each owner's ids, in the config's order. A bare id stands once for each enabled channel.
    pub fn owners(&self) -> Vec<Vec<Identity>> {
        let ids = |owner: &AllowListEntry| match &owner.channel {
            Some(channel) => owner.on(channel).into_iter().collect(),
            None => self
                .channels
                .iter()
                .filter_map(|channel| owner.on(channel))
                .collect(),
        };
        self.owners.entries.iter().map(ids).collect()
    }

    /// The first owner's id on `channel`.
    pub fn owner_on(&self, channel: &str) -> Option<Identity> {
        self.owners
            .entries
            .iter()
            .find_map(|owner| owner.on(channel))
    }

    /// Whether only owners can read `agent`'s main session.
    pub fn is_closed(&self, agent: &str) -> bool {
        self.only_owners_write
            && !self.routes_rooms_to_main(agent, None)
            && self.heartbeat(agent) != Heartbeat::Elsewhere
    }

    pub fn routes_rooms_to_main(&self, agent: &str, channel: Option<&str>) -> bool {
        self.rooms_on_main.iter().any(|rooms| {
            let is_agent = rooms.agent.as_deref().is_none_or(|own| own == agent);
            let channels = rooms.channel.as_deref().zip(channel);
            is_agent && channels.is_none_or(|(own, wanted)| own == wanted)
        })
    }

    /// Whether a key's peer is a `session.identityLinks` label, and so not an id.
    pub fn is_link_label(&self, peer: &str) -> bool {
        self.link_labels
            .iter()
            .any(|label| *label == peer.to_lowercase())
    }

    pub fn heartbeat(&self, agent: &str) -> Heartbeat {
        let entry = self
            .heartbeats
            .iter()
            .find(|(id, _)| id.as_deref().is_none_or(|id| id == agent));
        entry.map_or(Heartbeat::Elsewhere, |(_, heartbeat)| *heartbeat)
    }

    fn names_owner(&self, channel: &str, entry: &Value) -> bool {
        person_in(entry, channel::named(&channel.to_lowercase()))
            .is_some_and(|person| self.is_owner(&person))
    }

    fn read_heartbeats(
        &self,
        json: &Value,
        accounts: &[Account],
    ) -> Vec<(Option<String>, Heartbeat)> {
        let defaults = &json["agents"]["defaults"]["heartbeat"];
        let read = |own| self.read_heartbeat(own, defaults, accounts);
        let mut heartbeats = Vec::new();
        for (id, entry) in agents::entries(json) {
            heartbeats.push((Some(id), read(&entry["heartbeat"])));
        }
        heartbeats.push((None, read(defaults)));
        heartbeats
    }

    fn read_heartbeat(&self, own: &Value, defaults: &Value, accounts: &[Account]) -> Heartbeat {
        let get = |key| own.get(key).unwrap_or(&defaults[key]);
        // With no owner, the host takes the first concrete id of a channel's allow list.
        let finds_stranger = || {
            accounts
                .iter()
                .flat_map(Account::allow_from)
                .any(|id| AllowListEntry::parse_listed(id).is_some())
        };
        match non_blank(get("target")).unwrap_or("owner") {
            "none" => Heartbeat::OwnerOrNobody,
            "owner" if self.has_owner() || !finds_stranger() => Heartbeat::OwnerOrNobody,
            "last" => Heartbeat::LastChat,
            channel if self.names_owner(channel, get("to")) => Heartbeat::OwnerOrNobody,
            _ => Heartbeat::Elsewhere,
        }
    }
}

fn has_guests(json: &Value) -> bool {
    let mut roles = json["gateway"]["roles"]["definitions"]
        .as_object()
        .into_iter()
        .flatten();
    roles.any(|(_, role)| {
        items(&role["scopes"])
            .iter()
            .all(|scope| scope != "operator.admin")
    })
}

fn has_calls_on_main(json: &Value) -> bool {
    let calls = &json["plugins"]["entries"]["voice-call"];
    calls["enabled"] != false && calls["config"]["sessionScope"] == "main"
}

fn rooms_on_main(json: &Value) -> Vec<RoomsOnMain> {
    let joins_main = |entry: &Value| entry["session"]["groupScope"] == "main";
    let mut found = Vec::new();
    for binding in items(&json["bindings"])
        .iter()
        .filter(|binding| joins_main(binding))
    {
        let agent = non_blank(&binding["agentId"]).unwrap_or(DEFAULT_AGENT);
        let channel = non_blank(&binding["match"]["channel"]).filter(|name| *name != "*");
        found.push(RoomsOnMain {
            agent: Some(agent.to_lowercase()),
            channel: channel.map(str::to_lowercase),
        });
    }
    if joins_main(json) {
        found.push(RoomsOnMain {
            agent: None,
            channel: None,
        });
    }
    found
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::identity::Kind;

    const UUID: &str = "0a000000-0000-4000-8000-000000000001";

    fn owns(json: Value, id: &str) -> bool {
        Household::read(&json, |_| false).is_owner(&Identity::parse(Kind::Person, id).unwrap())
    }

    #[test]
    fn matches_named_owners() {
        for (entry, id, expected) in [
            (json!("Telegram:1001"), "telegram:1001", true),
            (json!("tg:1001"), "telegram:1001", true),
            (json!(1001), "discord:1001", true),
            (
                json!("whatsapp:1 (202) 555-0101"),
                "whatsapp:+12025550101",
                true,
            ),
            (json!("whatsapp:12025550101"), "whatsapp:+12025550101", true),
            (
                json!("whatsapp:12025550101"),
                "whatsapp:12025550101@lid",
                false,
            ),
            (json!("@Fen:example.org"), "matrix:@Fen:example.org", true),
            (
                json!("matrix:@Fen:example.org"),
                "matrix:@fen:example.org",
                false,
            ),
            (json!("telegram:1001"), "discord:1001", false),
            (json!("telegram:user:1001"), "telegram:1001", false),
            (
                json!("whatsapp:12025550101@c.us"),
                "whatsapp:+12025550101",
                true,
            ),
            (json!("user:1001"), "discord:1001", true),
            (json!("user:1001"), "telegram:1001", false),
            (json!("discord:<@!1001>"), "discord:1001", true),
            (json!("discord:user:1001"), "discord:1001", false),
            (json!("teams:AB08"), "msteams:ab08", true),
            (json!("lark:ou_1"), "feishu:ou_1", true),
            (json!("gchat:1001"), "googlechat:users/1001", true),
            (
                json!("googlechat:users/1001"),
                "googlechat:users/1001",
                true,
            ),
            (
                json!(format!("signal:{UUID}")),
                &format!("signal:uuid:{UUID}"),
                true,
            ),
            (
                json!(format!("signal:uuid:{UUID}")),
                &format!("signal:uuid:{UUID}"),
                true,
            ),
            (json!("*"), "telegram:*", false),
            (json!("@ann"), "irc:@ann", false),
        ] {
            assert_eq!(
                owns(json!({ "commands": { "ownerAllowFrom": [entry] } }), id),
                expected,
                "{entry} {id}"
            );
        }
    }

    #[test]
    fn infers_an_owner_only_from_one_concrete_id() {
        let with = |other: Value| {
            json!({
                "channels": {
                    "telegram": { "allowFrom": [1001] },
                    "discord": { "allowFrom": other },
                },
            })
        };
        assert!(owns(with(json!([])), "telegram:1001"));
        assert!(!owns(with(json!([])), "discord:1001"));
        assert!(owns(with(json!(["user:1001", "<@!1001>"])), "discord:1001"));
        assert!(owns(
            json!({ "channels": { "slack": { "allowFrom": ["team:T1:user:U1"] } } }),
            "slack:U1"
        ));
        assert!(!owns(with(json!(["*"])), "telegram:1001"));
        assert!(!owns(with(json!(["7"])), "telegram:1001"));
    }

    #[test]
    fn a_household_is_closed_only_where_the_config_proves_it() {
        let shut = json!({ "dmPolicy": "allowlist", "allowFrom": ["1001"] });
        let to_room =
            json!({ "defaults": { "heartbeat": { "target": "telegram", "to": "-100" } } });
        let off = json!({ "a": { "dmPolicy": "disabled" } });
        let voice = |target| {
            json!({
                "dmPolicy": "disabled",
                "voice": { "agentSession": { "mode": "target", "target": target } },
            })
        };
        let calls =
            |scope| json!({ "entries": { "voice-call": { "config": { "sessionScope": scope } } } });
        let role = |scope| json!({ "roles": { "definitions": { "a": { "scopes": [scope] } } } });
        for (mut json, expected) in [
            (
                json!({ "channels": { "telegram": shut, "slack": { "dmPolicy": "disabled" } } }),
                true,
            ),
            (
                json!({ "channels": { "telegram": shut, "slack": { "enabled": false } } }),
                true,
            ),
            (
                json!({ "channels": { "telegram": { "accounts": { "a": shut } } } }),
                true,
            ),
            (
                json!({
                    "channels": { "telegram": { "botToken": "t", "accounts": { "a": shut } } },
                }),
                false,
            ),
            (
                json!({
                    "channels": {
                        "telegram": {
                            "dmPolicy": "disabled",
                            "accounts": { "a": { "dmPolicy": "open" } },
                        },
                    },
                }),
                false,
            ),
            (
                json!({ "channels": { "telegram": { "allowFrom": ["1001"] } } }),
                false,
            ),
            (
                json!({
                    "channels": {
                        "telegram": { "dmPolicy": "allowlist", "allowFrom": ["1001", "1002"] },
                    },
                }),
                false,
            ),
            (
                json!({ "channels": { "telegram": shut }, "session": { "groupScope": "main" } }),
                false,
            ),
            (
                json!({
                    "channels": { "telegram": shut },
                    "bindings": [{ "session": { "groupScope": "main" } }],
                }),
                false,
            ),
            (
                json!({ "channels": { "telegram": shut }, "agents": to_room }),
                false,
            ),
            (
                json!({ "channels": { "telegram": shut, "discord": { "accounts": off } } }),
                true,
            ),
            (
                json!({ "channels": { "telegram": shut, "slack": { "accounts": off } } }),
                false,
            ),
            (
                json!({
                    "channels": {
                        "telegram": shut,
                        "imessage": { "cliPath": "imsg", "accounts": off },
                    },
                }),
                false,
            ),
            (
                json!({
                    "channels": {
                        "telegram": shut,
                        "irc": { "host": "h", "nick": "n", "accounts": off },
                    },
                }),
                false,
            ),
            (
                json!({
                    "channels": {
                        "telegram": shut,
                        "googlechat": { "serviceAccountFile": "f", "accounts": off },
                    },
                }),
                false,
            ),
            (
                json!({
                    "channels": { "telegram": shut, "matrix": { "dm": { "policy": "disabled" } } },
                }),
                true,
            ),
            (
                json!({ "channels": { "telegram": shut, "discord": voice("channel:14") } }),
                true,
            ),
            (
                json!({ "channels": { "telegram": shut, "discord": voice("user:1001") } }),
                false,
            ),
            (
                json!({ "channels": { "telegram": shut }, "plugins": calls("per-call") }),
                true,
            ),
            (
                json!({ "channels": { "telegram": shut }, "plugins": calls("main") }),
                false,
            ),
            (
                json!({ "channels": { "telegram": shut }, "gateway": role("operator.admin") }),
                true,
            ),
            (
                json!({ "channels": { "telegram": shut }, "gateway": role("operator.write") }),
                false,
            ),
            (json!({}), false),
        ] {
            json["commands"] = json!({ "ownerAllowFrom": ["telegram:1001"] });
            let household = Household::read(&json, |name| name == "SLACK_BOT_TOKEN");
            assert_eq!(household.is_closed("main"), expected, "{json}");
        }
    }
}
