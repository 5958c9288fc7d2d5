//! The host's router: which of its `bindings` takes a message, and so which agent and which session
//! the message gets.

use serde_json::Value;

use super::accounts::{Account, DEFAULT_ACCOUNT};
use super::agents::{self, DEFAULT_AGENT};
use super::{Config, channel};
use crate::identity::{Identity, Kind};
use crate::util::json::{id_text, items, non_blank};

/// In a binding, every account or every peer.
pub const ANY: &str = "*";

/// The chat that a message comes from, by its id.
#[derive(Clone, Copy)]
pub enum Peer<'a> {
    /// `None` stands for somebody whom no binding names.
    Direct(Option<&'a str>),
    Room(&'a str),
}

/// What a route matches, in the order in which the host tries them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    Peer,
    AnyPeer,
    /// A whole Discord server or Slack workspace.
    GuildOrTeam,
    Account,
    Channel,
    Unbound,
}

/// One way for a message to reach an agent.
#[derive(Clone)]
pub struct AgentRoute<'a> {
    pub tier: Tier,
    /// The binding's place in `bindings`.
    pub place: Option<usize>,
    pub agent: String,
    /// In lower case, or `ANY`.
    pub account: String,
    pub team: Option<&'a str>,
    /// The binding's own `session.dmScope`.
    pub dm_scope: Option<&'a str>,
    /// The binding's own `session.groupScope`.
    group_scope: Option<&'a str>,
}

impl<'a> AgentRoute<'a> {
    /// `None` for a binding that takes no message from `peer`.
    fn of(place: usize, binding: &'a Value, channel: &str, peer: Peer) -> Option<Self> {
        let rule = &binding["match"];
        let needs_a_guild = !rule["guildId"].is_null() || !items(&rule["roles"]).is_empty();
        if !is_route_on(binding, channel) || (needs_a_guild && matches!(peer, Peer::Direct(_))) {
            return None;
        }
        let account = non_blank(&rule["accountId"]).unwrap_or(DEFAULT_ACCOUNT);
        let team = id_text(&rule["teamId"]);
        let tier = if !rule["peer"].is_null() {
            peer_tier(binding, peer)?
        } else if needs_a_guild || team.is_some() {
            Tier::GuildOrTeam
        } else if account == ANY {
            Tier::Channel
        } else {
            Tier::Account
        };
        Some(Self {
            tier,
            place: Some(place),
            agent: agent_of(binding).to_owned(),
            account: account.to_lowercase(),
            team,
            dm_scope: binding["session"]["dmScope"].as_str(),
            group_scope: binding["session"]["groupScope"].as_str(),
        })
    }

    pub fn is_for_account(&self, account: &str) -> bool {
        self.account == ANY || self.account.eq_ignore_ascii_case(account)
    }
}

/// How a binding that names a peer matches `peer`, if it does.
fn peer_tier(binding: &Value, peer: Peer) -> Option<Tier> {
    let named = match peer {
        Peer::Direct(_) => direct_peer(binding)?,
        Peer::Room(_) => room_peer(binding)?,
    };
    let is_it = match peer {
        Peer::Direct(id) => id == Some(named),
        // We know most rooms only in lower case.
        Peer::Room(id) => id.eq_ignore_ascii_case(named),
    };
    if named == ANY {
        Some(Tier::AnyPeer)
    } else {
        is_it.then_some(Tier::Peer)
    }
}

/// The routes that a message from `peer` may take on any account, strongest first.
pub fn routes<'a>(config: &'a Config, channel: &str, peer: Peer) -> Vec<AgentRoute<'a>> {
    let mut routes = bound_routes(config, channel, peer);
    routes.extend(unbound_routes(config, channel));
    routes
}

/// The route of a direct message to `account`, from no particular team.
pub fn direct_route<'a>(
    config: &'a Config,
    account: &Account,
    sender: Option<&str>,
) -> Option<AgentRoute<'a>> {
    let routes = routes(
        config,
        &account.channel.to_lowercase(),
        Peer::Direct(sender),
    );
    routes
        .into_iter()
        .find(|route| route.team.is_none() && route.is_for_account(account.id))
}

fn bound_routes<'a>(config: &'a Config, channel: &str, peer: Peer) -> Vec<AgentRoute<'a>> {
    let bindings = config.bindings().iter().enumerate();
    let mut routes: Vec<_> = bindings
        .filter_map(|(place, binding)| AgentRoute::of(place, binding, channel, peer))
        .collect();
    routes.sort_by_key(|route| route.tier);
    routes
}

