//! Which of the host's `bindings` take a direct message, and the ones that keep an owner on the
//! main session of the agent that she reaches already.

use serde_json::{Value, json};

use super::accounts::{Account, DEFAULT_ACCOUNT, accounts};
use super::{Config, DEFAULT_AGENT, agents};
use crate::identity::Identity;
use crate::util::json::{id_text, items, non_blank};

const ANY: &str = "*";
const COMMENT: &str = "Added by clawbrief install, for an owner's direct chat.";

pub struct OwnerBinding {
    pub binding: Value,
    /// The place of the binding that it must precede. Otherwise it goes last.
    pub before: Option<usize>,
}

/// Why no binding can keep an owner on the main session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unbindable {
    #[error("IRC routes by nick alone, which somebody else can take")]
    Nick,
    #[error("Google Chat routes by the chat's own id, which the config does not hold")]
    Space,
    #[error("a binding for a Matrix room may be for that chat, and names another agent")]
    MatrixRoom,
}

/// What a route matches, in the order in which the host tries them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tier {
    Peer,
    AnyPeer,
    Team,
    Account,
    Channel,
    Unbound,
}

/// One way for a direct message to reach an agent.
#[derive(Clone)]
pub(super) struct Route<'a> {
    tier: Tier,
    /// The binding's place in `bindings`.
    pub place: Option<usize>,
    pub agent: String,
    /// In lower case, or `ANY`.
    account: String,
    team: Option<&'a str>,
    /// The binding's own `session.dmScope`.
    pub scope: Option<&'a str>,
}

impl<'a> Route<'a> {
    /// `None` for a binding that takes no direct message from `peer`.
    fn of(place: usize, binding: &'a Value, channel: &str, peer: Option<&str>) -> Option<Self> {
        let rule = &binding["match"];
        let needs_a_guild = !rule["guildId"].is_null() || !items(&rule["roles"]).is_empty();
        if !is_route_on(binding, channel) || needs_a_guild {
            return None;
        }
        let account = non_blank(&rule["accountId"]).unwrap_or(DEFAULT_ACCOUNT);
        let team = id_text(&rule["teamId"]);
        let tier = match direct_peer(binding) {
            Some(ANY) => Tier::AnyPeer,
            Some(id) if Some(id) == peer => Tier::Peer,
            _ if !rule["peer"].is_null() => return None,
            _ if team.is_some() => Tier::Team,
            _ if account == ANY => Tier::Channel,
            _ => Tier::Account,
        };
        Some(Self {
            tier,
            place: Some(place),
            agent: agent_of(binding).to_owned(),
            account: account.to_lowercase(),
            team,
            scope: binding["session"]["dmScope"].as_str(),
        })
    }

    /// Whether it takes every message that `other` would.
    fn covers(&self, other: &Self) -> bool {
        (self.account == ANY || self.account == other.account)
            && (self.team.is_none() || self.team == other.team)
    }

    /// The same route for `owner` alone, with the session that she has had so far.
    fn for_owner(&self, owner: &Identity) -> OwnerBinding {
        let mut rule = json!({ "channel": owner.channel() });
        // Naming an account, even this one, can make it Telegram's default.
        if self.account != DEFAULT_ACCOUNT {
            rule["accountId"] = self.account.clone().into();
        }
        if let Some(team) = self.team {
            rule["teamId"] = team.into();
        }
        rule["peer"] = json!({ "kind": "direct", "id": owner.value() });
        OwnerBinding {
            binding: json!({
                "agentId": self.agent,
                "comment": COMMENT,
                "match": rule,
                "session": { "dmScope": self.scope.unwrap_or("main") },
            }),
            before: self.place.filter(|_| self.tier == Tier::Peer),
        }
    }
}

impl Config {
    /// The bindings that leave `owner`'s direct chats as they are when `session.dmScope` is set.
    /// The bindings at the places in `ignored` count as absent.
    ///
    /// A binding for a peer beats all others, so each route that she can take gets one of its own.
    pub fn owner_bindings(
        &self,
        owner: &Identity,
        ignored: &[usize],
    ) -> Result<Vec<OwnerBinding>, Unbindable> {
        let mut routes = self.direct_routes(owner.channel(), Some(owner.value()), ignored);
        // A route that sets its own scope needs a binding only to stay ahead of a later one.
        while routes.pop_if(|route| route.scope.is_some()).is_some() {}
        routes.retain(|route| route.tier != Tier::Peer || route.scope.is_none());
        match owner.channel() {
            _ if routes.is_empty() => Ok(Vec::new()),
            "irc" => Err(Unbindable::Nick),
            "googlechat" => Err(Unbindable::Space),
            "matrix" if self.binds_a_matrix_room_elsewhere(&routes) => Err(Unbindable::MatrixRoom),
            _ => Ok(routes.iter().map(|route| route.for_owner(owner)).collect()),
        }
    }

