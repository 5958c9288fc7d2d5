//! How an intent is shown under each heading. Each is one line, so its text cannot make a heading.

use serde_json::Value;

use crate::intents::intent::{Expiry, Intent, IntentFields, Loose, Status};
use crate::intents::settings::origin;
use crate::turn::Context;
use crate::util::text::snippet;
use crate::util::time::Clock;

const MAX_PHRASE: usize = 400;
const MAX_DATA: usize = 1_000;

/// A triggered intent that the agent acts on.
pub fn action(intent: &Intent) -> String {
    let fields = intent.fields();
    let mut line = about(intent, &fields);
    if intent.notifies {
        line += " | action: notify (clawbrief sends it; do not send it yourself)";
    } else {
        line += &phrase("action", &fields.action.kind);
        line += &phrase("instruction", &fields.action.message_template);
    }
    line += &phrase(
        "triggered, not by the operator, from",
        &fields.triggered_from,
    );
    line += &phrase("message", &fields.trigger_message);
    line += &phrase("note", &fields.firing_note);
    line + &detail("data", &fields.trigger_data, MAX_DATA)
}

/// A notification that was not delivered.
pub fn failure(intent: &Intent) -> String {
    let fields = intent.fields();
    let state = match intent.status {
        Status::Failed if fields.doubtful.is_true() => "in doubt, it may have arrived",
        Status::Failed => "failed",
        _ => "not sent yet",
    };
    let reason = phrase("reason", &fields.last_error);
    format!("{} | {state}{reason}", about(intent, &fields))
}

/// A notification that this chat has read. Why it was sent is for whoever made the intent.
pub fn sent(intent: &Intent, context: Context) -> String {
    let fields = intent.fields();
    let mut line = intent
        .changed_at
        .map(|at| context.clock.show(at))
        .unwrap_or_default();
    let is_own = origin(&context.turn.audience).is_none_or(|origin| intent.origin == Some(origin));
    if is_own {
        line.extend([" ", &about(intent, &fields)]);
    }
    line + &phrase("text", &fields.sent_text)
}

/// A pending intent that the agent watches for.
pub fn watch(intent: &Intent, clock: &Clock) -> String {
    let fields = intent.fields();
    let mut line = about(intent, &fields);
    line += &phrase("type", &fields.trigger.kind);
    line += &detail("conditions", &fields.trigger.conditions, MAX_DATA);
    for (key, value) in fields.schedule().named() {
        line += &detail(key, value, MAX_PHRASE);
    }
    match intent.expiry {
        Expiry::Never => line,
        Expiry::At(end) => format!("{line} | until {}", clock.show(end)),
        Expiry::Unreadable => line + &detail("unreadable expiry", fields.expires_at.value(), 60),
    }
}

/// The description, and where it came from if that was not the operator.
fn about(intent: &Intent, fields: &IntentFields) -> String {
    let description = snippet(fields.description(), MAX_PHRASE);
    match &intent.origin {
        None => description,
        Some(origin) => {
            let origin = snippet(origin, MAX_PHRASE);
            format!("(from {origin}, not the operator) {description}")
        }
    }
}

fn phrase(label: &str, field: &Loose) -> String {
    detail(label, field.value(), MAX_PHRASE)
}

/// ` | label: value`, or nothing for a value that is missing or empty.
fn detail(label: &str, value: &Value, max: usize) -> String {
    match value {
        Value::Null => String::new(),
        Value::Object(fields) if fields.is_empty() => String::new(),
        Value::String(text) => format!(" | {label}: {}", snippet(text, max)),
        other => format!(" | {label}: {}", snippet(&other.to_string(), max)),
    }
}
