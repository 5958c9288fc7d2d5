//! What a turn is told about the speaker's facts.

use std::fmt::{Display, Write};
use std::sync::Arc;

use super::fact::Fact;
use super::newest::{self, OlderFacts};
use super::speaker::{self, NotPrivate};
use super::store::FactStore;
use crate::briefing::{Briefing, Section};
use crate::host::session_key::{SessionKey, Shape};
use crate::identity::Identity;
use crate::profiles::index::Lookup;
use crate::turn::Audience;
use crate::util::event_loop::{self, WouldBlock};
use crate::util::log::Part;

pub const TITLE: &str = "facts about the speaker";
const OLDER_TITLE: &str = "older facts about the speaker";
const TOOLS: &str = "To remember or forget something about them, use profile_remember or profile_forget, not a note.";
const PRIVATE: &str = "They told you these in private. Repeat them to nobody else, and in no file:";

impl FactStore<'_> {
    /// Adds the speaker's newest private facts, and says how to keep more. Returns their facts of
    /// either kind that the turn may have and that did not fit. Those are searched on a worker.
    pub fn brief(&self, briefing: &mut Briefing) -> Result<Vec<OlderFacts>, WouldBlock> {
        let Some(person) = self.call.writer().filter(|_| self.settings.enabled) else {
            return Ok(Vec::new());
        };
        let files = self.private_facts_for_turn(&person, briefing)?;
        let (newest, mut older) = newest::divide(&files);
        let left_out: usize = older.iter().map(|rest| rest.facts().len()).sum();
        match self.look_up(&person)? {
            Lookup::Found(profile) if matches!(self.call.turn.audience, Audience::Room(_)) => {
                let shown_fields = &self.call.config.sharing.shown_fields;
                let seen = profile.as_member(&person, person.channel(), shown_fields)?;
                older.extend(seen.older_facts.clone());
            }
            Lookup::Found(profile) => older.extend(profile.older_facts.clone()),
            _ if files.is_empty() => return Ok(older),
            _ => {}
        }
        if !older.is_empty() {
            event_loop::may_block()?;
        }
        let mut text = TOOLS.to_owned();
        if !files.is_empty() {
            text.extend(["\n", PRIVATE]);
            add_lines(&mut text, &newest);
            add_lines(
                &mut text,
                (left_out > 0).then(|| newest::left_out(left_out)),
            );
        }
        briefing.add(Section::block(Part::Profiles, TITLE, &text, None));
        Ok(older)
    }

    /// All the private facts that the turn may have, for a search that the model asks for.
    pub fn searchable(&self) -> Result<Vec<OlderFacts>, WouldBlock> {
        let Some(person) = self.call.writer().filter(|_| self.settings.enabled) else {
            return Ok(Vec::new());
        };
        let files = self.private_facts_for_turn(&person, &mut Briefing::default())?;
        let whole = files.into_iter().map(|all| OlderFacts { all, skipped: 0 });
        Ok(whole.collect())
    }

    /// Whether an owner other than `person` speaks in the turn's session.
    pub fn has_other_owners(&self, person: &Identity) -> Result<bool, WouldBlock> {
        let owners = self.call.config.household.owners();
        let key = SessionKey::parse(&self.call.turn.key);
        if owners.len() < 2 || key.is_none_or(|key| key.shape != Shape::Main) {
            return Ok(false);
        }
        let own = self.linked_ids(person)?.unwrap_or_default();
        let is_other = |ids: &Vec<Identity>| !ids.iter().any(|id| own.contains(id));
        Ok(owners.iter().any(is_other))
    }

    /// Those of each linked id that has any. `briefing` gets the reason for what is left out.
    fn private_facts_for_turn(
        &self,
        person: &Identity,
        briefing: &mut Briefing,
    ) -> Result<Vec<Arc<[Fact]>>, WouldBlock> {
        let what = format_args!("the private facts of {person}");
        if !self.call.turn.is_direct() {
            return Ok(Vec::new());
        }
        let ids = self.linked_ids(person)?.unwrap_or_else(|error| {
            briefing.withhold(Part::Profiles, "the private facts of linked ids", error);
            vec![person.clone()]
        });
        let mut files = Vec::new();
        for id in &ids {
            match self.state.files.get(&self.private_file(id))? {
                Ok(facts) if facts.is_empty() => {}
                Ok(facts) => files.push(facts),
                Err(error) => briefing.withhold(Part::Profiles, what, error),
            }
        }
        if files.is_empty() {
            return Ok(files);
        }
        let is_replayed = self.call.turn.runtime.keeps_text() && self.has_other_owners(person)?;
        let obstacle = speaker::obstacle(self.call, person);
        if let Some(why) = obstacle.or(is_replayed.then_some(NotPrivate::KeptForOwners)) {
            briefing.withhold(Part::Profiles, what, why);
            files.clear();
        } else if self.call.dry_run {
            // Whoever asks for a dry run is not that person.
            let count: usize = files.drain(..).map(|facts| facts.len()).sum();
            let reason = "their own turn is told them, and nobody else is shown them";
            briefing.skip(Part::Profiles, format_args!("{what} ({count})"), reason);
        }
        Ok(files)
    }
}

/// `None` without `facts`.
pub fn older_section(facts: &[&Fact]) -> Option<Section> {
    let mut text = String::from("These may bear on this message:");
    add_lines(&mut text, facts);
    (!facts.is_empty()).then(|| Section::block(Part::Profiles, OLDER_TITLE, &text, None))
}

fn add_lines(text: &mut String, lines: impl IntoIterator<Item = impl Display>) {
    for line in lines {
        // A `String` takes every write.
        let _ = write!(text, "\n{line}");
    }
}
