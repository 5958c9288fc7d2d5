//! What the route for sources' events asks.

use std::time::Instant;

use super::{Engine, Setup};
use crate::intents::events::Events;
use crate::intents::sources::{Accepted, EventRefusal, Head, Post};
use crate::util::event_loop::WouldBlock;
use crate::util::time::Clock;

impl Engine {
    /// The name of the source that a request comes from, if its body may be read.
    pub fn admit_event(
        &self,
        setup: &Setup,
        head: &Head,
    ) -> Result<Result<String, EventRefusal>, WouldBlock> {
        let open = self.intents.open(&setup.intents);
        let log = &open.store.log;
        let sources = match open.store.sources.get()? {
            Ok(sources) => sources,
            Err(error) => return Ok(Err(EventRefusal::of_store(log, error))),
        };
        let admitted = open.gate.admit(head, &sources, Instant::now(), log);
        Ok(admitted.map(|source| source.name.clone()))
    }

    /// Takes in `posts` that were admitted for the source `name`. It may wait.
    pub fn receive_events(
        &self,
        setup: &Setup,
        name: &str,
        posts: &[Post],
    ) -> Vec<Result<Accepted, EventRefusal>> {
        let open = self.intents.open(&setup.intents);
        let clock = Clock::system();
        let events = Events::new(&open.notifier, &setup.intents, &setup.config, &clock);
        open.inbox
            .receive(&open.store, &events, name, posts, &clock)
    }
}
