//! All that differs between the host's channels: how each spells its chats and its senders, what an
//! id alone proves, and how its config is laid out. A channel that no table names still works.
//!
//! One thing is elsewhere, because files are read below this layer: `identity.rs` lists the names
//! of the channels, and says which spellings are the same id. A new channel goes in both.

use super::session_key;
use crate::identity::{Identity, Kind, MIN_PHONE_DIGITS};
use crate::util::text;

/// The provider of gateway clients, whose "sender" is a kind of client and not a person.
pub const GATEWAY_CLIENT: &str = "webchat";
/// The original plugin's default, which the host no longer has.
pub const RETIRED: &str = "bluebubbles";
pub const IMESSAGE: &str = "imessage";

/// Channels that keep `message:received` from hooks unless a setting asks for it.
pub const SENDS_NO_RECEIVED: [&str; 1] = ["whatsapp"];
/// Channels on which a person has several ids, of which a message shows one.
pub const SEVERAL_IDS: [&str; 2] = ["signal", IMESSAGE];
pub const IRC: &str = "irc";
/// Channels whose direct keys hold something other than the sender's exact id.
pub const PEER_IS_NOT_SENDER: [&str; 5] = ["googlechat", "irc", "matrix", "voice", GATEWAY_CLIENT];
/// Channels on which a call or a visit has one authenticated person, whatever its key looks like.
pub const ONE_TO_ONE: [&str; 3] = ["facetime", "phone", "portal"];
/// Channels on which one number is likely to be one person.
pub const PHONE_FAMILY: [&str; 5] = ["phone", "imessage", "sms", "rcs", "bluebubbles"];
/// Channels whose keys call a room a `channel`, and not a `group`.
pub(super) const ROOM_IS_CHANNEL: [&str; 5] =
    ["discord", "matrix", "mattermost", "msteams", "slack"];
/// Channels that take an entry of an owner list only in the case in which they write the id.
pub(super) const OWNER_KEEPS_CASE: [&str; 1] = ["matrix"];
/// On other channels, whoever may send commands may approve, the one who asked among them.
pub(super) const OWNERS_APPROVE: [&str; 2] = ["telegram", "discord"];
/// Channels that deliver a request for approval without being set up to.
pub(super) const DELIVERS_APPROVALS: [&str; 1] = ["telegram"];

/// Keys under `channels` in the config that are not channels.
pub(super) const NOT_CHANNELS: [&str; 2] = ["defaults", "modelByChannel"];
/// The keys under which channels list their rooms.
pub(super) const ROOM_LISTS: [&str; 4] = ["groups", "rooms", "channels", "teams"];
/// Beside named accounts, one of these keys makes one more, the default account.
const LOGIN_KEYS: [&str; 3] = ["account", "transport", "nick"];
/// So does a key that holds one of these words.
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

/// These start an id, and are no channel: Signal's, Slack's and that of any channel with `user:`.
pub(super) const ID_PREFIXES: [&str; 3] = ["uuid", "team", "user"];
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
        // A chat's own number and a short code are too short to be phone numbers.
        IMESSAGE if is_number && id.len() >= MIN_PHONE_DIGITS => format!("+{number}"),
        "googlechat" if is_number => format!("users/{id}"),
        _ => id.to_owned(),
    };
    Identity::person(channel, &id).ok()
}

/// What a sender's id looks like on `channel`, if `id` is not like that.
pub(super) fn expected_sender(channel: &str, id: &str) -> Option<&'static str> {
    // No country code starts with 0.
    let is_phone = id.starts_with('+') && !id.starts_with("+0");
    let (fits, expected) = match channel {
        "telegram" => (id.parse::<u64>().is_ok(), "a number"),
        "whatsapp" => (
            is_phone || id.ends_with("lid"),
            "a phone number with its country code, or a LID",
        ),
        "signal" => (
            is_phone || id.strip_prefix("uuid:").is_some_and(is_uuid),
            "a phone number with its country code, or a UUID",
        ),
        IMESSAGE => (
            is_phone || (id.contains('@') && !id.contains([':', ';'])),
            "a phone number with its country code, or an email address",
        ),
        _ => return None,
    };
    (!fits).then_some(expected)
}

/// Whether `sender` looks like one of its channel's. A gateway client that has its reply delivered
/// to a chat arrives on that chat's channel, under a name such as `cli`.
pub fn is_native_sender(sender: &Identity) -> bool {
    let channel = sender.channel();
    person(channel, sender.value()).is_some_and(|it| expected_sender(channel, it.value()).is_none())
}

