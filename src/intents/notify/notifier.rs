//! One pass over both intents files: it writes down outcomes and missed deadlines, and claims the
//! sends that are due.

use std::sync::{Arc, Weak};

use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;

use super::file_pass::{FilePass, PassContext};
use super::firing_write::{Matcher, Unwritten};
use super::in_flight::{ClaimedSend, SendOutcome};
use super::marker::{self, SendingMarker};
use crate::disk;
use crate::host::Config;
use crate::intents::event_access::EventAccess;
use crate::intents::firing::{FiringRules, Occurrence, Reaction};
use crate::intents::intent::Intent;
use crate::intents::settings::Settings;
use crate::intents::store::{IntentEdit, IntentStore, StoreFile};
use crate::util::time::Clock;

/// A timer does not count the time that a machine sleeps, so a far deadline is looked at anew.
const LONGEST_WAIT: SignedDuration = SignedDuration::from_mins(1);

pub struct Notifier {
    pub store: Arc<IntentStore>,
    unwritten: Mutex<Unwritten>,
    running_since: Mutex<Weak<Timestamp>>,
}

/// While one exists, events claim their own sends, and its holder must come for them with a pass.
/// That includes one pass after it is dropped.
pub struct SenderPresence {
    _since: Arc<Timestamp>,
}

/// What one pass gives the sender.
#[derive(Default)]
pub struct PassResult {
    pub sends: Vec<ClaimedSend>,
    /// How long until the next pass is due, if no report or change comes first.
    pub wait: Option<SignedDuration>,
}

impl PassResult {
    fn pass_again_within(&mut self, wait: SignedDuration) {
        self.wait = Some(self.wait.map_or(wait, |earlier| earlier.min(wait)));
    }
}

impl Notifier {
    pub fn new(store: Arc<IntentStore>) -> Self {
        Self {
            store,
            unwritten: Mutex::default(),
            running_since: Mutex::default(),
        }
    }

    pub fn announce_sender(&self, now: Timestamp) -> SenderPresence {
        let mut known = self.running_since.lock();
        let since = known.upgrade().unwrap_or_else(|| Arc::new(now));
        *known = Arc::downgrade(&since);
        SenderPresence { _since: since }
    }

