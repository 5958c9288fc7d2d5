//! Whether an event fires an intent whose conditions it meets, and what becomes of a deadline.

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::kept_data::kept_data;
use crate::intents::event_access::{EventAccess, LostAccess};
use crate::intents::ids::new_id;
use crate::intents::intent::{Intent, IntentFields, IntentPatch, Status};
use crate::intents::store::{IntentEdit, IntentFile};
use crate::util::json::items;
use crate::util::time::{Clock, iso};

const HOUR: SignedDuration = SignedDuration::from_hours(1);
/// A deadline is marked as late from then on, as after the machine has slept.
const LATE_AFTER: SignedDuration = SignedDuration::from_mins(1);
/// A firing that lies further ahead than this was recorded before the clock went back.
const MAX_AHEAD: SignedDuration = SignedDuration::from_mins(5);
/// Tasks that nobody completes, and messages that fail, stay in the file until somebody looks.
const MAX_OPEN_FIRINGS: usize = 100;
/// What records name as the cause of what a deadline does.
const US: &str = "clawbrief";

/// What a record keeps of the event that fires it.
pub struct Occurrence<'a> {
    pub data: &'a Value,
    pub message: Option<&'a str>,
    pub agent: &'a str,
    pub origin: Option<&'a str>,
    /// Who reported it, where `origin` does not say.
    pub person: Option<&'a str>,
    /// What a source knows a retry of the event by.
    pub receipt: Option<&'a Value>,
}

/// In order, from the most effect to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reaction {
    Fire,
    /// The event is counted in the next message, for this reason.
    HoldBack(&'static str),
    /// The event has come in time, so nothing is sent.
    MeetDeadline,
    Ignore(&'static str),
}

#[derive(Clone, Copy)]
pub struct FiringRules<'a> {
    pub access: EventAccess<'a>,
    pub clock: &'a Clock,
    /// Since when this process has been sending, if it is.
    pub running_since: Option<Timestamp>,
}

impl Reaction {
    /// Why the event sends nothing.
    pub fn reason(self) -> Option<&'static str> {
        match self {
            Self::Fire => None,
            Self::HoldBack(reason) | Self::Ignore(reason) => Some(reason),
            Self::MeetDeadline => Some("it meets the deadline, so nothing is sent"),
        }
    }
}

