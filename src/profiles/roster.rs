//! The `members` of a room's file, in each way that people write them.

use foldhash::HashSet;

use super::claims::Claims;
use crate::frontmatter::{Frontmatter, Item, ItemForm, Warning};
use crate::identity::{self, Identity, Invalid, Kind};
use crate::util::text;

pub const MAX_NAME_CHARS: usize = 60;

#[derive(Debug)]
pub struct Roster {
    /// The channel that it was read for.
    pub channel: String,
    /// The channel of its bare ids: that of the file's first id, where one file serves rooms on
    /// several.
    home: String,
    /// In the file's order, each once.
    pub members: Vec<Member>,
    ids: HashSet<Identity>,
    pub warnings: Vec<Warning>,
}

#[derive(Debug)]
pub struct Member {
    pub id: Identity,
    /// The id as the list spells it.
    pub written: String,
    /// What the list calls them.
    pub name: Option<String>,
}

impl Roster {
    pub const KEY: &str = "members";

    pub fn read(text: &str, channel: &str) -> Self {
        let front = Frontmatter::parse(text);
        let home = Claims::read(&front, Kind::Room)
            .ids
            .first()
            .map_or(channel, Identity::channel)
            .to_owned();
        let list = front.list(Self::KEY);
        let mut ids = HashSet::default();
        let mut members = Vec::new();
        let mut warnings = list.warnings;
        for item in &list.items {
            for (member, written) in Self::named(item, &home) {
                match member {
                    Ok(id) => {
                        warnings.extend(item.doubt(&id));
                        members.extend(ids.insert(id.clone()).then(|| Member {
                            id,
                            written: written.to_owned(),
                            name: listed_name(item, written),
                        }));
                    }
                    Err(Invalid::Placeholder) => {}
                    Err(why) => warnings.push(Warning::new(
                        item.line,
                        format!("this member is nobody: {why}"),
                    )),
                }
            }
        }
        Self {
            channel: channel.to_owned(),
            home,
            members,
            ids,
            warnings,
        }
    }

    /// Whom an entry of the list names, and in what words. `name: Ann` is nobody, but `telegram: 7`
    /// and `7 (Ann)` are.
    pub fn named<'a>(
        item: &'a Item,
        channel: &'a str,
    ) -> impl Iterator<Item = (Result<Identity, Invalid>, &'a str)> {
        let key = item
            .text
            .split_once(':')
            .filter(|_| item.form == ItemForm::Pair)
            .map(|(key, _)| key);
        // In quotes, the brackets may be part of an id that we wrote.
        let bare = item
            .without_remark()
            .filter(|_| item.is_plain() || Identity::listed(channel, &item.text).is_err());
        let read = move |written| match key {
            Some(key) if key != channel && !identity::is_known_channel(key) => {
                (Err(Invalid::NoChannel), written)
            }
            _ => (Identity::listed(channel, written), written),
        };
        let is_name = key.is_some_and(|key| key.eq_ignore_ascii_case("name"));
        bare.into_iter()
            .chain(item.ids().filter(move |_| bare.is_none()))
            .filter(move |_| !is_name)
            .map(read)
    }

    /// How `person` is written in this list.
    pub fn entry<'a>(&self, person: &'a Identity) -> &'a str {
        if Identity::listed(&self.home, person.value()).as_ref() == Ok(person) {
            person.value()
        } else {
            person.as_str()
        }
    }

    pub fn has(&self, person: &Identity) -> bool {
        self.ids.contains(person)
    }
}

/// An object's `name`, or the `Ann` in `1001 (Ann)`.
fn listed_name(item: &Item, written: &str) -> Option<String> {
    let remark = || {
        let rest = item.text.strip_prefix(written)?.trim_start();
        rest.strip_prefix('(')?.strip_suffix(')')
    };
    short_name(item.name.as_deref().or_else(remark)?)
}

/// `None` for a name that was never filled in.
pub fn short_name(name: &str) -> Option<String> {
    Some(text::snippet(name, MAX_NAME_CHARS)).filter(|name| !matches!(&**name, "" | "<Name>"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_member_is_read_or_reported() {
        for (channel, list, members, reported) in [
            ("telegram", "\n- 1001 (Ann)\n- '1002 (Bo)'", "1001 1002", 0),
            ("telegram", "1001 1002", "1001 1002", 0),
            ("telegram", "\n- 1001, 1002; 1003", "1001 1002 1003", 0),
            ("slack", "U1 U2, U3 (Cy)", "U1 U2 U3", 0),
            (
                "sms",
                "+1202 5550 1011, +1 (202) 555-0101 (Ann)",
                "+120255501011 +12025550101",
                0,
            ),
            (
                "sms",
                "+12025550101 +12025550102",
                "+12025550101 +12025550102",
                0,
            ),
            ("sms", "'My Bank (UK)'", "My Bank (UK)", 0),
            ("telegram", "\n- name: Ann\n- <user_id>", "", 0),
            (
                "telegram",
                "\n- 700 000 001\n- '@ann'\n- Ann: 1001\n- Ann (1001)\n- 1002",
                "1002",
                4,
            ),
            ("slack", "U1 Ann", "U1 ANN", 1),
        ] {
            let roster = Roster::read(&format!("---\nmembers: {list}\n---\n"), channel);
            let read: Vec<_> = roster.members.iter().map(|one| one.id.value()).collect();
            assert_eq!(
                (&*read.join(" "), roster.warnings.len()),
                (members, reported),
                "{list}"
            );
        }
    }
}
