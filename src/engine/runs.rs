//! Follows each message to its run, and decides whether it gets one.

use std::sync::Arc;

use super::{Engine, Request, Setup};
use crate::briefing::Briefing;
use crate::guard::arrivals::TurnedAway;
use crate::guard::notices::Notice;
use crate::guard::prompt;
use crate::history::Hook;
use crate::host::Runtime;
use crate::turn::{Authority, HostFacts, Run};
use crate::util::event_loop::WouldBlock;
use crate::util::log::Part;
use crate::util::time::Clock;

const WHOLE_TURN: &str = "the whole turn";
const STILL_BUSY: &str =
    "I am still busy with somebody else's request. Please ask me again in a while.";

pub enum Admission {
    Now,
    /// Another sender's run has the session.
    Later,
    Never(Turnaway),
}

pub enum Gate {
    Open,
    /// It is open, to a run whose calls will be checked.
    Guarded(Arc<Request>),
    Closed(Turnaway),
}

/// An answer in place of the model's.
pub struct Turnaway {
    pub reply: &'static str,
    pub notice: Option<Notice>,
}

impl Turnaway {
    fn saying(reply: &'static str) -> Self {
        Self {
            reply,
            notice: None,
        }
    }
}

impl Engine {
    /// A message has come in.
    pub fn note_message(&self, setup: Arc<Setup>, facts: &HostFacts) -> Request {
        let request = Request::new(setup, facts, Clock::system());
        self.runs.note_message(facts, &request.turn);
        self.note_speaker(&request);
        request
    }

    /// Whether that message goes on. Ask again while it is `Later`, at last with `is_overdue`.
    pub fn admit(
        &self,
        request: &Request,
        message: &str,
        is_overdue: bool,
    ) -> Result<Admission, WouldBlock> {
        let config = &request.setup.config;
        if !config.guard_is_on() || !config.plugin_sees_runs() || is_our_command(message) {
            return Ok(Admission::Now);
        }
        if let Some(why) = TurnedAway::of(&request.turn, config) {
            return Ok(Admission::Never(self.turn_away(request, why)));
        }
        if prompt::is_guarded(&request.turn, config) {
            let runtime = config.runtime(&request.turn.agent);
            if let Some(turnaway) = self.refusal_of_runtime(request, runtime)? {
                return Ok(Admission::Never(turnaway));
            }
            if let Some(reply) = self.with_check(request, |it| it.refusal_of_message(message))? {
                return Ok(Admission::Never(self.refuse_message(request, reply)));
            }
        }
        Ok(if self.guard.arrivals.admit(&request.turn, message) {
            Admission::Now
        } else if is_overdue {
            Admission::Never(Turnaway::saying(STILL_BUSY))
        } else {
            Admission::Later
        })
    }

    /// The host is setting up a run for `prompt`. It tells more of the run at each step.
    pub fn begin_run(&self, setup: &Setup, facts: HostFacts, prompt: &str) -> Arc<Run> {
        let run = self.runs.begin(facts, &setup.config);
        self.guard.media.note(prompt, &run.turn.audience);
        run
    }

    /// The host is building a run's `prompt`, of which `message` is what came in.
    pub fn begin_prompt(
        &self,
        setup: Arc<Setup>,
        facts: HostFacts,
        prompt: &str,
        message: Option<&str>,
    ) -> Request {
        let run = self.begin_run(&setup, facts, prompt);
        self.guard.arrivals.note_running(&run.turn);
        self.note_talking(&setup, &run);
        Request {
            message: message.map(|message| self.run_words.of(&run.turn, message)),
            ..Request::of_turn(setup, run.turn.clone(), Clock::system())
        }
    }

    /// The last step before the model is asked. `facts` have the host's word on the sender.
    pub fn gate_run(&self, setup: Arc<Setup>, facts: HostFacts, system_prompt: &str) -> Gate {
        let run = match facts.run_id.as_deref().and_then(|id| self.runs.by_id(id)) {
            Some(run) if run.turn.authority == Authority::Nobody => {
                let sender_is_owner = facts.sender_is_owner;
                self.runs.begin(
                    HostFacts {
                        sender_is_owner,
                        ..run.facts.clone()
                    },
                    &setup.config,
                )
            }
            Some(run) => run,
            None => self.runs.begin(facts, &setup.config),
        };
        if !prompt::is_guarded(&run.turn, &setup.config) {
            return Gate::Open;
        }
        let request = Request::of_turn(setup, run.turn.clone(), Clock::system());
        let has_owners_files = prompt::holds_owners_file(system_prompt, &run.turn.workspace);
        let why = TurnedAway::of(&run.turn, &request.setup.config);
        let turnaway = match why.or(has_owners_files.then_some(TurnedAway::OwnersFiles)) {
            _ if run.is_housekeeping() => Turnaway::saying("NO_REPLY"),
            Some(why) => self.turn_away(&request, why),
            None => return Gate::Guarded(Arc::new(request)),
        };
        self.end_refused_run(&request);
        Gate::Closed(turnaway)
    }

