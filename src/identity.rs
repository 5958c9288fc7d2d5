//! `channel:value` ids of people and rooms, normalised so that equal ids compare equal.
//!
//! Two things here differ by channel: the lists of names below, and which spellings are the same id
//! (`normalise`, `ignores_case` and `other_number`). Reading a file needs both, so they cannot
//! stand in `host/`. All else about a channel is in `host/channel.rs`.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use serde::{Serialize, Serializer};

use crate::util::text;

const MAX_CHANNEL: usize = 64;
const MAX_VALUE: usize = 320;
pub const MIN_PHONE_DIGITS: usize = 7;
/// Channels on which a person is a phone number, an e-mail address or a UUID.
const PHONE_CHANNELS: &[&str] = &[
    "bluebubbles",
    "facetime",
    "imessage",
    "phone",
    "portal",
    "rcs",
    "signal",
    "sms",
    "whatsapp",
];
/// Only for telling `slack:U1` from an id that holds a colon. Any other channel name works too.
const OTHER_CHANNELS: &[&str] = &[
    "discord",
    "feishu",
    "googlechat",
    "irc",
    "line",
    "matrix",
    "mattermost",
    "msteams",
    "nextcloud-talk",
    "slack",
    "synology-chat",
    "telegram",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Person,
    Room,
}

#[derive(Clone, Debug)]
pub struct Identity {
    text: Box<str>,
    /// The same id in its other spelling. Each keeps the one that it was given, because the host
    /// routes and sends by that.
    other: Option<Box<str>>,
    colon: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Invalid {
    #[error("it is a placeholder")]
    Placeholder,
    #[error("it is not written as channel:id")]
    NoChannel,
    #[error("a channel name is 1-64 of a-z, 0-9, _ and -")]
    Channel,
    #[error("an id is 1-320 characters, with no control character and no . or .. path segment")]
    Value,
    #[error("a phone number has 7-15 digits after its +")]
    Phone,
    #[error("write one id and nothing else, and not an @name; /brief in a chat shows it")]
    Extra,
}

impl Identity {
    pub fn parse(kind: Kind, text: &str) -> Result<Self, Invalid> {
        match text.split_once(':') {
            Some((channel, value)) => Self::new(kind, channel, value),
            None if is_placeholder(text.trim()) => Err(Invalid::Placeholder),
            None => Err(Invalid::NoChannel),
        }
    }

    pub fn person(channel: &str, value: &str) -> Result<Self, Invalid> {
        Self::new(Kind::Person, channel, value)
    }

    pub fn room(channel: &str, value: &str) -> Result<Self, Invalid> {
        Self::new(Kind::Room, channel, value)
    }

    pub fn new(kind: Kind, channel: &str, value: &str) -> Result<Self, Invalid> {
        let channel = channel.trim().to_ascii_lowercase();
        let value = value.trim_matches(is_padding);
        if channel == "<channel>" {
            return Err(Invalid::Placeholder);
        }
        if !is_channel_name(&channel) {
            return Err(Invalid::Channel);
        }
        let value = normalise(kind, &channel, value)?;
        if is_placeholder(&value) {
            return Err(Invalid::Placeholder);
        }
        let breaks_line = |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}');
        let climbs = value
            .split(['/', '\\'])
            .any(|segment| matches!(segment, "." | ".."));
        if value.is_empty()
            || text::len(&value) > MAX_VALUE
            || value.contains(breaks_line)
            || climbs
        {
            return Err(Invalid::Value);
        }
        let has_two_spellings = kind == Kind::Person && channel == "whatsapp";
        let other = has_two_spellings.then(|| other_number(&value)).flatten();
        Ok(Self {
            other: other.map(|number| format!("{channel}:{number}").into()),
            colon: channel.len(),
            text: [&channel, ":", &value].concat().into(),
        })
    }

    /// A person as a list on `channel` names them: by the bare id, or in full.
    pub fn listed(channel: &str, entry: &str) -> Result<Self, Invalid> {
        let is_channel = |name: &str| name.eq_ignore_ascii_case(channel) || is_known_channel(name);
        match entry.split_once(':') {
            Some((prefix, value)) if is_channel(prefix.trim()) => Self::person(prefix, value),
            _ => Self::person(channel, entry),
        }
    }

    pub fn channel(&self) -> &str {
        &self.text[..self.colon]
    }

    pub fn value(&self) -> &str {
        &self.text[self.colon + 1..]
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// This id, and then its other spelling if it has one.
    pub fn spellings(&self) -> impl Iterator<Item = Self> + use<> {
        let other = self.other.clone().map(|text| Self {
            text,
            other: Some(self.text.clone()),
            colon: self.colon,
        });
        [self.clone()].into_iter().chain(other)
    }

    /// The one of its spellings by which it is compared.
    fn key(&self) -> &str {
        let other = self.other.as_deref();
        other.map_or(&self.text, |other| other.min(&self.text))
    }

    /// Whether this id is the same in any case, so that a file name may spell it in any case.
    pub fn ignores_case(&self, kind: Kind) -> bool {
        ignores_case(kind, self.channel(), self.value())
    }
}

impl PartialEq for Identity {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Identity {}

impl Hash for Identity {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.key().hash(hasher);
    }
}

impl Ord for Identity {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key().cmp(other.key())
    }
}

