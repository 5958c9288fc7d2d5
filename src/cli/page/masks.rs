//! Keeps private facts out of the page. A dry run leaves the facts themselves out, but a recap, a
//! note, an intent, a message or a line of activity can repeat one.

use foldhash::HashMap;

use super::mask::{Mask, Words};
use crate::cli::invocation::Invocation;
use crate::cli::report::Failure;
use crate::disk;
use crate::engine::Request;
use crate::identity::{Identity, Kind};
use crate::intents::activity::{self, ActivityEntry};
use crate::intents::admin::IntentSummary;
use crate::util::event_loop;
use crate::util::time::Clock;

/// Reads people's private facts. Intents and messages belong to no one agent, so it reads those
/// that were given to any.
pub struct Masks<'a> {
    invocation: &'a Invocation,
    requests: Vec<Request>,
}

impl<'a> Masks<'a> {
    pub fn new(invocation: &'a Invocation) -> Result<Self, Failure> {
        let setup = invocation.setup()?;
        let request = |agent: &String| Request::operators_dry_run(setup.clone(), agent);
        Ok(Self {
            requests: setup.config.agent_ids().iter().map(request).collect(),
            invocation,
        })
    }

    /// For the people who have these ids. What is no person's id is passed over.
    pub fn of<'b>(&self, ids: impl IntoIterator<Item = &'b str>) -> Mask {
        let mut mask = Mask::default();
        for person in ids
            .into_iter()
            .flat_map(|id| Identity::parse(Kind::Person, id))
        {
            for request in &self.requests {
                let fact_store = self.invocation.engine.fact_store(request);
                let kept = event_loop::never(|| fact_store.private_facts_in_profile(&person));
                mask.add(Mask::new(kept.iter().map(|fact| &*fact.text)));
            }
        }
        mask
    }

    /// An intent that names no maker is an owner's.
    pub fn of_maker(&self, maker: Option<&str>) -> Mask {
        if maker.is_some() {
            return self.of(maker);
        }
        let owners = self.requests[0].context().owner_ids();
        self.of(owners.iter().map(Identity::as_str))
    }

    pub fn of_intent(&self, intent: &IntentSummary) -> Mask {
        let mut mask = self.of_maker(intent.maker.as_ref().map(|party| &*party.id));
        mask.add(self.of(intent.addressee.as_ref().map(|party| &*party.id)));
        mask
    }

    /// For `shown`, which is all that is shown of a turn of `speaker`: their own facts, and those
    /// that anybody has passed on in an intent, a left message or a line of activity. Others' facts
    /// would only mask chance matches, and so give themselves away.
    pub fn for_turn(&self, speaker: Option<&str>, shown: &str) -> Result<Mask, Failure> {
        let (setup, clock) = (self.invocation.setup()?, Clock::system());
        let shown = Words::of(shown);
        let mut mask = self.of(speaker);
        let mut shown_of_maker = HashMap::default();
        let mut add_passed_on = |maker: Option<&str>, text: &str| {
            let facts = shown_of_maker
                .entry(maker.map(str::to_owned))
                .or_insert_with(|| self.of_maker(maker).repeated_in(&shown));
            if !facts.is_empty() {
                mask.add(facts.repeated_in(&Words::of(text)));
            }
        };

        let admin = self.invocation.engine.intent_admin(&setup, &clock);
        let files = admin.files();
        for listed in admin.newest_first(&files) {
            add_passed_on(listed.maker(), listed.json());
        }
        let open = self.invocation.engine.intents.open(&setup.intents);
        // A file that cannot be read gives the turn nothing either.
        for message in open.store.messages.read().unwrap_or_default().iter() {
            add_passed_on(message.from.as_deref(), &message.text);
        }
        let log = disk::read(&admin.folder().join(activity::NAME), activity::MAX_READ);
        let lines = log.iter().flat_map(|log| log.text.lines());
        let by_others = lines.filter(|line| line.contains("\"origin\""));
        for (_, entry) in by_others.filter_map(|line| ActivityEntry::parse(line, &clock)) {
            add_passed_on(entry.origin.as_deref(), &entry.text);
        }
        Ok(mask)
    }
}
