//! The event that a new intent waits for: its type and its conditions.

use serde_json::Value;

use crate::intents::conditions;
use crate::intents::tools::args::{MAX_NAME, ToolArgs};
use crate::intents::tools::caller::Caller;
use crate::intents::tools::refusal::ToolRefusal;
use crate::intents::tools::trigger_types::usable_sources;
use crate::util::text;

pub fn read_type(caller: &Caller, args: &ToolArgs) -> Result<String, ToolRefusal> {
    let kind = args.required("trigger_type", MAX_NAME)?.to_lowercase();
    caller.require_type(&kind)?;
    let types = &caller.settings.trigger_types;
    let sources = usable_sources(caller);
    let mut known: Vec<_> = types.iter().map(|(name, _)| name.as_str()).collect();
    known.extend(sources.iter().map(|source| source.name.as_str()));
    if types.is_empty() || known.contains(&kind.as_str()) {
        return Ok(kind);
    }
    Err(ToolRefusal::input(format_args!(
        "trigger_type must be one of: {}",
        known.join(", ")
    )))
}

pub fn read_conditions(args: &ToolArgs) -> Result<Value, ToolRefusal> {
    let given = args.object("trigger_data")?;
    let Some((key, needed)) = conditions::first_unusable(&given) else {
        return Ok(given);
    };
    let key = text::snippet(key, MAX_NAME);
    Err(ToolRefusal::input(format_args!(
        "the condition {key} in trigger_data must be {needed}; a nested field is written a.b"
    )))
}

/// Warns of an intent that nothing may ever trigger.
pub fn warning(caller: &Caller, kind: &str, conditions: &Value) -> Option<String> {
    const UNWATCHED: &str =
        "no event matches a description, and no agent's watchedTriggerTypes setting has this type";
    if !caller.settings.watchers(kind).is_empty() {
        return None;
    }
    if conditions::has_free_text(conditions) {
        return Some(UNWATCHED.to_owned());
    }
    let sources = usable_sources(caller);
    let names = Vec::from_iter(sources.iter().map(|source| source.name.as_str()));
    let accepts_any = caller.settings.trigger_types.is_empty();
    (accepts_any && !names.is_empty() && !names.contains(&kind)).then(|| {
        format!(
            "no source posts this type, so only log_activity can report it. The sources are: {}. \
             If one of them is meant, cancel this intent and make it again",
            names.join(", ")
        )
    })
}
