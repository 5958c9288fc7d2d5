//! What the host's tool hooks and text filters ask of the guard.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Engine, Request, Setup};
use crate::guard::{Check, Folders, Ruling, ToolCall, prompt};
use crate::host::Runtime;
use crate::identity::Kind;
use crate::turn::{Audience, HostFacts, Turn};
use crate::util::event_loop::{self, WouldBlock};
use crate::util::time::Clock;

impl Engine {
    /// The request for a tool call or its result, unless the guard leaves that alone.
    pub fn guarded(&self, setup: Arc<Setup>, facts: HostFacts) -> Option<Request> {
        if !setup.guard.enabled {
            return None;
        }
        let turn = self.turn_of_call(&setup, facts)?;
        (!turn.is_operator()).then(|| Request::of_turn(setup, turn, Clock::system()))
    }

    pub fn check_tool_call(
        &self,
        request: &Request,
        call: &ToolCall,
    ) -> Result<Ruling, WouldBlock> {
        self.guard.arrivals.note_running(&request.turn);
        self.with_check(request, |check| {
            check.rule_on(call, || self.memory_as_text(request, call))
        })
    }

    /// A line of the model's that may attach a file. The host's filters cannot wait for a worker.
    pub fn checked_reply(&self, setup: &Arc<Setup>, trace: Option<&str>, line: String) -> String {
        let mut runs = self.runs.under_trace(trace);
        runs.retain(|run| setup.guard.enabled && !run.turn.is_operator());
        // A subagent shares its parent's trace, and would be refused the copy that was made for
        // that.
        runs.dedup_by(|one, other| {
            one.turn.audience == other.turn.audience && one.turn.authority == other.turn.authority
        });
        runs.into_iter().fold(line, |line, run| {
            let request = Request::of_turn(setup.clone(), run.turn.clone(), Clock::system());
            event_loop::never(|| self.with_check(&request, |check| check.checked_reply(&line)))
        })
    }

    /// The rest of a prompt's line from an `@` on, where Claude Code would open what that names.
    pub fn checked_mentions(
        &self,
        setup: &Arc<Setup>,
        trace: Option<&str>,
        line: String,
    ) -> String {
        let mut runs = self.runs.under_trace(trace);
        runs.retain(|run| {
            setup.guard.enabled && run.turn.runtime == Runtime::ClaudeCli && !run.turn.is_operator()
        });
        runs.into_iter().fold(line, |line, run| {
            let request = Request::of_turn(setup.clone(), run.turn.clone(), Clock::system());
            self.with_check(&request, |check| check.without_mentions(&line))
        })
    }

    /// A passage that the host put before the model, and that may be the owner's alone.
    pub fn checked_passage(&self, setup: &Setup, trace: Option<&str>, passage: String) -> String {
        let runs = self.runs.under_trace(trace);
        let is_guarded = |turn: &Turn| {
            prompt::is_guarded(turn, &setup.config)
                || (turn.runtime.keeps_text()
                    && prompt::is_guarded_for_next_speaker(turn, &setup.config))
        };
        if runs.iter().any(|run| is_guarded(&run.turn)) {
            return prompt::replacement(&passage);
        }
        passage
    }

    pub fn with_check<T>(&self, request: &Request, work: impl FnOnce(&Check) -> T) -> T {
        work(&Check {
            call: request.context(),
            guard: &self.guard,
            settings: &request.setup.guard,
            profiles: &self.profiles.store,
            profile_settings: &request.setup.profiles,
            recall_settings: &request.setup.recall,
            run: &self.guard.run_state(request.turn.run_id.as_deref()),
            folders: &|| folders(request),
            shares: &|| request.shares(),
        })
    }

    /// `None` where nothing shows that anybody but the operator is calling.
    fn turn_of_call(&self, setup: &Setup, facts: HostFacts) -> Option<Turn> {
        let config = &setup.config;
        if let Some(run) = facts.run_id.as_deref().and_then(|id| self.runs.by_id(id)) {
            return Some(run.turn.clone());
        }
        let latest = facts
            .session_key
            .as_deref()
            .and_then(|key| self.runs.latest(key));
        let running = latest.filter(|run| !run.has_ended() && facts.run_id.is_none());
        match (&facts.sender_id, &facts.run_id) {
            (Some(_), _) => Some(Turn::new(&facts, config)),
            (None, Some(_)) => config.plugin_sees_runs().then(|| Turn::new(&facts, config)),
            // `/tools/invoke`, whose caller is not named.
            (None, None) if config.household.has_guests => Some(Turn::new(
                &HostFacts {
                    chose_key: true,
                    ..facts
                },
                config,
            )),
            // That, or a chat command that a skill hands straight to a tool.
            (None, None) => running.map(|run| run.turn.clone()).or_else(|| {
                let origin = self.runs.origin_of_trace(facts.trace.as_deref()?);
                origin
                    .is_some()
                    .then(|| Turn::new(&HostFacts { origin, ..facts }, config))
            }),
        }
    }

    /// `text` names files that were sent to a chat, or made for its run.
    pub fn note_media(&self, setup: &Setup, facts: HostFacts, text: &str) {
        let audience = self
            .turn_of_call(setup, facts)
            .map_or(Audience::Operator, |turn| turn.audience);
        self.guard.media.note(text, &audience);
    }
}

/// Every agent's, since one agent's tools can reach another's files.
fn folders(request: &Request) -> Folders {
    let Setup {
        profiles,
        recall,
        intents,
        ..
    } = &*request.setup;
    let workspaces = request.workspaces();
    let profile_folders = |workspace: &PathBuf| {
        [Kind::Person, Kind::Room].map(|kind| profiles.folder(kind).under(workspace))
    };
    Folders {
        profiles: workspaces.iter().flat_map(profile_folders).collect(),
        notes: workspaces
            .iter()
            .flat_map(|workspace| recall.folders_of(workspace))
            .chain(request.own_note_folders())
            .collect(),
        intents: intents.folder.clone(),
        transcripts: (request.turn.runtime == Runtime::ClaudeCli)
            .then(|| request.setup.config.claude.projects()),
        workspaces,
    }
}
