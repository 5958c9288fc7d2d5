//! All that we write into records: a new one, and each change to one.

use jiff::Timestamp;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use super::fields::{IntentAction, IntentTrigger};
use super::parties::NewParties;
use super::status::Status;
use crate::identity::Identity;
use crate::util::time::iso;

#[derive(Serialize)]
pub struct NewIntent<'a> {
    pub id: &'a str,
    pub status: Status,
    pub description: &'a str,
    pub trigger: IntentTrigger,
    pub notify_agent: &'a str,
    pub action: IntentAction,
    #[serde(serialize_with = "as_iso")]
    pub created_at: Timestamp,
    pub created_by: &'a str,
    pub created_from: Option<&'a str>,
    #[serde(flatten)]
    pub parties: NewParties,
    #[serde(flatten)]
    pub timing: &'a NewTiming,
}

/// The fields of a new record that say when it fires and ends.
#[derive(Serialize)]
pub struct NewTiming {
    pub repeat: Option<bool>,
    pub cooldown: Option<String>,
    pub between: Option<String>,
    pub days: Option<Vec<&'static str>>,
    pub if_not_by: Option<String>,
    pub next_deadline: Option<String>,
    pub time_zone: Option<String>,
    pub expires_at: Option<String>,
}

/// One change: the status that it gives, and the fields that it sets. `None` removes a field, and
/// `removes` names the others that go.
#[derive(Serialize)]
#[serde(tag = "status")]
pub enum IntentPatch<'a> {
    #[serde(rename = "triggered")]
    Trigger {
        trigger_data: &'a Value,
        trigger_message: Option<&'a str>,
        #[serde(serialize_with = "as_iso")]
        triggered_at: Timestamp,
        triggered_by: &'a str,
        triggered_from: Option<&'a str>,
        /// The person who asked for that, where `triggered_from` does not name them.
        triggered_for: Option<&'a str>,
        trigger_receipt: Option<&'a Value>,
    },
    #[serde(rename = "expired")]
    Expire {
        /// False until its maker has been told, and `None` if nobody is to be.
        expiry_told: Option<bool>,
    },
    /// An intent that outlasts an event was marked `triggered` by another program.
    #[serde(rename = "pending")]
    WaitAgain,
    #[serde(rename = "sending")]
    Claim {
        send_token: String,
        send_attempts: u64,
    },
    #[serde(rename = "completed")]
    Sent {
        #[serde(serialize_with = "as_iso")]
        completed_at: Timestamp,
        completed_by: &'a str,
        completion_result: String,
        sent_to: String,
        sent_text: String,
    },
    /// The send was refused, and has tries left.
    #[serde(rename = "triggered")]
    RetryLater {
        #[serde(serialize_with = "as_iso")]
        next_attempt_at: Timestamp,
        last_error: String,
    },
    #[serde(rename = "failed")]
    Fail {
        #[serde(serialize_with = "as_iso")]
        failed_at: Timestamp,
        last_error: String,
        doubtful: Option<bool>,
    },
    /// The operator wants a failed notification sent again.
    #[serde(rename = "triggered")]
    Resend,
    /// The operator cancels it. A past failure keeps its `completion_result`.
    #[serde(rename = "cancelled")]
    Cancel {
        #[serde(serialize_with = "as_iso")]
        completed_at: Timestamp,
        completed_by: &'a str,
    },
    /// An agent completes or cancels it.
    #[serde(untagged)]
    Close {
        status: Status,
        #[serde(serialize_with = "as_iso")]
        completed_at: Timestamp,
        completed_by: &'a str,
        completion_result: Option<&'a str>,
    },
    /// It keeps its status until the config gives it a route.
    #[serde(untagged)]
    AwaitRoute { last_error: String },
    /// A repeating intent has fired, at the last of these times.
    #[serde(untagged)]
    Fired { fired_at: Vec<String> },
    /// An id has left the profile of the chat that made it.
    #[serde(untagged)]
    OtherIds {
        created_from_ids: Option<Vec<Identity>>,
    },
    #[serde(untagged)]
    HeldBack { held_back: u64 },
    #[serde(untagged)]
    NextDeadline {
        #[serde(serialize_with = "as_iso")]
        next_deadline: Timestamp,
    },
    /// Makes a copy of a repeating intent into one of its firings.
    #[serde(untagged)]
    NewFiring { id: String, firing_of: &'a str },
    /// What a message says after its own text.
    #[serde(untagged)]
    Remark {
        firing_note: Option<String>,
        missed_deadline: Option<String>,
    },
}

impl NewIntent<'_> {
    /// The record's text.
    pub fn text(&self) -> String {
        let mut record = Map::new();
        set(&mut record, self);
        as_list_item(record)
    }
}

/// The text of `record` once it is changed. Its other fields keep their order and spelling.
pub(super) fn apply(patches: &[&IntentPatch], mut record: Map<String, Value>) -> String {
    for patch in patches {
        set(&mut record, patch);
        for key in patch.removes() {
            record.shift_remove(*key);
        }
    }
    as_list_item(record)
}

impl IntentPatch<'_> {
    fn removes(&self) -> &'static [&'static str] {
        match self {
            Self::Claim { .. } => &["next_attempt_at"],
            Self::Sent { .. } => &["send_token", "next_attempt_at", "last_error"],
            Self::RetryLater { .. } => &["send_token"],
            Self::Fail { .. } => &["send_token", "next_attempt_at"],
            Self::Resend => &[
                "send_attempts",
                "next_attempt_at",
                "last_error",
                "doubtful",
                "failed_at",
                "completed_at",
                "completed_by",
                "completion_result",
            ],
            Self::WaitAgain => &[
                "trigger_data",
                "trigger_message",
                "triggered_at",
                "triggered_by",
                "triggered_from",
                "triggered_for",
            ],
            Self::Fired { .. } => &["held_back"],
            Self::NewFiring { .. } => &[
                "repeat",
                "cooldown",
                "between",
                "days",
                "if_not_by",
                "next_deadline",
                "time_zone",
                "expires_at",
                "fired_at",
                "held_back",
            ],
            Self::Trigger { .. }
            | Self::Expire { .. }
            | Self::OtherIds { .. }
            | Self::HeldBack { .. }
            | Self::NextDeadline { .. }
            | Self::Remark { .. }
            | Self::Cancel { .. }
            | Self::Close { .. }
            | Self::AwaitRoute { .. } => &[],
        }
    }
}

fn set(record: &mut Map<String, Value>, fields: &impl Serialize) {
    let Ok(Value::Object(fields)) = serde_json::to_value(fields) else {
        unreachable!("a new record and a patch are both objects");
    };
    for (key, value) in fields {
        if value.is_null() {
            record.shift_remove(&key);
        } else {
            record.insert(key, value);
        }
    }
}

pub fn as_list_item(record: Map<String, Value>) -> String {
    format!("{:#}", Value::Object(record)).replace('\n', "\n  ")
}

fn as_iso<S: Serializer>(at: &Timestamp, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&iso(*at))
}
