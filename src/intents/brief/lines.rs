//! How an intent is shown under each heading. Each is one line, so its text cannot make a heading.

use serde_json::Value;

use crate::intents::intent::{Expiry, Intent, IntentFields, Loose, Status};
use crate::intents::reader::Reader;
use crate::util::text::snippet;
use crate::util::time::Clock;

const MAX_PHRASE: usize = 400;
const MAX_DATA: usize = 1_000;

/// A triggered intent that the agent acts on.
pub fn action(intent: &Intent, reader: &Reader) -> String {
    let fields = intent.fields();
    let mut line = about(intent, &fields, reader);
    if intent.notifies {
        line += " | action: notify (clawbrief sends it; do not send it yourself)";
    } else {
        line += &phrase("action", &fields.action.kind);
        line += &phrase("instruction", &fields.action.message_template);
        if !reader.is_addressee(intent) {
            line += &phrase("do not do it here, it waits for", &fields.addressee_name);
        }
    }
    line += &phrase(
        "triggered, not by the operator, from",
        &fields.triggered_from,
    );
    let event = reader.known_event(intent, &fields);
    line += &detail("message", &event.message, MAX_PHRASE);
    line += &phrase("note", &fields.firing_note);
    line + &detail("data", &event.data, MAX_DATA)
}

/// A notification that was not delivered. An owner can mend that for another chat, without being
/// told what it was about. The reason can hold anything, so it is for an owner alone.
pub fn failure(intent: &Intent, reader: &Reader) -> String {
    let fields = intent.fields();
    let state = match intent.status {
        Status::Failed if fields.doubtful.is_true() => "in doubt, it may have arrived",
        Status::Failed => "failed",
        _ => "not sent yet",
    };
    if !reader.is_operator() {
        return format!("{} | {state}", about(intent, &fields, reader));
    }
    let reason = phrase("reason", &fields.last_error);
    let about = match is_known_to(intent, reader) {
        true => about(intent, &fields, reader),
        false => "(made in another chat)".to_owned(),
    };
    format!("{about} | {state}{reason}")
}

/// A notification that this chat has read. Why it was sent is for its maker and its addressee.
pub fn sent(intent: &Intent, reader: &Reader, clock: &Clock) -> String {
    let fields = intent.fields();
    let mut line = intent
        .changed_at
        .map(|at| clock.show(at))
        .unwrap_or_default();
    if is_known_to(intent, reader) || reader.is_addressee(intent) {
        line.extend([" ", &about(intent, &fields, reader)]);
    }
    line + &phrase("text", &fields.sent_text)
}

/// A pending intent that the agent watches for.
pub fn watch(intent: &Intent, reader: &Reader, clock: &Clock) -> String {
    let fields = intent.fields();
    let mut line = about(intent, &fields, reader);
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

fn is_known_to(intent: &Intent, reader: &Reader) -> bool {
    reader.has_made(intent) || (reader.is_operator() && intent.parties.is_chatless)
}

/// An intent that has expired without firing.
pub fn expired(intent: &Intent, reader: &Reader, clock: &Clock) -> String {
    let fields = intent.fields();
    let line = about(intent, &fields, reader) + &phrase("type", &fields.trigger.kind);
    match intent.expiry {
        Expiry::At(end) if end <= clock.now => format!("{line} | expired {}", clock.show(end)),
        _ => line + &phrase("note", &fields.firing_note),
    }
}

/// The description, and where it came from if that was not the operator. An addressee is given its
/// maker's name, and not their id.
fn about(intent: &Intent, fields: &IntentFields, reader: &Reader) -> String {
    let description = snippet(fields.description(), MAX_PHRASE);
    let name = fields
        .maker_name
        .text()
        .filter(|_| !reader.has_made(intent));
    let Some(from) = name.or(intent.origin.as_deref()) else {
        return description;
    };
    let from = snippet(from, MAX_PHRASE);
    match intent.parties.by_owner {
        true => format!("(from {from}) {description}"),
        false => format!("(from {from}, not the operator) {description}"),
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
