//! Picks the profiles that one turn's audience may see, and cuts them to their budgets.

use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;

use super::index::{Lookup, ProfileIndex};
use super::profile::Profile;
use super::room_text::RoomText;
use super::roster::{Member, Roster};
use super::settings::{MemberLimits, Settings};
use super::store::ProfileStore;
use crate::briefing::{Briefing, Escaped, Section};
use crate::hidden;
use crate::identity::{Identity, Kind};
use crate::turn::{Audience, Context};
use crate::util::event_loop::{self, WouldBlock};
use crate::util::log::Part;
use crate::util::text;

const CUT: &str = "\n\n... (profile truncated by profile-injector)";
/// The most of one profile that goes into the prompt, which is what the host allows a bootstrap
/// file.
const MAX_PROMPT_CHARS: usize = 20_000;
const MAX_NAME_ID: usize = 100;
/// The members after these are counted, and not named.
const MAX_NAMED_MEMBERS: usize = 30;

/// One profile as this audience sees it.
#[derive(Clone)]
pub struct ProfileView {
    /// Its name as a bootstrap file.
    pub name: String,
    /// The id that it is labelled with.
    pub whose: String,
    pub profile: Arc<Profile>,
    /// The profile's own, unless that would give a room another of their ids.
    pub path: Arc<Path>,
    pub text: Escaped,
    pub budget: Option<usize>,
}

pub struct Selector<'a> {
    pub store: &'a ProfileStore,
    pub call: Context<'a>,
    pub settings: &'a Settings,
    pub briefing: &'a mut Briefing,
}

impl ProfileView {
    pub fn section(&self, title: String, as_file: bool) -> Section {
        let file = as_file.then(|| self.path.clone());
        let limit = (!as_file).then_some(MAX_PROMPT_CHARS);
        let text = limit
            .and_then(|limit| cut(&self.text, None, limit))
            .unwrap_or_else(|| self.text.clone());
        Section {
            part: Part::Profiles,
            title,
            file,
            sources: vec![self.profile.path.clone()],
            text,
            budget: self.budget.or(limit),
        }
    }

    /// The start of the profile that this view shows.
    pub fn shown(&self) -> &str {
        self.text
            .as_str()
            .strip_suffix(CUT)
            .unwrap_or(self.text.as_str())
    }
}

