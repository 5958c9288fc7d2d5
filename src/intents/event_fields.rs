//! Finds a field in an event's data, and prints it. Conditions and templates name fields alike.

use serde_json::Value;

pub const MAX_EVENT_BYTES: usize = 256 << 10;
/// The files have a limit on nesting too, and a record that passed it could not be read back.
pub const MAX_DEPTH: usize = 10;

/// How many objects and lists lie inside each other.
pub fn depth(value: &Value) -> usize {
    match value {
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// Every value at `path`, such as `a.b`, `a.0` or `a[0]`. A list stands for each of its items, at
/// any depth, so no value is a list.
pub fn values<'a>(data: &'a Value, path: &str) -> Vec<&'a Value> {
    let mut found = Vec::new();
    collect(data, path, &mut found);
    if found.is_empty() && path.contains('[') {
        let dotted = path.replace('[', ".").replace(']', "");
        collect(data, dotted.trim_start_matches('.'), &mut found);
    }
    found
}

/// The field as a message shows it. `None` if the event lacks it.
pub fn printed(data: &Value, path: &str) -> Option<String> {
    let print = |value: &Value| match value {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        other => Some(other.to_string()),
    };
    let texts: Vec<_> = values(data, path).into_iter().filter_map(print).collect();
    (!texts.is_empty()).then(|| texts.join(", "))
}

fn collect<'a>(value: &'a Value, path: &str, found: &mut Vec<&'a Value>) {
    match value {
        Value::Object(fields) => {
            if let Some(field) = fields.get(path) {
                return flatten(field, found);
            }
            // A key may have dots of its own, as `light.hall` has.
            for (dot, _) in path.match_indices('.') {
                if let Some(field) = fields.get(&path[..dot]) {
                    collect(field, &path[dot + 1..], found);
                }
            }
        }
        Value::Array(items) => {
            let (first, rest) = path.split_once('.').unwrap_or((path, ""));
            match first.parse().map(|index: usize| items.get(index)) {
                Ok(Some(item)) if rest.is_empty() => flatten(item, found),
                Ok(Some(item)) => collect(item, rest, found),
                Ok(None) => {}
                Err(_) => items.iter().for_each(|item| collect(item, path, found)),
            }
        }
        _ => {}
    }
}

fn flatten<'a>(value: &'a Value, found: &mut Vec<&'a Value>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| flatten(item, found)),
        single => found.push(single),
    }
}
