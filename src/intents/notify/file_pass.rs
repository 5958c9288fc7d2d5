//! The states of a send: what each record of one file must become next. It writes nothing itself.
//!
//! | From        | When                                   | To                               |
//! |-------------|----------------------------------------|----------------------------------|
//! | `triggered` | It is due                              | `sending`                        |
//! | `triggered` | The config has no route for it yet     | `triggered`, with `last_error`   |
//! | `triggered` | No config could give it a route        | `failed`                         |
//! | `sending`   | It went                                | `completed`                      |
//! | `sending`   | It was refused                         | `triggered`, or `failed` at last |
//! | `sending`   | It may have gone, or its process died  | `failed`, and `doubtful`         |

use std::path::Path;
use std::sync::Arc;

use jiff::SignedDuration;

use super::in_flight::{ClaimedSend, InFlight, Notification, SendOutcome};
use super::marker::{self, SendingMarker};
use super::message::message;
use super::route::{NoRoute, NotifyRoute};
use crate::host::Config;
use crate::intents::firing::FiringRules;
use crate::intents::intent::{Intent, IntentFields, IntentPatch, Status};
use crate::intents::settings::Settings;
use crate::intents::store::StoreFile;
use crate::util::text;
use crate::util::time::Clock;

const MAX_ATTEMPTS: u64 = 5;
const BACK_OFF: SignedDuration = SignedDuration::from_secs(5);
/// A retry that is further off than any of ours was set before the clock went back.
const MAX_WAIT: SignedDuration = SignedDuration::from_mins(5);
const MAX_REASON: usize = 300;

/// What stays the same throughout a pass.
#[derive(Clone, Copy)]
pub struct PassContext<'a> {
    pub folder: &'a Path,
    pub settings: &'a Settings,
    pub config: &'a Config,
    pub clock: &'a Clock,
    /// False for a sender that has stopped, and only writes down outcomes.
    pub may_claim: bool,
}

impl<'a> PassContext<'a> {
    pub fn new(rules: &FiringRules<'a>) -> Self {
        Self {
            folder: &rules.access.store.folder,
            settings: rules.access.settings,
            config: rules.access.config,
            clock: rules.clock,
            may_claim: rules.running_since.is_some(),
        }
    }

    /// The first wait after a refusal or a fault of the disk. Each later refusal triples it.
    pub fn first_back_off(self) -> SignedDuration {
        BACK_OFF.min(self.settings.interval)
    }

    /// How long `intent` has yet to wait for its next try.
    pub fn retry_delay(self, intent: &Intent) -> Option<SignedDuration> {
        let delay = intent.retry_at?.duration_since(self.clock.now);
        let is_waiting = intent.status == Status::Triggered && delay.is_positive();
        (is_waiting && delay <= MAX_WAIT).then_some(delay)
    }
}

/// One look at one file. Its results count only once its patches are on disk.
pub struct FilePass<'a> {
    context: PassContext<'a>,
    file: StoreFile,
    /// `None` in a trial, which only finds out whether there is anything to write.
    marker: Option<Arc<SendingMarker>>,
    pub in_flight: InFlight,
    pub claimed: Vec<ClaimedSend>,
    /// For the log.
    pub warnings: Vec<String>,
}

impl<'a> FilePass<'a> {
    pub fn new(
        context: PassContext<'a>,
        file: StoreFile,
        in_flight: InFlight,
        marker: Option<Arc<SendingMarker>>,
    ) -> Self {
        Self {
            context,
            file,
            marker,
            in_flight,
            claimed: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// The change that the record needs now.
    pub fn patch_for(&mut self, intent: &Intent) -> Option<IntentPatch<'a>> {
        // Such a record stands for an event, and its firing is what gets sent.
        let is_event = intent.outlasts_an_event && self.file == StoreFile::Pending;
        match intent.status {
            Status::Triggered if intent.notifies && !is_event => self.resolve_triggered(intent),
            Status::Sending => self.resolve_sending(intent),
            _ => None,
        }
    }

    /// A `record` that is about to be written, with the change that it would need next.
    pub fn advance(&mut self, record: String) -> String {
        let intent = Intent::parse(&record, self.context.clock).ok();
        let changed = intent.and_then(|intent| Some(intent.with(&self.patch_for(&intent)?)));
        changed.unwrap_or(record)
    }

    fn resolve_triggered(&mut self, intent: &Intent) -> Option<IntentPatch<'a>> {
        let context = self.context;
        let is_due = context.retry_delay(intent).is_none();
        let may_claim = context.may_claim && is_due && !self.in_flight.is_full();
        if !may_claim && !self.in_flight.has_intent(&intent.id) {
            return None;
        }
        let fields = intent.fields();
        let route = match NotifyRoute::of(&fields.action, context.settings, context.config) {
            Ok(route) => route,
            Err(why) if why.is_temporary() => return self.await_route(intent, &fields, &why),
            Err(why) => return Some(self.fail(intent, &why.to_string(), false)),
        };
        let notification = Notification {
            id: intent.id.clone(),
            route,
            text: message(&fields),
        };
        // The same message again is a copy in the other file, or an editor's stale buffer. It gets
        // the outcome of the first.
        let send_token = match self.in_flight.with_notification(&notification) {
            Some(first) => match first.outcome {
                Some(outcome) => {
                    return Some(self.record_outcome(intent, &fields, notification, outcome));
                }
                None => first.claimed.token,
            },
            None if may_claim => self.claim(notification),
            None => return None,
        };
        let send_attempts = fields.send_attempts.count().unwrap_or(0).saturating_add(1);
        Some(IntentPatch::Claim {
            send_token,
            send_attempts,
        })
    }

