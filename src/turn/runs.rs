//! The runs that the host has begun. It tells each hook only part of a run's facts, and tells a
//! subagent's hooks nothing of who started it, so they are kept here and lent.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use super::audience::{Audience, Authority, Doubt, Origin};
use super::host_facts::{HostFacts, given};
use super::resolved::Turn;
use crate::host::Config;
use crate::host::session_key::{SessionKey, Shape};
use crate::util::recent::Recent;

/// Where the host saves memories before it compacts, and reviews a conversation for skills.
const HOUSEKEEPING: Shape = Shape::Other {
    namespace: "internal-session-effects",
};

/// Every `trigger` and every kind of provenance that the host gives a run.
const TRIGGERS: [&str; 6] = ["user", "heartbeat", "cron", "memory", "manual", "overflow"];
const PROVENANCES: [&str; 3] = ["external_user", "inter_session", "internal_system"];

const MAX_OPEN: usize = 64;

pub struct Run {
    pub facts: HostFacts,
    pub turn: Turn,
    has_ended: AtomicBool,
}

#[derive(Default)]
pub struct Runs(Mutex<RunTables>);

#[derive(Default)]
struct RunTables {
    by_id: Recent<String, Arc<Run>>,
    /// The latest run of each session. The host runs one at a time there.
    by_session: Recent<String, Arc<Run>>,
    by_trace: Recent<String, Trace>,
    /// The runs that have not been seen to end.
    open: Vec<Arc<Run>>,
    /// What each subagent's session inherits.
    by_child: Recent<String, Origin>,
    /// Whether this process has served anybody but the operator.
    has_served_others: bool,
}

struct Trace {
    /// What its latest message or run passes on.
    origin: Origin,
    latest: Arc<Run>,
}

impl Run {
    /// Whether it saves a conversation to the owner's notes, or makes skills for everybody from it.
    pub fn is_housekeeping(&self) -> bool {
        given(&self.facts.trigger) == Some("memory") || self.facts.is_skill_review()
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended.load(Ordering::Relaxed)
    }

    fn passes_on(&self) -> Origin {
        match &self.facts.origin {
            Some(origin) if self.turn.is_side_run => origin.clone(),
            _ => self.turn.as_origin(),
        }
    }
}

impl Runs {
    /// A message has come in. The host may run its housekeeping before the message's own run.
    pub fn note_message(&self, facts: &HostFacts, turn: &Turn) {
        // It stands for its run, of which the host may tell us nothing.
        let run = Run {
            facts: facts.clone(),
            turn: turn.clone(),
            has_ended: AtomicBool::new(false),
        };
        self.0.lock().note_trace(Arc::new(run));
    }

    /// Works out a run's turn, each time that the host tells more of it.
    pub fn begin(&self, mut facts: HostFacts, config: &Config) -> Arc<Run> {
        let mut known = self.0.lock();
        facts.origin = known.origin(&facts);
        // Only the first hook of a run is told its job, which a named session's key does not hold.
        let begun = given(&facts.run_id).and_then(|id| known.by_id.get(id));
        facts.delivery = facts.delivery.or_else(|| begun?.facts.delivery.clone());
        let run = Arc::new(Run {
            turn: Turn::new(&facts, config),
            facts,
            has_ended: AtomicBool::new(false),
        });
        known.note_trace(run.clone());
        known
            .open
            .retain(|other| !other.has_ended() && other.turn.key != run.turn.key);
        if known.open.len() == MAX_OPEN {
            known.open.remove(0);
        }
        known.open.push(run.clone());
        if let Some(id) = &run.facts.run_id {
            known.by_id.insert(id.clone(), run.clone());
        }
        known.by_session.insert(run.turn.key.clone(), run.clone());
        run
    }

    /// The latest run in the session `parent` has started a subagent in the session `child`.
    pub fn note_subagent(&self, parent: &str, child: &str) {
        let mut known = self.0.lock();
        let origin = known.by_session.get(parent).map(|run| run.passes_on());
        // The child's own trace is surer, if it has begun: the parent's session may have moved on.
        let traced = known
            .by_session
            .get(child)
            .and_then(|run| run.facts.origin.clone());
        if let Some(origin) = traced.or(origin) {
            known.by_child.insert(child.to_owned(), origin);
        }
    }

    pub fn end(&self, id: &str) -> Option<Arc<Run>> {
        self.by_id(id)
            .inspect(|run| run.has_ended.store(true, Ordering::Relaxed))
    }

