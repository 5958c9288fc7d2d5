//! Takes notifications from `triggered` through `sending` to what became of them. JavaScript does
//! the sending itself, between two passes, while no lock is held.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::beacon::Beacon;
use super::intent::{Intent, Status};
use super::ledger::{Edit, Ledger};
use super::notification::{self, NoRoute, Route};
use super::settings::Settings;
use super::store::{File, Store};
use crate::disk;
use crate::host::Config;
use crate::util::text;
use crate::util::time::{Clock, iso};

const MAX_IN_FLIGHT: usize = 16;
const MAX_ATTEMPTS: u64 = 5;
/// The first wait after a refusal or a fault of the disk. Each later refusal triples it.
const BACK_OFF: SignedDuration = SignedDuration::from_secs(5);
/// A retry that is further off than any of ours was set before the clock went back.
const MAX_WAIT: SignedDuration = SignedDuration::from_mins(5);
const MAX_REASON: usize = 300;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notification {
    pub id: String,
    pub route: Route,
    pub text: String,
}

#[derive(Clone, Debug)]
pub enum Outcome {
    Sent,
    /// It certainly did not go.
    Refused(String),
    Doubtful(String),
}

/// What one pass gives the sender.
pub struct Pass {
    /// Each is `sending` on disk. Its outcome must be reported under the token beside it.
    pub sends: Vec<(String, Notification)>,
    /// When a retry is due.
    pub wait: Option<SignedDuration>,
}

/// The sends of this process whose outcome is not yet on disk.
#[derive(Clone, Default)]
pub struct Flights(Vec<Flight>);

#[derive(Clone)]
struct Flight {
    token: String,
    notification: Notification,
    file: File,
    outcome: Option<Outcome>,
    _beacon: Option<Arc<Beacon>>,
}

/// One look at one file.
#[derive(Clone)]
struct Round<'a> {
    store: &'a Store,
    settings: &'a Settings,
    config: &'a Config,
    now: Timestamp,
    file: File,
    may_start: bool,
    flights: Flights,
    /// `None` while the round only finds out whether there is anything to write.
    beacon: Option<Arc<Beacon>>,
    sends: Vec<(String, Notification)>,
    news: Vec<String>,
}

impl Store {
    /// Writes down the `outcomes` of earlier sends and, if `may_start`, claims those that are due.
    pub fn pass(
        &self,
        settings: &Settings,
        config: &Config,
        clock: &Clock,
        outcomes: Vec<(String, Outcome)>,
        may_start: bool,
    ) -> Pass {
        // The watch tells of our own write before that has ended. Reading now would parse it all
        // again, on a second core.
        self.let_writer_finish();
        let mut flights = self.flights.lock();
        for (token, outcome) in outcomes {
            flights
                .0
                .iter_mut()
                .filter(|flight| flight.token == token)
                .for_each(|flight| flight.outcome = Some(outcome.clone()));
        }
        let mut pass = Pass {
            sends: Vec::new(),
            wait: None,
        };
        let mut written = Vec::new();
        for file in File::BOTH {
            let sends = Vec::new();
            let news = Vec::new();
            let round = Round {
                store: self,
                settings,
                config,
                now: clock.now,
                file,
                may_start,
                flights: flights.clone(),
                beacon: None,
                sends,
                news,
            };
            let wait = match round.play(clock) {
                Ok((mut round, wait)) => {
                    written.push(file);
                    *flights = round.flights;
                    pass.sends.append(&mut round.sends);
                    round.news.iter().for_each(|line| self.log.warn_once(line));
                    wait
                }
                Err(Fault { error, has_work }) => {
                    self.log
                        .warn_once(format_args!("notifications wait: {error}"));
                    has_work.then(|| BACK_OFF.min(settings.interval))
                }
            };
            pass.wait = pass.wait.into_iter().chain(wait).min();
        }
        flights
            .0
            .retain(|flight| flight.outcome.is_none() || !written.contains(&flight.file));
        pass
    }
}

struct Fault {
    error: disk::Error,
    /// If not, the file is unreadable, and its repair will be noticed as a change.
    has_work: bool,
}

