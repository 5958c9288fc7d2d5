//! One contact or room file: its text for each audience, and its roster. Each is parsed once, on a
//! worker, and then answers on the event loop.

use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;

use super::facts::{OlderFacts, shared};
use super::introduced;
use super::room_text::{RoomText, Viewing};
use super::roster::Roster;
use crate::briefing::Escaped;
use crate::identity::{Identity, Kind};
use crate::util::caches::Caches;
use crate::util::event_loop::{self, WouldBlock};

pub const MAX_BYTES: u64 = 1 << 20;
/// A person is seen under another id on each channel that they share a room on.
const MAX_ROOM_TEXTS: usize = 4;

pub struct Profile {
    pub path: Arc<Path>,
    pub whole: Escaped,
    /// What its person's own turn is told: all of it but `older_facts`.
    pub briefed: Escaped,
    pub older_facts: Option<OlderFacts>,
    /// False if it was made for a fact or a link, and no owner has vouched for it since.
    pub is_introduced: bool,
    /// The ids that its frontmatter claims.
    pub claimed: Vec<Identity>,
    room_texts: Mutex<Caches<Viewing, RoomText, MAX_ROOM_TEXTS>>,
    roster: Mutex<Option<Arc<Roster>>>,
}

impl Profile {
    pub fn new(path: &Path, text: &str, claimed: Vec<Identity>) -> Self {
        let whole = Escaped::new(text);
        let (briefed, older_facts) = shared::with_newest(text).unzip();
        Self {
            path: path.into(),
            briefed: briefed.map_or_else(|| whole.clone(), |text| Escaped::new(&text)),
            older_facts,
            is_introduced: introduced::read(text) != Some(false),
            whole,
            claimed,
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
        event_loop::may_block()?;
        let text = RoomText::read(&self.path, self.whole.as_str(), &viewing);
        Ok(held.insert(viewing, text))
    }

    /// The members of this room, whose bare ids are on `channel`.
    pub fn roster(&self, channel: &str) -> Result<Arc<Roster>, WouldBlock> {
        let mut held = event_loop::lock(&self.roster)?;
        if let Some(roster) = held.as_ref().filter(|roster| roster.channel == channel) {
            return Ok(roster.clone());
        }
        event_loop::may_block()?;
        Ok(held
            .insert(Arc::new(Roster::read(self.whole.as_str(), channel)))
            .clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_profile_is_parsed_off_the_event_loop_and_then_answers_on_it() {
        let text = "Keeps bees.\n## Private\nOwes 40.\n";
        let profile = Profile::new(Path::new("ann.md"), text, Vec::new());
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
    fn a_roster_is_parsed_off_the_event_loop_and_then_answers_on_it() {
        let members: String = (1..=2).map(|n| format!("  - {n}\n")).collect();
        let room = Profile::new(
            Path::new("room.md"),
            &format!("---\nmembers:\n{members}---\n"),
            Vec::new(),
        );
        let count = || room.roster("telegram").map(|roster| roster.members.len());
        assert_eq!(
            [
                event_loop::attempt(count),
                count(),
                event_loop::attempt(count)
            ],
            [Err(WouldBlock), Ok(2), Ok(2)]
        );
    }
}
