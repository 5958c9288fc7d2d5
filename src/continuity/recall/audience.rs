//! Who may be shown a note: the operator, and whoever its `audience:` names.

use crate::frontmatter::{Frontmatter, Warning};
use crate::identity::{Identity, Kind};

const KEY: &str = "audience";

/// Who will read the reply. A turn whose audience is unknown has no reader, and is not searched.
#[derive(Clone, Copy, Debug)]
pub enum Reader<'a> {
    Operator,
    /// All of one person's identities.
    Person(&'a [Identity]),
    /// A room's ids. With none, only notes for `all` are shown.
    Room(&'a [Identity]),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Audience {
    Operator,
    All,
    /// An entry does not say whether it is a person or a room, and the two are normalised differently.
    Named {
        people: Box<[Identity]>,
        rooms: Box<[Identity]>,
    },
}

impl Audience {
    /// Any doubt about any entry is an error, so that a slip never widens an audience.
    pub fn read(frontmatter: &Frontmatter, source: &str) -> Result<Self, Warning> {
        if let Some(warning) = frontmatter.unclosed().filter(|_| source.contains("audience:")) {
            return Err(warning);
        }
        let list = frontmatter.list(KEY);
        if let Some(warning) = list.warnings.first() {
            return Err(warning.clone());
        }
        let (mut people, mut rooms) = (Vec::new(), Vec::new());
        for item in &list.items {
            if item.text.eq_ignore_ascii_case("all") {
                let alone = list.items.len() == 1;
                return if alone { Ok(Self::All) } else { Err(Warning::new(item.line, "\"all\" must stand alone")) };
            }
            let (person, room) = (Identity::parse(Kind::Person, &item.text), Identity::parse(Kind::Room, &item.text));
            if let (Err(why), Err(_)) = (&person, &room) {
                return Err(Warning::new(item.line, format!("an entry names nobody: {why}")));
            }
            people.extend(person);
            rooms.extend(room);
        }
        Ok(if list.items.is_empty() {
            Self::Operator
        } else {
            Self::Named { people: people.into(), rooms: rooms.into() }
        })
    }

    pub fn admits(&self, reader: Reader) -> bool {
        match (self, reader) {
            (Self::All, _) | (_, Reader::Operator) => true,
            (Self::Operator, _) => false,
            (Self::Named { people: named, .. }, Reader::Person(ids))
            | (Self::Named { rooms: named, .. }, Reader::Room(ids)) => ids.iter().any(|id| named.contains(id)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(source: &str) -> Result<Audience, Warning> {
        Audience::read(&Frontmatter::parse(source), source)
    }

    fn admits(entry: &str, reader: Reader) -> bool {
        read(&format!("---\n{entry}\n---\n")).unwrap().admits(reader)
    }

    #[test]
    fn a_person_matches_through_any_identity_however_it_is_written() {
        let ann = [Identity::person("telegram", "1").unwrap(), Identity::person("sms", "+12025550101").unwrap()];
        for entry in [
            "audience: telegram:1",
            "Audience: ALL",
            "audience: [x:y, 'SMS:+1 (202) 555-0101']",
            "audience:\n- telegram: 1",
        ] {
            assert!(admits(entry, Reader::Person(&ann)), "{entry}");
        }
        for entry in
            ["audience: telegram:11", "audience: discord:1", "audience:", "audience: []", "x:\n  audience: all"]
        {
            assert!(!admits(entry, Reader::Person(&ann)), "{entry}");
            assert!(admits(entry, Reader::Operator), "{entry}");
        }
    }

    #[test]
    fn a_rooms_loose_spelling_does_not_admit_a_person() {
        assert!(admits(
            "audience: nextcloud-talk:Ann",
            Reader::Room(&[Identity::room("nextcloud-talk", "ann").unwrap()])
        ));
        assert!(!admits(
            "audience: nextcloud-talk:Ann",
            Reader::Person(&[Identity::person("nextcloud-talk", "ann").unwrap()])
        ));
    }

    #[test]
    fn a_damaged_audience_is_an_error() {
        for value in
            ["[all", "\"all", "*all", "everyone", "[telegram:1, ann]", "all\naudience: telegram:1", "all, but Bob"]
        {
            assert!(read(&format!("---\naudience: {value}\n---\n")).is_err(), "{value}");
        }
        assert!(read("---\naudience: all\n").is_err());
    }
}