/// Where each account's messages go when no binding takes them.
fn unbound_routes<'a>(config: &'a Config, channel: &str) -> Vec<AgentRoute<'a>> {
    let Some(agent) = unbound_agent(config) else {
        return Vec::new();
    };
    let mut ids: Vec<_> = config
        .accounts()
        .iter()
        .filter(|account| account.channel.eq_ignore_ascii_case(channel))
        .map(|account| account.id.to_lowercase())
        .collect();
    // The environment can start a channel that the config does not have.
    if ids.is_empty() {
        ids.push(DEFAULT_ACCOUNT.to_owned());
    }
    // On Telegram's other accounts, an unbound chat always has a session of its own.
    if channel == "telegram" {
        ids = vec![default_telegram_account(config, ids, &agent)];
    }
    let route = |account| AgentRoute {
        tier: Tier::Unbound,
        place: None,
        agent: agent.clone(),
        account,
        team: None,
        dm_scope: None,
        group_scope: None,
    };
    ids.into_iter().map(route).collect()
}

/// `None` where the host refuses a message that no binding takes.
fn unbound_agent(config: &Config) -> Option<String> {
    let has_system_agent = !config.json["agents"]["defaults"]["systemAgent"]["agentId"].is_null();
    (has_system_agent || !owns_explicitly(config)).then(|| config.agent_ids().swap_remove(0))
}

fn owns_explicitly(config: &Config) -> bool {
    config.json["agents"]["ownership"] == "explicit" && agents::entries(&config.json).len() > 1
}

fn default_telegram_account(config: &Config, ids: Vec<String>, default_agent: &str) -> String {
    let bound = config
        .bindings()
        .iter()
        .filter(|binding| is_route_on(binding, "telegram") && !owns_explicitly(config))
        .filter(|binding| agent_of(binding).eq_ignore_ascii_case(default_agent))
        .filter_map(|binding| non_blank(&binding["match"]["accountId"]))
        .find(|account| *account != ANY);
    let chosen = non_blank(&config.json["channels"]["telegram"]["defaultAccount"]);
    let listed = [chosen, Some(DEFAULT_ACCOUNT)]
        .into_iter()
        .flatten()
        .map(str::to_lowercase)
        .find(|id| ids.contains(id));
    bound
        .map(str::to_lowercase)
        .or(listed)
        .or_else(|| ids.into_iter().min())
        .unwrap_or_default()
}

pub fn is_route_on(binding: &Value, channel: &str) -> bool {
    let named = non_blank(&binding["match"]["channel"]);
    binding["type"] != "acp" && named.is_some_and(|name| name.eq_ignore_ascii_case(channel))
}

pub fn agent_of(binding: &Value) -> &str {
    non_blank(&binding["agentId"]).unwrap_or(DEFAULT_AGENT)
}

/// The sender whose direct chat a binding names, or `ANY`.
pub fn direct_peer(binding: &Value) -> Option<&str> {
    let rule = &binding["match"];
    let id = id_text(&rule["peer"]["id"]).filter(|_| is_direct(&rule["peer"]))?;
    Some(channel::bound_sender(
        non_blank(&rule["channel"]).unwrap_or_default(),
        id,
    ))
}

/// The room that a binding names, or `ANY`.
pub fn room_peer(binding: &Value) -> Option<&str> {
    let peer = &binding["match"]["peer"];
    id_text(&peer["id"]).filter(|_| !is_direct(peer))
}

fn is_direct(peer: &Value) -> bool {
    peer["kind"] == "direct" || peer["kind"] == "dm"
}

impl Config {
    /// The key for a message from `person`, in `room` or directly. Without `agent`, `bindings`
    /// choose one.
    pub fn session_key(
        &self,
        person: &Identity,
        room: Option<&Identity>,
        agent: Option<&str>,
    ) -> String {
        let route = match room {
            Some(room) => likely_route(self, room.channel(), Peer::Room(room.value()), agent),
            None => likely_direct_route(self, person, agent),
        };
        let route = route.as_ref();
        let agent = agent
            .map(str::to_owned)
            .or(route.map(|route| route.agent.to_lowercase()))
            .unwrap_or_else(|| self.agent_ids().swap_remove(0));
        let session = match room {
            Some(room) => room_session(self, room, route.and_then(|route| route.group_scope)),
            None => direct_session(self, person, route.and_then(|route| route.dm_scope)),
        };
        format!("agent:{agent}:{session}")
    }

