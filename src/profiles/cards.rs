//! Picks the profiles that one turn's audience may see, and cuts them to their budgets.

use std::sync::Arc;

use super::directory::Lookup;
use super::profile::Profile;
use super::settings::{Members, Settings};
use super::store::Store;
use crate::briefing::{Briefing, Defused};
use crate::call::Call;
use crate::disk::Slow;
use crate::identity::{Identity, Kind};
use crate::log::Part;
use crate::text;
use crate::turn::Audience;

const CUT: &str = "\n\n... (profile truncated by profile-injector)";
/// More roster entries than this are not looked up on the event loop.
const QUICK_MEMBERS: usize = 500;
const MAX_NAME_ID: usize = 100;

/// One profile as this audience sees it.
#[derive(Clone)]
pub struct Card {
    /// Its name as a bootstrap file.
    pub name: String,
    pub identity: Identity,
    pub profile: Arc<Profile>,
    pub text: Defused,
    pub budget: Option<usize>,
}

pub struct Dealer<'a> {
    pub store: &'a Store,
    pub call: Call<'a>,
    pub settings: &'a Settings,
    pub briefing: &'a mut Briefing,
}

impl Card {
    /// The start of the profile that this card shows.
    pub fn shown(&self) -> &str {
        self.text
            .as_str()
            .strip_suffix(CUT)
            .unwrap_or(self.text.as_str())
    }
}

