//! One record of `pending.json` or `archive.json`. It keeps its own text, so what we do not change
//! stays as written.

use std::fmt;

use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;

use super::slips;
use crate::util::json::id_text;
use crate::util::text;
use crate::util::time::Clock;

const MAX_ID: usize = 200;
/// Of one record or activity line. Parsed JSON can take fifty times the room of its text.
pub const MAX_RECORD_BYTES: usize = 4 << 20;
pub const TOO_LARGE: &str = "it is over the limit of 4 MiB";
/// The original plugin marks a failed send `completed`, with a result that starts so.
pub const PAST_FAILURE: &str = "Failed to send";
pub const ACTION_TYPES: [&str; 2] = ["notify", "agent_task"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Pending,
    Triggered,
    Sending,
    Completed,
    Cancelled,
    Expired,
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expiry {
    Never,
    At(Timestamp),
    Unreadable,
}

/// The fields that every scan needs. The rest is parsed from `raw` when it is wanted.
#[derive(Debug)]
pub struct Intent {
    pub raw: Box<str>,
    pub id: String,
    pub status: Status,
    /// `trigger.type`, in lower case.
    pub kind: String,
    /// `notify_agent`, in lower case.
    pub agent: String,
    pub notifies: bool,
    pub expiry: Expiry,
    /// The audience that made it, unless that was the operator.
    pub origin: Option<String>,
    /// When it last moved on.
    pub changed_at: Option<Timestamp>,
    pub retry_at: Option<Timestamp>,
    /// The chat that we sent it to, as `channel:id`.
    pub sent_to: Option<String>,
    pub has_error: bool,
    /// Why it will not do what its writer meant. It quotes nothing.
    pub flaw: Option<&'static str>,
}

impl Status {
    pub const ALL: [Self; 7] = [
        Self::Pending,
        Self::Triggered,
        Self::Sending,
        Self::Completed,
        Self::Cancelled,
        Self::Expired,
        Self::Failed,
    ];

    pub fn parse(text: &str) -> Option<Self> {
        let text = if text.eq_ignore_ascii_case("canceled") {
            "cancelled"
        } else {
            text
        };
        Self::ALL
            .into_iter()
            .find(|status| status.name().eq_ignore_ascii_case(text))
    }

    pub fn name(self) -> &'static str {
        [
            "pending",
            "triggered",
            "sending",
            "completed",
            "cancelled",
            "expired",
            "failed",
        ][self as usize]
    }

    /// Nothing more will happen to it, and nobody needs to look at it.
    pub fn is_closed(self) -> bool {
        matches!(self, Self::Completed | Self::Cancelled | Self::Expired)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl Intent {
    /// The error says what is wrong, and quotes nothing.
    pub fn parse(raw: &str, clock: &Clock) -> Result<Self, &'static str> {
        if raw.len() > MAX_RECORD_BYTES {
            return Err(TOO_LARGE);
        }
        let json: Value = serde_json::from_str(raw)
            .map_err(|_| "it is nested too deeply or has a broken escape")?;
        if !json.is_object() {
            return Err("it is not an object");
        }
        let id = id_text(&json["id"])
            .filter(|id| id.len() <= MAX_ID)
            .ok_or("it has no id of 1-200 characters")?;
        let status = id_text(&json["status"])
            .and_then(Status::parse)
            .ok_or("its status is missing or unknown")?;
        if ["trigger", "action"]
            .iter()
            .any(|key| !json[key].is_object() && !json[key].is_null())
        {
            return Err("its trigger or action is not an object");
        }
        if let Some(slip) = slips::misspelling(&json).filter(|_| !status.is_closed()) {
            return Err(slip);
        }
        let name = |value| id_text(value).unwrap_or_default().to_lowercase();
        let expiry = match &json["expires_at"] {
            value if value.is_null() || value == "" => Expiry::Never,
            value => clock
                .parse_json(value)
                .map_or(Expiry::Unreadable, Expiry::At),
        };
        let times = ["completed_at", "triggered_at", "created_at"];
        Ok(Self {
            raw: raw.into(),
            id: id.to_owned(),
            status,
            kind: name(&json["trigger"]["type"]),
            agent: name(&json["notify_agent"]),
            notifies: name(&json["action"]["type"]) == "notify",
            expiry,
            origin: id_text(&json["created_from"]).map(str::to_owned),
            changed_at: times.iter().find_map(|key| clock.parse_json(&json[key])),
            retry_at: clock.parse_json(&json["next_attempt_at"]),
            sent_to: id_text(&json["sent_to"]).map(str::to_owned),
            has_error: !json["last_error"].is_null(),
            flaw: slips::flaw(&json, expiry).filter(|_| !status.is_closed()),
        })
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.raw).expect("it parsed before")
    }

    /// The status, counting an expiry that has passed and is not yet written down.
    pub fn status_at(&self, now: Timestamp) -> Status {
        match (self.status, self.expiry) {
            (Status::Pending, Expiry::At(end)) if end <= now => Status::Expired,
            (status, _) => status,
        }
    }

    /// The id, safe for a line of a prompt or a log.
    pub fn label(&self) -> String {
        text::snippet(&self.id, MAX_ID)
    }

    /// The record's text with each field of the object `changes` set. `null` removes a field.
    pub fn with(&self, changes: Value) -> String {
        record(self.json(), changes)
    }
}

/// The object `base` with `changes`, laid out as an item of a list.
pub fn record(mut base: Value, changes: Value) -> String {
    if let (Value::Object(fields), Value::Object(changes)) = (&mut base, changes) {
        for (key, value) in changes {
            if value.is_null() {
                fields.shift_remove(&key)
            } else {
                fields.insert(key, value)
            };
        }
    }
    format!("{base:#}").replace('\n', "\n  ")
}

/// What a record is about.
pub fn description(json: &Value) -> &str {
    id_text(&json["description"])
        .or_else(|| id_text(&json["title"]))
        .unwrap_or_default()
}

/// Why the original plugin could not send a record that it marked `completed`.
pub fn past_failure(json: &Value) -> Option<&str> {
    json["completion_result"]
        .as_str()
        .filter(|result| result.starts_with(PAST_FAILURE))
}
