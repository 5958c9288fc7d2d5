//! The profiles for a runtime that keeps our text. Each has the same title in every turn, whoever
//! is speaking, so that one that has been said is known again.

use super::brief::{Selector, members_left_out};
use super::settings::Settings;
use super::store::ProfileStore;
use crate::briefing::{Briefing, Section};
use crate::turn::{Audience, Context};
use crate::util::event_loop::WouldBlock;
use crate::util::log::Part;

/// All that a turn should know, whether or not it has been said.
#[derive(Default)]
pub struct KeptProfiles {
    /// The speaker's profile in a direct chat, or the room's file.
    pub chat: Option<Section>,
    pub members: Vec<Section>,
    /// The speaker's profile in a room, unless `members` has all of it.
    pub speaker: Option<Section>,
    /// Who is speaking, where that can change.
    pub speaker_line: Option<Section>,
}

impl ProfileStore {
    /// It takes the place of both the bootstrap and the prompt, and uses nothing up.
    pub fn kept(
        &self,
        call: Context,
        settings: &Settings,
        briefing: &mut Briefing,
    ) -> Result<KeptProfiles, WouldBlock> {
        let turn = call.turn;
        let mut kept = KeptProfiles::default();
        if !settings.enabled || turn.is_side_run || matches!(turn.audience, Audience::Unknown(_)) {
            return Ok(kept);
        }
        let mut selector = Selector {
            store: self,
            call,
            settings,
            briefing,
        };
        let contact = selector.contact()?;
        let (views, left_out) = selector.room(None)?;
        let title = |whose: &str| format!("profile of {whose}");
        let is_room = |whose: &str| turn.room().is_some_and(|room| room.as_str() == whose);
        for view in &views {
            let section = view.section(title(&view.whose), false);
            match is_room(&view.whose) {
                true => kept.chat = Some(section),
                false => kept.members.push(section),
            }
        }
        kept.members.extend(members_left_out(left_out));
        if let Some(contact) = &contact {
            let as_member = views.iter().find(|view| view.whose == contact.whose);
            let titled = |title| Some(contact.section(title, false));
            match as_member {
                _ if turn.room().is_none() => kept.chat = titled(title(&contact.whose)),
                None => kept.speaker = titled(title(&contact.whose)),
                Some(member) if member.text == contact.text => {}
                Some(_) => kept.speaker = titled(title(&contact.whose) + ", in full"),
            }
        }
        let can_change = turn.room().is_some() || !turn.keyed;
        let speaker = turn.speaker.as_ref().map(|speaker| speaker.as_str());
        let whose = contact.as_ref().map(|view| &*view.whose).or(speaker);
        kept.speaker_line = whose.filter(|_| can_change).map(|whose| {
            let text = format!("The one who is speaking is now {whose}.");
            Section::block(Part::Profiles, "speaker", &text, None)
        });
        Ok(kept)
    }
}