    pub fn rules<'a>(
        &'a self,
        settings: &'a Settings,
        config: &'a Config,
        clock: &'a Clock,
    ) -> FiringRules<'a> {
        FiringRules {
            access: EventAccess {
                store: &self.store,
                settings,
                config,
            },
            clock,
            running_since: self.running_since.lock().upgrade().as_deref().copied(),
        }
    }

    /// Gives the id of each intent that `matching` finds, and how it has reacted to the event.
    pub fn take_event(
        &self,
        settings: &Settings,
        config: &Config,
        clock: &Clock,
        occurrence: &Occurrence,
        matching: Matcher,
    ) -> disk::Result<Vec<(String, Reaction)>> {
        let mut unwritten = self.unwritten.lock();
        // Asked only now, so that a sender which is still there has its last pass to come.
        let rules = self.rules(settings, config, clock);
        unwritten.take_event(&rules, occurrence, matching)
    }

    /// Settles a send that `result` gave. The pass that this asks for writes it down.
    pub fn report(&self, token: &str, outcome: SendOutcome, result: &mut PassResult) {
        self.unwritten.lock().in_flight.report(token, outcome);
        result.pass_again_within(SignedDuration::ZERO);
    }

    /// Writes down the `outcomes` of earlier sends, each under its token. If `may_claim`, it also
    /// claims those that are due.
    pub fn pass(
        &self,
        settings: &Settings,
        config: &Config,
        clock: &Clock,
        outcomes: Vec<(String, SendOutcome)>,
        may_claim: bool,
    ) -> PassResult {
        // The watch tells of our own write before that has ended. Reading now would parse it all
        // again, on a second core.
        self.store.wait_for_writer();
        let mut unwritten = self.unwritten.lock();
        let mut result = PassResult::default();
        if may_claim && outcomes.is_empty() && !unwritten.ready.is_empty() {
            // What an event has claimed leaves first.
            result.pass_again_within(SignedDuration::ZERO);
        } else {
            for (token, outcome) in outcomes {
                unwritten.in_flight.report(&token, outcome);
            }
            let rules = self.rules(settings, config, clock);
            self.pass_over_both(&rules, may_claim, &mut unwritten, &mut result);
        }
        result.sends = std::mem::take(&mut unwritten.ready);
        result
    }

    fn pass_over_both(
        &self,
        rules: &FiringRules,
        may_claim: bool,
        unwritten: &mut Unwritten,
        result: &mut PassResult,
    ) {
        let warn = |error| {
            let log = &self.store.log;
            log.warn_once(format_args!("notifications wait: {error}"));
        };
        let context = PassContext {
            may_claim,
            ..PassContext::new(rules)
        };
        if let Err(error) = self.follow_schedules(rules, context, unwritten, result) {
            warn(error);
        }
        let mut up_to_date = Vec::new();
        for file in StoreFile::BOTH {
            match self.pass_over(file, rules, context, unwritten, result) {
                Ok(()) => up_to_date.push(file),
                Err(error) => warn(error),
            }
        }
        unwritten.in_flight.forget_recorded(&up_to_date);
    }

    /// Writes what time alone has changed, and asks for a pass when it next will.
    fn follow_schedules(
        &self,
        rules: &FiringRules,
        context: PassContext,
        unwritten: &mut Unwritten,
        result: &mut PassResult,
    ) -> disk::Result<()> {
        let pending = self.store.read(StoreFile::Pending, rules.clock)?;
        let pause = unwritten.held_back.pause().filter(|_| context.may_claim);
        let has_counts = pause.is_none() && !unwritten.held_back.is_empty();
        let is_due = context.may_claim && pending.intents().any(|intent| rules.is_due(intent));
        if has_counts || is_due {
            let written = unwritten.catch_up(rules);
            written.inspect_err(|_| result.pass_again_within(context.first_back_off()))?;
            result.pass_again_within(SignedDuration::ZERO);
            return Ok(());
        }
        // This is built now, so that the next event need not wait for it.
        pending.waiting();
        if let Some(pause) = pause.and_then(|pause| pause.try_into().ok()) {
            result.pass_again_within(pause);
        }
        if let Some(deadline) = pending.intents().filter_map(Intent::open_deadline).min() {
            let wait = deadline.duration_since(rules.clock.now);
            result.pass_again_within(wait.clamp(SignedDuration::ZERO, LONGEST_WAIT));
        }
        Ok(())
    }

    /// Takes the lock only if `file` needs a change.
    fn pass_over(
        &self,
        file: StoreFile,
        rules: &FiringRules,
        context: PassContext,
        unwritten: &mut Unwritten,
        result: &mut PassResult,
    ) -> disk::Result<()> {
        // An unreadable file needs no timer, because its repair will be noticed as a change.
        let current = self.store.read(file, context.clock)?;
        let mut trial = FilePass::new(context, file, unwritten.in_flight.clone(), None);
        if current
            .intents()
            .all(|intent| trial.patch_for(intent).is_none())
        {
            for delay in current
                .intents()
                .filter_map(|intent| context.retry_delay(intent))
            {
                result.pass_again_within(delay);
            }
            return Ok(());
        }
        let written = self.write(file, context, unwritten);
        let pass = written.inspect_err(|_| result.pass_again_within(context.first_back_off()))?;
        unwritten.keep(pass, rules);
        // The next pass finds the retries that this one has set, and whatever it had no room for.
        result.pass_again_within(SignedDuration::ZERO);
        Ok(())
    }

    /// Gives the pass whose changes are on disk.
    fn write<'a>(
        &self,
        file: StoreFile,
        context: PassContext<'a>,
        unwritten: &Unwritten,
    ) -> disk::Result<FilePass<'a>> {
        let locked = self.store.lock()?;
        marker::remove_abandoned(&locked);
        let marker = Arc::new(SendingMarker::create(&locked)?);
        locked.change(file, context.clock, |old| {
            let in_flight = unwritten.in_flight.clone();
            let mut pass = FilePass::new(context, file, in_flight, Some(marker.clone()));
            let new = old.edited(context.clock, |intent| match pass.patch_for(intent) {
                Some(patch) => IntentEdit::Replace(intent.with(&patch)),
                None => IntentEdit::Keep,
            });
            (new, pass)
        })
    }
}