impl FiringRules<'_> {
    /// What an event that meets its conditions does now to `intent`, which stands in `file`.
    pub fn reaction(&self, intent: &Intent, file: &IntentFile) -> Reaction {
        let now = self.clock.now;
        let schedule = &intent.schedule;
        let fields = intent.fields();
        if let Some(obstacle) = self.obstacle(intent) {
            return Reaction::Ignore(obstacle);
        }
        if schedule.is_plain() {
            return Reaction::Fire;
        }
        let zone = self.zone(intent);
        if !schedule.admits(now, &zone) {
            return Reaction::Ignore("it is outside its hours or days");
        }
        if let Some(deadline) = self.deadline(intent) {
            let start = schedule.start_of_day(deadline, &zone);
            return if deadline <= now {
                Reaction::Ignore("its deadline has passed")
            } else if schedule.repeats && start.is_some_and(|start| now < start) {
                Reaction::Ignore("the day of its next deadline has not begun")
            } else {
                Reaction::MeetDeadline
            };
        }
        let firings = self.firings(&fields);
        let rest = schedule.cooldown.zip(firings.last());
        if rest.is_some_and(|(cooldown, last)| now.duration_since(*last) < cooldown) {
            Reaction::HoldBack("its cooldown has not ended")
        } else if self.within_an_hour(&firings).len() >= self.access.settings.max_an_hour {
            Reaction::HoldBack("it has reached maxMessagesPerHour")
        } else if file.waiting().open_firings(&intent.id) >= MAX_OPEN_FIRINGS {
            Reaction::HoldBack("too many of its firings are neither sent nor completed")
        } else if schedule.repeats && !intent.parties.by_owner && file.is_full_for_others() {
            Reaction::HoldBack("the store is nearly full")
        } else {
            Reaction::Fire
        }
    }

    /// The record after that `reaction`. `uncounted` events were held back since it was written.
    pub fn edit(
        &self,
        intent: &Intent,
        reaction: Reaction,
        occurrence: &Occurrence,
        uncounted: u64,
    ) -> IntentEdit {
        match reaction {
            Reaction::Ignore(_) => self.count(intent, uncounted),
            Reaction::HoldBack(_) => self.count(intent, uncounted + 1),
            Reaction::MeetDeadline => self.meet_deadline(intent),
            Reaction::Fire => self.fire(intent, occurrence, uncounted),
        }
    }

    /// Whether `intent` must change although no event has come.
    pub fn is_due(&self, intent: &Intent) -> bool {
        match intent.status {
            Status::Triggered => intent.outlasts_an_event,
            Status::Pending if intent.outlasts_an_event && intent.deadline.is_none() => {
                intent.schedule.deadline.is_some()
            }
            _ => intent
                .open_deadline()
                .is_some_and(|at| at <= self.clock.now),
        }
    }

    /// The record of an intent that `is_due`, or that has `uncounted` events.
    pub fn edit_unasked(&self, intent: &Intent, file: &IntentFile, uncounted: u64) -> IntentEdit {
        if !self.is_due(intent) {
            return self.count(intent, uncounted);
        }
        match (intent.status, intent.deadline) {
            (Status::Triggered, _) => self.take_as_event(intent, file, uncounted),
            (_, Some(deadline)) => self.miss_deadline(intent, deadline),
            (_, None) => IntentEdit::Replace(self.with_deadline_after(intent, self.clock.now)),
        }
    }

    /// Why no event can fire `intent`.
    fn obstacle(&self, intent: &Intent) -> Option<&'static str> {
        if intent.status_at(self.clock.now) != Status::Pending {
            Some("it has expired")
        } else if intent.has_unreadable_times {
            intent.flaw
        } else {
            self.access.lost_by(intent).map(LostAccess::reason)
        }
    }

    fn fire(&self, intent: &Intent, occurrence: &Occurrence, uncounted: u64) -> IntentEdit {
        let fields = intent.fields();
        let template = fields.action.message_template.string().unwrap_or_default();
        let data = kept_data(occurrence.data, template);
        let trigger = IntentPatch::Trigger {
            trigger_data: &data,
            trigger_message: occurrence.message,
            triggered_at: self.clock.now,
            triggered_by: occurrence.agent,
            triggered_from: occurrence.origin,
            triggered_for: occurrence.person,
            trigger_receipt: occurrence.receipt,
        };
        if !intent.schedule.repeats {
            return IntentEdit::Replace(intent.with(&trigger));
        }
        let mut firings = self.within_an_hour(&self.firings(&fields));
        firings.push(self.clock.now);
        let held_back = fields
            .held_back
            .count()
            .unwrap_or(0)
            .saturating_add(uncounted);
        let remark = remark(
            [held_back_note(held_back), self.limit_note(intent, &firings)],
            None,
        );
        let fired_at = firings.into_iter().map(iso).collect();
        IntentEdit::ReplaceAndAdd(
            intent.with(&IntentPatch::Fired { fired_at }),
            intent.with_all(&[&trigger, &new_firing(intent), &remark]),
        )
    }

    fn count(&self, intent: &Intent, more: u64) -> IntentEdit {
        if more == 0 {
            return IntentEdit::Keep;
        }
        let before = intent.fields().held_back.count().unwrap_or(0);
        let held_back = before.saturating_add(more);
        IntentEdit::Replace(intent.with(&IntentPatch::HeldBack { held_back }))
    }

    fn meet_deadline(&self, intent: &Intent) -> IntentEdit {
        IntentEdit::Replace(match self.deadline(intent) {
            Some(met) if intent.schedule.repeats => self.with_deadline_after(intent, met),
            _ => intent.with(&self.close(Status::Completed, "The event came in time")),
        })
    }

    /// Several days that were missed while the gateway was down give one message.
    fn miss_deadline(&self, intent: &Intent, deadline: Timestamp) -> IntentEdit {
        let now = self.clock.now;
        let fields = intent.fields();
        let trigger = IntentPatch::Trigger {
            trigger_data: &Value::Null,
            trigger_message: None,
            triggered_at: now,
            triggered_by: US,
            triggered_from: None,
            triggered_for: None,
            trigger_receipt: None,
        };
        let note = self.deadline_note(intent, &fields, deadline);
        let remark = remark([note, None], Some(deadline));
        match self.access.lost_by(intent) {
            Some(LostAccess::NotShared) => expire_with_note(
                intent,
                "Its events are no longer shared with this chat, so its deadline was not checked.",
            ),
            Some(LostAccess::LeftCircle) => {
                let name = fields.addressee_name.text().unwrap_or("this chat");
                let note = format!("This has ended only for {name}, who has left the circle.");
                expire_with_note(intent, &note)
            }
            // A damaged file must not cost somebody the alarm that they rely on.
            None | Some(LostAccess::SourcesUnreadable) if intent.schedule.repeats => {
                IntentEdit::ReplaceAndAdd(
                    self.with_deadline_after(intent, now),
                    intent.with_all(&[&trigger, &new_firing(intent), &remark]),
                )
            }
            None | Some(LostAccess::SourcesUnreadable) => {
                IntentEdit::Replace(intent.with_all(&[&trigger, &remark]))
            }
        }
    }

    /// Another program has marked it `triggered`, which is how that reports an event.
    fn take_as_event(&self, intent: &Intent, file: &IntentFile, uncounted: u64) -> IntentEdit {
        let fields = intent.fields();
        let occurrence = Occurrence {
            data: &fields.trigger_data,
            message: fields.trigger_message.string(),
            agent: fields.triggered_by.text().unwrap_or(US),
            origin: fields.triggered_from.text(),
            person: fields.triggered_for.text(),
            receipt: None,
        };
        let record = intent.with(&IntentPatch::WaitAgain);
        let Ok(waiting) = Intent::parse(&record, self.clock) else {
            return IntentEdit::Replace(record);
        };
        match self.edit(
            &waiting,
            self.reaction(&waiting, file),
            &occurrence,
            uncounted,
        ) {
            IntentEdit::Keep => IntentEdit::Replace(record),
            edit => edit,
        }
    }

    /// A record from another program may not have its next deadline written down yet.
    fn deadline(&self, intent: &Intent) -> Option<Timestamp> {
        let next = || {
            intent
                .schedule
                .deadline_after(self.clock.now, &self.zone(intent))
        };
        intent.deadline.or_else(next)
    }

    fn with_deadline_after(&self, intent: &Intent, moment: Timestamp) -> String {
        let next = intent.schedule.deadline_after(moment, &self.zone(intent));
        intent.with(&match next {
            Some(next_deadline) => IntentPatch::NextDeadline { next_deadline },
            None => self.close(Status::Cancelled, "The calendar has no further day"),
        })
    }

    fn close(&self, status: Status, result: &'static str) -> IntentPatch<'static> {
        IntentPatch::Close {
            status,
            completed_at: self.clock.now,
            completed_by: US,
            completion_result: Some(result),
        }
    }

    /// The times of its latest firings, oldest first.
    fn firings(&self, fields: &IntentFields) -> Vec<Timestamp> {
        let times = items(fields.fired_at.value()).iter();
        let times = times.filter_map(|at| self.clock.parse_json(at));
        times
            .filter(|at| at.duration_since(self.clock.now) <= MAX_AHEAD)
            .collect()
    }

    fn within_an_hour(&self, firings: &[Timestamp]) -> Vec<Timestamp> {
        let is_recent = |at: &Timestamp| self.clock.now.duration_since(*at) < HOUR;
        firings.iter().copied().filter(is_recent).collect()
    }

    /// What the last message that an hour allows says of that.
    fn limit_note(&self, intent: &Intent, firings: &[Timestamp]) -> Option<String> {
        let limit = self.access.settings.max_an_hour;
        let first = firings.first().filter(|_| firings.len() >= limit)?;
        let until = self.show(intent, *first + HOUR);
        Some(format!(
            "This has reached its limit of {limit} an hour, so until {until} more events are only \
             counted."
        ))
    }

    /// A description alone could be read as news that the event has come.
    fn deadline_note(
        &self,
        intent: &Intent,
        fields: &IntentFields,
        deadline: Timestamp,
    ) -> Option<String> {
        let shown = self.show(intent, deadline);
        let was_running = self.running_since.is_some_and(|since| since <= deadline);
        if !was_running {
            return Some(format!(
                "This is late: nothing was reported by {shown}, but the gateway was not running \
                 then."
            ));
        }
        if self.clock.now.duration_since(deadline) > LATE_AFTER {
            return Some(format!("This is late: nothing was reported by {shown}."));
        }
        let is_worded = intent.notifies && fields.action.message_template.text().is_some();
        (!is_worded).then(|| format!("Nothing was reported by {shown}."))
    }

    fn zone(&self, intent: &Intent) -> TimeZone {
        let own = intent.schedule.zone.clone();
        let chosen = own.or_else(|| self.access.settings.zone());
        chosen.unwrap_or_else(|| self.clock.zone())
    }

    fn show(&self, intent: &Intent, moment: Timestamp) -> String {
        self.clock.in_zone(Some(self.zone(intent))).show(moment)
    }
}

/// Its maker is told, because they would take silence to mean that the event has come.
pub fn expire_with_note(intent: &Intent, note: &str) -> IntentEdit {
    let expire = IntentPatch::Expire {
        expiry_told: Some(false),
    };
    let remark = remark([Some(note.to_owned()), None], None);
    IntentEdit::Replace(intent.with_all(&[&expire, &remark]))
}

fn new_firing(intent: &Intent) -> IntentPatch<'_> {
    IntentPatch::NewFiring {
        id: new_id(),
        firing_of: &intent.id,
    }
}

fn held_back_note(count: u64) -> Option<String> {
    match count {
        0 => None,
        1 => Some("1 more event was held back since the last message.".to_owned()),
        _ => Some(format!(
            "{count} more events were held back since the last message."
        )),
    }
}

fn remark(notes: [Option<String>; 2], missed: Option<Timestamp>) -> IntentPatch<'static> {
    let notes: Vec<_> = notes.into_iter().flatten().collect();
    IntentPatch::Remark {
        firing_note: (!notes.is_empty()).then(|| notes.join(" ")),
        missed_deadline: missed.map(iso),
    }
}
