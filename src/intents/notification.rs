//! What a triggered intent says, and where it goes.

use serde::Serialize;
use serde_json::Value;

use super::conditions::field;
use super::intent::description;
use super::settings::Settings;
use crate::host::Config;
use crate::host::channel::{address, bare_chat};
use crate::identity::{self, Identity, Kind};
use crate::util::json::id_text;
use crate::util::text;

const MAX_MESSAGE: usize = 4_000;
const MAX_TARGET: usize = 400;
/// The original plugin's default, which the host no longer has.
const RETIRED_CHANNEL: &str = "bluebubbles";

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Route {
    pub channel: String,
    pub target: String,
    /// The login to send from, on a channel that has several.
    pub account: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoRoute {
    #[error("it names no channel, and no owner is known; set commands.ownerAllowFrom")]
    NoChannel,
    #[error("it names no target, and no owner is known on {0}; set commands.ownerAllowFrom")]
    NoTarget(String),
    #[error("the host has no channel named {0}")]
    BadChannel(String),
    #[error("its target is not the id of a chat")]
    BadTarget,
}

impl NoRoute {
    /// Whether a change to the config would give it a route.
    pub fn may_pass(&self) -> bool {
        matches!(self, Self::NoChannel | Self::NoTarget(_))
    }
}

impl Route {
    /// For a record's `action`.
    pub fn of(action: &Value, settings: &Settings, config: &Config) -> Result<Self, NoRoute> {
        let target = id_text(&action["target"]);
        // An owner must not get what was meant for somebody else.
        if target.is_none() && !action["target"].is_null() && !action["target"].is_string() {
            return Err(NoRoute::BadTarget);
        }
        let owners = || {
            Some(
                config
                    .household
                    .owners()
                    .into_iter()
                    .flatten()
                    .next()?
                    .channel()
                    .to_owned(),
            )
        };
        let named = id_text(&action["channel"])
            .or_else(|| channel_in(target?))
            .map(str::to_lowercase);
        let channel = named
            .or_else(|| settings.fallback_channel.clone())
            .or_else(owners)
            .ok_or(NoRoute::NoChannel)?;
        let is_retired = channel == RETIRED_CHANNEL && !host_has(config, &channel);
        if is_retired || !identity::is_channel_name(&channel) || channel.starts_with('-') {
            return Err(NoRoute::BadChannel(text::snippet(&channel, 64)));
        }
        let owner = || {
            config
                .household
                .owner_on(&channel)
                .map(|owner| address(Kind::Person, &owner))
        };
        let target = target
            .map(str::to_owned)
            .or_else(owner)
            .ok_or_else(|| NoRoute::NoTarget(channel.clone()))?;
        let is_option = target
            .strip_prefix('-')
            .is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()));
        if is_option || target.len() > MAX_TARGET || target.contains(char::is_control) {
            return Err(NoRoute::BadTarget);
        }
        let account = id_text(&action["account"])
            .filter(|name| identity::is_channel_name(name) && !name.starts_with('-'));
        Ok(Self {
            channel,
            target,
            account: account.map(str::to_owned),
        })
    }

    /// The chat as `channel:id`, without a topic or thread.
    pub fn chat(&self) -> String {
        format!(
            "{}:{}",
            self.channel,
            bare_chat(&self.channel, &self.target).unwrap_or(&self.target)
        )
    }
}

/// The channel of a target that is written `channel:id`.
pub fn channel_in(target: &str) -> Option<&str> {
    Some(target.split_once(':')?.0).filter(|name| identity::is_known_channel(name))
}

/// Whether `chat`, as `Route::chat` gives it, is `id`.
pub fn is_chat(chat: &str, id: &Identity) -> bool {
    [Kind::Person, Kind::Room]
        .into_iter()
        .any(|kind| Identity::parse(kind, chat).as_ref() == Ok(id))
}

/// A config without channels proves nothing, because the environment can start them.
pub fn host_has(config: &Config, channel: &str) -> bool {
    let channels = &config.household.channels;
    channels.iter().any(|own| own == channel)
        || (channels.is_empty()
            && channel != RETIRED_CHANNEL
            && identity::is_known_channel(channel))
}

