//! Writes what events and deadlines make of `pending.json`. The notifications that this makes due
//! are claimed in the same write, so a firing costs one write before it leaves.

use std::sync::Arc;

use foldhash::HashSet;

use super::file_pass::{FilePass, PassContext};
use super::held_back::HeldBack;
use super::in_flight::{ClaimedSend, InFlight};
use super::marker::SendingMarker;
use crate::disk;
use crate::intents::firing::{FiringRules, Occurrence, Reaction};
use crate::intents::intent::Intent;
use crate::intents::store::{IntentEdit, IntentFile, StoreFile};

/// Finds the intents that an event concerns.
pub type Matcher<'a> = &'a dyn Fn(&IntentFile) -> Vec<&Intent>;

/// What this process knows of a store beyond its files.
#[derive(Default)]
pub struct Unwritten {
    pub in_flight: InFlight,
    /// Claimed sends that the sender has yet to be given.
    pub ready: Vec<ClaimedSend>,
    pub held_back: HeldBack,
}

impl Unwritten {
    /// Gives the id of each intent that `matching` finds, and how it has reacted to the event.
    pub fn take_event(
        &mut self,
        rules: &FiringRules,
        occurrence: &Occurrence,
        matching: Matcher,
    ) -> disk::Result<Vec<(String, Reaction)>> {
        let read = || rules.access.store.read(StoreFile::Pending, rules.clock);
        // An event that comes after a deadline must not undo the miss.
        let is_due = |intent: &&Intent| rules.is_due(intent);
        if matching(&*read()?).iter().any(is_due) {
            self.catch_up(rules)?;
        }
        let pending = read()?;
        let react = |intent: &Intent| (intent.id.clone(), rules.reaction(intent, &pending));
        let reactions: Vec<_> = matching(&pending).into_iter().map(react).collect();
        // Only a sender would write such counts down later.
        let may_count_later = rules.running_since.is_some() && self.held_back.pause().is_some();
        let needs_write = |(_, reaction): &(_, Reaction)| match reaction {
            Reaction::Ignore(_) => false,
            Reaction::HoldBack(_) => !may_count_later,
            Reaction::Fire | Reaction::MeetDeadline => true,
        };
        if reactions.iter().any(needs_write) {
            return self.write(rules, Some((occurrence, matching)));
        }
        for (id, _) in reactions.iter().filter(|(_, one)| is_held_back(*one)) {
            self.held_back.add(id);
        }
        Ok(reactions)
    }

    /// Writes down the deadlines that have passed, and the counts that are still in memory.
    pub fn catch_up(&mut self, rules: &FiringRules) -> disk::Result<()> {
        self.write(rules, None).map(drop)
    }

    fn write(
        &mut self,
        rules: &FiringRules,
        event: Option<(&Occurrence, Matcher)>,
    ) -> disk::Result<Vec<(String, Reaction)>> {
        let store = rules.access.store;
        let clock = rules.clock;
        let context = PassContext::new(rules);
        let locked = store.lock()?;
        let marker = context.may_claim.then(|| SendingMarker::create(&locked));
        let marker = marker.transpose()?.map(Arc::new);
        let (pass, reactions) = locked.change(StoreFile::Pending, clock, |old| {
            let in_flight = self.in_flight.clone();
            let mut pass = FilePass::new(context, StoreFile::Pending, in_flight, marker.clone());
            let matched = event.iter().flat_map(|(_, matching)| matching(old));
            let matched: HashSet<_> = matched.map(std::ptr::from_ref).collect();
            let mut reactions = Vec::new();
            let new = old.edited(clock, |intent| {
                let uncounted = self.held_back.of(&intent.id);
                let is_matched = matched.contains(&std::ptr::from_ref(intent));
                let edit = match event {
                    Some((occurrence, _)) if is_matched => {
                        let reaction = rules.reaction(intent, old);
                        reactions.push((intent.id.clone(), reaction));
                        rules.edit(intent, reaction, occurrence, uncounted)
                    }
                    _ => rules.edit_unasked(intent, old, uncounted),
                };
                with_claims(edit, &mut pass)
            });
            (new, (pass, reactions))
        })?;
        let has_counted = reactions.iter().any(|(_, one)| is_held_back(*one));
        self.held_back.note_written(has_counted);
        self.keep(pass, rules);
        Ok(reactions)
    }

    /// Takes over the results of a pass whose changes are on disk.
    pub fn keep(&mut self, pass: FilePass, rules: &FiringRules) {
        for warning in pass.warnings {
            rules.access.store.log.warn_once(warning);
        }
        self.in_flight = pass.in_flight;
        self.ready.extend(pass.claimed);
    }
}

fn is_held_back(reaction: Reaction) -> bool {
    matches!(reaction, Reaction::HoldBack(_))
}

fn with_claims(edit: IntentEdit, pass: &mut FilePass) -> IntentEdit {
    match edit {
        IntentEdit::Replace(record) => IntentEdit::Replace(pass.advance(record)),
        IntentEdit::ReplaceAndAdd(record, firing) => {
            IntentEdit::ReplaceAndAdd(record, pass.advance(firing))
        }
        IntentEdit::Keep | IntentEdit::Remove => edit,
    }
}
