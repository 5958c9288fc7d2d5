//! Each channel's logins in the host's configuration, and the people whom its allow lists name.

use serde_json::Value;

use super::channel;
use crate::identity::{self, Identity};
use crate::util::json::{id_text, items};

pub const DEFAULT_ACCOUNT: &str = "default";
/// Keys under `channels` that are not channels.
const NOT_CHANNELS: [&str; 2] = ["defaults", "modelByChannel"];
/// Beside named accounts, a key that holds one of these words makes one more, the default account.
const LOGIN_WORDS: [&str; 8] = [
    "token",
    "secret",
    "password",
    "auth",
    "key",
    "serviceaccount",
    "clipath",
    "dbpath",
];
const LOGIN_KEYS: [&str; 3] = ["account", "transport", "nick"];
/// So does one of these variables.
const LOGIN_VARIABLES: [(&str, &str); 9] = [
    ("discord", "DISCORD_BOT_TOKEN"),
    ("googlechat", "GOOGLE_CHAT_SERVICE_ACCOUNT"),
    ("googlechat", "GOOGLE_CHAT_SERVICE_ACCOUNT_FILE"),
    ("irc", "IRC_NICK"),
    ("line", "LINE_CHANNEL_ACCESS_TOKEN"),
    ("matrix", "MATRIX_HOMESERVER"),
    ("mattermost", "MATTERMOST_BOT_TOKEN"),
    ("slack", "SLACK_BOT_TOKEN"),
    ("telegram", "TELEGRAM_BOT_TOKEN"),
];

/// A concrete entry of an allow list. Without a channel it holds on every channel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Allowed {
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

impl Allowed {
    /// Wildcards, `@names`, access groups and `channel:user:id` name nobody.
    pub fn parse(entry: &Value) -> Option<Self> {
        Self::from_text(id_text(entry)?)
    }

    /// A channel's own list also takes `user:<id>` and a mention, `<@id>`, on every channel.
    pub fn parse_listed(entry: &Value) -> Option<Self> {
        let text = id_text(entry)?;
        Self::from_text(
            mentioned(text)
                .or_else(|| text.strip_prefix("user:"))
                .unwrap_or(text),
        )
    }

    fn from_text(text: &str) -> Option<Self> {
        let (channel, id) = match text
            .split_once(':')
            .map(|(prefix, id)| (prefix.trim().to_lowercase(), id.trim()))
        {
            Some((prefix, _)) if prefix == "accessgroup" => return None,
            // These start an id: Signal's, Slack's and that of any channel with `user:`.
            Some((prefix, _)) if matches!(&*prefix, "uuid" | "team" | "user") => (None, text),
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
        let id = match (mentioned(&self.id), self.id.strip_prefix("user:")) {
            (Some(id), _) => (channel == "discord").then_some(id)?,
            (_, Some(id)) => {
                matches!(channel, "discord" | "googlechat" | "irc" | "mattermost").then_some(id)?
            }
            _ => &self.id,
        };
        channel::person(channel, id)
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

fn mentioned(text: &str) -> Option<&str> {
    text.strip_prefix("<@")?
        .trim_start_matches('!')
        .strip_suffix('>')
}

pub fn person_in(entry: &Value, channel: &str) -> Option<Identity> {
    Allowed::parse_listed(entry)?.on(&channel.to_lowercase())
}

/// `is_set` tells whether the host's environment has a variable.
pub fn accounts(json: &Value, is_set: impl Fn(&str) -> bool) -> Vec<Account<'_>> {
    let channels = json["channels"].as_object().into_iter().flatten();
    let mut accounts = Vec::new();
    for (channel, base) in channels.filter(|(name, _)| !NOT_CHANNELS.contains(&name.as_str())) {
        let named: Vec<_> = base["accounts"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(id, own)| (id.as_str(), own))
            .collect();
        let is_login = |key: &String| {
            let key = key.to_lowercase();
            LOGIN_KEYS.contains(&&*key) || LOGIN_WORDS.iter().any(|word| key.contains(word))
        };
        let has_login = base
            .as_object()
            .is_some_and(|base| base.keys().any(is_login))
            || LOGIN_VARIABLES
                .iter()
                .any(|(own, name)| own == channel && is_set(name));
        let implied =
            named.is_empty() || (has_login && base["accounts"][DEFAULT_ACCOUNT].is_null());
        accounts.extend(
            named
                .into_iter()
                .chain(implied.then_some((DEFAULT_ACCOUNT, base)))
                .map(|(id, own)| Account {
                    channel,
                    id,
                    own,
                    base,
                }),
        );
    }
    accounts
}