impl PartialOrd for Identity {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

impl Serialize for Identity {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}

/// An address book pastes a number between direction marks.
fn is_padding(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}')
}

pub fn is_channel_name(name: &str) -> bool {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    (1..=MAX_CHANNEL).contains(&name.len()) && name.bytes().all(allowed)
}

/// Whether `word`, standing where a channel would, asks to leave somebody out.
pub fn is_exclusion(word: &str) -> bool {
    ["except", "exclude", "not"]
        .iter()
        .any(|known| word.trim().eq_ignore_ascii_case(known))
}

pub fn is_known_channel(name: &str) -> bool {
    PHONE_CHANNELS
        .iter()
        .chain(OTHER_CHANNELS)
        .any(|known| known.eq_ignore_ascii_case(name))
}

fn is_placeholder(value: &str) -> bool {
    let ending = value
        .get(value.len().saturating_sub(5)..)
        .unwrap_or_default();
    value.eq_ignore_ascii_case("unknown")
        || ending.eq_ignore_ascii_case("-todo")
        || (value.contains('<')
            && ["<user_id>", "<group_id>"]
                .iter()
                .any(|name| value.to_lowercase().contains(name)))
}

fn ignores_case(kind: Kind, channel: &str, value: &str) -> bool {
    match kind {
        // The host lower-cases every other room in its session keys, which is all that a hook sees.
        Kind::Room => !matches!(channel, "signal" | "matrix"),
        Kind::Person => {
            matches!(
                channel,
                "irc" | "line" | "slack" | "msteams" | "twitter" | "x"
            ) || (PHONE_CHANNELS.contains(&channel)
                && (value.contains('@') || value.starts_with("uuid:")))
        }
    }
}

fn normalise(kind: Kind, channel: &str, value: &str) -> Result<String, Invalid> {
    let is_number = value.starts_with('+') && !value.contains('@');
    if kind == Kind::Person && is_number && PHONE_CHANNELS.contains(&channel) {
        // Address books paste numbers with typographic hyphens and direction marks.
        let is_layout =
            |c: char| c.is_whitespace() || "().-\u{2010}\u{2011}\u{2013}\u{202C}".contains(c);
        let digits = value[1..].replace(is_layout, "");
        let valid = (MIN_PHONE_DIGITS..=15).contains(&digits.len())
            && digits.bytes().all(|byte| byte.is_ascii_digit());
        return if valid {
            Ok(format!("+{digits}"))
        } else {
            Err(Invalid::Phone)
        };
    }
    Ok(match channel {
        "telegram" | "discord" if value.starts_with('@') || value.contains([' ', ',']) => {
            return Err(Invalid::Extra);
        }
        "slack" => without_slack_team(&value.to_uppercase()).to_owned(),
        "line" => capitalised(value),
        "twitter" | "x" => value
            .trim_start_matches(|c: char| c == '@' || is_padding(c))
            .to_lowercase(),
        _ if ignores_case(kind, channel, value) => value.to_lowercase(),
        _ => value.to_owned(),
    })
}

/// WhatsApp keeps a number as it was when the account was made. Since then Brazil has put a 9
/// before each mobile's eight digits, and Mexico has dropped the 1 before each mobile's ten.
fn other_number(number: &str) -> Option<String> {
    let digits = number.strip_prefix('+')?.as_bytes();
    if !digits.iter().all(u8::is_ascii_digit) {
        return None;
    }
    let joined = |at: usize, middle, from: usize| [&number[..at], middle, &number[from..]].concat();
    match (digits, digits.len()) {
        // A landline's eight digits start with 2 to 5.
        ([b'5', b'5', _, _, b'6'..=b'9', ..], 12) => Some(joined(5, "9", 5)),
        ([b'5', b'5', _, _, b'9', b'6'..=b'9', ..], 13) => Some(joined(5, "", 6)),
        ([b'5', b'2', ..], 12) => Some(joined(3, "1", 3)),
        ([b'5', b'2', b'1', ..], 13) => Some(joined(3, "", 4)),
        _ => None,
    }
}

/// A LINE id is a capital and then hex digits, and LINE takes it in no other case.
fn capitalised(value: &str) -> String {
    let recase = |(at, c): (usize, char)| {
        if at == 0 {
            c.to_ascii_uppercase()
        } else {
            c.to_ascii_lowercase()
        }
    };
    value.char_indices().map(recase).collect()
}

