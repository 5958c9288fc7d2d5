//! Who made an intent, and whom it is for. A record that another program wrote may have neither.

use serde::Serialize;

use super::fields::IntentFields;
use crate::identity::{Identity, Kind};
use crate::intents::chat_ids::ChatIds;

/// These fields of a new record.
#[derive(Clone, Default, Serialize)]
pub struct NewParties {
    pub maker: Option<Identity>,
    pub maker_name: Option<String>,
    /// An owner made it in a chat that `maker` alone does not show to be theirs: a room, or the
    /// Control UI.
    pub made_by_owner: Option<bool>,
    /// The other ids that the chat in `created_from` then had.
    pub created_from_ids: Option<Vec<Identity>>,
    /// It is written as `created_from` is, and only if that is another chat.
    pub addressee: Option<String>,
    pub addressee_name: Option<String>,
    /// Intents that were made together, one for each member of a circle, have the same.
    pub group: Option<String>,
    pub circle: Option<String>,
    /// The id under which that circle lists the chat that this record is for.
    pub circle_member: Option<String>,
}

#[derive(Debug)]
pub struct Parties {
    /// The person who asked for it.
    pub maker: Option<Identity>,
    /// The chat that it was made in: `created_from`, or else its maker's direct chat.
    pub made_in: ChatIds,
    /// Whether the operator made it, or an owner did in a room.
    pub by_owner: bool,
    /// Whether a program or a schedule made it, and no chat.
    pub is_chatless: bool,
    /// The agent that it was made through, in lower case.
    pub agent: String,
    pub addressee: Option<ChatIds>,
    pub group: Option<String>,
    /// The circle that it was made for, and the member that this record is for.
    pub circle: Option<(String, ChatIds)>,
}

impl Parties {
    pub(super) fn read(fields: &IntentFields) -> Self {
        let maker = fields.maker.text();
        let maker = maker.and_then(|id| Identity::parse(Kind::Person, id).ok());
        let origin = fields.created_from.text();
        let mut made_in = match (origin, &maker) {
            (Some(origin), _) => ChatIds::parse(origin),
            (None, Some(maker)) => ChatIds::one(Kind::Person, maker.clone()),
            (None, None) => ChatIds::NONE,
        };
        let others = fields.created_from_ids.value().as_array();
        for other in others.into_iter().flatten().filter_map(|id| id.as_str()) {
            made_in.ids.extend(Identity::parse(made_in.kind, other));
        }
        let circle = fields.circle.text().zip(fields.circle_member.text());
        Self {
            circle: circle.map(|(name, member)| (name.to_owned(), ChatIds::parse(member))),
            is_chatless: origin.is_none() && maker.is_none() && !fields.made_by_owner.is_true(),
            agent: fields.created_by.name(),
            maker,
            made_in,
            by_owner: origin.is_none() || fields.made_by_owner.is_true(),
            addressee: fields.addressee.text().map(ChatIds::parse),
            group: fields.group.text().map(str::to_owned),
        }
    }
}
