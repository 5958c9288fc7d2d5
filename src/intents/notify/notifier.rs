//! One pass over both intents files: it writes down outcomes, and claims the sends that are due.

use std::sync::Arc;

use jiff::SignedDuration;
use parking_lot::Mutex;

use super::file_pass::{FilePass, PassContext};
use super::in_flight::{ClaimedSend, InFlight, SendOutcome};
use super::marker::{self, SendingMarker};
use crate::disk;
use crate::host::Config;
use crate::intents::settings::Settings;
use crate::intents::store::{IntentEdit, IntentStore, StoreFile};
use crate::util::time::Clock;

pub struct Notifier {
    pub store: Arc<IntentStore>,
    in_flight: Mutex<InFlight>,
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
            in_flight: Mutex::default(),
        }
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
        let mut in_flight = self.in_flight.lock();
        for (token, outcome) in outcomes {
            in_flight.report(&token, outcome);
        }
        let folder = &self.store.folder;
        let context = PassContext {
            folder,
            settings,
            config,
            clock,
            may_claim,
        };
        let mut result = PassResult::default();
        let mut up_to_date = Vec::new();
        for file in StoreFile::BOTH {
            match self.pass_over(file, context, &mut in_flight, &mut result) {
                Ok(()) => up_to_date.push(file),
                Err(error) => {
                    let log = &self.store.log;
                    log.warn_once(format_args!("notifications wait: {error}"));
                }
            }
        }
        in_flight.forget_recorded(&up_to_date);
        result
    }

    /// Takes the lock only if `file` needs a change.
    fn pass_over(
        &self,
        file: StoreFile,
        context: PassContext,
        in_flight: &mut InFlight,
        result: &mut PassResult,
    ) -> disk::Result<()> {
        // An unreadable file needs no timer, because its repair will be noticed as a change.
        let current = self.store.read(file, context.clock)?;
        let mut trial = FilePass::new(context, file, in_flight.clone(), None);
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
        let written = self.write(file, context, in_flight);
        let pass = written.inspect_err(|_| result.pass_again_within(context.first_back_off()))?;
        for warning in pass.warnings {
            self.store.log.warn_once(warning);
        }
        *in_flight = pass.in_flight;
        result.sends.extend(pass.claimed);
        // The next pass finds the retries that this one has set, and whatever it had no room for.
        result.pass_again_within(SignedDuration::ZERO);
        Ok(())
    }

    /// Gives the pass whose changes are on disk.
    fn write<'a>(
        &self,
        file: StoreFile,
        context: PassContext<'a>,
        in_flight: &InFlight,
    ) -> disk::Result<FilePass<'a>> {
        let locked = self.store.lock()?;
        marker::remove_abandoned(&locked);
        let marker = Arc::new(SendingMarker::create(&locked)?);
        locked.change(file, context.clock, |old| {
            let mut pass = FilePass::new(context, file, in_flight.clone(), Some(marker.clone()));
            let new = old.edited(context.clock, |intent| match pass.patch_for(intent) {
                Some(patch) => IntentEdit::Replace(intent.with(&patch)),
                None => IntentEdit::Keep,
            });
            (new, pass)
        })
    }
}
