//! What the operator's commands see and do. None of it needs a gateway, and a running one notices
//! each change.

use serde::Serialize;
use serde_json::{Value, json};

use super::intent::{self, Intent, Status};
use super::ledger::Edit;
use super::notification::{self, Route};
use super::settings::Settings;
use super::store::{File, Store};
use crate::disk::Error;
use crate::host::Config;
use crate::identity::Identity;
use crate::util::event_loop;
use crate::util::json::id_text;
use crate::util::time::{Clock, iso};

/// A store with all that is needed to judge its records.
pub struct Review<'a> {
    pub(super) store: std::sync::Arc<Store>,
    pub(super) settings: &'a Settings,
    pub(super) config: &'a Config,
    pub(super) clock: &'a Clock,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub id: String,
    /// `expired` as soon as its time has passed.
    pub status: Status,
    pub file: File,
    pub description: String,
    pub trigger_type: String,
    pub notify_agent: String,
    pub notifies: bool,
    /// Where a notification would go now, or why it has nowhere to go.
    pub route: Option<Route>,
    pub no_route: Option<String>,
    /// The text of a notification that has been triggered.
    pub message: Option<String>,
    pub last_error: Option<String>,
    /// It may have arrived, so only `retry` sends it again.
    pub doubtful: bool,
    /// The original plugin could not send it, and marked it `completed` all the same.
    pub past_failure: bool,
    /// As it stands in the file.
    pub record: Value,
}

#[derive(Debug, thiserror::Error)]
pub enum Declined {
    #[error("no intent has the id {0}")]
    NotFound(String),
    #[error("{id} is {status}, and {rule}")]
    Status {
        id: String,
        status: Status,
        rule: &'static str,
    },
    #[error(transparent)]
    Disk(#[from] Error),
}

impl Review<'_> {
    pub fn folder(&self) -> &std::path::Path {
        &self.store.folder
    }

    /// Every intent that can be read, those of `pending.json` first.
    pub fn list(&self) -> Vec<Summary> {
        self.matching(|_| true)
    }

    /// Those that failed, are in doubt or cannot be sent yet, and the original plugin's failures.
    pub fn troubled(&self) -> Vec<Summary> {
        let mut found = self.matching(|intent| {
            intent.status == Status::Failed
                || intent.has_error
                || intent.raw.contains(intent::PAST_FAILURE)
        });
        found.retain(|summary| summary.past_failure || !summary.status.is_closed());
        found
    }

    pub fn find(&self, id: &str) -> Option<Summary> {
        self.matching(|intent| intent.id == id).into_iter().next()
    }

    /// Those in which one of `ids` stands, in full or bare, as a word of its own.
    pub fn mentioning(&self, ids: &[Identity]) -> Vec<Summary> {
        let holds = |raw: &str, value: &str| {
            let is_word = |c: char| c.is_alphanumeric();
            raw.match_indices(value).any(|(at, _)| {
                !raw[..at].ends_with(is_word) && !raw[at + value.len()..].starts_with(is_word)
            })
        };
        let values: Vec<_> = ids.iter().map(|id| id.value().to_lowercase()).collect();
        self.matching(|intent| {
            let raw = intent.raw.to_lowercase().replace("\\n", " ");
            values.iter().any(|value| holds(&raw, value))
        })
    }

    /// Each file that cannot be read, and each record or line that is skipped.
    pub fn errors(&self) -> Vec<Error> {
        let mut errors = Vec::new();
        for file in File::BOTH {
            match self.store.read(file, self.clock) {
                Ok(ledger) => errors.extend(
                    ledger
                        .faults
                        .iter()
                        .map(|fault| Error::invalid(&self.store.path(file), fault)),
                ),
                Err(error) => errors.push(error),
            }
        }
        let mut activity = self.store.activity.lock();
        errors.extend(
            event_loop::never(|| activity.refresh(self.clock))
                .err()
                .or_else(|| activity.fault()),
        );
        errors
    }

    /// Also dismisses a failure, a past one included.
    pub fn cancel(&self, id: &str) -> Result<Summary, Declined> {
        self.store.update(id, self.clock, |_| true, |intent, json| match intent.status {
            Status::Sending => Err("cannot be called back"),
            status if status.is_closed() && !is_past_failure(intent, json) => Err("needs no cancelling"),
            _ => Ok(json!({ "status": Status::Cancelled, "completed_at": iso(self.clock.now), "completed_by": "operator" })),
        })?;
        self.find(id)
            .ok_or_else(|| Declined::NotFound(id.to_owned()))
    }