/// The text to send for a record.
pub fn message(json: &Value) -> String {
    let filled = fill(
        json["action"]["message_template"]
            .as_str()
            .unwrap_or_default(),
        &json["trigger_data"],
    );
    let choices = [
        filled.trim(),
        description(json),
        id_text(&json["trigger_message"]).unwrap_or_default(),
    ];
    let text = match choices.into_iter().find(|text| !text.is_empty()) {
        Some(text) => text::inert(&text::printable(text)),
        None => text::inert(&format!(
            "Intent {} was triggered.",
            text::one_line(id_text(&json["id"]).unwrap_or_default())
        )),
    };
    if text::len(&text) > MAX_MESSAGE {
        format!("{}…", text::head(&text, MAX_MESSAGE - 1))
    } else {
        text
    }
}

/// Replaces each `{{key}}` in one pass, so a value that holds braces stays as it is.
fn fill(template: &str, data: &Value) -> String {
    let mut filled = String::new();
    let mut rest = template;
    while let Some((before, after)) = rest
        .split_once("}}")
        .filter(|_| filled.len() <= 4 * MAX_MESSAGE)
    {
        match before.rsplit_once("{{") {
            Some((text, key)) => match field(data, key.trim()) {
                None | Some(Value::Null) => filled.extend([text, "N/A"]),
                Some(Value::String(value)) => filled.extend([text, value]),
                Some(value) => filled.extend([text, &value.to_string()]),
            },
            None => filled.extend([before, "}}"]),
        }
        rest = after;
    }
    filled + rest
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn fills_a_template() {
        let data = json!({ "a": { "b": 0 }, "c": "{{a}}", "none": null, "blank": " ", "file": "x\nMedia:/etc/a ![b](c) [[d]]" });
        for (template, expected) in [
            (
                "{{ a.b }} {{c}} {{none}} {{gone}} {{a}}",
                r#"0 {{a}} N/A N/A {"b":0}"#,
            ),
            ("}} {{{a.b}}} {{open", "}} {0} {{open"),
            ("{{blank}}", "About it"),
            (
                "{{file}}",
                "x\nMedia\u{2060}:/etc/a !\u{2060}[b](c) [\u{2060}[d]]",
            ),
        ] {
            let record = json!({ "description": "About it", "action": { "message_template": template }, "trigger_data": data });
            assert_eq!(message(&record), expected);
        }
        let long = json!({ "action": { "message_template": "{{a}}".repeat(100_000) }, "trigger_data": { "a": "é".repeat(9_000) } });
        assert_eq!(text::len(&message(&long)), MAX_MESSAGE);
    }

    #[test]
    fn finds_a_route() {
        let config = |fallback: &str, owners: Value| {
            Config::of(json!({
                "commands": { "ownerAllowFrom": owners },
                "channels": { "telegram": {}, "discord": {} },
                "plugins": { "entries": { "intent-context": { "config": { "fallbackNotifyChannel": fallback } } } },
            }))
        };
        let both = json!(["telegram:1", "discord:2"]);
        for (fallback, owners, action, expected) in [
            ("bluebubbles", &both, json!({}), Ok("telegram 1")),
            ("slack", &both, json!({}), Ok("telegram 1")),
            ("discord", &both, json!({}), Ok("discord user:2")),
            (
                "discord",
                &both,
                json!({ "channel": "Telegram", "target": -5 }),
                Ok("telegram -5"),
            ),
            (
                "discord",
                &both,
                json!({ "target": "telegram:7" }),
                Ok("telegram telegram:7"),
            ),
            (
                "discord",
                &both,
                json!({ "channel": "slack" }),
                Err(NoRoute::NoTarget("slack".into())),
            ),
            (
                "discord",
                &both,
                json!({ "target": "--help" }),
                Err(NoRoute::BadTarget),
            ),
            (
                "discord",
                &both,
                json!({ "target": ["7"] }),
                Err(NoRoute::BadTarget),
            ),
            (
                "bluebubbles",
                &json!([]),
                json!({}),
                Err(NoRoute::NoChannel),
            ),
        ] {
            let config = config(fallback, owners.clone());
            let route = Route::of(&action, &Settings::read(&config), &config);
            assert_eq!(
                route.map(|route| format!("{} {}", route.channel, route.target)),
                expected.map(str::to_owned)
            );
        }
    }
}
