//! A chat that the host's `session-memory` hook saved: whose it is, and what was said in it.

use std::borrow::Cow;

use super::visibility::{Others, Visibility};
use crate::briefing;
use crate::host::Config;
use crate::host::session_key::{SessionKey, Shape};
use crate::identity::Identity;
use crate::settings::Members;
use crate::turn::{self, HostFacts, Turn};
use crate::util::text::{self, Line};

const TITLE: &str = "# Session:";
const KEY: &str = "Session Key";
const ID: &str = "Session ID";
const HEADER_FIELDS: [&str; 4] = [KEY, ID, "Source", "Reason"];
/// The host's own words between the header and the first message.
const INTRODUCTIONS: [&str; 2] = [
    "## Conversation Summary",
    "> Transcript content was unavailable",
];
/// Neither word is searched, as "user" and "assistant" would be.
const SPEAKERS: [(&str, &str); 2] = [("user:", "They"), ("assistant:", "You")];

pub struct SavedChat<'a> {
    /// With the day on which it was saved.
    pub title: &'a str,
    key: &'a str,
    messages: &'a str,
}

impl<'a> SavedChat<'a> {
    /// `body` is a file's text after any frontmatter. Only the lines that it opens with count, so
    /// nothing that was said can pass for them.
    pub fn parse(body: &'a str) -> Option<Self> {
        let mut lines = text::lines(body)
            .filter(|line| !line.text.trim().is_empty())
            .peekable();
        let title = lines.next_if(|line| line.text.starts_with('#'));
        let title = title.map_or("", |line| line.text);
        let header: Vec<_> = lines.map_while(|line| Some((field(line)?, line))).collect();
        let value = |name| header.iter().find(|((known, _), _)| *known == name);
        let ((_, key), _) = value(KEY)?;
        let (_, last) = header.last()?;
        (title.starts_with(TITLE) || value(ID).is_some()).then(|| Self {
            title,
            key,
            messages: &body[last.next..],
        })
    }

    /// Whether `text` has a line of a chat's header, as one has that was edited or pasted.
    pub fn may_be_in(text: &str) -> bool {
        let mut fields = text::lines(text).filter_map(field);
        fields.any(|(name, _)| name == KEY || name == ID)
    }

    /// The party that its key names.
    pub fn visibility(&self, config: &Config) -> Visibility {
        // Two chats that were joined in one file are neither party's.
        let is_joined = text::lines(self.messages)
            .filter_map(field)
            .any(|(name, key)| name == KEY && key != self.key);
        let key = SessionKey::parse(self.key).filter(|key| !key.incognito && !is_joined);
        let Some(key) = key else {
            return Visibility::NOBODY;
        };
        match key.shape {
            Shape::Main | Shape::Cron { .. } => Visibility::OPERATOR,
            Shape::Other { namespace } if is_client(namespace) && !config.household.has_guests => {
                Visibility::OPERATOR
            }
            Shape::Other { .. } | Shape::Subagent => Visibility::NOBODY,
            Shape::Room { channel, id } => {
                Identity::room(channel, id).map_or(Visibility::NOBODY, |room| Visibility {
                    operator: config.sharing.owner_rooms.contains(&room),
                    others: Others::Room(room),
                })
            }
            Shape::Direct { channel, peer } if config.household.is_link_label(peer) => {
                let linked = config.linked_ids(peer, channel);
                let key_of = |(channel, id)| format!("agent:{}:{channel}:direct:{id}", key.agent);
                direct_party(linked.into_iter().map(key_of), config)
            }
            Shape::Direct { .. } => direct_party([self.key.to_owned()], config),
        }
    }

    /// What was said, as Markdown with a paragraph for each message.
    pub fn words(&self) -> String {
        let is_said = |line: &Line| !is_introduction(line);
        let paragraphs = text::lines(self.messages).filter(is_said).map(message);
        paragraphs.collect::<Vec<_>>().join("\n\n")
    }
}

/// `markdown` without the header of any chat that was pasted or appended to it.
pub fn without_headers(markdown: &str) -> Cow<'_, str> {
    if !markdown.contains(KEY) {
        return markdown.into();
    }
    let mut kept: Vec<Cow<str>> = Vec::new();
    let mut in_header = false;
    let mut in_chat = false;
    for line in text::lines(markdown) {
        let (name, value) = field(line).unwrap_or_default();
        if !in_header && name == KEY && SessionKey::parse(value).is_some() {
            let above = kept.iter().rposition(|line| !line.trim().is_empty());
            let is_title = |&at: &usize| kept[at].starts_with('#') && kept[at].contains(TITLE);
            kept.truncate(above.filter(is_title).unwrap_or(kept.len()));
            in_header = true;
            in_chat = true;
        }
        in_header &=
            line.text.trim().is_empty() || HEADER_FIELDS.contains(&name) || is_introduction(&line);
        kept.push(match (in_header, in_chat) {
            (true, _) => "".into(),
            (false, true) => message(line).into(),
            (false, false) => line.text.into(),
        });
    }
    kept.join("\n").into()
}

fn is_introduction(line: &Line) -> bool {
    INTRODUCTIONS.iter().any(|own| line.text.starts_with(own))
}

/// The name and the value in `- **Name**: value`.
fn field(line: Line<'_>) -> Option<(&str, &str)> {
    let item = line.text.strip_prefix(['-', '*', '+'])?.trim_start();
    let (name, value) = item.strip_prefix("**")?.split_once("**:")?;
    Some((name, value.trim()))
}

/// The sessions that the Control UI, the terminal and `openclaw agent` start.
fn is_client(namespace: &str) -> bool {
    matches!(namespace, "dashboard" | "explicit") || namespace.starts_with("tui-")
}

/// Whoever these direct keys prove, who are all one person.
fn direct_party(keys: impl IntoIterator<Item = String>, config: &Config) -> Visibility {
    let mut operator = false;
    let mut members = Members::default();
    for key in keys {
        let facts = HostFacts {
            session_key: Some(key),
            ..HostFacts::default()
        };
        let turn = Turn::new(&facts, config);
        operator |= turn.audience == turn::Audience::Operator;
        members.people.extend(turn.speaker);
    }
    let others = match members.people.is_empty() {
        true => Others::Nobody,
        false => Others::Named(members),
    };
    Visibility { operator, others }
}

/// The host writes each message as a JSON string. Older hosts wrote it as it was.
fn message(line: Line) -> String {
    let spoken = SPEAKERS
        .iter()
        .find_map(|(role, speaker)| Some((speaker, line.text.strip_prefix(role)?)));
    let Some((speaker, written)) = spoken else {
        return line.text.to_owned();
    };
    let said = serde_json::from_str(written).unwrap_or_else(|_| written.to_owned());
    let said = text::one_line(&briefing::without_blocks(&said));
    format!("{speaker}: {said}")
}
