//! What the host's configuration proves about people: who owns the gateway, and who else can reach an agent.

use serde_json::Value;

use super::{DEFAULT_AGENT, agents, id_text, items, non_blank};
use crate::identity::{self, Identity};

/// Keys under `channels` that are not channels.
const NOT_CHANNELS: [&str; 2] = ["defaults", "modelByChannel"];

#[derive(Debug, Default)]
pub struct Household {
    owners: Vec<Allowed>,
    /// The enabled channels.
    pub channels: Vec<String>,
    /// Who the config lets write directly, or `None` if it does not name them all.
    pub writers: Option<Vec<Identity>>,
    /// Whether more people can be let in by pairing, which the config does not record.
    pub pairs: bool,
    only_owners_write: bool,
    rooms_on_main: Vec<Route>,
    link_labels: Vec<String>,
    /// For each agent, and under `None` for the rest: whether its heartbeat goes to nobody or to an owner.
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

/// A concrete entry of an allow list. Without a channel it holds on every channel.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Allowed {
    channel: Option<String>,
    id: String,
}

/// Rooms that share the main session. `None` stands for any.
#[derive(Debug)]
struct Route {
    agent: Option<String>,
    channel: Option<String>,
}

/// One login on a channel, which inherits what it does not set.
struct Account<'a> {
    channel: &'a str,
    own: &'a Value,
    base: &'a Value,
}

impl Household {
    pub(super) fn read(json: &Value) -> Self {
        let accounts = accounts(json);
        let enabled: Vec<_> = accounts.iter().filter(|account| account.is_enabled()).collect();
        let labels = json["session"]["identityLinks"].as_object().into_iter().flat_map(|links| links.keys());
        let mut household = Self {
            owners: owners(json, &accounts),
            channels: enabled.iter().map(|account| account.channel.to_lowercase()).collect(),
            rooms_on_main: rooms_on_main(json),
            link_labels: labels.map(|label| label.trim().to_lowercase()).collect(),
            ..Self::default()
        };
        household.channels.dedup();
        let writers: Option<Vec<_>> = enabled.iter().map(|account| account.writers()).collect();
        household.writers = writers.map(|lists| lists.concat());
        household.pairs = enabled.iter().any(|account| account.policy() == "pairing");
        let all_owners = household.writers.as_ref().is_some_and(|all| all.iter().all(|id| household.is_owner(id)));
        // With no channel in the config, the gateway may be running ones that the environment started.
        household.only_owners_write = all_owners && !household.pairs && !enabled.is_empty();
        let defaults = &json["agents"]["defaults"]["heartbeat"];
        let named = agents(json).into_iter().map(|(id, entry)| (Some(id), &entry["heartbeat"]));
        household.heartbeats = named
            .chain([(None, defaults)])
            .map(|(agent, own)| (agent, household.read_heartbeat(own, defaults, &accounts)))
            .collect();
        household
    }

    pub fn is_owner(&self, person: &Identity) -> bool {
        let matches = |owner: Identity| match person.channel() {
            "matrix" => owner == *person,
            _ => owner.value().eq_ignore_ascii_case(person.value()),
        };
        self.owners.iter().filter_map(|owner| owner.on(person.channel())).any(matches)
    }

    pub fn has_owner(&self) -> bool {
        !self.owners.is_empty()
    }

    /// Each owner's ids, in the config's order. A bare id stands once for each enabled channel.
    pub fn owners(&self) -> Vec<Vec<Identity>> {
        let ids = |owner: &Allowed| match &owner.channel {
            Some(channel) => owner.on(channel).into_iter().collect(),
            None => self.channels.iter().filter_map(|channel| owner.on(channel)).collect(),
        };
        self.owners.iter().map(ids).collect()
    }

    /// The first owner's id on `channel`.
    pub fn owner_on(&self, channel: &str) -> Option<Identity> {
        self.owners.iter().find_map(|owner| owner.on(channel))
    }

    /// Whether only owners can read `agent`'s main session.
    pub fn is_closed(&self, agent: &str) -> bool {
        self.only_owners_write
            && !self.routes_rooms_to_main(agent, None)
            && self.heartbeat(agent) != Heartbeat::Elsewhere
    }

    pub fn routes_rooms_to_main(&self, agent: &str, channel: Option<&str>) -> bool {
        self.rooms_on_main.iter().any(|route| {
            route.agent.as_deref().is_none_or(|routed| routed == agent)
                && route.channel.as_deref().zip(channel).is_none_or(|(routed, channel)| routed == channel)
        })
    }

    /// Whether a key's peer is a `session.identityLinks` label, and so not an id.
    pub fn is_link_label(&self, peer: &str) -> bool {
        self.link_labels.iter().any(|label| *label == peer.to_lowercase())
    }

    pub fn heartbeat(&self, agent: &str) -> Heartbeat {
        let entry = self.heartbeats.iter().find(|(id, _)| id.as_deref().is_none_or(|id| id == agent));
        entry.map_or(Heartbeat::Elsewhere, |(_, heartbeat)| *heartbeat)
    }

