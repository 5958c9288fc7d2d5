//! The rule for the `message` tool, which can send files, write to any chat and read some.

use serde_json::Value;

use super::calls::{Arguments, is_spelling_of, required};
use super::check::Check;
use super::refusal::{Checked, Refusal};
use crate::host::channel::bare_chat;
use crate::identity::{Identity, Kind};
use crate::turn::Turn;
use crate::util::json::id_text;

/// What only adds to a chat.
const SENDING: [&str; 10] = [
    "send",
    "reply",
    "thread-reply",
    "sendAttachment",
    "sendWithEffect",
    "upload-file",
    "react",
    "poll",
    "sticker",
    "broadcast",
];
const WORDLESS: [&str; 2] = ["react", "sticker"];
const CHAT_ARGUMENTS: [&str; 9] = [
    "target",
    "targets",
    "to",
    "chatId",
    "channelId",
    "channelIds",
    "groupId",
    "roomId",
    "guildId",
];
/// These take the call to another gateway.
const GATEWAY_ARGUMENTS: [&str; 2] = ["gatewayUrl", "gatewayToken"];
/// Channels on which a thread's id is a chat's, and can be any chat's.
const THREADS_ARE_CHATS: [&str; 1] = ["discord"];

impl Check<'_> {
    pub(super) fn check_message(&self, arguments: &mut Arguments) -> Checked<()> {
        let action = required(arguments, "action")?.trim();
        let is_sending = SENDING.contains(&action);
        let is_here = action != "broadcast" && stays_in_chat(self.reader(), arguments);
        if !(is_here && (is_sending || action == "read")) {
            let shows_messages = ["read", "search", "list", "reactions", "download"]
                .iter()
                .any(|word| action.contains(word));
            if !is_sending && shows_messages && !(is_here && action != "search") {
                return Err(Refusal::OtherSessions.into());
            }
            self.screen_results();
            if !self.is_granted("message")? {
                return Err(Refusal::NotGranted("message".into()).into());
            }
        }
        self.check_attachments(arguments)
    }

    /// A file can be named at any depth, and in any text.
    fn check_attachments(&self, arguments: &mut Arguments) -> Checked<()> {
        self.check_files(arguments)?;
        arguments
            .values_mut()
            .try_for_each(|value| self.check_inside(value))
    }

    fn check_inside(&self, value: &mut Value) -> Checked<()> {
        match value {
            Value::Object(inner) => self.check_attachments(inner)?,
            Value::Array(values) => values
                .iter_mut()
                .try_for_each(|value| self.check_inside(value))?,
            Value::String(text) => *text = self.checked_reply(text)?,
            _ => {}
        }
        Ok(())
    }
}

/// Whether a call with these `arguments` says something in the chat of `turn`.
pub fn speaks_in_chat(turn: &Turn, arguments: &Value) -> bool {
    let action = arguments["action"].as_str().unwrap_or_default().trim();
    let has_words = SENDING.contains(&action) && !WORDLESS.contains(&action);
    let kind = turn.room().map_or(Kind::Person, |_| Kind::Room);
    let chat = turn.chat().map(|id| (kind, id));
    let is_here = |arguments| action != "broadcast" && stays_in_chat(chat, arguments);
    has_words && arguments.as_object().is_some_and(is_here)
}

fn stays_in_chat(reader: Option<(Kind, &Identity)>, arguments: &Arguments) -> bool {
    let channel = reader.map(|(_, id)| id.channel());
    let is_this_chat = |value: &Value| {
        reader
            .zip(id_text(value))
            .is_some_and(|((kind, id), address)| {
                let chat = bare_chat(id.channel(), address);
                chat.and_then(|chat| Identity::new(kind, id.channel(), chat).ok())
                    .as_ref()
                    == Some(id)
            })
    };
    let is_given =
        |value: &Value| !value.is_null() && value != "" && *value != Value::Array(Vec::new());
    arguments
        .iter()
        .filter(|(_, value)| is_given(value))
        .all(|(name, value)| {
            let is_among = |names: &[&str]| names.iter().any(|known| is_spelling_of(name, known));
            let names_chat = is_among(&CHAT_ARGUMENTS)
                || (is_among(&["threadId"])
                    && channel.is_none_or(|own| THREADS_ARE_CHATS.contains(&own)));
            match value {
                _ if is_among(&GATEWAY_ARGUMENTS) => false,
                _ if name == "channel" => value.as_str() == channel,
                _ if !names_chat => true,
                Value::Array(values) => values.iter().all(is_this_chat),
                _ => is_this_chat(value),
            }
        })
}
