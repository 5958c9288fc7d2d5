//! One event from the host, with its settings, its turn and its time.

use std::path::PathBuf;
use std::sync::Arc;

use super::setup::Setup;
use crate::turn::{Context, GATEWAY_CLIENT, HostFacts, Turn};
use crate::util::time::Clock;

/// It can move to a worker.
#[derive(Clone)]
pub struct Request {
    pub setup: Arc<Setup>,
    pub turn: Turn,
    pub clock: Clock,
    /// What was said, where the event has it.
    pub message: Option<String>,
    pub dry_run: bool,
}

impl Request {
    pub fn new(setup: Arc<Setup>, facts: &HostFacts, clock: Clock) -> Self {
        let turn = Turn::new(facts, &setup.config);
        Self::of_turn(setup, turn, clock)
    }

    /// A dry run of the operator's turn with `agent`, now.
    pub fn operators_dry_run(setup: Arc<Setup>, agent: &str) -> Self {
        let facts = HostFacts {
            session_key: Some(format!("agent:{agent}:main")),
            channel: Some(GATEWAY_CLIENT.to_owned()),
            ..HostFacts::default()
        };
        Self {
            dry_run: true,
            ..Self::new(setup, &facts, Clock::system())
        }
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
    pub(super) fn workspaces(&self) -> Vec<PathBuf> {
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
