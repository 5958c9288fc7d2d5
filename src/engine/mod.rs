//! Owns the parts and their caches, with one method for each thing that the host asks.

mod continuity;
mod dry_run;
mod guard;
mod intents;
mod memory;
mod people;
mod runs;
mod setup;

use std::path::PathBuf;
use std::sync::Arc;

pub use self::continuity::Errand;
pub use self::runs::{Admission, Gate, Turnaway};
pub use self::setup::Setup;
use self::setup::Setups;
use crate::briefing::Briefing;
use crate::continuity::{Carrier, Continuity};
use crate::disk;
use crate::guard::Guard;
use crate::intents::Intents;
use crate::profiles::{Present, Profiles};
use crate::turn::{Context, Facts, Runs, Turn};
use crate::util::event_loop::WouldBlock;
use crate::util::log::Log;
use crate::util::time::Clock;

pub struct Engine {
    pub log: Log,
    pub profiles: Profiles,
    pub continuity: Continuity,
    pub intents: Intents,
    pub guard: Guard,
    pub runs: Runs,
    setups: Setups,
}

/// One event from the host, worked out. It can move to a worker.
pub struct Request {
    pub setup: Arc<Setup>,
    pub turn: Turn,
    pub clock: Clock,
    /// What was said, where the event has it.
    pub message: Option<String>,
    pub dry_run: bool,
}

impl Request {
    pub fn new(setup: Arc<Setup>, facts: &Facts, clock: Clock) -> Self {
        let turn = Turn::new(facts, &setup.config);
        Self::of_turn(setup, turn, clock)
    }

    pub fn of_turn(setup: Arc<Setup>, turn: Turn, clock: Clock) -> Self {
        Self {
            turn,
            setup,
            clock,
            message: None,
            dry_run: false,
        }
    }

    /// Every agent's workspace, and the turn's own.
    fn workspaces(&self) -> Vec<PathBuf> {
        let config = &self.setup.config;
        let agents = config.agent_ids();
        let mut workspaces: Vec<_> = agents.iter().map(|agent| config.workspace(agent)).collect();
        if !workspaces.contains(&self.turn.workspace) {
            workspaces.push(self.turn.workspace.clone());
        }
        workspaces
    }

    pub fn context(&self) -> Context<'_> {
        Context {
            turn: &self.turn,
            config: &self.setup.config,
            clock: &self.clock,
            dry_run: self.dry_run,
        }
    }
}

impl Engine {
    /// A one-shot command passes `watch: false`.
    pub fn new(watch: bool) -> Self {
        let log = Log::default();
        Self {
            profiles: Profiles::new(&log, watch),
            continuity: Continuity::new(&log, watch),
            intents: Intents::new(&log),
            guard: Guard::new(&log, watch),
            runs: Runs::default(),
            setups: Setups::default(),
            log,
        }
    }

    pub fn setup(&self, config: Option<&str>) -> disk::Result<Arc<Setup>> {
        self.setups.get(config, &self.log)
    }

    /// The `profile-injector` hook's `agent:bootstrap`.
    pub fn profile_files(
        &self,
        request: &Request,
        present: &[Present],
    ) -> Result<Briefing, WouldBlock> {
        let mut briefing = Briefing::default();
        self.profiles.bootstrap(
            request.context(),
            &request.setup.profiles,
            present,
            &mut briefing,
        )?;
        Ok(self.logged(briefing))
    }

    /// The `profile-injector` hook's `message:received` and `command:new`.
    pub fn heard(&self, request: &Request) -> Result<(), WouldBlock> {
        self.profiles
            .heard(request.context(), &request.setup.profiles)
    }

    /// The plugin's `before_prompt_build`. Each part adds its sections; one that is `WouldBlock` is
    /// asked again on a worker, and those before it are not.
    pub fn prompt(&self, request: &Request, draft: &mut Draft) -> Result<Briefing, WouldBlock> {
        let call = request.context();
        let setup = &request.setup;
        if request.turn.is_side_run {
            return Ok(Briefing::default());
        }
        let parts: [Offer; 3] = [
            &|briefing| self.profiles.prompt(call, &setup.profiles, briefing),
            &|briefing| self.continuity_sections(request, Carrier::Prompt, briefing),
            &|briefing| self.intents.prompt(call, &setup.intents, briefing),
        ];
        for offer in &parts[draft.parts_done..] {
            let mut own = Briefing::default();
            offer(&mut own)?;
            draft.briefing.append(own);
            draft.parts_done += 1;
        }
        Ok(self.logged(std::mem::take(&mut draft.briefing)))
    }

    /// Withholding is never silent.
    fn logged(&self, briefing: Briefing) -> Briefing {
        for omission in briefing.omissions.iter().filter(|omission| omission.logged) {
            self.log
                .of(omission.part)
                .left_out(&omission.what, &omission.reason);
        }
        briefing
    }
}

type Offer<'a> = &'a dyn Fn(&mut Briefing) -> Result<(), WouldBlock>;

/// A prompt's briefing while it is being put together.
#[derive(Default)]
pub struct Draft {
    briefing: Briefing,
    parts_done: usize,
}
