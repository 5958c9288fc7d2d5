//! A whole turn as the host would run it, with nothing written or used up.

use std::sync::Arc;

use super::{Draft, Engine, Request, Setup};
use crate::briefing::Briefing;
use crate::disk::patiently;
use crate::log::Part;
use crate::time::Clock;
use crate::turn::{Facts, Turn};

impl Engine {
    /// The bootstrap files and the prompt for a turn in which `message` is said.
    pub fn rehearse(&self, setup: Arc<Setup>, facts: &Facts, message: &str) -> (Turn, Briefing) {
        let request = |facts| Request {
            dry_run: true,
            message: Some(message.to_owned()),
            ..Request::new(setup.clone(), facts, Clock::system())
        };
        // The host's bootstrap event has the key, and no sender.
        let keyed = Facts { session_key: facts.session_key.clone(), ..Facts::default() };
        let (bootstrap, request) = (request(&keyed), request(facts));
        let mut briefing = Briefing::default();
        if setup.config.hooks_fire() {
            briefing.append(patiently(|pace| self.profile_files(&bootstrap, &[], pace)));
            briefing.append(patiently(|pace| self.continuity_files(&bootstrap, true, pace)));
        }
        let mut prompt = patiently(|pace| self.prompt(&request, &mut Draft::default(), pace));
        if let Some(block) = setup.config.plugin_blocks().next() {
            briefing.skip(Part::Core, "all that the plugin adds", block);
            prompt
                .sections
                .drain(..)
                .for_each(|section| briefing.skip(section.part, section.title, "only the plugin can add it"));
        }
        briefing.append(prompt);
        (request.turn, briefing)
    }
}