/// `chat` as a room, if the channel may hand it over as a direct chat although it is a group.
pub fn possible_group(channel: &str, chat: &str) -> Option<Identity> {
    let is_numbered = channel == IMESSAGE && chat.bytes().all(|byte| byte.is_ascii_digit());
    is_numbered.then(|| Identity::room(channel, chat).ok())?
}

/// The id in an entry of a list that holds for every channel. Only some read `<@id>` or `user:id`.
pub(super) fn listed_id<'a>(channel: &str, entry: &'a str) -> Option<&'a str> {
    match (mentioned(entry), entry.strip_prefix("user:")) {
        (Some(id), _) => (channel == "discord").then_some(id),
        (_, Some(id)) => {
            matches!(channel, "discord" | "googlechat" | "irc" | "mattermost").then_some(id)
        }
        _ => Some(entry),
    }
}

/// The id in `<@id>` or `<@!id>`.
pub(super) fn mentioned(text: &str) -> Option<&str> {
    text.strip_prefix("<@")?
        .trim_start_matches('!')
        .strip_suffix('>')
}

/// The sender whom a binding names as `peer`. Slack alone reads a peer as it reads an address.
pub(super) fn bound_sender<'a>(channel: &str, peer: &'a str) -> &'a str {
    if !channel.eq_ignore_ascii_case("slack") {
        return peer;
    }
    let mentioned = peer.strip_prefix("<@").and_then(|id| id.strip_suffix('>'));
    let prefixed = ["user:", "slack:", "@"]
        .iter()
        .find_map(|prefix| peer.strip_prefix(prefix));
    mentioned.or(prefixed).unwrap_or(peer)
}

/// Who sent a command. The host respells them as for an allow list, and of a Signal UUID keeps only
/// the digits.
pub fn commander(channel: &str, id: &str, chat: Option<&str>) -> Option<Identity> {
    let is_digits_of = |uuid: &str| {
        let digits = uuid.chars().filter(char::is_ascii_digit);
        id.chars().skip(1).eq(digits)
    };
    let uuid = chat.filter(|chat| channel == "signal" && is_uuid(chat) && is_digits_of(chat));
    person(channel, uuid.unwrap_or(id))
}

/// Whether a command's sender in `chat` may be the digits of a UUID, which look like a number.
pub fn may_garble_commander(channel: &str, chat: Option<&str>) -> bool {
    channel == "signal" && chat.is_some_and(|chat| is_room(channel, chat))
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

/// Whether every room on `channel` has an id that `is_room` knows.
pub fn marks_rooms(channel: &str) -> bool {
    matches!(channel, "telegram" | "whatsapp" | "irc")
}

/// Whether `id` may be real although it looks like any word: a nick, a handle or a login name.
pub fn may_be_a_word(kind: Kind, id: &Identity) -> bool {
    match (id.channel(), kind) {
        ("irc" | "nextcloud-talk" | "twitter" | "x", Kind::Person) => true,
        ("irc", Kind::Room) => is_room("irc", id.value()),
        _ => false,
    }
}

/// Whether only one person can have this id. On IRC anybody can take a nick and a user name, and
/// many share a host.
pub fn proves_person(id: &Identity) -> bool {
    id.channel() != "irc"
}

/// Whether an address says that it is a room's, as `channel:14` does.
pub fn names_room(channel: &str, address: &str) -> bool {
    let address = after(address, channel).unwrap_or(address);
    ["group", "channel"]
        .iter()
        .any(|kind| after(address, kind).is_some())
}

/// The person or the room that a message to `address` reaches.
pub fn recipient(channel: &str, address: &str) -> Option<Identity> {
    let chat = bare_chat(channel, address)?;
    if names_room(channel, address) || is_room(channel, chat) {
        Identity::new(Kind::Room, channel, chat).ok()
    } else {
        person(channel, chat)
    }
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

/// Whether a key of a channel's config holds a login.
pub(super) fn is_login_key(key: &str) -> bool {
    let key = key.to_lowercase();
    LOGIN_KEYS.contains(&&*key) || LOGIN_WORDS.iter().any(|word| key.contains(word))
}

/// The variables of the environment that log in to `channel`.
pub(super) fn login_variables(channel: &str) -> impl Iterator<Item = &'static str> {
    let own = LOGIN_VARIABLES
        .iter()
        .filter(move |(name, _)| *name == channel);
    own.map(|(_, variable)| *variable)
}

fn after<'a>(address: &'a str, prefix: &str) -> Option<&'a str> {
    text::strip_prefix_any_case(address, prefix)?.strip_prefix(':')
}

/// What stands before the `!` in an IRC id.
pub fn nick(mask: &Identity) -> &str {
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
