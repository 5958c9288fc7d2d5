//! A gateway's start, and the two steps of each event that changes a conversation.

use super::{Engine, Request, Setup};
use crate::briefing::Briefing;
use crate::continuity::NotedEvent;
use crate::continuity::event::{ChatEvent, Details};
use crate::guard;
use crate::history::HistoryFolder;
use crate::host::channel::recipient;
use crate::identity::Identity;
use crate::recall::MAX_QUESTION_CHARS;
use crate::turn::Run;
use crate::util::event_loop::{self, WouldBlock};
use crate::util::text;

/// What an event has left to be saved.
pub struct Noted {
    continuity: Option<NotedEvent>,
    has_told_messages: bool,
    has_told_expiries: bool,
}

impl Engine {
    /// The gateway has started, or reloaded the plugin. Returns what the operator would be told of
    /// the last one.
    pub fn start(&self, request: &Request) -> Result<Briefing, WouldBlock> {
        let setup = &request.setup;
        event_loop::may_block()?;
        if let Err(error) = HistoryFolder::new(&setup.config.places).tidy(request.clock.now) {
            self.log.warn_once(error);
        }
        if !setup.vault.enabled {
            self.recall.start(&setup.config, &[]);
            return Ok(Briefing::default());
        }
        self.open_notes(request);
        let gateway = self.continuity.gateway(&setup.config.places);
        let context = gateway.context(request.context(), &setup.continuity);
        Ok(gateway.start(context, self.vault(request).ok().as_deref()))
    }

    /// The ids of the chat in which a person has just written.
    pub(super) fn chats_of(&self, request: &Request) -> Vec<Identity> {
        let turn = &request.turn;
        let is_live = turn.attended && !request.dry_run && request.setup.vault.enabled;
        let run = turn.run_id.as_deref().and_then(|id| self.runs.by_id(id));
        match run {
            Some(run) if is_live && turn.chat().is_some() => chat_ids(&run),
            _ => Vec::new(),
        }
    }

    /// `run` is being briefed.
    pub(super) fn note_talking(&self, setup: &Setup, run: &Run) {
        if run.facts.sender_id.is_some() {
            let gateway = self.continuity.gateway(&setup.config.places);
            gateway
                .outside_messages
                .note_talking(&run.turn.key, chat_ids(run).into_iter());
        }
    }

    /// Notes an event in memory. `None` if that leaves nothing for `save_event`.
    pub fn note_event(
        &self,
        request: &Request,
        event: ChatEvent,
        details: &Details,
    ) -> Result<Option<Noted>, WouldBlock> {
        let setup = &request.setup;
        if matches!(event, ChatEvent::Reset(..)) {
            self.sessions.forget(&request.turn.key);
        }
        if event == ChatEvent::RunEnded && details.is_answered() {
            self.run_words.forget(&request.turn);
        }
        let has_ended = event == ChatEvent::RunEnded;
        let has_spoken =
            has_ended && details.has_spoken(|call| guard::speaks_in_chat(&request.turn, call));
        let has_told_messages = has_ended && self.note_messages_told(request, has_spoken);
        let has_told_expiries = has_ended && self.note_expiries_told(request, has_spoken);
        let mut continuity = None;
        if setup.vault.enabled {
            let gateway = self.continuity.gateway(&setup.config.places);
            let context = gateway.context(request.context(), &setup.continuity);
            let question = text::head(&details.text, MAX_QUESTION_CHARS);
            continuity = gateway.note(context, event, details, question)?;
        }
        Ok(
            (has_told_messages || has_told_expiries || continuity.is_some()).then_some(Noted {
                continuity,
                has_told_messages,
                has_told_expiries,
            }),
        )
    }

    /// Returns once the event has had its whole effect on disk.
    pub fn save_event(&self, request: &Request, noted: Noted, details: &Details) {
        if noted.has_told_messages {
            self.save_told_messages(request);
        }
        if noted.has_told_expiries {
            self.save_told_expiries(request);
        }
        let Some(noted) = noted.continuity else {
            return;
        };
        let setup = &request.setup;
        let gateway = self.continuity.gateway(&setup.config.places);
        let context = gateway.context(request.context(), &setup.continuity);
        gateway.save(context, noted, details, &self.vault(request));
    }
}

/// The ids under which a message reaches the run's chat. On several channels a direct chat has an
/// id of its own.
fn chat_ids(run: &Run) -> Vec<Identity> {
    let address = run.facts.channel.as_ref().zip(run.facts.chat_id.as_ref());
    let native = address.and_then(|(channel, chat)| recipient(channel, chat));
    let mut ids = Vec::from_iter(run.turn.chat().cloned().into_iter().chain(native));
    ids.dedup();
    ids
}
