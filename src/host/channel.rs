//! How each of the host's channels spells its chats and its senders, and what an id alone proves.

use super::session_key;
use crate::identity::{Identity, Kind};
use crate::util::text;

/// What an address can hold between its channel and its chat. The last two are iMessage's services.
const ADDRESS_KINDS: [&str; 9] = [
    "group",
    "channel",
    "room",
    "user",
    "chat",
    "chat_id",
    "conversation",
    "auto",
    "sms",
];

/// The channel that the host's config means by `name`, which is in lower case.
pub fn named(name: &str) -> &str {
    match name {
        "tg" => "telegram",
        "imsg" => "imessage",
        "teams" => "msteams",
        "lark" => "feishu",
        "gchat" | "google-chat" => "googlechat",
        "internet-relay-chat" => "irc",
        _ => name,
    }
}

/// The chat in an address such as `telegram:group:-100:topic:7`. For want of one, the host gives
/// the channel's name.
pub fn bare_chat<'a>(channel: &str, address: &'a str) -> Option<&'a str> {
    let address = after(address, channel).unwrap_or(address);
    let address = ADDRESS_KINDS
        .iter()
        .find_map(|kind| after(address, kind))
        .unwrap_or(address);
    // A turn in a Teams channel names the team first.
    let address = address
        .split_once('/')
        .filter(|_| channel == "msteams")
        .map_or(address, |(_, chat)| chat);
    session_key::chat_of(address).filter(|chat| !chat.eq_ignore_ascii_case(channel))
}

/// A person as allow lists and delivery targets name them, which is looser than a sender's id.
pub fn person(channel: &str, id: &str) -> Option<Identity> {
    let number = id
        .trim_end_matches("@s.whatsapp.net")
        .trim_end_matches("@c.us");
    let is_number = number
        .chars()
        .all(|c| c.is_ascii_digit() || " ().-".contains(c));
    let id = match channel {
        "signal" if is_uuid(id) => format!("uuid:{id}"),
        "signal" | "whatsapp" if is_number => format!("+{number}"),
        "googlechat" if is_number => format!("users/{id}"),
        _ => id.to_owned(),
    };
    Identity::person(channel, &id).ok()
}

/// Who sent a command. The host respells them as for an allow list, and of a Signal UUID keeps only
/// the digits.
pub fn commander(channel: &str, id: &str, chat: Option<&str>) -> Option<Identity> {
    let is_its_digits = |uuid: &&str| {
        id.chars()
            .skip(1)
            .eq(uuid.chars().filter(char::is_ascii_digit))
    };
    person(
        channel,
        chat.filter(|chat| channel == "signal" && is_uuid(chat))
            .filter(is_its_digits)
            .unwrap_or(id),
    )
}

/// Whether only a room can have this id. On Discord, Matrix, Mattermost, Feishu, Google Chat and
/// iMessage none shows it.
pub fn is_room(channel: &str, chat: &str) -> bool {
    match channel {
        "telegram" => chat.starts_with('-'),
        "whatsapp" => chat.ends_with("@g.us"),
        "signal" => chat.ends_with('='),
        "slack" => chat.starts_with(['C', 'G']),
        "line" => chat.starts_with(['C', 'R']),
        "irc" => chat.starts_with(['#', '&']),
        "msteams" => chat.contains("@thread."),
        _ => false,
    }
}

/// Whether an address says that it is a room's, as `channel:14` does.
pub fn names_room(channel: &str, address: &str) -> bool {
    let address = after(address, channel).unwrap_or(address);
    ["group", "channel"]
        .iter()
        .any(|kind| after(address, kind).is_some())
}

/// An id such as the host gives the direct chat with `person`, for a command that has no real one.
pub fn direct_chat(person: &Identity) -> &str {
    match person.channel() {
        "discord" | "feishu" | "googlechat" | "imessage" | "matrix" | "mattermost" => {
            "their-direct-chat"
        }
        "irc" => nick(person),
        _ => person.value(),
    }
}

