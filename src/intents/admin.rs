//! What the operator's commands see and do. None of it needs a gateway, and a running one notices
//! each change.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::event_access::EventAccess;
use super::intent::{Expiry, Intent, IntentFields, IntentPatch, PAST_FAILURE, Status};
use super::notify::{self, NotifyRoute};
use super::settings::Settings;
pub use super::store::Declined;
use super::store::{self, IntentFile, IntentStore, StoreFile};
use super::unlink;
use crate::disk::Error;
use crate::host::Config;
use crate::identity::Identity;
use crate::util::time::Clock;

/// A store with all that is needed to judge its records.
pub struct IntentAdmin<'a> {
    store: Arc<IntentStore>,
    settings: &'a Settings,
    config: &'a Config,
    clock: &'a Clock,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct IntentSummary {
    pub id: String,
    /// `expired` as soon as its time has passed.
    pub status: Status,
    pub file: StoreFile,
    pub description: String,
    pub trigger_type: String,
    pub notify_agent: String,
    pub notifies: bool,
    /// Who asked for it. `None` for the operator, and in a record that does not say.
    pub maker: Option<Party>,
    /// Whom it is for: its addressee, or else the chat that it notifies.
    pub addressee: Option<Party>,
    /// `None` if it does not expire.
    pub expires_at: Option<Timestamp>,
    /// Where a notification would go now, or why it has nowhere to go.
    pub route: Option<NotifyRoute>,
    pub no_route: Option<String>,
    /// Why no event fires it, although it is pending.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cannot_fire: Option<&'static str>,
    /// The text of a notification that has been triggered.
    pub message: Option<String>,
    pub last_error: Option<String>,
    /// It may have arrived, so only `retry` sends it again.
    pub doubtful: bool,
    /// The original plugin could not send it, and marked it `completed` all the same.
    pub past_failure: bool,
    #[serde(skip)]
    pub can_retry: bool,
    #[serde(skip)]
    pub can_cancel: bool,
    /// As it stands in the file.
    pub record: Value,
}

/// What became of an intent, in the terms of somebody who asked for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Group {
    Waiting,
    Sent,
    Failed,
    Closed,
}

/// An intent in a list that is too long for a summary of each.
pub struct ListedIntent<'a> {
    pub group: Group,
    intent: &'a Intent,
    file: StoreFile,
}

impl ListedIntent<'_> {
    pub fn json(&self) -> &str {
        &self.intent.raw
    }

    pub fn agent(&self) -> &str {
        &self.intent.agent
    }

    pub fn maker(&self) -> Option<&str> {
        self.intent.parties.maker.as_ref().map(|id| id.as_str())
    }
}

/// A person or a room, as a record names it.
#[derive(Debug, Serialize)]
pub struct Party {
    pub id: String,
    pub name: Option<String>,
}

impl Party {
    fn new(id: Option<&str>, name: Option<&str>) -> Option<Self> {
        Some(Self {
            id: id?.to_owned(),
            name: name.map(str::to_owned),
        })
    }
}

impl<'a> IntentAdmin<'a> {
    pub(super) fn new(
        store: Arc<IntentStore>,
        settings: &'a Settings,
        config: &'a Config,
        clock: &'a Clock,
    ) -> Self {
        Self {
            store,
            settings,
            config,
            clock,
        }
    }

    pub fn folder(&self) -> &Path {
        &self.store.folder
    }

    /// Every intent that can be read, those of `pending.json` first.
    pub fn list(&self) -> Vec<IntentSummary> {
        self.matching(|_| true)
    }

    /// Those that can be read, as they are now.
    pub fn files(&self) -> Vec<(StoreFile, Arc<IntentFile>)> {
        let read = |file| Some((file, self.store.read(file, self.clock).ok()?));
        StoreFile::BOTH.into_iter().filter_map(read).collect()
    }

