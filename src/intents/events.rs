//! The one way in for an event, from a tool or a source: it fires the intents that it matches.
//! One from a tool also gets a line in the activity log.

use serde::Serialize;
use serde_json::Value;

use super::activity::{self, NewActivity};
use super::conditions::{self, ConditionResult};
use super::firing::{Occurrence, Reaction};
use super::intent::{Intent, Status};
use super::notify::{self, Notifier};
use super::settings::Settings;
use super::store::{IntentFile, IntentStore, StoreFile};
use crate::disk::{self, Stamp};
use crate::host::Config;
use crate::util::time::{Clock, iso};

pub struct Event<'a> {
    /// Its type, in lower case.
    pub kind: &'a str,
    pub data: &'a Value,
    /// What happened, for the log.
    pub text: &'a str,
    /// The name that it is logged under.
    pub agent: &'a str,
    /// The audience that reports it, unless that is the operator or a source.
    pub origin: Option<&'a str>,
    /// What a source knows a retry of it by. Each record that it fires keeps that.
    pub receipt: Option<&'a Value>,
}

/// What an event would do to one pending intent of its type.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct IntentTest {
    pub id: String,
    pub description: String,
    pub conditions: Vec<ConditionResult>,
    pub fires: bool,
    /// Why it would not fire although its conditions hold.
    pub reason: Option<&'static str>,
    /// The notification that it would send.
    pub message: Option<String>,
}

/// A store with all that is needed to judge an event. Each method may wait.
pub struct Events<'a> {
    notifier: &'a Notifier,
    store: &'a IntentStore,
    settings: &'a Settings,
    config: &'a Config,
    clock: &'a Clock,
    person: Option<&'a str>,
}

impl<'a> Events<'a> {
    pub fn new(
        notifier: &'a Notifier,
        settings: &'a Settings,
        config: &'a Config,
        clock: &'a Clock,
    ) -> Self {
        Self {
            notifier,
            store: &notifier.store,
            settings,
            config,
            clock,
            person: None,
        }
    }

    /// Records who reports the events, where their `origin` does not say.
    pub(super) fn asked_by(self, person: Option<&'a str>) -> Self {
        Self { person, ..self }
    }

    /// Gives the ids of the intents that `event` has fired, once that is on disk. After an error
    /// nothing has changed, so the event can be reported again. It fires only those that
    /// `is_within_reach`.
    pub(super) fn record(
        &self,
        event: &Event,
        is_within_reach: &dyn Fn(&Intent) -> bool,
    ) -> disk::Result<Vec<String>> {
        let reactions = self.offer(event, is_within_reach)?;
        let is_taken = |(_, reaction): &(_, Reaction)| !matches!(reaction, Reaction::Ignore(_));
        match self.append(event.agent, event.text, Some(event.kind), event.origin) {
            // After a refusal the event would come again, and fire a repeating intent twice.
            Err(error) if reactions.iter().any(is_taken) => {
                let log = &self.store.log;
                log.warn_once(format_args!(
                    "an event has reached its intents, but not the log: {error}"
                ));
            }
            result => result?,
        }
        let fired = reactions
            .into_iter()
            .filter(|(_, one)| *one == Reaction::Fire);
        Ok(fired.map(|(id, _)| id).collect())
    }

    /// As `record`, for a source, which keeps a log of its own.
    pub(super) fn offer(
        &self,
        event: &Event,
        is_within_reach: &dyn Fn(&Intent) -> bool,
    ) -> disk::Result<Vec<(String, Reaction)>> {
        let occurrence = Occurrence {
            data: event.data,
            message: Some(event.text),
            agent: event.agent,
            origin: event.origin,
            person: self.person,
            receipt: event.receipt,
        };
        self.react(&occurrence, &|file| {
            let mut matching = file.waiting().matching(event.kind, event.data);
            matching.retain(|intent| is_within_reach(intent));
            matching
        })
    }

    /// Logs activity that is no event.
    pub(super) fn log(&self, agent: &str, text: &str, origin: Option<&str>) -> disk::Result<()> {
        self.append(agent, text, None, origin)
    }

    /// What an event of the type `kind` would do now. It changes and sends nothing.
    pub fn test(&self, kind: &str, data: &Value) -> disk::Result<Vec<IntentTest>> {
        let pending = self.store.read(StoreFile::Pending, self.clock)?;
        let is_waiting = |intent: &&Intent| {
            intent.kind == kind && intent.status_at(self.clock.now) == Status::Pending
        };
        let rules = self.notifier.rules(self.settings, self.config, self.clock);
        let test = |intent: &Intent| {
            let holds = conditions::all_hold(&intent.conditions, data);
            let reason = rules.reaction(intent, &pending).reason().filter(|_| holds);
            let fires = holds && reason.is_none();
            let mut fields = intent.fields();
            fields.trigger_data = data.clone();
            IntentTest {
                id: intent.id.clone(),
                description: fields.description().to_owned(),
                conditions: conditions::results(&intent.conditions, data),
                fires,
                reason,
                message: (fires && intent.notifies).then(|| notify::message(&fields)),
            }
        };
        Ok(pending.intents().filter(is_waiting).map(test).collect())
    }

    /// Gives how each intent that `matching` finds has reacted. Without any, it takes no lock.
    pub(super) fn react(
        &self,
        occurrence: &Occurrence,
        matching: &dyn Fn(&IntentFile) -> Vec<&Intent>,
    ) -> disk::Result<Vec<(String, Reaction)>> {
        // In the middle of our own write, the file would be read and parsed again.
        self.store.wait_for_writer();
        if matching(&*self.store.read(StoreFile::Pending, self.clock)?).is_empty() {
            return Ok(Vec::new());
        }
        self.notifier
            .take_event(self.settings, self.config, self.clock, occurrence, matching)
    }

    /// Prunes a log that is too large first.
    fn append(
        &self,
        agent: &str,
        text: &str,
        kind: Option<&str>,
        origin: Option<&str>,
    ) -> disk::Result<()> {
        let clock = self.clock;
        let stamp = Stamp::of(&self.store.folder.join(activity::NAME));
        if stamp.is_some_and(|stamp| stamp.size > activity::MAX_KEPT) {
            let cutoff = clock.now - self.settings.retention;
            self.store.lock()?.activity().prune(cutoff, clock)?;
        }
        let entry = NewActivity {
            agent,
            text,
            timestamp: iso(clock.now),
            kind,
            origin,
            person: self.person,
        };
        self.store.append_activity(&entry.line())
    }
}
