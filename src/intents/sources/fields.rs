//! The fields that a source's events have, each under the name that a condition gives it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::util::text;

const MAX_FIELDS: usize = 200;
const MAX_PATH_BYTES: usize = 100;
const MAX_EXAMPLES: usize = 5;
const MAX_EXAMPLE_CHARS: usize = 60;

/// Each field and some of its values. The items of a list stand under the list's own name.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Fields(BTreeMap<String, Vec<Value>>);

impl Fields {
    pub fn of(data: &Value) -> Self {
        let mut fields = Self::default();
        fields.collect("", data);
        fields
    }

    /// Adds what there is still room for.
    pub fn merge(&mut self, other: Self) {
        for (path, examples) in other.0 {
            self.add(&path, examples);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &[Value])> {
        let entries = self.0.iter();
        entries.map(|(path, examples)| (path.as_str(), examples.as_slice()))
    }

    /// Whether `path` names a field, or an object that holds one. Positions in lists are ignored.
    pub fn has(&self, path: &str) -> bool {
        let wanted: Vec<_> = steps(path).collect();
        let is_wanted = |known: &String| steps(known).take(wanted.len()).eq(wanted.iter().copied());
        self.0.keys().any(is_wanted)
    }

    pub fn without_examples(mut self) -> Self {
        self.0.values_mut().for_each(Vec::clear);
        self
    }

    fn is_full(&self) -> bool {
        self.0.len() >= MAX_FIELDS
    }

    fn collect(&mut self, path: &str, value: &Value) {
        if path.len() > MAX_PATH_BYTES {
            return;
        }
        match value {
            Value::Object(members) if !members.is_empty() => {
                let dot = if path.is_empty() { "" } else { "." };
                for (name, member) in members {
                    self.collect(&[path, dot, name].concat(), member);
                }
            }
            Value::Array(items) if !items.is_empty() => {
                items.iter().for_each(|item| self.collect(path, item));
            }
            _ if path.is_empty() => {}
            single => self.add(path, example(single)),
        }
    }

    fn add(&mut self, path: &str, examples: impl IntoIterator<Item = Value>) {
        if self.is_full() && !self.0.contains_key(path) {
            return;
        }
        let known = self.0.entry(path.to_owned()).or_default();
        for example in examples {
            if known.len() < MAX_EXAMPLES && !known.contains(&example) {
                known.push(example);
            }
        }
    }
}

fn steps(path: &str) -> impl Iterator<Item = &str> {
    let is_position = |step: &str| step.bytes().all(|byte| byte.is_ascii_digit());
    path.split(['.', '[', ']'])
        .filter(move |step| !is_position(step))
}

fn example(value: &Value) -> Option<Value> {
    match value {
        Value::String(given) => Some(text::snippet(given, MAX_EXAMPLE_CHARS).into()),
        Value::Number(number) if number.as_str().len() <= MAX_EXAMPLE_CHARS => Some(value.clone()),
        Value::Bool(_) => Some(value.clone()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_field_is_named_as_in_a_condition() {
        let fields = Fields::of(&json!({
            "alerts": [{ "labels": { "name": "disk" } }, { "labels": { "name": "heat" } }],
            "level": 3,
            "note": null,
            "tags": [],
        }));
        assert_eq!(
            json!(fields),
            json!({ "alerts.labels.name": ["disk", "heat"], "level": [3], "note": [], "tags": [] })
        );
        for path in ["alerts", "alerts[1].labels.name", "alerts.0.labels", "note"] {
            assert!(fields.has(path), "{path}");
        }
        for path in ["alert", "labels.name", "level.max", "Level"] {
            assert!(!fields.has(path), "{path}");
        }
    }

    #[test]
    fn fields_and_their_examples_are_bounded() {
        let mut data = json!({ "a": [1, 1, 2, 3, 4, 5, 6], "b": "x".repeat(1000) });
        data["c".repeat(101)] = json!(1);
        for number in 0..300 {
            data[format!("field{number}")] = json!(number);
        }
        let fields = Fields::of(&data);
        assert_eq!(fields.iter().count(), 200);
        assert_eq!(json!(fields)["a"], json!([1, 2, 3, 4, 5]));
        assert!(text::len(fields.0["b"][0].as_str().unwrap()) <= 61);
        assert!(!fields.has(&"c".repeat(101)));
    }
}