    /// Stops a guarded run whose `prompt` would have the host open a file for it.
    pub fn check_prompt(
        &self,
        request: &Request,
        prompt: &str,
    ) -> Result<Option<Turnaway>, WouldBlock> {
        let refusal = self.with_check(request, |check| check.refusal_of_prompt(prompt))?;
        let refusal = match refusal {
            Some(reply) => Some(self.refuse_message(request, reply)),
            None => self.refusal_of_runtime(request, request.turn.runtime)?,
        };
        if refusal.is_some() {
            self.end_refused_run(request);
        }
        Ok(refusal)
    }

    /// Finds the guarded folders while the model is thinking, so that the first call need not.
    pub fn prepare_guard(&self, request: &Request) {
        self.with_check(request, |check| check.prepare());
    }

    pub fn end_run(&self, id: &str, has_failed: bool) {
        if let Some(run) = self.runs.end(id) {
            self.guard.arrivals.note_ended(&run.turn, has_failed);
        }
    }

    /// Which of the bootstrap files at `paths` the run that `request` stands for may not have.
    pub fn owners_files(&self, request: &Request, mut paths: Vec<String>) -> Vec<String> {
        let is_dropping = self.drops_owners_files(request);
        paths.retain(|path| is_dropping && prompt::is_owners_file(path));
        let mut briefing = Briefing::default();
        for path in &paths {
            briefing.skip(Part::Guard, path, "it is for the operator alone");
        }
        self.history
            .bootstrap(request.context(), Hook::OwnersFiles, &briefing);
        paths
    }

    fn drops_owners_files(&self, request: &Request) -> bool {
        let config = &request.setup.config;
        let run = self
            .runs
            .latest(&request.turn.key)
            .filter(|_| config.plugin_sees_runs());
        // Codex's bootstrap comes before anything shows that it is Codex's.
        let keeps_text = run.as_ref().is_some_and(|it| it.turn.runtime.keeps_text())
            || config.runtime(&request.turn.agent).keeps_text();
        let turn = run.as_ref().map_or(&request.turn, |run| &run.turn);
        if keeps_text && prompt::is_guarded_for_next_speaker(turn, config) {
            return true;
        }
        match run {
            Some(run) if !run.has_ended() => prompt::is_guarded(&run.turn, config),
            // A retry, a compaction, or a run that we have yet to hear of.
            Some(run) if prompt::is_guarded(&run.turn, config) && !request.turn.is_operator() => {
                true
            }
            _ => prompt::is_guarded_by_key(&request.turn, config),
        }
    }

    fn refusal_of_runtime(
        &self,
        request: &Request,
        runtime: Runtime,
    ) -> Result<Option<Turnaway>, WouldBlock> {
        let may_run =
            runtime.can_be_guarded() || self.with_check(request, |it| it.may_run_on(runtime))?;
        Ok((!may_run).then(|| self.turn_away(request, TurnedAway::Runtime(runtime))))
    }

    fn refuse_message(&self, request: &Request, reply: &'static str) -> Turnaway {
        let reason = format!("it was answered without the model: {reply}");
        self.history
            .refusal(request.context(), WHOLE_TURN, reason, None);
        Turnaway::saying(reply)
    }

    fn end_refused_run(&self, request: &Request) {
        if let Some(id) = &request.turn.run_id {
            self.end_run(id, false);
        }
    }

    pub(super) fn turn_away(&self, request: &Request, why: TurnedAway) -> Turnaway {
        self.guard.log.warn_once(why.told_of(&request.turn));
        self.history
            .refusal(request.context(), WHOLE_TURN, why.to_string(), None);
        Turnaway {
            reply: TurnedAway::REPLY,
            notice: why.notice(request.context(), &self.guard.notices),
        }
    }
}

/// It is answered without the model, and tells people only about themselves.
fn is_our_command(message: &str) -> bool {
    message.split([' ', '@']).next() == Some("/brief")
}