    /// The runs that may be talking to the model under `trace`. For one that is not known, that is
    /// every run that has not ended.
    pub fn under_trace(&self, trace: Option<&str>) -> Vec<Arc<Run>> {
        let known = &mut *self.0.lock();
        let open = known.open.iter().filter(|run| !run.has_ended()).cloned();
        let Some(traced) = trace.and_then(|trace| known.by_trace.get(trace)) else {
            return open.collect();
        };
        // The host does not say when its housekeeping ends.
        let open = open.filter(|run| run.facts.trace.as_deref() == trace && !run.is_housekeeping());
        let open: Vec<_> = open.collect();
        if open.is_empty() {
            vec![traced.latest.clone()]
        } else {
            open
        }
    }

    pub fn origin_of_trace(&self, trace: &str) -> Option<Origin> {
        Some(self.0.lock().by_trace.get(trace)?.origin.clone())
    }

    pub fn by_id(&self, id: &str) -> Option<Arc<Run>> {
        self.0.lock().by_id.get(id).cloned()
    }

    pub fn latest(&self, session_key: &str) -> Option<Arc<Run>> {
        self.0.lock().by_session.get(session_key).cloned()
    }

    /// The facts by which to judge a call of one of our own tools, whose context does not say
    /// whether the run is a heartbeat, a cron job or another session's message, nor where it
    /// delivers. `origin` is its context's `conversationReadOrigin`.
    pub fn of_tool_call(&self, tool: HostFacts, origin: Option<&str>) -> HostFacts {
        let is_owner = tool.sender_is_owner == Some(true);
        if given(&tool.sender_id).is_some() {
            return tool;
        }
        // `/tools/invoke` belongs to no run, and its answer goes to the caller whatever channel it
        // names.
        if origin.map_or(is_owner && tool.channel.is_none(), |origin| {
            origin == "direct-operator"
        }) {
            return HostFacts {
                channel: tool.channel.filter(|_| !is_owner),
                chose_key: !is_owner,
                ..tool
            };
        }
        let is_this_run = |run: &HostFacts| {
            given(&run.sender_id).is_none()
                && (run.channel.is_none() || run.channel == tool.channel)
        };
        let run = tool.session_key.as_deref().and_then(|key| self.latest(key));
        run.map(|run| run.facts.clone())
            .filter(is_this_run)
            .unwrap_or(tool)
    }
}

fn is_familiar(facts: &HostFacts) -> bool {
    given(&facts.trigger).is_none_or(|trigger| TRIGGERS.contains(&trigger))
        && given(&facts.provenance).is_none_or(|kind| PROVENANCES.contains(&kind))
}

impl RunTables {
    fn note_trace(&mut self, latest: Arc<Run>) {
        let origin = latest.passes_on();
        self.has_served_others |= origin.audience != Audience::Operator;
        if let Some(trace) = latest.facts.trace.clone() {
            self.by_trace.insert(trace, Trace { origin, latest });
        }
    }

    /// A review comes later, under no trace, with the sender and the chat of the run that it
    /// reviews.
    fn reviewed_by(&mut self, review: &HostFacts) -> Option<Arc<Run>> {
        let key = self.by_session.latest(|_, run| {
            let own = &run.facts;
            !run.turn.is_side_run
                && !own.is_skill_review()
                && (&own.channel, &own.sender_id, &own.chat_id)
                    == (&review.channel, &review.sender_id, &review.chat_id)
        });
        let key = key?.clone();
        self.by_session.get(&key).cloned()
    }

    /// What a run inherits. A timer keeps the trace under which it was set, so a schedule's trace
    /// says nothing.
    fn origin(&mut self, facts: &HostFacts) -> Option<Origin> {
        let key = given(&facts.session_key)?;
        let shape = SessionKey::parse(key).map(|key| key.shape);
        // A new kind of run may deliver its reply anywhere, whatever sender and key it has.
        if !is_familiar(facts) {
            return Some(Origin {
                audience: Audience::Unknown(Doubt::Unfamiliar),
                authority: Authority::Nobody,
                key: key.to_owned(),
            });
        }
        if facts.is_skill_review() {
            return self.reviewed_by(facts).map(|run| run.passes_on());
        }
        if given(&facts.sender_id).is_some() || facts.is_scheduled(shape) {
            return None;
        }
        if let Some(origin) = self.by_child.get(key) {
            return Some(origin.clone());
        }
        if let Some(source) = given(&facts.source_key).and_then(|key| self.by_session.get(key)) {
            return Some(source.passes_on());
        }
        if let Some(begun) = given(&facts.run_id).and_then(|id| self.by_id.get(id)) {
            return begun.facts.origin.clone();
        }
        if let Some(trace) = given(&facts.trace).and_then(|trace| self.by_trace.get(trace)) {
            return Some(trace.origin.clone());
        }
        // Housekeeping follows a run of this very process.
        (shape == Some(HOUSEKEEPING) && !self.has_served_others).then(|| Origin {
            audience: Audience::Operator,
            authority: Authority::Owner,
            key: String::new(),
        })
    }
}