    /// By the time at which each last moved on.
    pub fn newest_first<'f>(
        &self,
        files: &'f [(StoreFile, Arc<IntentFile>)],
    ) -> Vec<ListedIntent<'f>> {
        let mut all = Vec::new();
        for (file, current) in files {
            all.extend(current.intents().map(|intent| ListedIntent {
                group: self.group(intent),
                intent,
                file: *file,
            }));
        }
        all.sort_by_key(|listed| Reverse(listed.intent.changed_at));
        all
    }

    pub fn summary_of(&self, listed: &ListedIntent) -> IntentSummary {
        self.summary(listed.intent, listed.file)
    }

    fn group(&self, intent: &Intent) -> Group {
        match intent.status_at(self.clock.now) {
            _ if has_failed(intent) => Group::Failed,
            Status::Completed => Group::Sent,
            Status::Cancelled | Status::Expired => Group::Closed,
            _ => Group::Waiting,
        }
    }

    /// Those that failed, are in doubt or cannot be sent yet, and the original plugin's failures.
    pub fn troubled(&self) -> Vec<IntentSummary> {
        let mut found = self.matching(|intent| {
            intent.status == Status::Failed || intent.has_error || intent.raw.contains(PAST_FAILURE)
        });
        found.retain(|summary| summary.past_failure || !summary.status.is_closed());
        found
    }

    /// Those that are pending, and wait for an event of the type `kind`.
    pub fn waiting_for(&self, kind: &str) -> Vec<IntentSummary> {
        self.matching(|it| it.kind == kind && it.status_at(self.clock.now) == Status::Pending)
    }

    /// Those that are pending, but that no event fires.
    pub fn stopped(&self) -> Vec<IntentSummary> {
        self.matching(|intent| self.why_stopped(intent).is_some())
    }

    fn why_stopped(&self, intent: &Intent) -> Option<&'static str> {
        let access = EventAccess {
            store: &self.store,
            settings: self.settings,
            config: self.config,
        };
        access.why_stopped(intent, self.clock.now)
    }

    pub fn find(&self, id: &str) -> Option<IntentSummary> {
        self.matching(|intent| intent.id == id).into_iter().next()
    }

    /// Each file that cannot be read, and each record or line that is skipped.
    pub fn errors(&self) -> Vec<Error> {
        let mut errors = Vec::new();
        for file in StoreFile::BOTH {
            let invalid = |fault| Error::invalid(&self.store.path(file), fault);
            match self.store.read(file, self.clock) {
                Ok(current) => errors.extend(current.faults.iter().cloned().map(invalid)),
                Err(error) => errors.push(error),
            }
        }
        errors.extend(self.store.messages.read().err());
        let mut activity = self.store.activity.lock();
        match activity.read(self.clock) {
            Ok(()) => errors.extend(activity.fault()),
            Err(error) => errors.push(error),
        }
        errors
    }

    /// Also dismisses a failure, a past one included.
    pub fn cancel(&self, id: &str) -> Result<IntentSummary, Declined> {
        self.update(id, |intent| {
            check_cancel(intent)?;
            Ok(IntentPatch::Cancel {
                completed_at: self.clock.now,
                completed_by: "operator",
            })
        })
    }

    /// `gone` has left a profile, and with it what the waiting intents allowed it.
    pub fn unlink(&self, gone: &Identity) -> Result<(), Error> {
        unlink::apply(&self.store, gone, self.clock)
    }

    /// Makes a notification that failed, or is in doubt, due again.
    pub fn retry(&self, id: &str) -> Result<IntentSummary, Declined> {
        self.update(id, |intent| {
            if can_retry(intent) {
                Ok(IntentPatch::Resend)
            } else {
                Err("only a notification that failed can be sent again")
            }
        })
    }

    /// Gives the intent as it is after the change.
    fn update(
        &self,
        id: &str,
        change: impl Fn(&Intent) -> Result<IntentPatch<'a>, &'static str>,
    ) -> Result<IntentSummary, Declined> {
        store::update(&self.store, id, self.clock, |_| true, change)?;
        self.find(id)
            .ok_or_else(|| Declined::NotFound(id.to_owned()))
    }

    fn matching(&self, is_wanted: impl Fn(&Intent) -> bool) -> Vec<IntentSummary> {
        let mut found = Vec::new();
        for (file, current) in self.files() {
            for intent in current.intents().filter(|intent| is_wanted(intent)) {
                found.push(self.summary(intent, file));
            }
        }
        found
    }

    fn summary(&self, intent: &Intent, file: StoreFile) -> IntentSummary {
        let fields = intent.fields();
        let status = intent.status_at(self.clock.now);
        let route = || NotifyRoute::of(&fields.action, self.settings, self.config);
        let route = intent.notifies.then(route).transpose();
        let was_triggered = !matches!(
            status,
            Status::Pending | Status::Expired | Status::Cancelled
        );
        let last_error = fields.last_error.text().or(fields.past_failure());
        let maker = fields.maker.text().or(fields.created_from.text());
        let chat = route.iter().flatten().next().map(NotifyRoute::chat);
        let addressee = fields.addressee.text().or(chat.as_deref());
        IntentSummary {
            id: intent.id.clone(),
            status,
            file,
            description: fields.description().to_owned(),
            trigger_type: intent.kind.clone(),
            notify_agent: intent.agent.clone(),
            notifies: intent.notifies,
            maker: Party::new(maker, fields.maker_name.text()),
            addressee: Party::new(addressee, fields.addressee_name.text()),
            expires_at: match intent.expiry {
                Expiry::At(end) => Some(end),
                Expiry::Never | Expiry::Unreadable => None,
            },
            cannot_fire: self.why_stopped(intent),
            no_route: route.as_ref().err().map(ToString::to_string),
            route: route.ok().flatten(),
            message: (intent.notifies && was_triggered).then(|| notify::message(&fields)),
            last_error: last_error.map(str::to_owned),
            doubtful: status == Status::Failed && fields.doubtful.is_true(),
            past_failure: is_past_failure(intent, &fields),
            can_retry: can_retry(intent),
            can_cancel: check_cancel(intent).is_ok(),
            record: intent.json(),
        }
    }
}

fn is_past_failure(intent: &Intent, fields: &IntentFields) -> bool {
    intent.status == Status::Completed && fields.past_failure().is_some()
}

fn has_failed(intent: &Intent) -> bool {
    // Parsing the fields of every record would take long.
    let is_past = intent.raw.contains(PAST_FAILURE) && is_past_failure(intent, &intent.fields());
    intent.is_undelivered() || is_past
}

fn can_retry(intent: &Intent) -> bool {
    intent.notifies && has_failed(intent)
}

fn check_cancel(intent: &Intent) -> Result<(), &'static str> {
    if intent.status == Status::Sending {
        return Err("cannot be called back");
    }
    if intent.status.is_closed() && !has_failed(intent) {
        return Err("needs no cancelling");
    }
    Ok(())
}