/// Enterprise Grid writes `team:<t>:user:<u>` and `team:<t>:channel:<c>`. The last part is unique
/// by itself.
fn without_slack_team(value: &str) -> &str {
    let last =
        text::strip_prefix_any_case(value, "team:").and_then(|rest| rest.splitn(3, ':').nth(2));
    last.filter(|id| id.bytes().all(|byte| byte.is_ascii_alphanumeric()))
        .unwrap_or(value)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn person(text: &str) -> Result<String, Invalid> {
        Identity::parse(Kind::Person, text).map(|id| id.to_string())
    }

    #[test]
    fn normalises_per_channel() {
        for (written, meant) in [
            (" Telegram : 1001 ", "telegram:1001"),
            ("sms:+1 (202) 555-0101", "sms:+12025550101"),
            ("facetime:Odile@Example.com", "facetime:odile@example.com"),
            ("sms:\u{202A}+1 202 555 0101\u{202C}", "sms:+12025550101"),
            ("x:@Odile", "x:odile"),
            ("slack:team:t01:user:u0abc", "slack:U0ABC"),
            ("slack:team:::ß", "slack:SS"),
            ("msteams:AB08", "msteams:ab08"),
            ("irc:Bram!~B@Example.net", "irc:bram!~b@example.net"),
            ("line:u4AF4", "line:U4af4"),
            ("matrix:@Fen:example.org", "matrix:@Fen:example.org"),
            ("whatsapp:12025550106@lid", "whatsapp:12025550106@lid"),
            ("brand-new:AbC/1", "brand-new:AbC/1"),
        ] {
            assert_eq!(person(written).as_deref(), Ok(meant));
        }
    }

    #[test]
    fn a_mobile_in_brazil_or_mexico_is_one_id_on_whatsapp_in_both_spellings() {
        for (channel, one, other, is_same) in [
            ("whatsapp", "+55 47 98888-0101", "+554788880101", true),
            ("whatsapp", "+5547999990101", "+554799990101", true),
            ("whatsapp", "+52 55 5555 0101", "+5215555550101", true),
            ("whatsapp", "+5547933330101", "+554733330101", false),
            ("whatsapp", "+5547988880101", "+554888880101", false),
            ("whatsapp", "+5491155550101", "+541155550101", false),
            ("whatsapp", "5547988880101@lid", "554788880101@lid", false),
            ("signal", "+5547988880101", "+554788880101", false),
        ] {
            let [one, other] = [one, other].map(|id| Identity::person(channel, id).unwrap());
            let is_spelling = one.spellings().any(|id| id.as_str() == other.as_str());
            assert_eq!((one == other, is_spelling), (is_same, is_same), "{one}");
            assert_ne!(one.as_str(), other.as_str());
        }
    }

    #[test]
    fn refuses_what_names_nobody() {
        for (written, why) in [
            ("unknown", Invalid::Placeholder),
            ("telegram:unknown", Invalid::Placeholder),
            ("telegram:ann-TODO", Invalid::Placeholder),
            ("<channel>:<user_id>", Invalid::Placeholder),
            ("telegram-700000005", Invalid::NoChannel),
            ("tele gram:1", Invalid::Channel),
            ("telegram:", Invalid::Value),
            ("irc:a/../b", Invalid::Value),
            ("irc:a\nb", Invalid::Value),
            ("telegram:12 (old phone)", Invalid::Extra),
            ("telegram:@ann", Invalid::Extra),
            ("sms:+123", Invalid::Phone),
            (&format!("irc:{}", "a".repeat(321)), Invalid::Value),
        ] {
            assert_eq!(person(written), Err(why), "{written}");
        }
    }

    #[test]
    fn a_room_is_not_a_phone_number_and_keeps_its_case_only_where_the_host_does() {
        assert_eq!(
            Identity::room("signal", "+aB/c=").unwrap().value(),
            "+aB/c="
        );
        assert_eq!(
            Identity::room("googlechat", "spaces/AAAA"),
            Identity::room("googlechat", "spaces/aaaa")
        );
    }

    #[test]
    fn a_listed_id_may_hold_a_colon_or_name_its_channel() {
        assert_eq!(
            Identity::listed("signal", "uuid:ab").unwrap().as_str(),
            "signal:uuid:ab"
        );
        assert_eq!(
            Identity::listed("telegram", "Telegram:7").unwrap().as_str(),
            "telegram:7"
        );
        assert_eq!(
            Identity::listed("telegram", "slack:u1").unwrap().as_str(),
            "slack:U1"
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn normalising_twice_changes_nothing(
            text in "(sms|slack|x|matrix|line|Signal):(team:t:user:|[+@ ]){0,3}\
                     [0-9a-zA-Z ().:/@é-]{0,20}",
        ) {
            if let Ok(once) = person(&text) {
                prop_assert_eq!(person(&once), Ok(once.clone()));
            }
        }
    }
}
