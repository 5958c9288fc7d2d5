//! A whole turn as the host would run it, with nothing written or used up.

use std::sync::Arc;

use super::{Engine, History, Request, Setup};
use crate::briefing::{Briefing, Section};
use crate::guard::arrivals::TurnedAway;
use crate::guard::{Limit, Reading, Refusal, ToolRule, prompt, settled};
use crate::host::Runtime;
use crate::host::prompt_wrappers::own_words;
use crate::recall;
use crate::turn::{HostFacts, Turn};
use crate::util::event_loop;
use crate::util::log::Part;
use crate::util::time::Clock;

const WHOLE_TURN: &str = "the whole turn, which gets a polite answer without the model";

impl Engine {
    /// The bootstrap files and the prompt for a turn in which `message` is said.
    pub fn dry_run(&self, setup: Arc<Setup>, facts: &HostFacts, message: &str) -> (Turn, Briefing) {
        let request = |facts| Request {
            dry_run: true,
            message: Some(own_words(message).into_owned()),
            ..Request::new(setup.clone(), facts, Clock::system())
        };
        // The host's bootstrap event has the key, and no sender.
        let keyed = HostFacts {
            session_key: facts.session_key.clone(),
            ..HostFacts::default()
        };
        let bootstrap = request(&keyed);
        let request = request(facts);
        let mut briefing = Briefing::default();
        let has_guard = setup.config.plugin_may_brief();
        if let Some(why) = TurnedAway::of(&request.turn, &setup.config).filter(|_| has_guard) {
            briefing.skip(Part::Guard, WHOLE_TURN, why);
            return (request.turn, briefing);
        }
        let runtime = request.turn.runtime;
        if runtime == Runtime::Acp {
            let reason = "ACP calls no hook, so the turn is neither briefed nor guarded";
            briefing.skip(Part::Core, "everything", reason);
            return (request.turn, briefing);
        }
        let is_kept = has_guard && runtime.keeps_text();
        let limit = is_kept.then(|| {
            self.with_check(&request, |it| {
                event_loop::never(|| it.limit_of_runtime(message))
            })
        });
        match limit.flatten() {
            Some(Limit::NoRun) => {
                briefing.skip(Part::Guard, WHOLE_TURN, TurnedAway::Runtime(runtime));
                return (request.turn, briefing);
            }
            Some(limit) => briefing.skip(Part::Guard, Limit::WHAT, limit),
            None => {}
        }
        let drops_owners_files = match has_guard {
            _ if is_kept && prompt::is_guarded_for_next_speaker(&request.turn, &setup.config) => {
                true
            }
            true => prompt::is_guarded(&request.turn, &setup.config),
            false => prompt::is_guarded_by_key(&bootstrap.turn, &setup.config),
        };
        if drops_owners_files {
            let what = "USER.md, MEMORY.md, the startup context and Active Memory";
            briefing.skip(Part::Guard, what, "they are for the operator alone");
        }
        if setup.config.hooks_fire() {
            briefing.append(event_loop::never(|| self.profile_files(&bootstrap, &[])));
            briefing.append(event_loop::never(|| {
                self.continuity_files(&bootstrap, true)
            }));
        }
        note_host_limits(&setup, &mut briefing);
        let mut prompt = event_loop::never(|| match is_kept {
            true => self.kept_briefing(&request, History::default()),
            false => self.prompt(&request),
        });
        if let Some(block) = setup.config.plugin_blocks().next() {
            briefing.skip(Part::Core, "all that the plugin adds", block);
            prompt.sections.drain(..).for_each(|section| {
                briefing.skip(section.part, section.title, "only the plugin can add it")
            });
        }
        briefing.append(prompt);
        if event_loop::never(|| self.is_private_chat(&request)) {
            leave_out_conversation(&mut briefing);
        }
        (request.turn, briefing)
    }

    /// What the turn may do with each kind of tool, or why the guard leaves it alone.
    pub fn tool_rules(
        &self,
        setup: Arc<Setup>,
        turn: &Turn,
    ) -> Result<Vec<ToolRule>, &'static str> {
        let request = guarded_request(setup, turn)?;
        Ok(event_loop::never(|| {
            self.with_check(&request, |check| check.tool_rules())
        }))
    }

    /// What the turn's `read` would get of the file at `path`.
    pub fn try_reading(
        &self,
        setup: Arc<Setup>,
        turn: &Turn,
        path: &str,
    ) -> Result<Reading, Refusal> {
        let Ok(request) = guarded_request(setup, turn) else {
            return Ok(Reading::Whole);
        };
        event_loop::never(|| {
            self.with_check(&request, |check| {
                settled(check.target(path).and_then(|target| check.reading(&target)))
            })
        })
    }
}

fn guarded_request(setup: Arc<Setup>, turn: &Turn) -> Result<Request, &'static str> {
    if turn.runtime == Runtime::Acp {
        return Err("ACP calls no hook");
    }
    if turn.is_operator() {
        return Err("the guard never touches the operator");
    }
    if !setup.guard.enabled {
        return Err("guard.enabled is false");
    }
    if !setup.config.plugin_may_brief() {
        return Err("without the plugin there is no guard");
    }
    Ok(Request {
        dry_run: true,
        ..Request::of_turn(setup, turn.clone(), Clock::system())
    })
}

/// Whoever asks for a dry run is not the person, who gave their private facts in that conversation.
fn leave_out_conversation(briefing: &mut Briefing) {
    let is_of_conversation =
        |section: &mut Section| section.part == Part::Continuity && section.title != recall::TITLE;
    let sections = Vec::from_iter(briefing.sections.extract_if(.., is_of_conversation));
    for section in sections {
        let reason = "their own turn is told it, and it can repeat their private facts";
        briefing.skip(section.part, section.title, reason);
    }
}

/// The host has budgets of its own for bootstrap files, and cuts them after we are done.
fn note_host_limits(setup: &Setup, briefing: &mut Briefing) {
    let limit = |key: &str, default| {
        setup.config.json["agents"]["defaults"][key]
            .as_u64()
            .map_or(default, |n| n as usize)
    };
    let each = limit("bootstrapMaxChars", 20_000);
    let mut left = limit("bootstrapTotalMaxChars", 60_000);
    let mut cut = Vec::new();
    for section in &mut briefing.sections {
        section.budget.get_or_insert(each);
        cut.extend(
            (section.text.length() > each.min(left))
                .then(|| (section.part, format!("part of {}", section.title))),
        );
        left -= section.text.length().min(each).min(left);
    }
    for (part, what) in cut {
        briefing.skip(
            part,
            what,
            "the host cuts it to agents.defaults.bootstrapMaxChars or bootstrapTotalMaxChars",
        );
    }
}
