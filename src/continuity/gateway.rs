//! What this process knows of the gateway in one state folder, and where each of its events goes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::brief::{self, BriefedTurn};
use super::context::ContinuityContext;
use super::conversation::Party;
use super::crash_state::CrashState;
use super::event::{ChatEvent, Details};
use super::hooks_only::HooksOnly;
use super::outside_messages::OutsideMessages;
use super::render::Renderer;
use super::resets::{PendingReset, ResetDedup};
use super::retention::LastSweep;
use super::runs::PluginRuns;
use super::settings::Settings;
use super::state_dir::StateDir;
use super::store::RecordStore;
use crate::briefing::Briefing;
use crate::turn::Context;
use crate::util::event_loop::WouldBlock;
use crate::vault::NoVault;
use crate::vault::checkpoint::Flag;

pub struct Gateway {
    dir: StateDir,
    store: Arc<RecordStore>,
    crash_state: CrashState,
    runs: PluginRuns,
    pub hooks_only: HooksOnly,
    pub outside_messages: OutsideMessages,
    resets: ResetDedup,
    last_sweep: LastSweep,
}

/// An event that has taken effect in memory, and not yet on disk.
pub enum NotedEvent {
    /// A message or the end of a run, with the flag that its turn has picked up.
    Turn(Option<Flag>),
    Reset(PendingReset),
}

impl Gateway {
    pub(super) fn new(dir: StateDir, store: Arc<RecordStore>) -> Self {
        Self {
            crash_state: CrashState::new(dir.clone(), store.clone()),
            runs: PluginRuns::default(),
            hooks_only: HooksOnly::default(),
            outside_messages: OutsideMessages::default(),
            resets: ResetDedup::default(),
            last_sweep: LastSweep::default(),
            dir,
            store,
        }
    }

    pub fn context<'a>(
        &'a self,
        call: Context<'a>,
        settings: &'a Settings,
    ) -> ContinuityContext<'a> {
        ContinuityContext {
            call,
            settings,
            dir: &self.dir,
            store: &self.store,
            crash_state: &self.crash_state,
        }
    }

    /// It has started, or reloaded the plugin. Returns what the operator would be told of the last
    /// one. It waits for the disk.
    pub fn start(&self, context: ContinuityContext, vault: Option<&Path>) -> Briefing {
        let crash = self.crash_state.start(context.clock);
        self.last_sweep.sweep_if_due(context);
        let mut briefing = Briefing::default();
        if let Some(crash) = &crash {
            let renderer = Renderer::new(context.settings, context.clock);
            briefing.add(renderer.crash(crash, &Party::Anyone, &[]));
        }
        if let Some(vault) = vault {
            let flag = Flag::of(vault);
            let recovery = brief::recovery(context, vault, flag.as_ref(), crash.is_some());
            briefing.sections.extend(recovery);
        }
        briefing
    }

    pub(super) fn stop(&self) {
        self.last_sweep.clear();
        self.crash_state.stop();
    }

    /// A run has been given the prompt that `gather_prompt` added to. Call it once.
    pub fn note_prompt(
        &self,
        context: ContinuityContext,
        briefed: BriefedTurn,
        message: Option<&str>,
    ) {
        if context.may_write() {
            self.hooks_only.note_plugin_turn(context.config);
            self.runs.begin(context, briefed, message);
        }
    }

    /// The first step of an event, in memory. `None` if there is nothing to save. `question` is
    /// what recall would search with, should the message get a bootstrap.
    pub fn note(
        &self,
        context: ContinuityContext,
        event: ChatEvent,
        details: &Details,
        question: &str,
    ) -> Result<Option<NotedEvent>, WouldBlock> {
        let hooks = &self.hooks_only;
        let flag = match event {
            ChatEvent::Reset(cause, source) => {
                let counts = context.may_write() && context.turn.attended;
                let pending = counts.then(|| self.resets.note(context, cause, source));
                return Ok(pending.map(NotedEvent::Reset));
            }
            ChatEvent::Delivered => {
                self.outside_messages.note(context, details);
                return Ok(None);
            }
            ChatEvent::RunEnded => self.runs.end(context, details)?,
            _ if !hooks.is_active(context.config, details.has_plugin) => return Ok(None),
            ChatEvent::Received => {
                hooks.received(context, details, question)?;
                None
            }
            ChatEvent::Sent if details.failed => return Ok(None),
            ChatEvent::Sent => hooks.sent(context, details)?,
        };
        let has_work = flag.is_some() || self.crash_state.is_behind() || !self.store.is_saved();
        Ok(has_work.then_some(NotedEvent::Turn(flag)))
    }

    /// The second step, on a worker. Returns once the event has had its whole effect on disk.
    pub fn save(
        &self,
        context: ContinuityContext,
        noted: NotedEvent,
        details: &Details,
        vault: &Result<PathBuf, NoVault>,
    ) {
        match noted {
            NotedEvent::Reset(pending) => pending.save(context, details, vault),
            NotedEvent::Turn(flag) => self.save_turn(context, flag),
        }
    }

    fn save_turn(&self, context: ContinuityContext, flag: Option<Flag>) {
        if let Some(flag) = flag
            && let Err(error) = flag.lower()
        {
            self.store
                .log
                .warn_once(format_args!("cannot clear {error}"));
        }
        self.crash_state.mark_if_behind(context.clock.now);
        self.store.flush();
        if context.may_write() {
            self.last_sweep.sweep_if_due(context);
        }
    }
}
