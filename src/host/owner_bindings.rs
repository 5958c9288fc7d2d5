//! The bindings that keep an owner on the main session of the agent that she reaches already.

use serde_json::{Value, json};

use super::Config;
use super::accounts::DEFAULT_ACCOUNT;
use super::router::{self, ANY, AgentRoute, Peer, Tier};
use crate::identity::Identity;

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

/// The bindings that leave `owner`'s direct chats as they are when `session.dmScope` is set. The
/// bindings at the places in `ignored` count as absent.
///
/// A binding for a peer beats all others, so each route that she can take gets one of its own.
pub fn owner_bindings(
    config: &Config,
    owner: &Identity,
    ignored: &[usize],
) -> Result<Vec<OwnerBinding>, Unbindable> {
    let mut routes = routes_in_use(config, owner, ignored);
    // A route that sets its own scope needs a binding only to stay ahead of a later one.
    while routes.pop_if(|route| route.dm_scope.is_some()).is_some() {}
    routes.retain(|route| route.tier != Tier::Peer || route.dm_scope.is_none());
    match owner.channel() {
        _ if routes.is_empty() => Ok(Vec::new()),
        "irc" => Err(Unbindable::Nick),
        "googlechat" => Err(Unbindable::Space),
        "matrix" if binds_a_matrix_room_elsewhere(config, &routes) => Err(Unbindable::MatrixRoom),
        _ => Ok(routes
            .iter()
            .map(|route| binding_for(route, owner))
            .collect()),
    }
}

/// The routes that some direct message from `owner` does take, strongest first.
fn routes_in_use<'a>(
    config: &'a Config,
    owner: &Identity,
    ignored: &[usize],
) -> Vec<AgentRoute<'a>> {
    let mut in_use = Vec::new();
    for route in router::routes(config, owner.channel(), Peer::Direct(Some(owner.value()))) {
        let is_ignored = route.place.is_some_and(|place| ignored.contains(&place));
        if !is_ignored && !in_use.iter().any(|stronger| covers(stronger, &route)) {
            in_use.push(route);
        }
    }
    in_use
}

/// Whether `route` takes every message that `other` would.
fn covers(route: &AgentRoute, other: &AgentRoute) -> bool {
    route.is_for_account(&other.account) && (route.team.is_none() || route.team == other.team)
}

/// The same route for `owner` alone, with the session that she has had so far.
fn binding_for(route: &AgentRoute, owner: &Identity) -> OwnerBinding {
    let mut rule = json!({ "channel": owner.channel() });
    // Naming an account, even this one, can make it Telegram's default.
    if route.account != DEFAULT_ACCOUNT {
        rule["accountId"] = route.account.clone().into();
    }
    if let Some(team) = route.team {
        rule["teamId"] = team.into();
    }
    rule["peer"] = json!({ "kind": "direct", "id": owner.value() });
    OwnerBinding {
        binding: json!({
            "agentId": route.agent,
            "comment": COMMENT,
            "match": rule,
            "session": { "dmScope": route.dm_scope.unwrap_or("main") },
        }),
        before: route.place.filter(|_| route.tier == Tier::Peer),
    }
}

/// Matrix also routes a direct chat by its room's id, which a binding for the peer would beat.
fn binds_a_matrix_room_elsewhere(config: &Config, routes: &[AgentRoute]) -> bool {
    let names_a_room = |binding: &&Value| {
        router::is_route_on(binding, "matrix")
            && router::room_peer(binding).is_some_and(|id| id != ANY)
    };
    let has_other_agent = |binding: &Value| {
        let agent = router::agent_of(binding);
        routes
            .iter()
            .any(|route| route.tier != Tier::Peer && !route.agent.eq_ignore_ascii_case(agent))
    };
    config
        .bindings()
        .iter()
        .filter(names_a_room)
        .any(has_other_agent)
}