    /// The route of a direct message to `account`. `None` stands for a peer whom no binding names.
    pub(super) fn direct_route(&self, account: &Account, peer: Option<&str>) -> Option<Route<'_>> {
        let routes = self.direct_routes(&account.channel.to_lowercase(), peer, &[]);
        routes.into_iter().find(|route| {
            route.team.is_none()
                && (route.account == ANY || route.account.eq_ignore_ascii_case(account.id))
        })
    }

    /// The routes that a direct message from `peer` can take, strongest first.
    fn direct_routes(
        &self,
        channel: &str,
        peer: Option<&str>,
        ignored: &[usize],
    ) -> Vec<Route<'_>> {
        let mut all: Vec<_> = self
            .bindings()
            .iter()
            .enumerate()
            .filter(|(place, _)| !ignored.contains(place))
            .filter_map(|(place, binding)| Route::of(place, binding, channel, peer))
            .chain(self.unbound_routes(channel))
            .collect();
        all.sort_by_key(|route| route.tier);
        let mut reached: Vec<Route> = Vec::new();
        for route in all {
            if !reached.iter().any(|stronger| stronger.covers(&route)) {
                reached.push(route);
            }
        }
        reached
    }

    /// Where each account's messages go when no binding takes them.
    fn unbound_routes(&self, channel: &str) -> Vec<Route<'_>> {
        let Some(agent) = self.unbound_agent() else {
            return Vec::new();
        };
        let mut ids: Vec<_> = self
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
            ids = vec![self.default_telegram_account(ids, &agent)];
        }
        let route = |account| Route {
            tier: Tier::Unbound,
            place: None,
            agent: agent.clone(),
            account,
            team: None,
            scope: None,
        };
        ids.into_iter().map(route).collect()
    }

    /// `None` where the host refuses a message that no binding takes.
    fn unbound_agent(&self) -> Option<String> {
        let has_system_agent = !self.json["agents"]["defaults"]["systemAgent"]["agentId"].is_null();
        (has_system_agent || !self.owns_explicitly()).then(|| self.agent_ids().swap_remove(0))
    }

    fn owns_explicitly(&self) -> bool {
        self.json["agents"]["ownership"] == "explicit" && agents(&self.json).len() > 1
    }

    fn default_telegram_account(&self, ids: Vec<String>, default_agent: &str) -> String {
        let bound = self
            .bindings()
            .iter()
            .filter(|binding| is_route_on(binding, "telegram") && !self.owns_explicitly())
            .filter(|binding| agent_of(binding).eq_ignore_ascii_case(default_agent))
            .filter_map(|binding| non_blank(&binding["match"]["accountId"]))
            .find(|account| *account != ANY);
        let chosen = non_blank(&self.json["channels"]["telegram"]["defaultAccount"]);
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

    /// Matrix also routes a direct chat by its room's id, which a binding for the peer would beat.
    fn binds_a_matrix_room_elsewhere(&self, routes: &[Route]) -> bool {
        self.bindings()
            .iter()
            .filter(|binding| is_route_on(binding, "matrix") && direct_peer(binding).is_none())
            .filter(|binding| id_text(&binding["match"]["peer"]["id"]).is_some_and(|id| id != ANY))
            .any(|room| {
                routes.iter().any(|route| {
                    route.tier != Tier::Peer && !route.agent.eq_ignore_ascii_case(agent_of(room))
                })
            })
    }

    pub fn bindings(&self) -> &[Value] {
        items(&self.json["bindings"])
    }

    pub(super) fn accounts(&self) -> Vec<Account<'_>> {
        accounts(&self.json, |name| std::env::var_os(name).is_some())
    }
}

pub(super) fn is_route_on(binding: &Value, channel: &str) -> bool {
    binding["type"] != "acp"
        && non_blank(&binding["match"]["channel"])
            .is_some_and(|name| name.eq_ignore_ascii_case(channel))
}

fn agent_of(binding: &Value) -> &str {
    non_blank(&binding["agentId"]).unwrap_or(DEFAULT_AGENT)
}

/// The sender whose direct chat a binding names, or `ANY`.
pub(super) fn direct_peer(binding: &Value) -> Option<&str> {
    let peer = &binding["match"]["peer"];
    let id = id_text(&peer["id"]).filter(|_| peer["kind"] == "direct" || peer["kind"] == "dm")?;
    if !is_route_on(binding, "slack") {
        return Some(id);
    }
    // Slack alone reads a peer as it reads an address.
    let mentioned = id.strip_prefix("<@").and_then(|id| id.strip_suffix('>'));
    let prefixed = ["user:", "slack:", "@"]
        .iter()
        .find_map(|prefix| id.strip_prefix(prefix));
    mentioned.or(prefixed).or(Some(id))
}
