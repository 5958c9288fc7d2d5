//! The briefing on a runtime that keeps our text: nothing personal where others speak too, and
//! nothing that the session already has.

use super::fit::fit;
use super::said::{History, Said};
use super::{Engine, Request, Turnaway};
use crate::briefing::{Briefing, Section};
use crate::guard::Limit;
use crate::guard::arrivals::TurnedAway;
use crate::host::Runtime;
use crate::profiles::{KeptProfiles, facts};
use crate::turn::Turn;
use crate::util::event_loop::WouldBlock;
use crate::util::log::Part;
use crate::{continuity, recall};

#[derive(Default)]
pub struct KeptPrompt {
    pub briefing: Briefing,
    /// The host's `toolsAllow`.
    pub tools: Option<Vec<String>>,
    /// Set if that is to stop the run.
    pub turnaway: Option<Turnaway>,
}

impl KeptPrompt {
    /// A running `claude` goes on calling the hooks of the instance under which it started, and
    /// the host refuses all its tools once that is retired. A new system prompt restarts it.
    pub fn mark_instance(&mut self, runtime: Runtime, instance: u32) {
        if runtime == Runtime::ClaudeCli && instance > 0 {
            let mark = Section::block(Part::Core, "reloads", &instance.to_string(), None);
            self.briefing.standing.push(mark);
        }
    }
}

impl Engine {
    /// The plugin's `before_prompt_build`. `prompt` is all that the host has put together so far.
    pub fn kept_prompt(
        &self,
        request: &Request,
        history: History,
        prompt: &str,
    ) -> Result<KeptPrompt, WouldBlock> {
        let limit = self.with_check(request, |check| check.limit_of_runtime(prompt))?;
        let mut kept = KeptPrompt {
            tools: limit.as_ref().map(Limit::tools),
            ..KeptPrompt::default()
        };
        if let Some(Limit::NoRun) = limit {
            let why = TurnedAway::Runtime(request.turn.runtime);
            kept.turnaway = Some(self.turn_away(request, why));
            return Ok(kept);
        }
        kept.briefing = self.kept_briefing(request, history)?;
        if let Some(limit) = limit {
            kept.briefing.withhold(Part::Guard, Limit::WHAT, limit);
        }
        self.history.turn(request.context(), &kept.briefing);
        kept.briefing = self.logged(kept.briefing);
        Ok(kept)
    }

    /// The model has answered a run, so its session has what that was told.
    pub fn note_answered(&self, run_id: &str) {
        let run = self.runs.by_id(run_id);
        if let Some(run) = run.filter(|run| run.turn.runtime.keeps_text()) {
            self.sessions.note_answer(&run.turn);
        }
    }

    /// The runtime of the run that a bootstrap is for, whether or not its prompt has been built.
    pub(super) fn runtime_of_bootstrap(&self, request: &Request) -> Runtime {
        let config = &request.setup.config;
        match self.runs.latest(&request.turn.key) {
            Some(run) if !run.has_ended() => run.turn.runtime,
            _ => Some(config.runtime(&request.turn.agent))
                .filter(|runtime| runtime.keeps_text() && config.plugin_may_brief())
                .unwrap_or_default(),
        }
    }

    pub(super) fn kept_briefing(
        &self,
        request: &Request,
        history: History,
    ) -> Result<Briefing, WouldBlock> {
        let request = &Request {
            turn: match request.turn.shares_session(&request.setup.config) {
                true => request.turn.before_anybody(),
                false => request.turn.clone(),
            },
            ..request.clone()
        };
        let mut briefing = Briefing::default();
        let settings = &request.setup.profiles;
        let mut profiles = self
            .profiles
            .store
            .kept(request.context(), settings, &mut briefing)?;
        briefing.append(self.prompt_sections(request)?);

        // Nothing from here on may answer `WouldBlock`.
        let turn = &request.turn;
        let mut said = match request.dry_run {
            true => Said::default(),
            false => self.sessions.said_before(turn, history),
        };
        if turn.runtime == Runtime::ClaudeCli {
            let standing = profiles.chat.iter().chain(&profiles.members);
            briefing.standing = standing.cloned().collect();
        } else if has_bootstrap_files(turn, request) {
            profiles.chat = None;
            profiles.members.clear();
        }
        // Only a session's first system prompt reaches the model.
        if history.is_new() {
            briefing.standing.iter().for_each(|it| said.note(it));
        }
        let news = news(&said, profiles, &mut briefing);
        if let Some(max) = turn.runtime.max_chars() {
            fit(&mut briefing, max);
        }
        let is_given = |it: &&Section| briefing.sections.iter().any(|own| own.title == it.title);
        news.iter().filter(is_given).for_each(|it| said.note(it));
        if !request.dry_run {
            self.sessions.note_prompt(turn, said);
        }
        Ok(briefing)
    }
}

fn has_bootstrap_files(turn: &Turn, request: &Request) -> bool {
    turn.runtime.renews_bootstrap() && turn.keyed && request.setup.config.hooks_fire()
}

/// Leaves in `briefing` what is to be said, the most needed first. Returns the sections that need
/// not be said again, whole. Intents and memories are said whenever they apply.
fn news(said: &Said, profiles: KeptProfiles, briefing: &mut Briefing) -> Vec<Section> {
    let is_news = |section: &Section| !said.has(section);
    let line = profiles.speaker_line.filter(is_news);
    let first = profiles.speaker.into_iter().chain(profiles.chat);
    let first: Vec<_> = first.filter(is_news).collect();
    let members: Vec<_> = profiles.members.into_iter().filter(is_news).collect();

    let mut others = std::mem::take(&mut briefing.sections);
    others.retain(is_news);
    others.sort_by_key(|it| (it.title == recall::TITLE, it.part != Part::Intents));
    let is_lasting = |it: &&Section| [continuity::RECAP_TITLE, facts::TITLE].contains(&&*it.title);
    let lasting: Vec<_> = others.iter().filter(is_lasting).cloned().collect();

    let sections = &mut briefing.sections;
    sections.extend(line.clone());
    sections.extend(first.iter().map(|profile| said.corrected(profile)));
    sections.extend(others);
    sections.extend(members.iter().map(|profile| said.corrected(profile)));
    let profiles = first.into_iter().chain(members);
    profiles.chain(line).chain(lasting).collect()
}
