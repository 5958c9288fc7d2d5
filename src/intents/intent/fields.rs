//! The fields of a record that we read. It is only a view: changes are made to the record's own
//! text, which also has the fields that we do not know.

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::intents::schedule::WrittenSchedule;
use crate::util::json::id_text;
use crate::util::time::{Clock, End};

pub const NOTIFY: &str = "notify";
pub const ACTION_TYPES: [&str; 2] = [NOTIFY, "agent_task"];
/// The original plugin marks a failed send `completed`, with a result that starts so.
pub const PAST_FAILURE: &str = "Failed to send";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct IntentFields {
    pub id: Loose,
    pub status: Loose,
    description: Loose,
    title: Loose,
    #[serde(deserialize_with = "null_as_empty")]
    pub trigger: IntentTrigger,
    pub notify_agent: Loose,
    #[serde(deserialize_with = "null_as_empty")]
    pub action: IntentAction,
    pub expires_at: Loose,
    pub expiry_told: Loose,

    repeat: Loose,
    cooldown: Loose,
    between: Loose,
    days: Loose,
    if_not_by: Loose,
    time_zone: Loose,
    pub next_deadline: Loose,
    pub fired_at: Loose,
    pub held_back: Loose,

    pub firing_of: Loose,
    pub firing_note: Loose,
    pub missed_deadline: Loose,

    pub created_at: Loose,
    pub created_by: Loose,
    pub created_from: Loose,
    pub created_from_ids: Loose,
    pub maker: Loose,
    pub maker_name: Loose,
    pub made_by_owner: Loose,
    pub addressee: Loose,
    pub addressee_name: Loose,
    pub group: Loose,
    pub circle: Loose,
    pub circle_member: Loose,

    pub triggered_at: Loose,
    pub triggered_by: Loose,
    pub triggered_from: Loose,
    pub triggered_for: Loose,
    pub trigger_message: Loose,
    pub trigger_data: Value,

    pub send_token: Loose,
    pub send_attempts: Loose,
    pub next_attempt_at: Loose,
    pub last_error: Loose,
    pub doubtful: Loose,
    pub sent_to: Loose,
    pub sent_text: Loose,

    pub completed_at: Loose,
    pub completion_result: Loose,
}

/// The event that an intent waits for.
#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct IntentTrigger {
    #[serde(rename = "type")]
    pub kind: Loose,
    pub conditions: Value,
}

/// What happens once it is triggered.
#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct IntentAction {
    #[serde(rename = "type")]
    pub kind: Loose,
    #[serde(skip_serializing_if = "Loose::is_absent")]
    pub message_template: Loose,
    #[serde(skip_serializing_if = "Loose::is_absent")]
    pub channel: Loose,
    #[serde(skip_serializing_if = "Loose::is_absent")]
    pub target: Loose,
    #[serde(skip_serializing_if = "Loose::is_absent")]
    pub account: Loose,
}

/// One field as it was written. People and other programs write records too, so a value of the
/// wrong type costs only that field, and can still be shown.
#[derive(Default, Deserialize, Serialize)]
#[serde(transparent)]
pub struct Loose(Value);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expiry {
    Never,
    At(Timestamp),
    Unreadable,
}

impl IntentFields {
    /// Serde refuses a key that stands twice in `raw`. Then `rewritten` gives the record as it is
    /// written anew from a `Value`, in which the last of them counts.
    pub(super) fn parse(raw: &str, rewritten: impl FnOnce() -> String) -> serde_json::Result<Self> {
        serde_json::from_str(raw).or_else(|_| serde_json::from_str(&rewritten()))
    }

    /// What the record is about.
    pub fn description(&self) -> &str {
        self.description
            .text()
            .or_else(|| self.title.text())
            .unwrap_or_default()
    }

    pub fn expiry(&self, clock: &Clock) -> Expiry {
        if self.expires_at.is_absent() || self.expires_at.string() == Some("") {
            return Expiry::Never;
        }
        match clock.parse_end(self.expires_at.value()) {
            Some(End::At(end)) => Expiry::At(end),
            Some(End::Never) => Expiry::Never,
            None => Expiry::Unreadable,
        }
    }

    pub fn schedule(&self) -> WrittenSchedule<'_> {
        WrittenSchedule {
            repeat: self.repeat.value(),
            cooldown: self.cooldown.value(),
            between: self.between.value(),
            days: self.days.value(),
            if_not_by: self.if_not_by.value(),
            time_zone: self.time_zone.value(),
        }
    }

    /// When it last moved on.
    pub fn changed_at(&self, clock: &Clock) -> Option<Timestamp> {
        let times = [&self.completed_at, &self.triggered_at, &self.created_at];
        times.into_iter().find_map(|at| at.time(clock))
    }

    /// Why the original plugin could not send a record that it marked `completed`.
    pub fn past_failure(&self) -> Option<&str> {
        let result = self.completion_result.string()?;
        result.starts_with(PAST_FAILURE).then_some(result)
    }
}

impl IntentAction {
    pub fn notifies(&self) -> bool {
        self.kind.name() == NOTIFY
    }
}

impl Loose {
    pub fn new(value: impl Into<Value>) -> Self {
        Self(value.into())
    }

    pub fn value(&self) -> &Value {
        &self.0
    }

    pub fn is_absent(&self) -> bool {
        self.0.is_null()
    }

    pub fn is_true(&self) -> bool {
        self.0 == true
    }

    /// Text that is not blank, trimmed, or a number as it is spelled.
    pub fn text(&self) -> Option<&str> {
        id_text(&self.0)
    }

    /// As `text`, in lower case, and empty if there is none.
    pub fn name(&self) -> String {
        self.text().unwrap_or_default().to_lowercase()
    }

    /// A string, exactly as it is.
    pub fn string(&self) -> Option<&str> {
        self.0.as_str()
    }

    pub fn count(&self) -> Option<u64> {
        self.0.as_u64()
    }

    pub fn time(&self, clock: &Clock) -> Option<Timestamp> {
        clock.parse_json(&self.0)
    }
}

fn null_as_empty<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Default,
{
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}
