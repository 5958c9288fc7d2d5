//! Each channel's logins in the host's configuration, and the people whom its allow lists name.

use serde_json::Value;

use super::channel;
use crate::identity::{self, Identity};
use crate::util::json::{id_text, items};

pub const DEFAULT_ACCOUNT: &str = "default";

/// A concrete entry of an allow list. Without a channel it holds on every channel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AllowListEntry {
    pub channel: Option<String>,
    pub id: String,
}

/// One login on a channel, which inherits what it does not set.
pub struct Account<'a> {
    pub channel: &'a str,
    pub id: &'a str,
    own: &'a Value,
    base: &'a Value,
}

impl AllowListEntry {
    /// Wildcards, `@names`, access groups and `channel:user:id` name nobody.
    pub fn parse(entry: &Value) -> Option<Self> {
        Self::from_text(id_text(entry)?)
    }

    /// A channel's own list also takes `user:<id>` and a mention, `<@id>`, on every channel.
    pub fn parse_listed(entry: &Value) -> Option<Self> {
        let text = id_text(entry)?;
        let id = channel::mentioned(text).or_else(|| text.strip_prefix("user:"));
        Self::from_text(id.unwrap_or(text))
    }

    fn from_text(text: &str) -> Option<Self> {
        let split = text.split_once(':');
        let split = split.map(|(prefix, id)| (prefix.trim().to_lowercase(), id.trim()));
        let (channel, id) = match split {
            Some((prefix, _)) if prefix == "accessgroup" => return None,
            Some((prefix, _)) if channel::ID_PREFIXES.contains(&&*prefix) => (None, text),
            Some((_, id)) if id.to_lowercase().starts_with("user:") => return None,
            Some((prefix, id)) if identity::is_channel_name(&prefix) => {
                (Some(channel::named(&prefix).to_owned()), id)
            }
            _ => (None, text),
        };
        let is_name = id.starts_with('@') && !id.contains(':');
        let is_vague = id.is_empty() || id.contains('*');
        (!is_name && !is_vague).then(|| Self {
            channel,
            id: id.to_owned(),
        })
    }

    pub fn on(&self, channel: &str) -> Option<Identity> {
        if self.channel.as_deref().is_some_and(|own| own != channel) {
            return None;
        }
        channel::person(channel, channel::listed_id(channel, &self.id)?)
    }
}

impl<'a> Account<'a> {
    /// A setting, which some channels keep under `dm`.
    fn get(&self, key: &str, under_dm: &str) -> &'a Value {
        let find = |entry: &'a Value| entry.get(key).or_else(|| entry["dm"].get(under_dm));
        find(self.own)
            .or_else(|| find(self.base))
            .unwrap_or(&Value::Null)
    }

    /// A setting that no channel keeps under `dm`.
    pub fn setting(&self, key: &str) -> &'a Value {
        self.own.get(key).unwrap_or(&self.base[key])
    }

    pub fn allow_from(&self) -> &'a [Value] {
        items(self.get("allowFrom", "allowFrom"))
    }

    pub fn approvals(&self) -> &'a Value {
        self.get("execApprovals", "execApprovals")
    }

    pub fn policy(&self) -> &'a str {
        if self.get("dmEnabled", "enabled") == false {
            "disabled"
        } else {
            self.get("dmPolicy", "policy").as_str().unwrap_or("pairing")
        }
    }

    pub fn writers(&self) -> Option<Vec<Identity>> {
        match self.policy() {
            "disabled" => Some(Vec::new()),
            "allowlist" | "pairing" => self
                .allow_from()
                .iter()
                .map(|entry| person_in(entry, self.channel))
                .collect(),
            _ => None,
        }
    }

    /// Whether WhatsApp lets the linked number write to itself, which needs no entry in any list.
    pub fn admits_own_number(&self) -> bool {
        self.channel == "whatsapp"
            && self.is_enabled()
            && self.policy() != "disabled"
            && self.setting("selfChatMode") != false
    }

    /// Whether Discord's voice channels speak through the session of a direct chat.
    pub fn voices_a_direct_chat(&self) -> bool {
        let get = |key| {
            self.own["voice"]["agentSession"]
                .get(key)
                .unwrap_or(&self.base["voice"]["agentSession"][key])
        };
        let is_room = |target: &str| {
            target.contains("channel:") || target.bytes().all(|byte| byte.is_ascii_digit())
        };
        get("mode") == "target" && !id_text(get("target")).is_some_and(is_room)
    }

    pub fn is_enabled(&self) -> bool {
        self.own["enabled"] != false && self.base["enabled"] != false
    }
}

pub fn person_in(entry: &Value, channel: &str) -> Option<Identity> {
    AllowListEntry::parse_listed(entry)?.on(&channel.to_lowercase())
}

/// `is_set` tells whether the host's environment has a variable.
pub fn accounts(json: &Value, is_set: impl Fn(&str) -> bool) -> Vec<Account<'_>> {
    let mut accounts = Vec::new();
    for (channel, base) in json["channels"].as_object().into_iter().flatten() {
        if channel::NOT_CHANNELS.contains(&channel.as_str()) {
            continue;
        }
        let account = |id, own| Account {
            channel,
            id,
            own,
            base,
        };
        let before = accounts.len();
        for (id, own) in base["accounts"].as_object().into_iter().flatten() {
            accounts.push(account(id, own));
        }
        let mut keys = base.as_object().into_iter().flat_map(|base| base.keys());
        let has_login = keys.any(|key| channel::is_login_key(key))
            || channel::login_variables(channel).any(&is_set);
        let names_none = accounts.len() == before;
        if names_none || (has_login && base["accounts"][DEFAULT_ACCOUNT].is_null()) {
            accounts.push(account(DEFAULT_ACCOUNT, base));
        }
    }
    accounts
}