impl Dealer<'_> {
    /// The speaker's profile or, among owners, the one file that they all resolve to.
    pub fn contact(&mut self) -> Result<Option<Card>, Slow> {
        let turn = self.call.turn;
        let found = match &turn.speaker {
            Some(speaker) => {
                let lookup = self
                    .store
                    .resolve(self.call, self.settings, Kind::Person, speaker)?;
                self.found(speaker, lookup)
                    .map(|profile| (speaker.clone(), profile))
            }
            None if turn.among_owners => self.sole_owner()?,
            None => None,
        };
        Ok(found.map(|(identity, profile)| {
            self.card("CONTACT_PROFILE.md".to_owned(), identity, profile)
        }))
    }

    /// The room's file, then its members' but for `contact`. Also counts the roster entries that
    /// found no room.
    pub fn room(&mut self, contact: Option<&Card>) -> Result<(Vec<Card>, usize), Slow> {
        let Some(room) = self.call.turn.room() else {
            return Ok((Vec::new(), 0));
        };
        let lookup = self
            .store
            .resolve(self.call, self.settings, Kind::Room, room)?;
        let Some(profile) = self.found(room, lookup) else {
            return Ok((Vec::new(), 0));
        };
        let mut cards = vec![self.card("CHANNEL_PROFILE.md".to_owned(), room.clone(), profile)];
        let Some(limits) = self.settings.members else {
            self.briefing.skip(
                Part::Profiles,
                "the members' profiles",
                "groupInclusion.enabled is off",
            );
            return Ok((cards, 0));
        };
        let left_out = self.members(&mut cards, limits, contact)?;
        if left_out > 0 {
            let reason = "the roster goes past groupInclusion.maxContacts or maxTotalChars";
            self.briefing.withhold(
                Part::Profiles,
                format_args!("the last members of {room}"),
                reason,
            );
        }
        Ok((cards, left_out))
    }

    fn members(
        &mut self,
        cards: &mut Vec<Card>,
        limits: Members,
        contact: Option<&Card>,
    ) -> Result<usize, Slow> {
        let roster = cards[0]
            .profile
            .roster(cards[0].identity.channel(), self.call.pace)?;
        if let Some(warning) = roster.warnings.first() {
            self.briefing.withhold(
                Part::Profiles,
                format_args!("some members in {}", cards[0].profile.path.display()),
                warning,
            );
        }
        let shared = self
            .store
            .directory(&self.call.turn.workspace, self.settings, Kind::Person);
        let mut contacts = self.call.pace.lock(&shared)?;
        contacts.refresh(self.call.pace)?;
        let mut room_left = limits.max_chars;
        for (index, (member, written)) in roster.members.iter().enumerate() {
            if cards.len() > limits.max_contacts {
                return Ok(roster.members.len() - index);
            }
            if index >= QUICK_MEMBERS {
                self.call.pace.may_wait()?;
            }
            let Some(profile) = self.found(member, contacts.lookup(member, self.call.pace)?) else {
                continue;
            };
            if cards
                .iter()
                .chain(contact)
                .any(|card| card.profile.path.as_os_str() == profile.path.as_os_str())
            {
                continue;
            }
            let card = self.card(member_name(written, cards), member.clone(), profile);
            let Some(text) = cut(&card.text, limits.max_lines, room_left) else {
                return Ok(roster.members.len() - index);
            };
            let budget = Some(room_left);
            room_left -= text.length();
            cards.push(Card {
                text,
                budget,
                ..card
            });
        }
        Ok(0)
    }

    fn sole_owner(&mut self) -> Result<Option<(Identity, Arc<Profile>)>, Slow> {
        let shared = self
            .store
            .directory(&self.call.turn.workspace, self.settings, Kind::Person);
        let mut contacts = self.call.pace.lock(&shared)?;
        contacts.refresh(self.call.pace)?;
        let mut files = Vec::new();
        let mut all_known = true;
        for ids in self.call.config.household.owners() {
            let before = files.len();
            for id in ids {
                files.extend(
                    self.found(&id, contacts.lookup(&id, self.call.pace)?)
                        .map(|profile| (id, profile)),
                );
            }
            all_known &= files.len() > before;
        }
        if files.is_empty()
            || (all_known
                && files
                    .iter()
                    .all(|(_, profile)| profile.path == files[0].1.path))
        {
            return Ok(files.into_iter().next());
        }
        let reason = "the turn has no sender, and the ids in commands.ownerAllowFrom do not all resolve to one file";
        self.briefing
            .withhold(Part::Profiles, "the owner's profile", reason);
        Ok(None)
    }

    fn card(&mut self, name: String, identity: Identity, profile: Arc<Profile>) -> Card {
        let in_room = matches!(self.call.turn.audience, Audience::Room(_));
        let (text, doubt) = if in_room {
            profile.shared().clone()
        } else {
            (profile.whole.clone(), None)
        };
        if let Some(doubt) = doubt {
            self.briefing.withhold(
                Part::Profiles,
                format_args!("part of {}", profile.path.display()),
                doubt,
            );
        }
        if self.call.dry_run && text.length() != profile.whole.length() {
            let what = format_args!("the Private sections of {}", profile.path.display());
            self.briefing
                .skip(Part::Profiles, what, "a room never sees them");
        }
        Card {
            name,
            identity,
            profile,
            text,
            budget: None,
        }
    }

    fn found(&mut self, identity: &Identity, lookup: Lookup) -> Option<Arc<Profile>> {
        let what = format_args!("the profile of {identity}");
        match lookup {
            Lookup::Found(profile) => return Some(profile),
            Lookup::Missing if self.call.dry_run => self.briefing.skip(
                Part::Profiles,
                what,
                "no file claims that id or has its name",
            ),
            Lookup::Missing => {}
            // The index has logged it.
            Lookup::Unreadable(error) => self.briefing.skip(Part::Profiles, what, error),
            Lookup::Collision(paths) => {
                let paths: Vec<_> = paths
                    .iter()
                    .map(|path| path.display().to_string())
                    .collect();
                let reason = format!(
                    "Identity collision between {}; keep the id in one file",
                    paths.join(" and ")
                );
                self.briefing.withhold(Part::Profiles, what, reason);
            }
        }
        None
    }
}

/// `text` within `max_lines` and `max_chars`, or `None` if nothing of it fits.
pub fn cut(text: &Defused, max_lines: Option<usize>, max_chars: usize) -> Option<Defused> {
    let whole = text.as_str();
    let last_line = max_lines.and_then(|count| text::lines(whole).nth(count - 1));
    let kept = match last_line.filter(|line| !whole[line.next..].trim().is_empty()) {
        Some(line) => &whole[..line.end()],
        None if text.length() <= max_chars => return Some(text.clone()),
        None => whole,
    };
    let kept = text::head(kept, max_chars.checked_sub(CUT.len())?);
    (!kept.is_empty()).then(|| Defused::new(&[kept, CUT].concat()))
}

/// Two ids can come to the same name, and the second file would then be taken for a repeat.
fn member_name(id: &str, taken: &[Card]) -> String {
    let safe = |c: char| {
        if c.is_ascii_alphanumeric() || "_.+@-".contains(c) {
            c
        } else {
            '_'
        }
    };
    let id: String = id.chars().map(safe).take(MAX_NAME_ID).collect();
    let name = ["MEMBER_PROFILE_", &id, ".md"].concat();
    if taken.iter().any(|card| card.name == name) {
        format!("MEMBER_PROFILE_{id}~{}.md", taken.len())
    } else {
        name
    }
}
