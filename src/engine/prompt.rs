//! What the model is told. Each briefing is first gathered, which uses nothing up and so can simply
//! run again on a worker, and is then noted once.

use std::path::PathBuf;

use super::{Engine, Request};
use crate::briefing::Briefing;
use crate::continuity::{self, BriefedTurn, HooksOnly};
use crate::history::Hook;
use crate::profiles::Present;
use crate::recall;
use crate::turn::{Audience, Doubt};
use crate::util::event_loop::{self, WouldBlock};
use crate::util::log::Part;

/// What continuity and recall have added to a briefing.
#[derive(Default)]
struct Past {
    briefed: Option<BriefedTurn>,
    memories: usize,
}

impl Engine {
    /// The plugin's `before_prompt_build`.
    pub fn prompt(&self, request: &Request) -> Result<Briefing, WouldBlock> {
        let briefing = self.prompt_sections(request)?;
        self.history.turn(request.context(), &briefing);
        Ok(briefing)
    }

    /// As `prompt`, for a caller that goes on to change the briefing.
    pub(super) fn prompt_sections(&self, request: &Request) -> Result<Briefing, WouldBlock> {
        let call = request.context();
        let setup = &request.setup;
        let message = request.message.as_deref();
        let mut briefing = Briefing::default();
        if request.turn.is_side_run {
            return Ok(briefing);
        }
        let gateway = self.continuity.gateway(&setup.config.places);
        let context = gateway.context(call, &setup.continuity);

        self.profiles.prompt(call, &setup.profiles, &mut briefing)?;
        self.gather_facts(request, &mut briefing)?;
        let past = self.gather_past(request, message, &mut briefing, |vault, briefing| {
            continuity::gather_prompt(context, vault, briefing)
        })?;
        let chats = self.chats_of(request);
        gateway
            .outside_messages
            .gather(context, &chats, &mut briefing)?;
        let messages = self.gather_messages(request, &mut briefing)?;
        let chat = || self.ids_of_chat(request);
        let expiries = self
            .intents
            .prompt(call, &setup.intents, chat, &mut briefing)?;

        // Nothing from here on may answer `WouldBlock`.
        self.log_doubt(request);
        self.profiles.note_prompt(call, &setup.profiles);
        gateway.outside_messages.note_told(context, &chats);
        self.note_messages_given(request, messages);
        self.note_expiries_given(request, expiries);
        if past.recapped() > 0 {
            self.log_injection(&past);
        }
        if let Some(briefed) = past.briefed {
            gateway.note_prompt(context, briefed, message);
        }
        Ok(self.logged(briefing))
    }

    /// The `profile-injector` hook's `agent:bootstrap`.
    pub fn profile_files(
        &self,
        request: &Request,
        present: &[Present],
    ) -> Result<Briefing, WouldBlock> {
        let mut briefing = Briefing::default();
        // `kept_prompt` gives them there.
        if !self.runtime_of_bootstrap(request).renews_bootstrap() {
            return Ok(briefing);
        }
        let settings = &request.setup.profiles;
        self.profiles
            .bootstrap(request.context(), settings, present, &mut briefing)?;
        // A bootstrap has no sender, so any other doubt may yet be settled by the prompt.
        if request.turn.audience == Audience::Unknown(Doubt::Key) {
            self.log_doubt(request);
        }
        self.history
            .bootstrap(request.context(), Hook::Profiles, &briefing);
        Ok(self.logged(briefing))
    }

    /// The `clawvault` hook's `agent:bootstrap`. It adds nothing where the plugin sees turns.
    pub fn continuity_files(
        &self,
        request: &Request,
        has_plugin: bool,
    ) -> Result<Briefing, WouldBlock> {
        let setup = &request.setup;
        let gateway = self.continuity.gateway(&setup.config.places);
        let hooks = &gateway.hooks_only;
        let mut briefing = Briefing::default();
        if !hooks.is_active(&setup.config, has_plugin) {
            return Ok(briefing);
        }
        let context = gateway.context(request.context(), &setup.continuity);
        let unanswered = hooks.unanswered(context);
        let question = unanswered.as_ref().map(|message| message.question.as_str());
        let message = request.message.as_deref().or(question);
        let past = self.gather_past(request, message, &mut briefing, |vault, briefing| {
            HooksOnly::gather_bootstrap(context, unanswered.as_ref(), vault, briefing)
        })?;

        if past.recapped() > 0 {
            self.log_injection(&past);
        }
        if let Some(briefed) = past.briefed {
            hooks.note_bootstrap(context, briefed, unanswered);
        }
        self.log_doubt(request);
        HooksOnly::make_files(&mut briefing, &setup.config.places);
        self.history
            .bootstrap(request.context(), Hook::Continuity, &briefing);
        Ok(self.logged(briefing))
    }

    /// ClawVault's `session:start`, with the log lines that its own hook wrote.
    pub fn session_start(&self, request: &Request) -> Result<Briefing, WouldBlock> {
        let setup = &request.setup;
        let message = request.message.as_deref();
        if setup.vault.enabled {
            event_loop::may_block()?;
            let log = self.log.of(Part::Continuity);
            log.info("Fetching session recap for context restoration");
            if message.is_some() {
                log.info("Fetching vault memories for session start prompt");
            }
        }
        let gateway = self.continuity.gateway(&setup.config.places);
        let context = gateway.context(request.context(), &setup.continuity);
        let mut briefing = Briefing::default();
        let past = self.gather_past(request, message, &mut briefing, |vault, briefing| {
            HooksOnly::gather_session_start(context, vault, briefing)
        })?;
        if past.recapped() > 0 || past.memories > 0 {
            self.log_injection(&past);
        }
        self.log_doubt(request);
        Ok(self.logged(briefing))
    }

    /// Adds the sections of `gather_continuity`, which is given the vault, and then recall's.
    fn gather_past(
        &self,
        request: &Request,
        message: Option<&str>,
        briefing: &mut Briefing,
        gather_continuity: impl FnOnce(
            Option<PathBuf>,
            &mut Briefing,
        ) -> Result<Option<BriefedTurn>, WouldBlock>,
    ) -> Result<Past, WouldBlock> {
        let setup = &request.setup;
        if !setup.vault.enabled {
            self.recall.close(&setup.config, &[]);
            let reason = "hooks.internal.entries.clawvault.enabled is false";
            briefing.skip(Part::Continuity, "recaps, notices and memories", reason);
            return Ok(Past::default());
        }
        let vault = self.vault(request);
        // The search can wait for an index, and the recap should be as it is after that wait.
        let memories = self.memories(request, &vault, message, briefing)?;
        let briefed = gather_continuity(vault.ok(), briefing)?;
        briefing
            .sections
            .extend(recall::section(&memories, &setup.recall));
        Ok(Past {
            briefed,
            memories: memories.len(),
        })
    }

    /// One line for all the parts. A subagent that cannot be traced is no cause for one.
    fn log_doubt(&self, request: &Request) {
        if let Audience::Unknown(doubt) = request.turn.audience
            && doubt != Doubt::Subagent
        {
            self.log
                .left_out("all that is personal", &doubt.to_string());
        }
    }

    fn log_injection(&self, past: &Past) {
        self.log.of(Part::Continuity).info(format_args!(
            "Injected session context ({} recap, {} memories)",
            past.recapped(),
            past.memories
        ));
    }
}

impl Past {
    fn recapped(&self) -> usize {
        self.briefed.as_ref().map_or(0, |briefed| briefed.recapped)
    }
}