    fn names_owner(&self, channel: &str, entry: &Value) -> bool {
        person_in(entry, channel).is_some_and(|person| self.is_owner(&person))
    }

    fn read_heartbeat(&self, own: &Value, defaults: &Value, accounts: &[Account]) -> Heartbeat {
        let get = |key| own.get(key).unwrap_or(&defaults[key]);
        // With no owner, the host takes the first concrete id of a channel's allow list.
        let finds_stranger =
            || accounts.iter().flat_map(Account::allow_from).any(|id| Allowed::parse_listed(id).is_some());
        match non_blank(get("target")).unwrap_or("owner") {
            "none" => Heartbeat::OwnerOrNobody,
            "owner" if self.has_owner() || !finds_stranger() => Heartbeat::OwnerOrNobody,
            "last" => Heartbeat::LastChat,
            channel if self.names_owner(channel, get("to")) => Heartbeat::OwnerOrNobody,
            _ => Heartbeat::Elsewhere,
        }
    }
}

impl Allowed {
    /// Wildcards, `@names`, access groups and `channel:user:id` name nobody.
    fn parse(entry: &Value) -> Option<Self> {
        Self::from_text(id_text(entry)?)
    }

    /// A channel's own list also takes `user:<id>` and a mention, `<@id>`.
    fn parse_listed(entry: &Value) -> Option<Self> {
        let text = id_text(entry)?;
        let mention = text.strip_prefix("<@").and_then(|rest| rest.trim_start_matches('!').strip_suffix('>'));
        Self::from_text(mention.or_else(|| text.strip_prefix("user:")).unwrap_or(text))
    }

    fn from_text(text: &str) -> Option<Self> {
        let (channel, id) = match text.split_once(':').map(|(prefix, id)| (prefix.trim().to_lowercase(), id.trim())) {
            Some((prefix, _)) if matches!(&*prefix, "accessgroup" | "user") => return None,
            Some((prefix, id)) if prefix == "tg" => (Some("telegram".to_owned()), id),
            Some((prefix, id)) if prefix != "uuid" && identity::is_channel_name(&prefix) => (Some(prefix), id),
            _ => (None, text),
        };
        let is_name = id.starts_with('@') && !id.contains(':');
        let is_vague = id.is_empty() || id.contains('*') || id.to_lowercase().starts_with("user:");
        (!is_name && !is_vague).then(|| Self { channel, id: id.to_owned() })
    }

    fn on(&self, channel: &str) -> Option<Identity> {
        if self.channel.as_deref().is_some_and(|own| own != channel) {
            return None;
        }
        let number = self.id.trim_end_matches("@s.whatsapp.net");
        if matches!(channel, "whatsapp" | "signal") && number.chars().all(|c| c.is_ascii_digit() || " ().-".contains(c))
        {
            return Identity::person(channel, &format!("+{number}")).ok();
        }
        Identity::person(channel, &self.id).ok()
    }
}

impl<'a> Account<'a> {
    /// A setting, which some channels keep under `dm`.
    fn get(&self, key: &str, under_dm: &str) -> &'a Value {
        let find = |entry: &'a Value| entry.get(key).or_else(|| entry["dm"].get(under_dm));
        find(self.own).or_else(|| find(self.base)).unwrap_or(&Value::Null)
    }

    fn allow_from(&self) -> &'a [Value] {
        items(self.get("allowFrom", "allowFrom"))
    }

    fn policy(&self) -> &'a str {
        if self.get("dmEnabled", "enabled") == false {
            "disabled"
        } else {
            self.get("dmPolicy", "policy").as_str().unwrap_or("pairing")
        }
    }

    fn writers(&self) -> Option<Vec<Identity>> {
        match self.policy() {
            "disabled" => Some(Vec::new()),
            "allowlist" | "pairing" => self.allow_from().iter().map(|entry| person_in(entry, self.channel)).collect(),
            _ => None,
        }
    }

    fn is_enabled(&self) -> bool {
        self.own["enabled"] != false && self.base["enabled"] != false
    }
}

fn person_in(entry: &Value, channel: &str) -> Option<Identity> {
    Allowed::parse_listed(entry)?.on(&channel.to_lowercase())
}

fn accounts(json: &Value) -> Vec<Account<'_>> {
    let channels = json["channels"].as_object().into_iter().flatten();
    let mut accounts = Vec::new();
    for (channel, base) in channels.filter(|(name, _)| !NOT_CHANNELS.contains(&name.as_str())) {
        let named: Vec<_> = base["accounts"].as_object().into_iter().flat_map(|accounts| accounts.values()).collect();
        // Credentials beside named accounts make one more, the default account.
        let is_login = |key: &String| {
            let key = key.to_lowercase();
            key == "account" || ["token", "secret", "password", "auth", "key"].iter().any(|word| key.contains(word))
        };
        let has_login = base.as_object().is_some_and(|base| base.keys().any(is_login));
        let implied = named.is_empty() || (has_login && base["accounts"]["default"].is_null());
        accounts.extend(named.into_iter().chain(implied.then_some(base)).map(|own| Account { channel, own, base }));
    }
    accounts
}

