//! One record of `pending.json` or `archive.json`. It keeps its own text, so what we do not change
//! stays as written.

mod fields;
mod mistakes;
mod parties;
mod patch;
mod status;

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use self::fields::{
    ACTION_TYPES, Expiry, IntentAction, IntentFields, IntentTrigger, Loose, NOTIFY, PAST_FAILURE,
};
pub use self::parties::{NewParties, Parties};
pub use self::patch::{IntentPatch, NewIntent, NewTiming, as_list_item};
pub use self::status::Status;
use crate::intents::conditions;
use crate::intents::schedule::{Deadline, Schedule};
use crate::util::text;
use crate::util::time::Clock;

pub const MAX_ID: usize = 200;
/// Of one record or activity line. Parsed JSON can take fifty times the room of its text.
pub const MAX_RECORD_BYTES: usize = 4 << 20;
pub const TOO_LARGE: &str = "it is over the limit of 4 MiB";

/// What every scan needs. `fields` parses the rest from `raw` when it is wanted.
#[derive(Debug)]
pub struct Intent {
    pub raw: Box<str>,
    pub id: String,
    pub status: Status,
    /// `trigger.type`, in lower case.
    pub kind: String,
    /// `trigger.conditions`, while it is pending.
    pub conditions: Value,
    /// Those of them that only one value meets, as `conditions::exact` gives them.
    pub exact: Vec<(Box<str>, u64)>,
    /// `notify_agent`, in lower case.
    pub agent: String,
    pub notifies: bool,
    pub expiry: Expiry,
    /// Whether its maker has yet to hear of it, should it be expired.
    pub tells_expiry: bool,
    pub schedule: Schedule,
    /// Its expiry or its schedule cannot be read, so no event may fire it.
    pub has_unreadable_times: bool,
    /// It repeats, or waits for a deadline, so an event does not make it `triggered`.
    pub outlasts_an_event: bool,
    /// The next deadline, if that is written down.
    pub deadline: Option<Timestamp>,
    /// The id of the repeating intent that it is one firing of.
    pub firing_of: Option<String>,
    /// The audience that made it, unless that was the operator.
    pub origin: Option<String>,
    pub parties: Parties,
    /// When it last moved on.
    pub changed_at: Option<Timestamp>,
    pub retry_at: Option<Timestamp>,
    /// The chat that we sent it to, as `channel:id`.
    pub sent_to: Option<String>,
    pub has_error: bool,
    /// Why it will not do what its writer meant. It quotes nothing.
    pub flaw: Option<&'static str>,
}

impl Intent {
    /// The error says what is wrong, and quotes nothing.
    pub fn parse(raw: &str, clock: &Clock) -> Result<Self, &'static str> {
        const UNREADABLE: &str = "it is nested too deeply or has a broken escape";
        if raw.len() > MAX_RECORD_BYTES {
            return Err(TOO_LARGE);
        }
        let mut json: Value = serde_json::from_str(raw).map_err(|_| UNREADABLE)?;
        if !json.is_object() {
            return Err("it is not an object");
        }
        let is_misshapen = mistakes::take_misshapen(&mut json);
        let fields = IntentFields::parse(raw, || json.to_string()).map_err(|_| UNREADABLE)?;

