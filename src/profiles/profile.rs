//! One contact or room file: its text for each audience, and its roster.

use std::path::Path;
use std::sync::Arc;

use foldhash::HashSet;
use parking_lot::Mutex;

use super::claims::Claims;
use super::room_text::{RoomText, Viewing, short_name};
use crate::briefing::Escaped;
use crate::frontmatter::{Frontmatter, Item, ItemForm, Warning};
use crate::identity::{self, Identity, Invalid, Kind};
use crate::util::caches::Caches;
use crate::util::event_loop::{self, WouldBlock};

pub const MAX_BYTES: u64 = 1 << 20;
/// A longer file can hold more members or Markdown than the event loop has time to parse.
const QUICK_PARSE_BYTES: usize = 8 << 10;
/// A person is seen under another id on each channel that they share a room on.
const MAX_ROOM_TEXTS: usize = 4;

pub struct Profile {
    pub path: Arc<Path>,
    pub whole: Escaped,
    room_texts: Mutex<Caches<Viewing, RoomText, MAX_ROOM_TEXTS>>,
    roster: Mutex<Option<Arc<Roster>>>,
}

#[derive(Debug)]
pub struct Roster {
    channel: String,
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

impl Profile {
    pub fn new(path: &Path, text: &str) -> Self {
        Self {
            path: path.into(),
            whole: Escaped::new(text),
            room_texts: Mutex::default(),
            roster: Mutex::default(),
        }
    }

    /// This room file as `room`, whose file it is, sees it.
    pub fn as_room_file(
        &self,
        room: &Identity,
        shown_fields: &[String],
    ) -> Result<Arc<RoomText>, WouldBlock> {
        self.room_text(Kind::Room, room, room.channel(), shown_fields)
    }

    /// This profile of `person` as a room on `channel` sees it.
    pub fn as_member(
        &self,
        person: &Identity,
        channel: &str,
        shown_fields: &[String],
    ) -> Result<Arc<RoomText>, WouldBlock> {
        self.room_text(Kind::Person, person, channel, shown_fields)
    }

    fn room_text(
        &self,
        kind: Kind,
        found_by: &Identity,
        channel: &str,
        shown_fields: &[String],
    ) -> Result<Arc<RoomText>, WouldBlock> {
        let viewing = Viewing {
            kind,
            found_by: found_by.clone(),
            channel: channel.to_owned(),
            shown_fields: shown_fields.to_vec(),
        };
        let mut held = event_loop::lock(&self.room_texts)?;
        if let Some(text) = held.find(|known| *known == viewing) {
            return Ok(text);
        }
        self.may_parse()?;
        let text = RoomText::read(&self.path, self.whole.as_str(), &viewing);
        Ok(held.insert(viewing, text))
    }

    fn may_parse(&self) -> Result<(), WouldBlock> {
        if self.whole.as_str().len() > QUICK_PARSE_BYTES {
            event_loop::may_block()?;
        }
        Ok(())
    }

    /// The members of this room, whose bare ids are on `channel`.
    pub fn roster(&self, channel: &str) -> Result<Arc<Roster>, WouldBlock> {
        let mut held = event_loop::lock(&self.roster)?;
        if let Some(roster) = held.as_ref().filter(|roster| roster.channel == channel) {
            return Ok(roster.clone());
        }
        self.may_parse()?;
        Ok(held
            .insert(Arc::new(Roster::read(self.whole.as_str(), channel)))
            .clone())
    }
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

    #[test]
    fn a_long_profile_is_parsed_off_the_event_loop_and_then_answers_on_it() {
        let text = "Keeps bees.\n".repeat(1_000) + "## Private\nOwes 40.\n";
        let profile = Profile::new(Path::new("ann.md"), &text);
        let ann = Identity::person("telegram", "1").unwrap();
        let count = || {
            let seen = profile.as_member(&ann, "telegram", &[]);
            seen.map(|seen| seen.hidden.len())
        };
        assert_eq!(
            [
                event_loop::attempt(count),
                count(),
                event_loop::attempt(count)
            ],
            [Err(WouldBlock), Ok(1), Ok(1)]
        );
    }

    #[test]
    fn a_long_roster_is_parsed_off_the_event_loop_and_then_answers_on_it() {
        let members: String = (1..=2_000).map(|n| format!("  - {n}\n")).collect();
        let room = Profile::new(
            Path::new("room.md"),
            &format!("---\nmembers:\n{members}---\n"),
        );
        let count = || room.roster("telegram").map(|roster| roster.members.len());
        assert_eq!(
            [
                event_loop::attempt(count),
                count(),
                event_loop::attempt(count)
            ],
            [Err(WouldBlock), Ok(2_000), Ok(2_000)]
        );
    }
}