fn owners(json: &Value, accounts: &[Account]) -> Vec<Allowed> {
    let named = items(&json["commands"]["ownerAllowFrom"]);
    if !named.is_empty() {
        return named.iter().filter_map(Allowed::parse).collect();
    }
    let mut owners: Vec<Allowed> = Vec::new();
    for account in accounts {
        for entry in account.allow_from() {
            let Some(allowed) = Allowed::parse_listed(entry) else { return Vec::new() };
            if owners.first().is_some_and(|first| first.id != allowed.id) {
                return Vec::new();
            }
            owners.push(Allowed { channel: Some(account.channel.to_lowercase()), ..allowed });
        }
    }
    owners.dedup();
    owners
}

fn rooms_on_main(json: &Value) -> Vec<Route> {
    let joins_main = |entry: &&Value| entry["session"]["groupScope"] == "main";
    let bound = items(&json["bindings"]).iter().filter(joins_main).map(|binding| Route {
        agent: Some(non_blank(&binding["agentId"]).unwrap_or(DEFAULT_AGENT).to_lowercase()),
        channel: non_blank(&binding["match"]["channel"]).filter(|name| *name != "*").map(str::to_lowercase),
    });
    bound.chain(joins_main(&json).then_some(Route { agent: None, channel: None })).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::identity::Kind;

    fn owns(json: Value, id: &str) -> bool {
        Household::read(&json).is_owner(&Identity::parse(Kind::Person, id).unwrap())
    }

    #[test]
    fn matches_named_owners() {
        for (entry, id, expected) in [
            (json!("Telegram:1001"), "telegram:1001", true),
            (json!("tg:1001"), "telegram:1001", true),
            (json!(1001), "discord:1001", true),
            (json!("whatsapp:1 (202) 555-0101"), "whatsapp:+12025550101", true),
            (json!("whatsapp:12025550101"), "whatsapp:+12025550101", true),
            (json!("whatsapp:12025550101"), "whatsapp:12025550101@lid", false),
            (json!("@Fen:example.org"), "matrix:@Fen:example.org", true),
            (json!("matrix:@Fen:example.org"), "matrix:@fen:example.org", false),
            (json!("telegram:1001"), "discord:1001", false),
            (json!("telegram:user:1001"), "telegram:1001", false),
            (json!("*"), "telegram:*", false),
            (json!("@ann"), "irc:@ann", false),
        ] {
            assert_eq!(owns(json!({ "commands": { "ownerAllowFrom": [entry] } }), id), expected, "{entry} {id}");
        }
    }

    #[test]
    fn infers_an_owner_only_from_one_concrete_id() {
        let with = |other: Value| json!({ "channels": { "telegram": { "allowFrom": [1001] }, "discord": { "allowFrom": other } } });
        assert!(owns(with(json!([])), "telegram:1001"));
        assert!(!owns(with(json!([])), "discord:1001"));
        assert!(owns(with(json!(["user:1001", "<@!1001>"])), "discord:1001"));
        assert!(!owns(with(json!(["*"])), "telegram:1001"));
        assert!(!owns(with(json!(["7"])), "telegram:1001"));
    }

    #[test]
    fn a_household_is_closed_only_where_the_config_proves_it() {
        let shut = json!({ "dmPolicy": "allowlist", "allowFrom": ["1001"] });
        let to_room = json!({ "defaults": { "heartbeat": { "target": "telegram", "to": "-100" } } });
        for (mut json, expected) in [
            (json!({ "channels": { "telegram": shut, "slack": { "dmPolicy": "disabled" } } }), true),
            (json!({ "channels": { "telegram": shut, "slack": { "enabled": false } } }), true),
            (json!({ "channels": { "telegram": { "accounts": { "a": shut } } } }), true),
            (json!({ "channels": { "telegram": { "botToken": "t", "accounts": { "a": shut } } } }), false),
            (
                json!({ "channels": { "telegram": { "dmPolicy": "disabled", "accounts": { "a": { "dmPolicy": "open" } } } } }),
                false,
            ),
            (json!({ "channels": { "telegram": { "allowFrom": ["1001"] } } }), false),
            (json!({ "channels": { "telegram": { "dmPolicy": "allowlist", "allowFrom": ["1001", "1002"] } } }), false),
            (json!({ "channels": { "telegram": shut }, "session": { "groupScope": "main" } }), false),
            (json!({ "channels": { "telegram": shut }, "bindings": [{ "session": { "groupScope": "main" } }] }), false),
            (json!({ "channels": { "telegram": shut }, "agents": to_room }), false),
            (json!({}), false),
        ] {
            json["commands"] = json!({ "ownerAllowFrom": ["telegram:1001"] });
            assert_eq!(Household::read(&json).is_closed("main"), expected, "{json}");
        }
    }
}