impl Round<'_> {
    /// The round once its changes are on disk, and how long until a retry is due.
    fn play(self, clock: &Clock) -> Result<(Self, Option<SignedDuration>), Fault> {
        let ledger = self.store.read(self.file, clock).map_err(|error| Fault {
            error,
            has_work: false,
        })?;
        let mut look = self.clone();
        if ledger.intents().all(|intent| look.next(intent).is_none()) {
            let wait = self.wait(&ledger);
            return Ok((self, wait));
        }
        let write = || {
            let writer = self.store.writer()?;
            Beacon::clear_dead(&writer);
            let beacon = Some(Arc::new(Beacon::light(&writer)?));
            writer.change(self.file, clock, |ledger| {
                let mut round = Self {
                    beacon: beacon.clone(),
                    ..self.clone()
                };
                let new = ledger.rewrite(
                    |intent| {
                        round
                            .next(intent)
                            .map_or(Edit::Keep, |new| Edit::Replace(intent.with(new)))
                    },
                    &[],
                    clock,
                );
                (new, round)
            })
        };
        let round = write().map_err(|error| Fault {
            error,
            has_work: true,
        })?;
        // The next pass finds the retries that this one has set, and whatever it had no room for.
        Ok((round, Some(SignedDuration::ZERO)))
    }

    fn wait(&self, ledger: &Ledger) -> Option<SignedDuration> {
        ledger
            .intents()
            .filter(|intent| intent.status == Status::Triggered)
            .filter_map(|intent| self.delay(intent))
            .min()
    }

    fn delay(&self, intent: &Intent) -> Option<SignedDuration> {
        intent
            .retry_at
            .map(|at| at.duration_since(self.now))
            .filter(|wait| wait.is_positive() && *wait <= MAX_WAIT)
    }

    /// The changes that the record needs now.
    fn next(&mut self, intent: &Intent) -> Option<Value> {
        match intent.status {
            Status::Sending => self.land(intent),
            Status::Triggered if intent.notifies => self.start(intent),
            _ => None,
        }
    }

    fn land(&mut self, intent: &Intent) -> Option<Value> {
        let json = intent.json();
        let token = json["send_token"].as_str().unwrap_or_default();
        match self
            .flights
            .0
            .iter()
            .find(|flight| flight.token == token)
            .cloned()
        {
            Some(flight) => Some(self.settle(intent, &json, &flight.notification, flight.outcome?)),
            None if Beacon::is_lit(
                &self.store.folder,
                token.split('-').next().unwrap_or_default(),
            ) =>
            {
                None
            }
            None => Some(self.fail(intent, "the process that was sending it stopped", true)),
        }
    }

    fn start(&mut self, intent: &Intent) -> Option<Value> {
        let is_full = self
            .flights
            .0
            .iter()
            .filter(|flight| flight.outcome.is_none())
            .count()
            >= MAX_IN_FLIGHT;
        let may_start = self.may_start && !is_full && self.delay(intent).is_none();
        if !may_start
            && self
                .flights
                .0
                .iter()
                .all(|flight| flight.notification.id != intent.id)
        {
            return None;
        }
        let json = intent.json();
        let route = match Route::of(&json["action"], self.settings, self.config) {
            Ok(route) => route,
            Err(why) => return self.hold(intent, &json, &why),
        };
        let notification = Notification {
            id: intent.id.clone(),
            route,
            text: notification::message(&json),
        };
        // The same message again is a copy in the other file, or an editor's stale buffer. It
        // shares the first's fate.
        let token = match self
            .flights
            .0
            .iter()
            .find(|flight| flight.notification == notification)
            .cloned()
        {
            Some(Flight {
                outcome: Some(outcome),
                ..
            }) => {
                return Some(self.settle(intent, &json, &notification, outcome));
            }
            Some(flight) => flight.token,
            None if may_start => self.take_off(notification),
            None => return None,
        };
        let attempts = json["send_attempts"]
            .as_u64()
            .unwrap_or(0)
            .saturating_add(1);
        Some(
            json!({ "status": Status::Sending, "send_token": token, "send_attempts": attempts, "next_attempt_at": null }),
        )
    }

    fn take_off(&mut self, notification: Notification) -> String {
        let token = format!(
            "{}-{}",
            self.beacon.as_ref().map_or("", |beacon| &beacon.name),
            self.sends.len()
        );
        self.sends.push((token.clone(), notification.clone()));
        self.flights.0.push(Flight {
            token: token.clone(),
            notification,
            file: self.file,
            outcome: None,
            _beacon: self.beacon.clone(),
        });
        token
    }

    fn hold(&mut self, intent: &Intent, json: &Value, why: &NoRoute) -> Option<Value> {
        let reason = why.to_string();
        if !why.may_pass() {
            return Some(self.fail(intent, &reason, false));
        }
        (json["last_error"] != reason).then(|| {
            self.news.push(format!(
                "the notification {} waits: {reason}",
                intent.label()
            ));
            json!({ "last_error": reason })
        })
    }

    fn settle(
        &mut self,
        intent: &Intent,
        json: &Value,
        notification: &Notification,
        outcome: Outcome,
    ) -> Value {
        let attempts = json["send_attempts"].as_u64().unwrap_or(1).max(1);
        match outcome {
            Outcome::Sent => json!({
                "status": Status::Completed,
                "completed_at": iso(self.now),
                "completed_by": "clawbrief",
                "completion_result": format!("Notification sent via {}", notification.route.channel),
                "sent_to": notification.route.chat(),
                "sent_text": notification.text,
                "send_token": null,
                "next_attempt_at": null,
                "last_error": null,
            }),
            Outcome::Refused(reason) if attempts < MAX_ATTEMPTS => json!({
                "status": Status::Triggered,
                "next_attempt_at": iso(self.now + BACK_OFF.min(self.settings.interval) * 3i32.pow(attempts as u32 - 1)),
                "last_error": text::snippet(&reason, MAX_REASON),
                "send_token": null,
            }),
            Outcome::Refused(reason) => self.fail(intent, &reason, false),
            Outcome::Doubtful(reason) => self.fail(intent, &reason, true),
        }
    }

    fn fail(&mut self, intent: &Intent, reason: &str, doubtful: bool) -> Value {
        // The reason comes from the host or a program, and may quote the message. So it stays out
        // of the log.
        let id = intent.label();
        let fate = if doubtful {
            "may not have been sent"
        } else {
            "was not sent"
        };
        self.news.push(format!(
            "the notification {id} {fate}; `clawbrief intents show {id}` says why"
        ));
        json!({
            "status": Status::Failed,
            "failed_at": iso(self.now),
            "last_error": text::snippet(reason, MAX_REASON),
            "doubtful": doubtful.then_some(true),
            "send_token": null,
            "next_attempt_at": null,
        })
    }
}
