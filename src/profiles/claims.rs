//! The ids that a contact or room file claims, and whether its name gives it one more.

use foldhash::HashSet;

use super::file_name;
use crate::frontmatter::{Frontmatter, Warning};
use crate::host::channel;
use crate::identity::{self, Identity, Invalid, Kind};

/// What a file's `id` and `identities` say.
#[derive(Clone, Debug, Default)]
pub struct Claims {
    pub ids: Vec<Identity>,
    /// Whether one of them stands under `id`.
    has_main_id: bool,
    /// The lines of entries that are not ids, and why.
    pub refused: Vec<(usize, Invalid)>,
    /// What could not be read at all.
    pub warnings: Vec<Warning>,
}

impl Claims {
    pub fn read(front: &Frontmatter, kind: Kind) -> Self {
        let mut claims = Self {
            warnings: Vec::from_iter(front.unclosed()),
            ..Self::default()
        };
        for key in ["id", "identities"] {
            let list = front.list(key);
            for item in &list.items {
                for id in item.ids() {
                    match Identity::parse(kind, id) {
                        Ok(id) => {
                            claims.warnings.extend(item.doubt(&id));
                            claims.ids.push(id);
                            claims.has_main_id |= key == "id";
                        }
                        Err(why) => claims.refused.push((item.line, why)),
                    }
                }
            }
            claims
                .warnings
                .extend(list.warnings.into_iter().chain(list.nameless));
        }
        claims.warnings.dedup();
        let mut seen = HashSet::default();
        if claims.ids.len() > 1 {
            claims.ids.retain(|id| seen.insert(id.clone()));
        }
        claims
    }

    /// Whether a file that is named after `id` is that id's. The name stands in for a missing `id`,
    /// so ids on other channels under `identities` leave it in force.
    pub fn leave_name_to(&self, id: &Identity, kind: Kind) -> bool {
        let is_on_channel = |claim: &Identity| claim.channel() == id.channel();
        self.ids.contains(id)
            || is_room_title(id, kind)
            || !(self.has_main_id || self.ids.iter().any(is_on_channel))
    }

    /// The id that the file's `name` seems meant as. `ann-2.md`, `slack-general.md` and
    /// `whatsapp-g-allotment.md` are only names.
    pub fn id_in_name(&self, name: &str, kind: Kind) -> Option<Identity> {
        file_name::identity(name, kind).filter(|named| {
            let could_be_id = |c: char| c.is_ascii_digit() || c == '@';
            self.knows_channel_of(named)
                && named.value().contains(could_be_id)
                && !is_room_title(named, kind)
        })
    }

    /// Set if the file is named after an id that does not get it.
    pub fn at_odds_with(&self, name: &str, front: &Frontmatter, kind: Kind) -> Option<Warning> {
        let other = self.ids.first()?;
        // Nearly every such file has its own id's name, which is quicker to see than to parse.
        let value = name
            .strip_prefix(other.channel())
            .and_then(|rest| rest.strip_prefix('-')?.strip_suffix(".md"));
        if value == Some(other.value()) {
            return None;
        }
        self.refusal(&self.id_in_name(name, kind)?, front, kind)
    }

    /// As `at_odds_with`, for a name such as `irc-bob.md`, whose id is a plain word. It may be just
    /// a name, so the gateway's log waits until that id comes.
    pub fn at_odds_with_word(
        &self,
        name: &str,
        front: &Frontmatter,
        kind: Kind,
    ) -> Option<Warning> {
        let named = file_name::any_identity(name, kind)?;
        // A file may be named after the nick in the full IRC id that it claims.
        let has_nick =
            |id: &Identity| id.channel() == named.channel() && channel::nick(id) == named.value();
        let may_be_id = self.knows_channel_of(&named) && channel::may_be_a_word(kind, &named);
        if !may_be_id || self.ids.iter().any(has_nick) {
            return None;
        }
        self.refusal(&named, front, kind)
    }

    fn knows_channel_of(&self, named: &Identity) -> bool {
        identity::is_known_channel(named.channel())
            || self.ids.iter().any(|id| id.channel() == named.channel())
    }

    /// Set if the claims keep the file from `named`.
    fn refusal(&self, named: &Identity, front: &Frontmatter, kind: Kind) -> Option<Warning> {
        if self.leave_name_to(named, kind) {
            return None;
        }
        let line = front.line("id").or(front.line("identities"))?;
        Some(Warning::new(
            line,
            not_by_name(self.ids.first()?.as_str(), named),
        ))
    }
}

/// Why a file that claims `other` is not for the id in its name, and what to do about it.
pub fn not_by_name(other: &str, named: &Identity) -> String {
    format!(
        "the file claims {other}, so {named} does not get it by its name; add {named} to its \
        identities if it is theirs, or else rename the file"
    )
}

/// A room's file may be named `<channel>-g-<title>`, beside the id that it claims.
fn is_room_title(id: &Identity, kind: Kind) -> bool {
    kind == Kind::Room && id.value().starts_with("g-")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_claim_is_read_or_reported() {
        for (list, ids, reported) in [
            ("slack:U1 telegram:7", "slack:U1|telegram:7", 0),
            ("\n- slack:U1, telegram:7", "slack:U1|telegram:7", 0),
            ("'irc:a telegram:7'", "irc:a telegram:7", 1),
            ("slack:U1 or telegram:7", "slack:U1 OR TELEGRAM:7", 1),
            ("\n- telegram: 7\n  note: work", "", 1),
            ("'sms:My Bank'", "sms:My Bank", 0),
        ] {
            let claims = Claims::read(
                &Frontmatter::parse(&format!("---\nidentities: {list}\n---\n")),
                Kind::Person,
            );
            let read: Vec<_> = claims.ids.iter().map(Identity::as_str).collect();
            assert_eq!(
                (&*read.join("|"), claims.warnings.len()),
                (ids, reported),
                "{list}"
            );
        }
    }
}