    /// Whether `person` writes on the main session only because nobody has set a `dmScope`.
    pub fn shares_main_by_default(&self, person: &Identity) -> bool {
        self.json["session"]["dmScope"].is_null()
            && likely_direct_route(self, person, None).is_none_or(|route| route.dm_scope.is_none())
    }
}

/// The binding that takes a message whose account, guild and team are not known. The account is
/// taken for the default one, and a binding that names a peer for the right guild or team.
fn likely_route<'a>(
    config: &'a Config,
    channel: &str,
    peer: Peer,
    agent: Option<&str>,
) -> Option<AgentRoute<'a>> {
    bound_routes(config, channel, peer)
        .into_iter()
        .find(|route| {
            route.tier != Tier::GuildOrTeam
                && route.is_for_account(DEFAULT_ACCOUNT)
                && agent.is_none_or(|agent| agent.eq_ignore_ascii_case(&route.agent))
        })
}

fn likely_direct_route<'a>(
    config: &'a Config,
    person: &Identity,
    agent: Option<&str>,
) -> Option<AgentRoute<'a>> {
    likely_route(
        config,
        person.channel(),
        Peer::Direct(Some(person.value())),
        agent,
    )
}

/// What follows the agent in a room's key. `scope` is that of the binding.
fn room_session(config: &Config, room: &Identity, scope: Option<&str>) -> String {
    if scope.or(config.json["session"]["groupScope"].as_str()) == Some("main") {
        return "main".to_owned();
    }
    let channel = room.channel();
    let kind = if channel::ROOM_IS_CHANNEL.contains(&channel) {
        "channel"
    } else {
        "group"
    };
    let id = if room.ignores_case(Kind::Room) {
        room.value().to_lowercase()
    } else {
        room.value().to_owned()
    };
    format!("{channel}:{kind}:{id}")
}

/// What follows the agent in a direct chat's key. `scope` is that of the binding.
fn direct_session(config: &Config, person: &Identity, scope: Option<&str>) -> String {
    let channel = person.channel();
    let peer = config
        .link_label(person)
        .unwrap_or(person.value())
        .to_lowercase();
    match scope.or(config.json["session"]["dmScope"].as_str()) {
        Some("per-peer") => format!("direct:{peer}"),
        Some("per-channel-peer") => format!("{channel}:direct:{peer}"),
        Some("per-account-channel-peer") => format!("{channel}:{DEFAULT_ACCOUNT}:direct:{peer}"),
        _ => "main".to_owned(),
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
        let to_pax = json!({
            "agentId": "pax",
            "match": { "channel": "slack", "peer": { "id": "C1" } },
            "session": { "groupScope": "main" },
        });
        let any_room = json!({
            "agentId": "pax",
            "match": { "channel": "slack", "peer": { "kind": "channel", "id": "*" } },
        });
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
                json!({
                    "session": { "dmScope": "per-peer", "identityLinks": { "Ann": ["slack:u1"] } },
                }),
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

    #[test]
    fn the_strongest_binding_that_can_take_the_chat_wins() {
        let ann = Identity::person("discord", "1").unwrap();
        let room = Identity::room("discord", "5").unwrap();
        let to_ann = json!({ "kind": "direct", "id": "1" });
        let to_room = json!({ "kind": "channel", "id": "5" });
        // Each rule is for pax, and stands before a binding of the default account to scout.
        for (mut rule, room, agent) in [
            (json!({ "accountId": "*" }), None, "scout"),
            (json!({ "peer": to_ann }), None, "pax"),
            (
                json!({ "peer": to_ann, "accountId": "work" }),
                None,
                "scout",
            ),
            (json!({ "peer": to_ann, "guildId": "9" }), None, "scout"),
            (
                json!({ "peer": { "kind": "channel", "id": "1" } }),
                None,
                "scout",
            ),
            (
                json!({ "peer": to_room, "guildId": "9" }),
                Some(&room),
                "pax",
            ),
            (json!({ "guildId": "9" }), Some(&room), "scout"),
        ] {
            rule["channel"] = "discord".into();
            let bindings = json!([
                { "agentId": "pax", "match": rule },
                { "agentId": "scout", "match": { "channel": "discord" } },
            ]);
            let key = Config::of(json!({ "bindings": bindings })).session_key(&ann, room, None);
            assert_eq!(key.split(':').nth(1), Some(agent), "{rule}");
        }
    }
}
