//! What the plugin learns of a sender on a message's way to its run.

use super::{Engine, Request, Setup};
use crate::host::channel;
use crate::turn::HostFacts;
use crate::util::event_loop::WouldBlock;

const NO_LONGER_OWNER: &str = "Your rights on this gateway have changed. Please send that again.";

impl Engine {
    pub fn heard_in_turn(&self, request: &Request) -> Result<(), WouldBlock> {
        let turn = &request.turn;
        let speaker = turn.speaker.as_ref().filter(|_| turn.attended);
        if speaker.is_some_and(|who| channel::SENDS_NO_RECEIVED.contains(&who.channel())) {
            self.heard(request)?;
        }
        Ok(())
    }

    /// A command makes no profile and joins no roster, but its sender is worth listing.
    pub fn heard_command(&self, request: &Request) -> Result<(), WouldBlock> {
        self.profiles
            .note_unknown(request.context(), &request.setup.profiles)
    }

    pub fn note_standing(&self, setup: &Setup, facts: &HostFacts) {
        let config = &setup.config;
        if let Some(sender) = facts.sender() {
            let is_linked =
                facts.sender_is_owner == Some(true) && !config.household.is_owner(&sender);
            config.observed.note_administrator(sender, is_linked);
        }
    }

    /// A message can wait in a queue while its sender is demoted, and a restricted session's
    /// messages pass no hook that could tell of it.
    pub fn confirm_standing(&self, run_id: &str, sender_is_owner: bool) -> Option<&'static str> {
        let run = self.runs.by_id(run_id).filter(|_| !sender_is_owner)?;
        let administrator = run.turn.administrator.clone()?;
        self.setups
            .observed()
            .note_administrator(administrator, false);
        self.end_run(run_id, false);
        Some(NO_LONGER_OWNER)
    }
}
