//! The ids that a contact or room file claims, and whether its name gives it one more.

use foldhash::HashSet;

use super::file_name;
use crate::frontmatter::{Frontmatter, Warning};
use crate::identity::{self, Identity, Invalid, Kind};
use crate::text;

/// What a file's `id` and `identities` say.
#[derive(Debug, Default)]
pub struct Claims {
    pub ids: Vec<Identity>,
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
        for list in [front.list("id"), front.list("identities")] {
            for item in &list.items {
                for id in item.ids() {
                    match Identity::parse(kind, id) {
                        Ok(id) => {
                            claims.warnings.extend(item.doubt(&id));
                            claims.ids.push(id);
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

    /// The id that the file's `name` seems meant as. `ann-2.md`, `slack-general.md` and
    /// `whatsapp-g-allotment.md` are only names.
    pub fn id_in_name(&self, name: &str, kind: Kind) -> Option<Identity> {
        file_name::identity(name, kind).filter(|named| {
            let is_channel = identity::is_known_channel(named.channel())
                || self.ids.iter().any(|id| id.channel() == named.channel());
            let value = named.value();
            is_channel
                && value.contains(|c: char| c.is_ascii_digit() || c == '@')
                && !value.starts_with("g-")
        })
    }

    /// Set if the file's name gives it to one id, while it claims only others on that channel.
    pub fn at_odds_with(&self, name: &str, front: &Frontmatter, kind: Kind) -> Option<Warning> {
        let is_on_channel = |id: &&Identity| {
            text::strip_prefix_any_case(name, id.channel())
                .is_some_and(|rest| rest.starts_with('-'))
        };
        let other = self.ids.iter().find(is_on_channel)?;
        // Nearly every such file has its own id's name, which is quicker to see than to parse.
        if name[other.channel().len() + 1..].strip_suffix(".md") == Some(other.value()) {
            return None;
        }
        // `whatsapp-g-allotment.md` is only a name.
        let could_be_id = |id: &Identity| {
            id.value()
                .contains(|c: char| c.is_ascii_digit() || c == '@')
                && !id.value().starts_with("g-")
        };
        let named = file_name::identity(name, kind)
            .filter(|id| could_be_id(id) && !self.ids.contains(id))?;
        let cause = format!(
            "the file claims {other}, but by its name {named} gets it too, unless another file claims that id; \
             rename the file, or add {named} to its identities"
        );
        Some(Warning::new(
            front.line("id").or(front.line("identities"))?,
            cause,
        ))
    }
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
