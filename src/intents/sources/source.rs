//! One source: its name, which is the type of its events, and whom it is shared with.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::identity::{Identity, Kind};
use crate::settings::{ALL, Circles};
use crate::turn::Audience;
use crate::util::secret::Fingerprint;

/// A source posts to this path on the gateway, followed by its name.
pub const ROUTE: &str = "/plugins/intent-context/events/";
pub(super) const MAX_NAME: usize = 64;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Source {
    pub name: String,
    #[serde(default)]
    pub description: String,
    /// Who may use it besides the operator: circles, ids of people and rooms, or `all`.
    #[serde(default)]
    pub audience: Vec<String>,
    pub created_at: Timestamp,
    pub(super) secret_sha256: Fingerprint,
}

impl Source {
    /// Whether `audience` may wait for its events and see their fields. `linked` are the other ids
    /// of that person or room.
    pub fn is_shared_with(
        &self,
        audience: &Audience,
        linked: &[Identity],
        circles: &Circles,
    ) -> bool {
        let (kind, own) = match audience {
            Audience::Operator => return true,
            Audience::Unknown(_) => return false,
            Audience::Person(person) => (Kind::Person, Some(person)),
            Audience::Room(room) => (Kind::Room, room.as_ref()),
        };
        let is_reader = |id: &Identity| Some(id) == own || linked.contains(id);
        self.audience.iter().any(|entry| {
            let members = circles.expand(entry).unwrap_or_default();
            entry.eq_ignore_ascii_case(ALL) || members.of_kind(kind).iter().any(is_reader)
        })
    }

    /// The entries of its audience that name nobody, as that of a circle which has been removed.
    pub fn unknown_audience(&self, circles: &Circles) -> Vec<&str> {
        unknown_entries(&self.audience, circles)
    }

    pub fn path(&self) -> String {
        [ROUTE, &self.name].concat()
    }
}

/// What a record keeps as the message of an event from the source `name`.
pub fn event_text(name: &str) -> String {
    format!("An event from {name}")
}

/// Whether `name` can stand as it is in a URL and in a file's name.
pub(super) fn is_name(name: &str) -> bool {
    let is_allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-');
    (1..=MAX_NAME).contains(&name.len()) && name.bytes().all(is_allowed) && !name.starts_with('-')
}

/// The entries of `audience` that are neither `all`, a circle nor an id.
pub(super) fn unknown_entries<'a>(audience: &'a [String], circles: &Circles) -> Vec<&'a str> {
    let is_known = |entry: &str| entry.eq_ignore_ascii_case(ALL) || circles.expand(entry).is_ok();
    let entries = audience.iter().map(String::as_str);
    entries.filter(|entry| !is_known(entry)).collect()
}