    fn resolve_sending(&mut self, intent: &Intent) -> Option<IntentPatch<'a>> {
        let fields = intent.fields();
        let token = fields.send_token.string().unwrap_or_default();
        if let Some(ours) = self.in_flight.with_token(token) {
            let notification = ours.claimed.notification;
            return Some(self.record_outcome(intent, &fields, notification, ours.outcome?));
        }
        if marker::is_sender_alive(self.context.folder, token) {
            return None;
        }
        Some(self.fail(intent, "the process that was sending it stopped", true))
    }

    /// Makes the send this process's, and gives its token.
    fn claim(&mut self, notification: Notification) -> String {
        let marker = self.marker.clone();
        let token = marker
            .as_ref()
            .map(|marker| marker.token(self.claimed.len()))
            .unwrap_or_default();
        let send = ClaimedSend {
            token: token.clone(),
            notification,
        };
        self.in_flight.add(send.clone(), self.file, marker);
        self.claimed.push(send);
        token
    }

    fn await_route(
        &mut self,
        intent: &Intent,
        fields: &IntentFields,
        why: &NoRoute,
    ) -> Option<IntentPatch<'a>> {
        let last_error = why.to_string();
        if fields.last_error.string() == Some(&last_error) {
            return None;
        }
        let id = intent.label();
        self.warnings
            .push(format!("the notification {id} waits: {last_error}"));
        Some(IntentPatch::AwaitRoute { last_error })
    }

    fn record_outcome(
        &mut self,
        intent: &Intent,
        fields: &IntentFields,
        notification: Notification,
        outcome: SendOutcome,
    ) -> IntentPatch<'a> {
        let now = self.context.clock.now;
        let attempts = fields.send_attempts.count().unwrap_or(1).max(1);
        match outcome {
            SendOutcome::Sent | SendOutcome::Left => IntentPatch::Sent {
                completed_at: now,
                completed_by: "clawbrief",
                completion_result: match outcome {
                    SendOutcome::Left => "Notification left for their next direct turn".to_owned(),
                    _ => format!("Notification sent via {}", notification.route.channel),
                },
                sent_to: notification.route.chat(),
                sent_text: notification.text,
            },
            SendOutcome::Refused(reason) if attempts < MAX_ATTEMPTS => {
                let back_off = self.context.first_back_off() * 3i32.pow(attempts as u32 - 1);
                IntentPatch::RetryLater {
                    next_attempt_at: now + back_off,
                    last_error: text::snippet(&reason, MAX_REASON),
                }
            }
            SendOutcome::Refused(reason) => self.fail(intent, &reason, false),
            SendOutcome::Doubtful(reason) => self.fail(intent, &reason, true),
        }
    }

    fn fail(&mut self, intent: &Intent, reason: &str, is_doubtful: bool) -> IntentPatch<'a> {
        let id = intent.label();
        let result = if is_doubtful {
            "may not have been sent"
        } else {
            "was not sent"
        };
        // The reason comes from the host or a program, and may quote the message. So it stays out
        // of the log.
        self.warnings.push(format!(
            "the notification {id} {result}; `clawbrief intents show {id}` says why"
        ));
        IntentPatch::Fail {
            failed_at: self.context.clock.now,
            last_error: text::snippet(reason, MAX_REASON),
            doubtful: is_doubtful.then_some(true),
        }
    }
}
