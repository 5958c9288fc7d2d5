//! Where a notification goes: the chat that its record names, or else an owner's.

use serde::Serialize;

use crate::host::channel::{address, bare_chat};
use crate::host::{Config, channel};
use crate::identity::{self, Identity, Kind};
use crate::intents::intent::IntentAction;
use crate::intents::settings::Settings;
use crate::util::text;

const MAX_TARGET: usize = 400;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct NotifyRoute {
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
    pub fn is_temporary(&self) -> bool {
        matches!(self, Self::NoChannel | Self::NoTarget(_))
    }
}

impl NotifyRoute {
    pub fn of(
        action: &IntentAction,
        settings: &Settings,
        config: &Config,
    ) -> Result<Self, NoRoute> {
        let target = &action.target;
        // An owner must not get what was meant for somebody else.
        if !target.is_absent() && target.string().is_none() && target.text().is_none() {
            return Err(NoRoute::BadTarget);
        }
        let channel = channel_for(action, settings, config)?;
        let target = target_for(action, &channel, config)?;
        let account = action.account.text().filter(|name| is_plain_name(name));
        Ok(Self {
            channel,
            target,
            account: account.map(str::to_owned),
        })
    }

    /// The chat as `channel:id`, without a topic or thread.
    pub fn chat(&self) -> String {
        let id = bare_chat(&self.channel, &self.target).unwrap_or(&self.target);
        format!("{}:{id}", self.channel)
    }
}

fn channel_for(
    action: &IntentAction,
    settings: &Settings,
    config: &Config,
) -> Result<String, NoRoute> {
    let named = action
        .channel
        .text()
        .or_else(|| channel_in(action.target.text()?));
    let first_owners = || {
        let owner = config.household.owners().into_iter().flatten().next()?;
        Some(owner.channel().to_owned())
    };
    let channel = named
        .map(str::to_lowercase)
        .or_else(|| settings.fallback_channel.clone())
        .or_else(first_owners)
        .ok_or(NoRoute::NoChannel)?;
    let is_retired = channel == channel::RETIRED && !config.has_channel(&channel);
    if is_retired || !is_plain_name(&channel) {
        return Err(NoRoute::BadChannel(text::snippet(&channel, 64)));
    }
    Ok(channel)
}

fn target_for(action: &IntentAction, channel: &str, config: &Config) -> Result<String, NoRoute> {
    let target = match action.target.text() {
        Some(named) => named.to_owned(),
        None => match config.household.owner_on(channel) {
            Some(owner) => address(Kind::Person, &owner),
            None => return Err(NoRoute::NoTarget(channel.to_owned())),
        },
    };
    let is_option = target
        .strip_prefix('-')
        .is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()));
    if is_option || target.len() > MAX_TARGET || target.contains(char::is_control) {
        return Err(NoRoute::BadTarget);
    }
    Ok(target)
}

/// A name that `openclawBin` cannot take for an option.
fn is_plain_name(name: &str) -> bool {
    identity::is_channel_name(name) && !name.starts_with('-')
}

/// The channel of a target that is written `channel:id`.
pub fn channel_in(target: &str) -> Option<&str> {
    Some(target.split_once(':')?.0).filter(|name| identity::is_known_channel(name))
}

/// Whether `action` names `person` as its target. A target without a channel may be on any.
pub fn goes_to(action: &IntentAction, person: &Identity) -> bool {
    let Some(target) = action.target.text() else {
        return false;
    };
    let named = action.channel.text().or_else(|| channel_in(target));
    let channel = person.channel();
    let bare = bare_chat(channel, target).unwrap_or(target);
    named.is_none_or(|named| named.eq_ignore_ascii_case(channel))
        && Identity::person(channel, bare).as_ref() == Ok(person)
}

/// Whether `chat`, as `NotifyRoute::chat` gives it, is `id`.
pub fn is_chat(chat: &str, id: &Identity) -> bool {
    [Kind::Person, Kind::Room]
        .into_iter()
        .any(|kind| Identity::parse(kind, chat).as_ref() == Ok(id))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn finds_a_route() {
        let config = |fallback: &str, owners: Value| {
            let own = json!({ "fallbackNotifyChannel": fallback });
            Config::of(json!({
                "commands": { "ownerAllowFrom": owners },
                "channels": { "telegram": {}, "discord": {} },
                "plugins": { "entries": { "intent-context": { "config": own } } },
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
            let action = serde_json::from_value(action).unwrap();
            let route = NotifyRoute::of(&action, &Settings::read(&config), &config);
            assert_eq!(
                route.map(|route| format!("{} {}", route.channel, route.target)),
                expected.map(str::to_owned)
            );
        }
    }
}
