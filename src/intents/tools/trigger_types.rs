//! `list_trigger_types`: the configured types or, where any is accepted, those that are watched or
//! waited for.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::args::MAX_NAME;
use super::caller::Caller;
use crate::intents::store::StoreFile;

const MAX_IN_USE: usize = 100;

pub fn run(caller: &Caller) -> Value {
    let settings = caller.settings;
    let accepts_any = settings.trigger_types.is_empty();
    let types = if accepts_any {
        in_use(caller)
    } else {
        settings.trigger_types.iter().cloned().collect()
    };
    let mut entries = Vec::new();
    for (name, description) in types {
        let watchers = settings.watchers(&name);
        entries.push(json!({ "type": name, "description": description, "watched_by": watchers }));
    }
    json!({ "ok": true, "accepts_other_types": accepts_any, "types": entries })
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
