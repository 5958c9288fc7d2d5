//! A gateway's start, and the two steps of each event that changes a conversation.

use super::{Engine, Request};
use crate::briefing::Briefing;
use crate::continuity::NotedEvent;
use crate::continuity::event::{ChatEvent, Details};
use crate::recall::MAX_QUESTION_CHARS;
use crate::util::event_loop::{self, WouldBlock};
use crate::util::text;

impl Engine {
    /// The gateway has started, or reloaded the plugin. Returns what the operator would be told of
    /// the last one.
    pub fn start(&self, request: &Request) -> Result<Briefing, WouldBlock> {
        let setup = &request.setup;
        if !setup.vault.enabled {
            self.recall.close(&setup.config, &[]);
            return Ok(Briefing::default());
        }
        event_loop::may_block()?;
        self.open_vaults(request);
        let gateway = self.continuity.gateway(&setup.config.places);
        let context = gateway.context(request.context(), &setup.continuity);
        Ok(gateway.start(context, self.vault(request).ok().as_deref()))
    }

    /// Notes an event in memory. `None` if that leaves nothing for `save_event`.
    pub fn note_event(
        &self,
        request: &Request,
        event: ChatEvent,
        details: &Details,
    ) -> Result<Option<NotedEvent>, WouldBlock> {
        let setup = &request.setup;
        if matches!(event, ChatEvent::Reset(..)) {
            self.sessions.forget(&request.turn.key);
        }
        if !setup.vault.enabled {
            return Ok(None);
        }
        let gateway = self.continuity.gateway(&setup.config.places);
        let context = gateway.context(request.context(), &setup.continuity);
        let question = text::head(&details.text, MAX_QUESTION_CHARS);
        gateway.note(context, event, details, question)
    }

    /// Returns once the event has had its whole effect on disk.
    pub fn save_event(&self, request: &Request, noted: NotedEvent, details: &Details) {
        let setup = &request.setup;
        let gateway = self.continuity.gateway(&setup.config.places);
        let context = gateway.context(request.context(), &setup.continuity);
        gateway.save(context, noted, details, &self.vault(request));
    }
}
