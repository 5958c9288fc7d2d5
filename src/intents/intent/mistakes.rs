//! The mistakes in a record that was typed by hand, which would otherwise pass without a word.

use serde_json::Value;

use super::fields::{ACTION_TYPES, Expiry, IntentFields};
use crate::intents::conditions;

/// The fields that hold an object of further fields.
const OBJECTS: [&str; 2] = ["trigger", "action"];

/// Where a field stands, the spellings that are taken for an attempt at it (its own first), and the
/// message for those.
const SPELLINGS: [(&str, &[&str], &str); 13] = [
    ("", &["trigger"], "trigger is misspelt"),
    ("", &["action"], "action is misspelt"),
    ("", &["expires_at", "expiresAt"], "expires_at is misspelt"),
    ("", &["repeat"], "repeat is misspelt"),
    ("", &["between"], "between is misspelt"),
    ("", &["days"], "days is misspelt"),
    ("", &["if_not_by", "ifNotBy"], "if_not_by is misspelt"),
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

/// Takes out a trigger or an action that is not an object, and says whether there was one.
pub fn take_misshapen(json: &mut Value) -> bool {
    let mut is_misshapen = false;
    for key in OBJECTS {
        if let Some(value) = json.get_mut(key).filter(|value| !value.is_object()) {
            is_misshapen |= !value.take().is_null();
        }
    }
    is_misshapen
}

/// Without such a field an intent would fire on any event, or write to the wrong chat. So it must
/// not be used at all.
pub fn misspelling(json: &Value) -> Option<&'static str> {
    for (parent, spellings, message) in SPELLINGS {
        let parent = if parent.is_empty() {
            json
        } else {
            &json[parent]
        };
        let Some(fields) = parent.as_object() else {
            continue;
        };
        let is_attempt = |key: &String| spellings.iter().any(|name| name.eq_ignore_ascii_case(key));
        if !fields.contains_key(spellings[0]) && fields.keys().any(is_attempt) {
            return Some(message);
        }
    }
    None
}

/// What keeps an intent from firing or from being sent, although an agent can still be shown it.
pub fn flaw(fields: &IntentFields, expiry: Expiry) -> Option<&'static str> {
    if expiry == Expiry::Unreadable {
        return Some(
            "expires_at is not a time such as 2026-07-26T18:00:00Z, so it neither expires nor \
             matches events",
        );
    }
    let are_conditions_unusable = match &fields.trigger.conditions {
        Value::Array(all) => !all.is_empty(),
        other => conditions::first_unusable(other).is_some(),
    };
    if are_conditions_unusable {
        return Some(
            "trigger.conditions must be an object of single values or lists of them, with a plain \
             number for min_ and max_",
        );
    }
    let kind = fields.action.kind.text()?;
    let is_known = ACTION_TYPES
        .iter()
        .any(|known| known.eq_ignore_ascii_case(kind));
    (!is_known).then_some("action.type is neither notify nor agent_task, so nothing is sent")
}
