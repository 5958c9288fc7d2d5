//! Who may be shown a note: the operator, and whoever its `audience:` names.

use crate::frontmatter::{Frontmatter, Item, Warning};
use crate::identity::{self, Identity, Kind};

const KEY: &str = "audience";
const EXCLUSION: &str = "nobody can be left out; list only those who may see the note";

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
    /// An entry does not say whether it is a person or a room, and the two are normalised
    /// differently.
    Named {
        people: Box<[Identity]>,
        rooms: Box<[Identity]>,
    },
}

impl Audience {
    /// Any doubt about any entry is an error, so that a slip never widens an audience.
    pub fn read(frontmatter: &Frontmatter, source: &str) -> Result<Self, Warning> {
        if let Some(warning) = frontmatter
            .unclosed()
            .filter(|_| source.contains("audience:"))
        {
            return Err(warning);
        }
        let list = frontmatter.list(KEY);
        if let Some(warning) = list.warnings.first().or(list.nameless.first()) {
            return Err(warning.clone());
        }
        if list.items.is_empty() {
            return Ok(Self::Operator);
        }
        let names_somebody =
            |key: &&str| frontmatter.list(key).texts().any(|text| text.contains(':'));
        if let Some(line) = ["except", "exclude"]
            .into_iter()
            .find(names_somebody)
            .and_then(|key| frontmatter.line(key))
        {
            return Err(Warning::new(line, EXCLUSION));
        }
        let mut people = Vec::new();
        let mut rooms = Vec::new();
        for item in &list.items {
            if item.says_more {
                return Err(Warning::new(item.line, "an entry holds more than an id"));
            }
            if is_exclusion(item) {
                return Err(Warning::new(item.line, EXCLUSION));
            }
            if item.text.eq_ignore_ascii_case("all") {
                let alone = list.items.len() == 1;
                return if alone {
                    Ok(Self::All)
                } else {
                    Err(Warning::new(item.line, "\"all\" must stand alone"))
                };
            }
            for id in item.ids() {
                let person = Identity::parse(Kind::Person, id);
                let room = Identity::parse(Kind::Room, id);
                let read = person
                    .as_ref()
                    .or_else(|why| room.as_ref().map_err(|_| why));
                let read = read.map_err(|why| {
                    Warning::new(item.line, format!("an entry names nobody: {why}"))
                })?;
                item.doubt(read).map_or(Ok(()), Err)?;
                people.extend(person);
                rooms.extend(room);
            }
        }
        Ok(Self::Named {
            people: people.into(),
            rooms: rooms.into(),
        })
    }

    pub fn admits(&self, reader: Reader) -> bool {
        match (self, reader) {
            (Self::All, _) | (_, Reader::Operator) => true,
            (Self::Operator, _) => false,
            (Self::Named { people: named, .. }, Reader::Person(ids))
            | (Self::Named { rooms: named, .. }, Reader::Room(ids)) => {
                ids.iter().any(|id| named.contains(id))
            }
        }
    }
}

/// Any word may be a channel's name, so `except: 7` would pass for an id.
fn is_exclusion(item: &Item) -> bool {
    item.text
        .split_once(':')
        .is_some_and(|(word, _)| identity::is_exclusion(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(source: &str) -> Result<Audience, Warning> {
        Audience::read(&Frontmatter::parse(source), source)
    }

    fn admits(entry: &str, reader: Reader) -> bool {
        read(&format!("---\n{entry}\n---\n"))
            .unwrap()
            .admits(reader)
    }

    #[test]
    fn a_person_matches_through_any_identity_however_it_is_written() {
        let ann = [
            Identity::person("telegram", "1").unwrap(),
            Identity::person("sms", "+12025550101").unwrap(),
        ];
        for entry in [
            "audience: telegram:1",
            "Audience: ALL",
            "audience: [x:y, 'SMS:+1 (202) 555-0101']",
            "audience:\n- telegram: 1",
            "audience: slack:U1 telegram:1",
            "audience:\n- id: telegram:1\n  name: Ann",
            "audience: [{ channel: telegram, id: 1 }]",
            "audience: all\nexclude: true",
        ] {
            assert!(admits(entry, Reader::Person(&ann)), "{entry}");
        }
        for entry in [
            "audience: telegram:11",
            "audience: discord:1",
            "audience:",
            "audience: []",
            "x:\n  audience: all",
        ] {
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
    fn leaving_somebody_out_is_an_error() {
        for value in [
            "\n  exclude:\n    - telegram:7",
            "\n  except:\n  - telegram:7",
            "\n  except:\n  telegram: 7",
            "\n  - all\n  - except:\n    - telegram:7",
            "\n  - id: all\n    except: telegram:7",
            "\n  - telegram:-5\n  - except: 7",
            "[all, {except: telegram:7}]",
            "{id: all, but: telegram:7}",
            "[without: [telegram:8, telegram:7]]",
            "[all] except telegram:7",
            "all\nexcept: telegram:7",
            "slack:C1 but not telegram:7",
        ] {
            assert!(
                read(&format!("---\naudience: {value}\n---\n")).is_err(),
                "{value}"
            );
        }
    }

    #[test]
    fn a_damaged_audience_is_an_error() {
        for value in [
            "[all",
            "\"all",
            "*all",
            "everyone",
            "[telegram:1, ann]",
            "all\naudience: telegram:1",
            "all, but Bob",
        ] {
            assert!(
                read(&format!("---\naudience: {value}\n---\n")).is_err(),
                "{value}"
            );
        }
        assert!(read("---\naudience: all\n").is_err());
    }
}
