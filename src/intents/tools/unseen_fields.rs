//! The warning for a new intent that names a field which its source has never sent.

use serde_json::Value;

use super::args::MAX_NAME;
use super::caller::Caller;
use super::trigger_types::{recent_events, usable_sources};
use crate::intents::conditions::{self, FREE_TEXT};
use crate::intents::intent::IntentAction;
use crate::intents::notify::placeholders;
use crate::util::text;

const MAX_NAMED: usize = 20;

pub fn warning(
    caller: &Caller,
    kind: &str,
    conditions: &Value,
    action: &IntentAction,
) -> Option<String> {
    let sources = usable_sources(caller);
    let source = sources.iter().find(|source| source.name == kind)?;
    let recent = recent_events(caller, source);
    let fields = &recent.fields;

    let template = action.message_template.string().unwrap_or_default();
    let keys = conditions
        .as_object()
        .into_iter()
        .flat_map(|all| all.keys());
    let mut unseen: Vec<_> = keys
        .filter(|key| *key != FREE_TEXT && !fields.has(key))
        .map(|key| conditions::field_of(key))
        .chain(placeholders(template).map(Into::into))
        .filter(|path| !fields.has(path))
        .collect();
    unseen.sort_unstable();
    unseen.dedup();
    if unseen.is_empty() {
        return None;
    }
    let unseen = listed(unseen.iter().map(AsRef::as_ref));
    if recent.last_at.is_none() && fields.iter().next().is_none() {
        return Some(format!(
            "{kind} has sent no event yet, so these fields have never been seen: {unseen}"
        ));
    }
    let seen = listed(fields.iter().map(|(path, _)| path));
    Some(format!(
        "these fields have never been seen in a recent event from {kind}: {unseen}. Its fields \
         are: {seen}. If one is a mistake, cancel this intent and make it again"
    ))
}

fn listed<'a>(mut paths: impl Iterator<Item = &'a str>) -> String {
    let first = paths.by_ref().take(MAX_NAMED);
    let named: Vec<_> = first.map(|path| text::snippet(path, MAX_NAME)).collect();
    match (named.join(", "), paths.count()) {
        (named, _) if named.is_empty() => "none".to_owned(),
        (named, 0) => named,
        (named, more) => format!("{named} and {more} more"),
    }
}
