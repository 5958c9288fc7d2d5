//! `list_trigger_types`: the sources that the caller may use, with their fields, and the configured
//! types or, where any is accepted, those that are watched or waited for.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::args::MAX_NAME;
use super::caller::Caller;
use crate::intents::sources::{RecentEvents, Source};
use crate::intents::store::StoreFile;
use crate::util::time::iso;

const MAX_IN_USE: usize = 100;

pub fn run(caller: &Caller) -> Value {
    let settings = caller.settings;
    let accepts_any = settings.trigger_types.is_empty();
    let mut types = if accepts_any {
        in_use(caller)
    } else {
        settings.trigger_types.iter().cloned().collect()
    };
    types.retain(|name, _| caller.may_use(name));
    let sources = usable_sources(caller);
    for source in &sources {
        let description = types.entry(source.name.clone()).or_default();
        if description.is_empty() {
            description.clone_from(&source.description);
        }
    }
    let mut entries = Vec::new();
    for (name, description) in types {
        let watchers = settings.watchers(&name);
        let mut entry = json!({ "type": name, "description": description, "watched_by": watchers });
        if let Some(source) = sources.iter().find(|source| source.name == name) {
            let recent = recent_events(caller, source);
            if let Some(at) = recent.last_at {
                entry["last_event_at"] = json!(iso(at));
            }
            entry["fields"] = json!(recent.fields);
        }
        entries.push(entry);
    }
    let accepts_others = accepts_any && (caller.is_owner() || caller.reader.is_admitted);
    json!({ "ok": true, "accepts_other_types": accepts_others, "types": entries })
}

/// The sources that the caller may use. A list that cannot be read has none.
pub(super) fn usable_sources(caller: &Caller) -> Vec<Source> {
    let sources = caller.store.sources.read().unwrap_or_else(|error| {
        caller.store.log.warn_once(error);
        Default::default()
    });
    let is_usable = |source: &&Source| caller.may_use(&source.name);
    sources.iter().filter(is_usable).cloned().collect()
}

/// An owner may use any source in a room, but that room is shown only the names of its fields.
pub(super) fn recent_events(caller: &Caller, source: &Source) -> RecentEvents {
    let recent = caller.store.sources.recent_events(source);
    let recent = recent.unwrap_or_else(|error| {
        caller.store.log.warn_once(error);
        RecentEvents::default()
    });
    if is_shared(caller, source) {
        return recent;
    }
    RecentEvents {
        last_at: None,
        fields: recent.fields.without_examples(),
    }
}

fn is_shared(caller: &Caller, source: &Source) -> bool {
    let audience = &caller.context.turn.audience;
    let circles = &caller.context.config.sharing.circles;
    source.is_shared_with(audience, &caller.chat().ids, circles)
}

/// Each has an empty description.
fn in_use(caller: &Caller) -> BTreeMap<String, String> {
    let pending = caller.store.read(StoreFile::Pending, caller.context.clock);
    let pending = pending.unwrap_or_default();
    let visible = pending.intents().filter(|intent| caller.sees(intent));
    let awaited = visible.map(|intent| &intent.kind);
    let mut names = BTreeSet::new();
    for name in caller.settings.watched_types().chain(awaited) {
        if names.len() < MAX_IN_USE && (1..=MAX_NAME).contains(&name.len()) {
            names.insert(name);
        }
    }
    let undescribed = names.into_iter().map(|name| (name.clone(), String::new()));
    undescribed.collect()
}
