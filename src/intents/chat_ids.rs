//! One person or one room under all its ids, and how records name it.

use crate::identity::{Identity, Kind};
use crate::settings::Members;
use crate::turn::Turn;

const ROOM: &str = "room ";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ChatIds {
    pub kind: Kind,
    /// The one that is in use comes first. There is none where no chat is known.
    pub ids: Vec<Identity>,
}

impl ChatIds {
    pub const NONE: Self = Self {
        kind: Kind::Person,
        ids: Vec::new(),
    };

    pub fn one(kind: Kind, id: Identity) -> Self {
        let ids = vec![id];
        Self { kind, ids }
    }

    /// The turn's room or else its person, under the id that is in use alone.
    pub fn one_of(turn: &Turn) -> Self {
        Self {
            kind: turn.room().map_or(Kind::Person, |_| Kind::Room),
            ids: Vec::from_iter(turn.chat().cloned()),
        }
    }

    /// The chat that a record names as `channel:id` or `room channel:id`.
    pub fn parse(name: &str) -> Self {
        let (kind, id) = match name.strip_prefix(ROOM) {
            Some(id) => (Kind::Room, id),
            None => (Kind::Person, name),
        };
        let ids = Vec::from_iter(Identity::parse(kind, id));
        Self { kind, ids }
    }

    /// Each id as a record names it.
    pub fn names(&self) -> impl Iterator<Item = String> {
        self.ids.iter().map(|id| match self.kind {
            Kind::Person => id.to_string(),
            Kind::Room => format!("{ROOM}{id}"),
        })
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.kind == other.kind && self.ids.iter().any(|id| other.ids.contains(id))
    }

    pub fn is_among(&self, members: &Members) -> bool {
        let listed = members.of_kind(self.kind);
        self.ids.iter().any(|id| listed.contains(id))
    }
}
