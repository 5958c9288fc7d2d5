//! One contact or room file: the ids that it claims, its text for each audience, and its roster.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use foldhash::HashSet;
use parking_lot::Mutex;

use super::{file_name, private};
use crate::briefing::Defused;
use crate::disk::{Pace, Slow};
use crate::frontmatter::{Form, Frontmatter, Item, Warning};
use crate::identity::{self, Identity, Invalid, Kind};
use crate::text;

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

#[derive(Debug)]
pub struct Profile {
    pub path: Arc<Path>,
    pub whole: Defused,
    shared: OnceLock<(Defused, Option<Warning>)>,
    roster: Mutex<Option<Arc<Roster>>>,
}

#[derive(Debug)]
pub struct Roster {
    channel: String,
    /// The channel of its bare ids: that of the file's first id, where one file serves rooms on
    /// several.
    home: String,
    /// In the file's order, each once, with the id as it is written.
    pub members: Vec<(Identity, String)>,
    ids: HashSet<Identity>,
    pub warnings: Vec<Warning>,
}

impl Profile {
    pub fn new(path: &Path, text: &str) -> Self {
        Self {
            path: path.into(),
            whole: Defused::new(text),
            shared: OnceLock::new(),
            roster: Mutex::default(),
        }
    }

    /// The text that a room may see, and why that may be less than was meant.
    pub fn shared(&self) -> &(Defused, Option<Warning>) {
        self.shared
            .get_or_init(|| match private::without_private(self.whole.as_str()) {
                Some((text, doubt)) => (Defused::new(&text), doubt),
                None => (self.whole.clone(), None),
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
                        members.extend(ids.insert(id.clone()).then(|| (id, written.to_owned())));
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
            .filter(|_| item.form == Form::Pair)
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
            let read: Vec<_> = roster.members.iter().map(|(id, _)| id.value()).collect();
            assert_eq!(
                (&*read.join(" "), roster.warnings.len()),
                (members, reported),
                "{list}"
            );
        }
    }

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

    #[test]
    fn a_long_roster_is_parsed_off_the_event_loop_and_then_answers_on_it() {
        let members: String = (1..=2_000).map(|n| format!("  - {n}\n")).collect();
        let room = Profile::new(
            Path::new("room.md"),
            &format!("---\nmembers:\n{members}---\n"),
        );
        let count = |pace| {
            room.roster("telegram", pace)
                .map(|roster| roster.members.len())
        };
        assert_eq!(
            [Pace::Quick, Pace::Patient, Pace::Quick].map(count),
            [Err(Slow), Ok(2_000), Ok(2_000)]
        );
    }
}
