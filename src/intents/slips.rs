//! The mistakes in a record that was typed by hand, which would otherwise pass without a word.

use serde_json::Value;

use super::conditions;
use super::intent::{ACTION_TYPES, Expiry};
use crate::util::json::id_text;

/// Where a field stands, and the spellings that are taken for an attempt at it, its own first.
const FIELDS: [(&str, &[&str], &str); 9] = [
    ("", &["trigger"], "trigger is misspelt"),
    ("", &["action"], "action is misspelt"),
    ("", &["expires_at", "expiresAt"], "expires_at is misspelt"),
    ("trigger", &["type"], "trigger.type is misspelt"),
    (
        "trigger",
        &["conditions", "condition"],
        "trigger.conditions is misspelt",
    ),
    ("action", &["type"], "action.type is misspelt"),
    ("action", &["channel"], "action.channel is misspelt"),
    ("action", &["target", "to"], "action.target is misspelt"),
    (
        "action",
        &["message_template", "messageTemplate"],
        "action.message_template is misspelt",
    ),
];

/// Without such a field an intent would fire on any event, or write to the wrong chat. So it must
/// not be used at all.
pub fn misspelling(json: &Value) -> Option<&'static str> {
    FIELDS.into_iter().find_map(|(parent, spellings, slip)| {
        let parent = if parent.is_empty() {
            json
        } else {
            &json[parent]
        };
        let keys = parent
            .as_object()
            .filter(|fields| !fields.contains_key(spellings[0]))?
            .keys();
        keys.flat_map(|key| spellings.iter().find(|name| name.eq_ignore_ascii_case(key)))
            .next()
            .and(Some(slip))
    })
}

/// What keeps an intent from firing or from being sent, although an agent can still be shown it.
pub fn flaw(json: &Value, expiry: Expiry) -> Option<&'static str> {
    let is_unusable = match &json["trigger"]["conditions"] {
        Value::Object(all) => all
            .iter()
            .any(|(key, wanted)| conditions::needs(key, wanted).is_some()),
        Value::Array(all) => !all.is_empty(),
        _ => false,
    };
    let is_known = |kind: &str| {
        ACTION_TYPES
            .iter()
            .any(|known| known.eq_ignore_ascii_case(kind))
    };
    if expiry == Expiry::Unreadable {
        Some(
            "expires_at is not a time such as 2026-07-26T18:00:00Z, so it neither expires nor matches events",
        )
    } else if is_unusable {
        Some(
            "trigger.conditions must be an object of single values, with a plain number for min_ and max_",
        )
    } else if id_text(&json["action"]["type"]).is_some_and(|kind| !is_known(kind)) {
        Some("action.type is neither notify nor agent_task, so nothing is sent")
    } else {
        None
    }
}