/// Whether the id shows that `sender` is alone in the chat. On several channels a direct chat has
/// an id of its own.
pub fn is_direct(sender: &Identity, chat: &str) -> bool {
    match sender.channel() {
        "slack" if chat.starts_with('D') => true,
        "msteams" if chat.starts_with("a:") => true,
        "irc" => nick(sender).eq_ignore_ascii_case(chat),
        channel => person(channel, chat).as_ref() == Some(sender),
    }
}

/// A chat as the host's send takes it. On these channels a bare id would be taken for another kind
/// of chat.
pub fn address(kind: Kind, id: &Identity) -> String {
    let prefix = match (id.channel(), kind) {
        ("irc", Kind::Person) => return nick(id).to_owned(),
        ("discord" | "mattermost" | "msteams", Kind::Person) => "user:",
        ("discord" | "mattermost", Kind::Room) => "channel:",
        ("signal", Kind::Room) => "group:",
        ("imessage", Kind::Room) => "chat_id:",
        _ => "",
    };
    format!("{prefix}{}", id.value())
}

/// A turn's own address as the host's send takes it, without the channel's name. It keeps its topic
/// and its case.
pub fn reply_address<'a>(channel: &str, address: &'a str) -> &'a str {
    // LINE reads `group:` only after its own name.
    bare_chat(channel, address)
        .filter(|_| channel == "line")
        .or(after(address, channel))
        .unwrap_or(address)
}

fn after<'a>(address: &'a str, prefix: &str) -> Option<&'a str> {
    text::strip_prefix_any_case(address, prefix)?.strip_prefix(':')
}

fn nick(mask: &Identity) -> &str {
    mask.value().split(['!', '@']).next().unwrap_or_default()
}

pub fn is_uuid(id: &str) -> bool {
    id.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && id.chars().all(|c| c.is_ascii_hexdigit() || c == '-')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_chat_in_each_channels_address() {
        for (channel, address, chat, reply) in [
            ("telegram", "telegram:-100:topic:7", "-100", "-100:topic:7"),
            ("whatsapp", "12@g.us", "12@g.us", "12@g.us"),
            ("discord", "channel:14", "14", "channel:14"),
            ("signal", "group:aB/c=", "aB/c=", "group:aB/c="),
            ("imessage", "chat_id:5", "5", "chat_id:5"),
            (
                "imessage",
                "auto:+12025550101",
                "+12025550101",
                "auto:+12025550101",
            ),
            (
                "matrix",
                "room:!AbC:example.org",
                "!AbC:example.org",
                "room:!AbC:example.org",
            ),
            (
                "msteams",
                "conversation:19:aB@thread.v2",
                "19:aB@thread.v2",
                "conversation:19:aB@thread.v2",
            ),
            (
                "googlechat",
                "googlechat:spaces/AAAA",
                "spaces/AAAA",
                "spaces/AAAA",
            ),
            ("irc", "channel:#hall", "#hall", "channel:#hall"),
            ("line", "line:group:C0a", "C0a", "C0a"),
            ("feishu", "chat:oc_1", "oc_1", "chat:oc_1"),
        ] {
            assert_eq!(
                (bare_chat(channel, address), reply_address(channel, address)),
                (Some(chat), reply)
            );
        }
        assert_eq!(bare_chat("telegram", "telegram"), None);
    }

    #[test]
    fn addresses_a_chat_as_its_channel_parses_it() {
        for (kind, id, expected) in [
            (Kind::Person, "telegram:1", "1"),
            (Kind::Person, "discord:1", "user:1"),
            (Kind::Person, "mattermost:a1", "user:a1"),
            (Kind::Person, "msteams:ab08", "user:ab08"),
            (Kind::Person, "irc:bram!~b@example.net", "bram"),
            (Kind::Room, "discord:1", "channel:1"),
            (Kind::Room, "signal:aB/c=", "group:aB/c="),
            (Kind::Room, "imessage:5", "chat_id:5"),
            (Kind::Room, "line:c0a", "C0a"),
        ] {
            assert_eq!(address(kind, &Identity::parse(kind, id).unwrap()), expected);
        }
    }
}