impl Selector<'_> {
    /// The speaker's profile or, among owners, the one file that they all resolve to.
    pub fn contact(&mut self) -> Result<Option<ProfileView>, WouldBlock> {
        let turn = self.call.turn;
        let found = match &turn.speaker {
            Some(speaker) => {
                let lookup = self
                    .store
                    .resolve(self.call, self.settings, Kind::Person, speaker)?;
                self.found(speaker, lookup)
                    .map(|profile| (speaker.clone(), profile))
            }
            None if turn.among_owners => self.file_of_owners()?,
            None => None,
        };
        let Some((identity, profile)) = found else {
            return Ok(None);
        };
        let name = "CONTACT_PROFILE.md".to_owned();
        if matches!(turn.audience, Audience::Room(_)) {
            let seen = self.as_member(&profile, &identity, identity.channel())?;
            return Ok(self.room_view(name, profile, &seen));
        }
        Ok(Some(ProfileView {
            name,
            whose: identity.to_string(),
            path: profile.path.clone(),
            text: profile.briefed.clone(),
            profile,
            budget: None,
        }))
    }

    /// The room's file, then its topic's, then its members' but for `contact`. Also counts the
    /// roster entries that did not fit.
    pub fn room(
        &mut self,
        contact: Option<&ProfileView>,
    ) -> Result<(Vec<ProfileView>, usize), WouldBlock> {
        let Some(room) = self.call.turn.room() else {
            return Ok((Vec::new(), 0));
        };
        let lookup = self
            .store
            .resolve(self.call, self.settings, Kind::Room, room)?;
        let Some(profile) = self.found(room, lookup) else {
            return Ok((Vec::from_iter(self.topic_file(None)?), 0));
        };
        let roster = profile.roster(room.channel())?;
        let first_files = self.files_of(roster.members.iter().take(MAX_NAMED_MEMBERS))?;
        let own = self.room_file(room, profile.clone(), &roster, &first_files)?;
        let mut views = Vec::from_iter(own);
        views.extend(self.topic_file(Some(&profile))?);
        let Some(limits) = self.settings.members else {
            self.briefing.skip(
                Part::Profiles,
                "the members' profiles",
                "groupInclusion.enabled is off",
            );
            return Ok((views, 0));
        };
        if let Some(warning) = roster.warnings.first() {
            let what = format_args!("some members in {}", profile.path.display());
            self.briefing.withhold(Part::Profiles, what, warning);
        }
        let (members, left_out) = self.members(room, &roster, first_files, limits, contact)?;
        views.extend(members);
        if left_out > 0 {
            let reason = "the roster goes past groupInclusion.maxContacts or maxTotalChars";
            self.briefing.withhold(
                Part::Profiles,
                format_args!("the last members of {room}"),
                reason,
            );
        }
        Ok((views, left_out))
    }

    /// The file of the turn's topic or thread. `createOnMiss` makes none, since on some channels
    /// each reply starts a thread.
    fn topic_file(&mut self, of_room: Option<&Profile>) -> Result<Option<ProfileView>, WouldBlock> {
        let Some(topic) = self.call.turn.topic() else {
            return Ok(None);
        };
        let lookup = self
            .store
            .find(self.call, self.settings, Kind::Room, &topic)?;
        let is_its_own = |file: &Arc<Profile>| of_room.is_none_or(|room| room.path != file.path);
        let Some(profile) = self.found(&topic, lookup).filter(is_its_own) else {
            return Ok(None);
        };
        let seen = profile.as_room_file(&topic, &self.call.config.sharing.shown_fields)?;
        Ok(self.room_view("TOPIC_PROFILE.md".to_owned(), profile, &seen))
    }

    /// Each look costs a `stat`, so the names and the profiles share these.
    fn files_of<'a>(
        &self,
        members: impl Iterator<Item = &'a Member>,
    ) -> Result<Vec<Lookup>, WouldBlock> {
        let shared = self.contacts();
        let mut contacts = event_loop::lock(&shared)?;
        contacts.refresh()?;
        members.map(|member| contacts.lookup(&member.id)).collect()
    }

    /// The room's own file, with the members' names in place of their ids.
    fn room_file(
        &mut self,
        room: &Identity,
        profile: Arc<Profile>,
        roster: &Roster,
        first_files: &[Lookup],
    ) -> Result<Option<ProfileView>, WouldBlock> {
        let shown_fields = &self.call.config.sharing.shown_fields;
        let seen = profile.as_room_file(room, shown_fields)?;
        let Some(mut view) = self.room_view("CHANNEL_PROFILE.md".to_owned(), profile, &seen) else {
            return Ok(None);
        };
        if !roster.members.is_empty() && !shown_fields.iter().any(|key| key == Roster::KEY) {
            view.text = seen.with_members(self.names(room, roster, first_files)?)?;
        }
        Ok(Some(view))
    }

    /// "Ann, Bo and 3 more". A name is the one that the room may see in their profile, or else the
    /// roster's own.
    fn names(
        &self,
        room: &Identity,
        roster: &Roster,
        first_files: &[Lookup],
    ) -> Result<String, WouldBlock> {
        let mut names = Vec::new();
        let mut files = Vec::new();
        let mut people = roster.members.len();
        for (member, file) in roster.members.iter().zip(first_files) {
            let mut name = None;
            if let Lookup::Found(profile) = file {
                if files.contains(&profile.path) {
                    people -= 1;
                    continue;
                }
                files.push(profile.path.clone());
                name.clone_from(&self.as_member(profile, &member.id, room.channel())?.name);
            }
            names.extend(name.or_else(|| member.name.clone()));
        }
        Ok(match (names.join(", "), people - names.len()) {
            (listed, 0) => listed,
            (_, rest) if names.is_empty() => format!("{rest} without a known name"),
            (listed, rest) => format!("{listed} and {rest} more"),
        })
    }

    /// Also counts the roster entries that did not fit.
    fn members(
        &mut self,
        room: &Identity,
        roster: &Roster,
        first_files: Vec<Lookup>,
        limits: MemberLimits,
        contact: Option<&ProfileView>,
    ) -> Result<(Vec<ProfileView>, usize), WouldBlock> {
        let shared = self.contacts();
        let mut contacts = event_loop::lock(&shared)?;
        contacts.refresh()?;
        let mut first_files = first_files.into_iter();
        let mut chars_left = limits.max_chars;
        let mut views: Vec<ProfileView> = Vec::new();
        for (index, member) in roster.members.iter().enumerate() {
            if views.len() >= limits.max_contacts {
                return Ok((views, roster.members.len() - index));
            }
            // There is room for `max_contacts` and the speaker. Looking further past members who
            // have no profile is work that grows with the roster.
            if index > limits.max_contacts {
                event_loop::may_block()?;
            }
            let lookup = match first_files.next() {
                Some(lookup) => lookup,
                None => contacts.lookup(&member.id)?,
            };
            let Some(profile) = self.found(&member.id, lookup) else {
                continue;
            };
            let is_same_file =
                |view: &ProfileView| view.profile.path.as_os_str() == profile.path.as_os_str();
            if views.iter().chain(contact).any(is_same_file) {
                continue;
            }
            let seen = self.as_member(&profile, &member.id, room.channel())?;
            let id = match &seen.id {
                Some(id) if *id == member.id => &member.written,
                Some(id) => id.value(),
                None => "other",
            };
            let Some(view) = self.room_view(member_name(id, &views), profile, &seen) else {
                continue;
            };
            let Some(text) = cut(&view.text, limits.max_lines, chars_left) else {
                return Ok((views, roster.members.len() - index));
            };
            let budget = Some(chars_left);
            chars_left -= text.length();
            views.push(ProfileView {
                text,
                budget,
                ..view
            });
        }
        Ok((views, 0))
    }

    /// The one file of all the owners that the turn may stand for, and an id that leads to it.
    fn file_of_owners(&mut self) -> Result<Option<(Identity, Arc<Profile>)>, WouldBlock> {
        let shared = self.contacts();
        let mut contacts = event_loop::lock(&shared)?;
        contacts.refresh()?;
        let mut files = Vec::new();
        let mut all_have_one = true;
        for ids in &self.call.turn.possible_owners {
            let before = files.len();
            for id in ids {
                if let Some(profile) = self.found(id, contacts.lookup(id)?) {
                    files.push((id.clone(), profile));
                }
            }
            all_have_one &= files.len() > before;
        }
        let is_one_file = files
            .iter()
            .all(|(_, profile)| profile.path == files[0].1.path);
        if files.is_empty() || (all_have_one && is_one_file) {
            return Ok(files.into_iter().next());
        }
        let reason = "the turn has no sender, \
                      and the ids in commands.ownerAllowFrom do not all resolve to one file";
        self.briefing
            .withhold(Part::Profiles, "the owner's profile", reason);
        Ok(None)
    }

    fn contacts(&self) -> Arc<Mutex<ProfileIndex>> {
        self.store
            .index(&self.call.turn.workspace, self.settings, Kind::Person)
    }

    fn as_member(
        &self,
        profile: &Profile,
        person: &Identity,
        channel: &str,
    ) -> Result<Arc<RoomText>, WouldBlock> {
        let shown_fields = &self.call.config.sharing.shown_fields;
        profile.as_member(person, channel, shown_fields)
    }

    /// `None` if the room may see nothing of the file.
    fn room_view(
        &mut self,
        name: String,
        profile: Arc<Profile>,
        seen: &RoomText,
    ) -> Option<ProfileView> {
        let file = profile.path.display();
        let Some(text) = seen.text.clone() else {
            self.briefing
                .withhold(Part::Profiles, file, hidden::Reason::File);
            return None;
        };
        if let Some(doubt) = &seen.doubt {
            self.briefing
                .withhold(Part::Profiles, format_args!("part of {file}"), doubt);
        }
        if self.call.dry_run {
            self.briefing
                .explain_hidden(Part::Profiles, &profile.path, &seen.hidden);
        } else if !seen.hidden.is_empty() {
            let what = format_args!("hidden text in {file}");
            self.briefing
                .skip(Part::Profiles, what, "a room is not told it");
        }
        // The host drops a file that has no path of its own. This one is not on disk.
        let path = match seen.hides_path {
            true => self.call.config.places.own().join(&name).into(),
            false => profile.path.clone(),
        };
        let whose = seen.id.as_ref().map_or("a member", Identity::as_str);
        Some(ProfileView {
            name,
            whose: whose.to_owned(),
            profile,
            path,
            text,
            budget: None,
        })
    }

    fn found(&mut self, identity: &Identity, lookup: Lookup) -> Option<Arc<Profile>> {
        let what = format_args!("the profile of {identity}");
        match lookup {
            Lookup::Found(profile) => return Some(profile),
            Lookup::Missing if self.call.dry_run => self.briefing.skip(
                Part::Profiles,
                what,
                "no file claims that id, or is theirs by its name",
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

pub fn members_left_out(count: usize) -> Option<Section> {
    (count > 0).then(|| {
        let text = format!(
            "The members' profiles are the first of the roster, and {count} more are left out."
        );
        Section::block(Part::Profiles, "room members", &text, None)
    })
}

/// `text` within `max_lines` and `max_chars`, or `None` if nothing of it fits.
pub fn cut(text: &Escaped, max_lines: Option<usize>, max_chars: usize) -> Option<Escaped> {
    let whole = text.as_str();
    let last_line = max_lines.and_then(|count| text::lines(whole).nth(count - 1));
    let kept = match last_line.filter(|line| !whole[line.next..].trim().is_empty()) {
        Some(line) => &whole[..line.end()],
        None if text.length() <= max_chars => return Some(text.clone()),
        None => whole,
    };
    let kept = text::head(kept, max_chars.checked_sub(CUT.len())?);
    (!kept.is_empty()).then(|| Escaped::new(&[kept, CUT].concat()))
}

/// Two ids can come to the same name, and the second file would then be taken for a repeat.
fn member_name(id: &str, taken: &[ProfileView]) -> String {
    let safe = |c: char| {
        if c.is_ascii_alphanumeric() || "_.+@-".contains(c) {
            c
        } else {
            '_'
        }
    };
    let id: String = id.chars().map(safe).take(MAX_NAME_ID).collect();
    let name = ["MEMBER_PROFILE_", &id, ".md"].concat();
    if taken.iter().any(|view| view.name == name) {
        format!("MEMBER_PROFILE_{id}~{}.md", taken.len() + 1)
    } else {
        name
    }
}
