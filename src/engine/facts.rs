//! Gives a turn the speaker's facts, and searches those that did not fit.

use super::{Engine, Request};
use crate::briefing::Briefing;
use crate::continuity::retention;
use crate::host::session_key::{SessionKey, Shape};
use crate::profiles::facts::{self, FactStore, private};
use crate::turn::Audience;
use crate::util::event_loop::{self, WouldBlock};

impl Engine {
    pub fn fact_store<'a>(&'a self, request: &'a Request) -> FactStore<'a> {
        FactStore {
            state: &self.profiles.facts,
            profiles: &self.profiles.store,
            call: request.context(),
            settings: &request.setup.profiles,
        }
    }

    /// Whether the conversation with the request's key is the direct chat of somebody who has had
    /// private facts, and so must not be saved among the owner's notes.
    pub fn is_private_chat(&self, request: &Request) -> Result<bool, WouldBlock> {
        let turn = &request.turn;
        let fact_store = self.fact_store(request);
        let places = &request.setup.config.places;
        let shape = SessionKey::parse(&turn.key).map(|key| key.shape);
        Ok(match (&turn.audience, shape) {
            (Audience::Person(person), _) => {
                let ids = fact_store.ids_in_profile(person)?;
                // The host's transcript outlasts a `forget`, which leaves no file.
                let is_forgotten = retention::is_forgotten(places, person, &turn.agent);
                is_forgotten || ids.iter().any(|id| fact_store.private_file(id).exists())
            }
            // The key does not say whose it is, so it may be anybody's.
            (Audience::Unknown(_), Some(Shape::Direct { .. })) => {
                private::folder_of(places, &turn.agent).exists()
            }
            _ => false,
        })
    }

    pub(super) fn gather_facts(
        &self,
        request: &Request,
        briefing: &mut Briefing,
    ) -> Result<(), WouldBlock> {
        let older = self.fact_store(request).brief(briefing)?;
        if let Some(message) = request.message.as_deref().filter(|_| !older.is_empty()) {
            event_loop::may_block()?;
            let found = self
                .fact_indexes
                .search(&older, message, request.clock.today());
            briefing.sections.extend(facts::older_section(&found));
        }
        Ok(())
    }

    /// The lines of the speaker's private facts that answer `query`. It may wait.
    pub(super) fn private_facts_about(&self, request: &Request, query: &str) -> Vec<String> {
        let all = event_loop::never(|| self.fact_store(request).searchable());
        let found = self.fact_indexes.search(&all, query, request.clock.today());
        found.iter().map(ToString::to_string).collect()
    }
}
