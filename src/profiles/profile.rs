//! One contact or room file: the ids that it claims, its text for each audience, and its roster.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use foldhash::HashSet;
use parking_lot::Mutex;

use super::private;
use crate::briefing::Defused;
use crate::disk::{Pace, Slow};
use crate::frontmatter::{Form, Frontmatter, Item, Warning};
use crate::identity::{self, Identity, Invalid, Kind};

pub const MAX_BYTES: u64 = 1 << 20;
/// A longer room file can list more members than the event loop has time to parse.
const QUICK_ROSTER_BYTES: usize = 8 << 10;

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
        let mut claims = Self { warnings: Vec::from_iter(front.unclosed()), ..Self::default() };
        for list in [front.list("id"), front.list("identities")] {
            for item in &list.items {
                match Identity::parse(kind, &item.text) {
                    Ok(id) => claims.ids.push(id),
                    Err(why) => claims.refused.push((item.line, why)),
                }
            }
            claims.warnings.extend(list.warnings);
        }
        let mut seen = HashSet::default();
        if claims.ids.len() > 1 {
            claims.ids.retain(|id| seen.insert(id.clone()));
        }
        claims
    }
}

#[derive(Debug)]
pub struct Profile {
    pub path: Arc<Path>,
    pub whole: Defused,
    shared: OnceLock<Defused>,
    roster: Mutex<Option<Arc<Roster>>>,
}

#[derive(Debug)]
pub struct Roster {
    channel: String,
    /// The channel of its bare ids: that of the file's first id, where one file serves rooms on several.
    home: String,
    /// In the file's order, each once, with the id as it is written.
    pub members: Vec<(Identity, String)>,
    ids: HashSet<Identity>,
    pub warnings: Vec<Warning>,
}

impl Profile {
    pub fn new(path: &Path, text: &str) -> Self {
        Self { path: path.into(), whole: Defused::new(text), shared: OnceLock::new(), roster: Mutex::default() }
    }

    /// The text that a room may see.
    pub fn shared(&self) -> &Defused {
        self.shared.get_or_init(|| {
            private::without_private(self.whole.as_str()).map_or_else(|| self.whole.clone(), |text| Defused::new(&text))
        })
    }

    /// The members of this room, whose bare ids are on `channel`.
    pub fn roster(&self, channel: &str, pace: Pace) -> Result<Arc<Roster>, Slow> {
        let mut held = pace.lock(&self.roster)?;
        if let Some(roster) = held.as_ref().filter(|roster| roster.channel == channel) {
            return Ok(roster.clone());
        }
        if self.whole.as_str().len() > QUICK_ROSTER_BYTES {
            pace.may_wait()?;
        }
        Ok(held.insert(Arc::new(Roster::read(self.whole.as_str(), channel))).clone())
    }
}

impl Roster {
    pub const KEY: &str = "members";

    pub fn read(text: &str, channel: &str) -> Self {
        let front = Frontmatter::parse(text);
        let home = Claims::read(&front, Kind::Room).ids.first().map_or(channel, Identity::channel).to_owned();
        let list = front.list(Self::KEY);
        let mut ids = HashSet::default();
        let members = list.items.into_iter().filter_map(|item| Some((Self::member(&item, &home)?, item.text)));
        let members = members.filter(|(id, _)| ids.insert(id.clone())).collect();
        Self { channel: channel.to_owned(), home, members, ids, warnings: list.warnings }
    }

    /// Who an entry of the list is. `name: Ann` is nobody, but `telegram: 7` is.
    pub fn member(item: &Item, channel: &str) -> Option<Identity> {
        let names_channel = |(key, _)| key == channel || identity::is_known_channel(key);
        let is_id = item.form != Form::Pair || item.text.split_once(':').is_some_and(names_channel);
        Identity::listed(channel, &item.text).ok().filter(|_| is_id)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_roster_is_parsed_off_the_event_loop_and_then_answers_on_it() {
        let members: String = (1..=2_000).map(|n| format!("  - {n}\n")).collect();
        let room = Profile::new(Path::new("room.md"), &format!("---\nmembers:\n{members}---\n"));
        let count = |pace| room.roster("telegram", pace).map(|roster| roster.members.len());
        assert_eq!([Pace::Quick, Pace::Patient, Pace::Quick].map(count), [Err(Slow), Ok(2_000), Ok(2_000)]);
    }
}
