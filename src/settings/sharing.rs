//! The settings that say who belongs together, what of a profile other people may see, and
//! whether their turns are recorded.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{Problem, SettingsReader};
use crate::identity::{self, Identity, Invalid, Kind};

pub const KEYS: [&str; 4] = ["circles", "history", "ownerRooms", "shownFields"];
/// An audience of everybody, which no circle may be called.
pub const ALL: &str = "all";

#[derive(Clone, Debug, Default)]
pub struct Sharing {
    pub circles: Circles,
    /// Rooms that only owners can read.
    pub owner_rooms: Vec<Identity>,
    /// Frontmatter keys that are shown to others besides the usual ones, in lower case.
    pub shown_fields: Vec<String>,
    pub keeps_history: bool,
    pub problems: Vec<Problem>,
}

/// Named lists of people and rooms. Names are in lower case.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Circles(BTreeMap<String, Members>);

/// The people and rooms that a list names. An id does not say which of the two it is, and the two
/// are normalised differently, so most ids stand in both.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Members {
    pub people: Vec<Identity>,
    pub rooms: Vec<Identity>,
}

impl Sharing {
    pub fn read(settings: SettingsReader) -> Self {
        let owner_rooms = settings.entries("ownerRooms", "a room's channel:id", |entry| {
            Identity::parse(Kind::Room, entry).ok()
        });
        let shown_fields = settings.entries("shownFields", "a frontmatter key", |entry| {
            Some(entry.to_lowercase())
        });
        Self {
            circles: Circles::read(&settings),
            owner_rooms,
            shown_fields,
            keeps_history: settings.flag("history", true),
            problems: settings.bad_values(),
        }
    }
}

impl Circles {
    fn read(settings: &SettingsReader) -> Self {
        let lists = settings.read("circles", "an object of named lists", Value::as_object);
        let mut circles = BTreeMap::<String, Members>::new();
        for (name, list) in lists.into_iter().flatten() {
            let key = format!("circles.{name}");
            let Some(name) = Self::name(name) else {
                settings.refuse_entry(&key, "under a name of one word, other than \"all\"");
                continue;
            };
            let members = settings.entries_of(&key, list, "a channel:id", |entry| {
                Members::of_id(entry).ok()
            });
            circles.entry(name).or_default().extend(members);
        }
        Self(circles)
    }

    /// `written` in lower case, if a circle may be called that.
    pub fn name(written: &str) -> Option<String> {
        let name = written.trim().to_lowercase();
        let is_word = !name.is_empty() && !name.contains([':', ',', '.', ' ']);
        (is_word && name != ALL).then_some(name)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Members)> {
        self.0.iter().map(|(name, members)| (&**name, members))
    }

    /// Whom one entry of an audience names: a `channel:id`, or a circle.
    pub fn expand(&self, entry: &str) -> Result<Members, Invalid> {
        match self.0.get(&entry.trim().to_lowercase()) {
            Some(members) => Ok(members.clone()),
            None => Members::of_id(entry),
        }
    }
}

impl Members {
    fn of_id(text: &str) -> Result<Self, Invalid> {
        // Any word can be a channel's name, so `except:7` would otherwise pass for an id.
        if text
            .split_once(':')
            .is_some_and(|(word, _)| identity::is_exclusion(word))
        {
            return Err(Invalid::Extra);
        }
        match [Kind::Person, Kind::Room].map(|kind| Identity::parse(kind, text)) {
            [Err(why), Err(_)] => Err(why),
            [person, room] => Ok(Self {
                people: Vec::from_iter(person),
                rooms: Vec::from_iter(room),
            }),
        }
    }

    pub fn of_kind(&self, kind: Kind) -> &[Identity] {
        match kind {
            Kind::Person => &self.people,
            Kind::Room => &self.rooms,
        }
    }
}

impl Extend<Self> for Members {
    fn extend<T: IntoIterator<Item = Self>>(&mut self, lists: T) {
        for list in lists {
            self.people.extend(list.people);
            self.rooms.extend(list.rooms);
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::host::Config;

    fn read(settings: Value) -> Sharing {
        let entry = json!({ "intent-context": { "config": settings } });
        Config::of(json!({ "plugins": { "entries": entry } })).sharing
    }

    fn people(sharing: &Sharing, entry: &str) -> Result<Vec<String>, Invalid> {
        let members = sharing.circles.expand(entry)?;
        Ok(members.people.iter().map(Identity::to_string).collect())
    }

    #[test]
    fn a_circle_stands_for_its_members_in_any_case() {
        let sharing = read(json!({ "circles": { "Family": ["telegram:1", "slack:u2"] } }));
        assert_eq!(
            people(&sharing, "FAMILY").unwrap(),
            ["telegram:1", "slack:U2"]
        );
        assert_eq!(people(&sharing, "telegram:3").unwrap(), ["telegram:3"]);
        assert_eq!(people(&sharing, "friends"), Err(Invalid::NoChannel));
        assert_eq!(sharing.problems, []);
    }

    #[test]
    fn a_bad_entry_names_nobody_and_is_reported() {
        let sharing = read(json!({
            "circles": {
                "family": ["Ann", "telegram:1", 7, "except:telegram:2"],
                "all": ["telegram:1"],
                "team": "telegram:1",
            },
        }));
        assert_eq!(people(&sharing, "family").unwrap(), ["telegram:1"]);
        assert_eq!(people(&sharing, "team").unwrap(), [""; 0]);
        assert!(people(&sharing, "all").is_err());
        let named = sharing.problems.iter().map(|problem| {
            let (_, setting) = problem.setting.split_once(".circles.").unwrap();
            setting
        });
        assert_eq!(
            named.collect::<Vec<_>>(),
            ["family[0]", "family[2]", "family[3]", "all", "team"]
        );
    }
}