        let id = fields.id.text().filter(|id| id.len() <= MAX_ID);
        let id = id.ok_or("it has no id of 1-200 characters")?;
        let status = fields.status.text().and_then(Status::parse);
        let status = status.ok_or("its status is missing or unknown")?;
        if is_misshapen {
            return Err("its trigger or action is not an object");
        }
        if let Some(misspelling) = mistakes::misspelling(&json).filter(|_| !status.is_closed()) {
            return Err(misspelling);
        }
        let schedule = Schedule::parse(&fields.schedule(), clock);
        let schedule_flaw = schedule.as_ref().err().copied();
        let schedule = schedule.unwrap_or_default();
        let expiry = fields.expiry(&clock.in_zone(schedule.zone.clone()));
        let flaw = schedule_flaw.or_else(|| mistakes::flaw(&fields, expiry));
        let deadline = match schedule.deadline {
            Some(Deadline::At(deadline)) => Some(deadline),
            Some(Deadline::TimeOfDay(_)) => fields.next_deadline.time(clock),
            None => None,
        };
        let awaits_deadline = schedule.deadline.is_some() && fields.missed_deadline.is_absent();
        let tells_expiry = match status {
            Status::Pending => {
                let is_unfired = fields.fired_at.is_absent() && schedule.deadline.is_none();
                is_unfired && !fields.created_by.is_absent()
            }
            _ => *fields.expiry_told.value() == false,
        };
        let conditions = match status {
            Status::Pending => fields.trigger.conditions.clone(),
            _ => Value::Null,
        };
        let exact = conditions::exact(&conditions).map(|(key, value)| (key.into(), value));
        Ok(Self {
            exact: exact.collect(),
            conditions,
            raw: raw.into(),
            id: id.to_owned(),
            status,
            kind: fields.trigger.kind.name(),
            agent: fields.notify_agent.name(),
            notifies: fields.action.notifies(),
            expiry,
            tells_expiry,
            has_unreadable_times: expiry == Expiry::Unreadable || schedule_flaw.is_some(),
            outlasts_an_event: schedule.repeats || awaits_deadline,
            schedule,
            deadline,
            firing_of: fields.firing_of.text().map(str::to_owned),
            origin: fields.created_from.text().map(str::to_owned),
            parties: Parties::read(&fields),
            changed_at: fields.changed_at(clock),
            retry_at: fields.next_attempt_at.time(clock),
            sent_to: fields.sent_to.text().map(str::to_owned),
            has_error: !fields.last_error.is_absent(),
            flaw: flaw.filter(|_| !status.is_closed()),
        })
    }

    pub fn fields(&self) -> IntentFields {
        IntentFields::parse(&self.raw, || self.json::<Value>().to_string())
            .expect("it parsed before")
    }

    /// The whole record, with the fields that we do not know.
    pub fn json<T: DeserializeOwned>(&self) -> T {
        serde_json::from_str(&self.raw).expect("it parsed before")
    }

    /// The record's text once `patch` is applied.
    pub fn with(&self, patch: &IntentPatch) -> String {
        self.with_all(&[patch])
    }

    pub fn with_all(&self, patches: &[&IntentPatch]) -> String {
        patch::apply(patches, self.json())
    }

    /// The deadline that will fire it, unless its event comes first.
    pub fn open_deadline(&self) -> Option<Timestamp> {
        let deadline = self.deadline.filter(|_| self.status == Status::Pending)?;
        match self.expiry {
            Expiry::Never => Some(deadline),
            Expiry::At(end) => (deadline <= end).then_some(deadline),
            Expiry::Unreadable => None,
        }
    }

    /// The status, counting an expiry that has passed and is not yet written down. A deadline that
    /// passed before it, while the gateway was down, is sent first.
    pub fn status_at(&self, now: Timestamp) -> Status {
        match (self.status, self.expiry, self.open_deadline()) {
            (Status::Pending, Expiry::At(end), None) if end <= now => Status::Expired,
            (status, ..) => status,
        }
    }

    /// Whether a send has failed, or has met an error and waits.
    pub fn is_undelivered(&self) -> bool {
        self.status == Status::Failed || (self.status == Status::Triggered && self.has_error)
    }

    /// The id, safe for a line of a prompt or a log.
    pub fn label(&self) -> String {
        text::snippet(&self.id, MAX_ID)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(raw: &str) -> Result<Intent, &'static str> {
        Intent::parse(raw, &Clock::system())
    }

    #[test]
    fn a_patch_keeps_unknown_fields_their_order_and_the_spelling_of_numbers() {
        let numbers = "[-0,1.50,0.0000001,900000000000000019,123456789012345678901234567890]";
        let raw = format!(
            r#"{{"z":{numbers},"id":7,"send_token":"t","status":"sending","doubtful":true,
                "action":{{"x":1}},"trigger_data":{numbers}}}"#
        );
        let intent = parse(&raw).unwrap();
        assert_eq!(intent.fields().trigger_data.to_string(), numbers);
        let patch = IntentPatch::Fail {
            failed_at: Timestamp::UNIX_EPOCH,
            last_error: "no".into(),
            doubtful: None,
        };
        let expected = format!(
            r#"{{"z":{numbers},"id":7,"status":"failed","action":{{"x":1}},"trigger_data":{numbers},
                "failed_at":"1970-01-01T00:00:00.000Z","last_error":"no"}}"#
        );
        let packed = |text: &str| text.replace([' ', '\n'], "");
        assert_eq!(packed(&intent.with(&patch)), packed(&expected));
    }

    #[test]
    fn the_last_of_two_keys_counts_and_a_wrong_type_costs_only_its_field() {
        let raw = r#"{"id":"a","status":"pending","title":"one","title":"two","description":[],
            "trigger":null,"action":{"type":"agent_task","type":"Notify"},"send_attempts":"x"}"#;
        let intent = parse(raw).unwrap();
        assert!(intent.notifies && intent.fields().action.notifies());
        assert_eq!(intent.fields().description(), "two");
        assert_eq!(intent.fields().send_attempts.count(), None);
    }

    #[test]
    fn names_the_first_mistake() {
        for (raw, expected) in [
            (r#"["a","pending"]"#, "it is not an object"),
            (r#"{"trigger":[]}"#, "it has no id of 1-200 characters"),
            (r#"{"id":1,"action":2}"#, "its status is missing or unknown"),
            (
                r#"{"id":1,"status":"expired","trigger":[]}"#,
                "its trigger or action is not an object",
            ),
            (
                r#"{"id":1,"status":"pending","action":{"To":1}}"#,
                "action.target is misspelt",
            ),
            (
                r#"{"id":1,"status":"pending","x":"\ud800"}"#,
                "it is nested too deeply or has a broken escape",
            ),
        ] {
            assert_eq!(parse(raw).unwrap_err(), expected, "{raw}");
        }
    }
}