    /// Makes a notification that failed, or is in doubt, due again.
    pub fn retry(&self, id: &str) -> Result<Summary, Declined> {
        self.store.update(
            id,
            self.clock,
            |_| true,
            |intent, json| {
                let is_waiting = intent.status == Status::Triggered && intent.has_error;
                if !intent.notifies
                    || !(intent.status == Status::Failed
                        || is_waiting
                        || is_past_failure(intent, json))
                {
                    return Err("only a notification that failed can be sent again");
                }
                let cleared = [
                    "send_attempts",
                    "next_attempt_at",
                    "last_error",
                    "doubtful",
                    "failed_at",
                    "completed_at",
                    "completed_by",
                    "completion_result",
                ];
                Ok(cleared
                    .map(|key| (key, Value::Null))
                    .into_iter()
                    .chain([("status", json!(Status::Triggered))])
                    .collect())
            },
        )?;
        self.find(id)
            .ok_or_else(|| Declined::NotFound(id.to_owned()))
    }

    fn matching(&self, wanted: impl Fn(&Intent) -> bool) -> Vec<Summary> {
        let mut found = Vec::new();
        for file in File::BOTH {
            let Ok(ledger) = self.store.read(file, self.clock) else {
                continue;
            };
            found.extend(
                ledger
                    .intents()
                    .filter(|intent| wanted(intent))
                    .map(|intent| self.summary(intent, file)),
            );
        }
        found
    }

    fn summary(&self, intent: &Intent, file: File) -> Summary {
        let record = intent.json();
        let status = intent.status_at(self.clock.now);
        let route = intent
            .notifies
            .then(|| Route::of(&record["action"], self.settings, self.config))
            .transpose();
        let has_fired = intent.notifies
            && !matches!(
                status,
                Status::Pending | Status::Expired | Status::Cancelled
            );
        Summary {
            id: intent.id.clone(),
            status,
            file,
            description: intent::description(&record).to_owned(),
            trigger_type: intent.kind.clone(),
            notify_agent: intent.agent.clone(),
            notifies: intent.notifies,
            no_route: route.as_ref().err().map(ToString::to_string),
            route: route.ok().flatten(),
            message: has_fired.then(|| notification::message(&record)),
            last_error: id_text(&record["last_error"])
                .or(intent::past_failure(&record))
                .map(str::to_owned),
            doubtful: status == Status::Failed && record["doubtful"] == true,
            past_failure: is_past_failure(intent, &record),
            record,
        }
    }
}

fn is_past_failure(intent: &Intent, json: &Value) -> bool {
    intent.status == Status::Completed && intent::past_failure(json).is_some()
}

impl Store {
    /// Changes the first record with this id that is `visible` and that `change` accepts. `change`
    /// gives the fields to set, or the rule that the record's status breaks.
    pub(super) fn update(
        &self,
        id: &str,
        clock: &Clock,
        visible: impl Fn(&Intent) -> bool,
        change: impl Fn(&Intent, &Value) -> Result<Value, &'static str>,
    ) -> Result<(), Declined> {
        let mut declined = None;
        for file in File::BOTH {
            let is_it = |intent: &Intent| intent.id == id && visible(intent);
            if !self.read(file, clock)?.intents().any(is_it) {
                continue;
            }
            let changed = self.writer()?.change(file, clock, |ledger| {
                let mut changed = false;
                let edit = |intent: &Intent| match (!changed && is_it(intent))
                    .then(|| change(intent, &intent.json()))
                {
                    Some(Ok(fields)) => {
                        changed = true;
                        Edit::Replace(intent.with(fields))
                    }
                    Some(Err(rule)) => {
                        declined.get_or_insert(Declined::Status {
                            id: intent.label(),
                            status: intent.status_at(clock.now),
                            rule,
                        });
                        Edit::Keep
                    }
                    None => Edit::Keep,
                };
                (ledger.rewrite(edit, &[], clock), changed)
            })?;
            if changed {
                return Ok(());
            }
        }
        Err(declined.unwrap_or_else(|| Declined::NotFound(crate::util::text::snippet(id, 200))))
    }
}
