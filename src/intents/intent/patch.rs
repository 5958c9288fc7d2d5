//! All that we write into records: a new one, and each change to one.

use jiff::Timestamp;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use super::fields::{IntentAction, IntentTrigger};
use super::parties::NewParties;
use super::status::Status;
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
    #[serde(serialize_with = "as_iso")]
    pub expires_at: Timestamp,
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
    },
    #[serde(rename = "expired")]
    Expire,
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
}

impl NewIntent<'_> {
    /// The record's text.
    pub fn text(&self) -> String {
        let mut record = Map::new();
        set(&mut record, self);
        as_list_item(record)
    }
}

impl IntentPatch<'_> {
    /// The text of `record` once it is changed. Its other fields keep their order and spelling.
    pub(super) fn apply(&self, mut record: Map<String, Value>) -> String {
        set(&mut record, self);
        for key in self.removes() {
            record.shift_remove(*key);
        }
        as_list_item(record)
    }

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
            Self::Trigger { .. }
            | Self::Expire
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
