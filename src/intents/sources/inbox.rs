//! Takes in a source's events: each fires what it matches, and all share one append to its log.
//! They stay out of the activity log, whose readers are not the source's audience.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::event_log::{EventLog, LoggedEvent, Receipt};
use super::fields::Fields;
use super::receipts::{self, Receipts};
use super::refusal::EventRefusal;
use super::request::Post;
use super::source::{Source, event_text};
use super::{body, gate};
use crate::disk;
use crate::intents::events::{Event, Events};
use crate::intents::firing::Reaction;
use crate::intents::store::{IntentStore, StoreFile};
use crate::util::recent::Recent;
use crate::util::secret::Fingerprint;
use crate::util::time::Clock;

#[derive(Clone, Copy, Debug)]
pub struct Accepted {
    /// How many intents it has fired.
    pub triggered: usize,
    /// It is a retry, and the count is that of its first time.
    pub is_duplicate: bool,
    /// Whether it has changed an intent, as one that is only counted has too.
    is_taken: bool,
}

#[derive(Default)]
pub struct Inbox {
    receipts: Mutex<Recent<String, Arc<Mutex<Receipts>>>>,
}

/// Events of one source that are taken in together.
struct Batch<'a> {
    name: &'a str,
    events: &'a Events<'a>,
    event_log: EventLog,
    receipts: &'a mut Receipts,
    unlogged: Vec<LoggedEvent>,
    /// The keys of those among them that have changed no intent.
    untaken: Vec<Fingerprint>,
    store: &'a IntentStore,
    clock: &'a Clock,
}

impl Inbox {
    /// Answers each of `posts` to the source `name`, in order, once it is on disk.
    pub fn receive(
        &self,
        store: &IntentStore,
        events: &Events,
        name: &str,
        posts: &[Post],
        clock: &Clock,
    ) -> Vec<Result<Accepted, EventRefusal>> {
        let sources = match store.sources.read() {
            Ok(sources) => sources,
            Err(error) => return vec![Err(EventRefusal::of_store(&store.log, error)); posts.len()],
        };
        let receipts = self.receipts_of(name);
        let mut batch = Batch {
            name,
            events,
            event_log: store.sources.log_of(name),
            receipts: &mut receipts.lock(),
            unlogged: Vec::new(),
            untaken: Vec::new(),
            store,
            clock,
        };
        batch.receipts.follow(&batch.event_log);
        let take = |post| batch.take(post, &sources);
        let mut answers: Vec<_> = posts.iter().map(take).collect();
        if let Err(error) = batch.append() {
            let refusal = EventRefusal::of_store(&store.log, error);
            // One that an intent has taken must not come again.
            for answer in &mut answers {
                if answer.as_ref().is_ok_and(|accepted| !accepted.is_taken) {
                    *answer = Err(refusal.clone());
                }
            }
        }
        answers
    }

    fn receipts_of(&self, name: &str) -> Arc<Mutex<Receipts>> {
        let mut all = self.receipts.lock();
        let own = all.get(name).cloned().unwrap_or_default();
        all.insert(name.to_owned(), own.clone());
        own
    }
}

impl Batch<'_> {
    fn take(&mut self, post: &Post, sources: &[Source]) -> Result<Accepted, EventRefusal> {
        // The secret may have been rotated while the body came in.
        let holder = gate::holder(&post.head, sources);
        let source = holder.filter(|source| source.name == self.name);
        let source = source.ok_or(EventRefusal::WrongSecret)?;
        let data = body::data(post).inspect_err(|refusal| self.note(refusal))?;
        let key = post.head.idempotency_key.as_deref().map(str::trim);
        let mut receipt = key.filter(|key| !key.is_empty()).map(|key| Receipt {
            key: Fingerprint::of(key),
            data: Fingerprint::of(&data.to_string()),
            triggered: 0,
        });
        if let Some(receipt) = &receipt
            && let Some(accepted) = self.first_answer(source, receipt)?
        {
            return Ok(accepted);
        }
        let accepted = self.offer(&data, receipt.as_ref())?;
        if let Some(receipt) = &mut receipt {
            receipt.triggered = accepted.triggered;
            self.untaken
                .extend((!accepted.is_taken).then(|| receipt.key.clone()));
            self.receipts.add(receipt.clone(), self.clock.now);
        }
        let logged = LoggedEvent::new(self.clock.now, Fields::of(&data), receipt);
        self.unlogged.push(logged);
        Ok(accepted)
    }

    /// What an earlier event with the same key was told.
    fn first_answer(
        &mut self,
        source: &Source,
        receipt: &Receipt,
    ) -> Result<Option<Accepted>, EventRefusal> {
        let read = || {
            let pending = self.store.read(StoreFile::Pending, self.clock)?;
            receipts::on_disk(source, &self.event_log, &pending)
        };
        let first = self.receipts.find(&receipt.key, self.clock.now, read);
        match first.map_err(|error| EventRefusal::of_store(&self.store.log, error))? {
            None => Ok(None),
            Some(first) if first.data == receipt.data => Ok(Some(Accepted {
                triggered: first.triggered,
                is_duplicate: true,
                is_taken: true,
            })),
            Some(_) => {
                self.note(&EventRefusal::ReusedKey);
                Err(EventRefusal::ReusedKey)
            }
        }
    }

    fn offer(&self, data: &Value, receipt: Option<&Receipt>) -> Result<Accepted, EventRefusal> {
        let receipt = receipt.map(|receipt| json!({ "key": receipt.key, "data": receipt.data }));
        let event = Event {
            kind: self.name,
            data,
            text: &event_text(self.name),
            agent: self.name,
            origin: None,
            receipt: receipt.as_ref(),
        };
        let reactions = self.events.offer(&event, &|_| true);
        let reactions =
            reactions.map_err(|error| EventRefusal::of_store(&self.store.log, error))?;
        let each = || reactions.iter().map(|(_, reaction)| reaction);
        Ok(Accepted {
            triggered: each().filter(|one| **one == Reaction::Fire).count(),
            is_duplicate: false,
            is_taken: each().any(|one| !matches!(one, Reaction::Ignore(_))),
        })
    }

    fn append(self) -> disk::Result<()> {
        let appended = self.event_log.append(&self.unlogged);
        self.receipts.note_append(&self.event_log);
        if appended.is_err() {
            self.untaken
                .iter()
                .for_each(|key| self.receipts.remove(key));
        }
        appended
    }

    /// Few senders show anybody the answer that they got.
    fn note(&self, refusal: &EventRefusal) {
        let name = self.name;
        match refusal {
            // Its place in the body would make each line another.
            EventRefusal::Body(_) => self.store.log.warn_once(format_args!(
                "refused an event from {name}: its body is not a JSON object or a form, or is too deep"
            )),
            _ => self.store.log.warn_once(format_args!("refused an event from {name}: {refusal}")),
        }
    }
}
