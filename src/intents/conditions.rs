//! The kinds of condition that an intent can have, and whether an event's data meets them.
//!
//! To add a kind, add it to `Condition`. The model learns of it from the description of
//! `trigger_data` in `plugin/tools.js`.

use serde_json::Value;

use crate::util::json::items;

/// What the key of a condition asks of the event's field that it names.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Condition<'a> {
    /// `description`: prose, which only the watching agent can judge.
    FreeText,
    /// `min_k`
    AtLeast(&'a str),
    /// `max_k`
    AtMost(&'a str),
    /// `k_contains`: the text, or an item of the list.
    Contains(&'a str),
    /// `k`
    Equals(&'a str),
}

impl<'a> Condition<'a> {
    fn parse(key: &'a str) -> Self {
        if key == "description" {
            Self::FreeText
        } else if let Some(name) = key.strip_prefix("min_") {
            Self::AtLeast(name)
        } else if let Some(name) = key.strip_prefix("max_") {
            Self::AtMost(name)
        } else if let Some(name) = key.strip_suffix("_contains") {
            Self::Contains(name)
        } else {
            Self::Equals(key)
        }
    }

    /// What it needs in place of `wanted`, if it could never hold with that.
    fn needs(self, wanted: &Value) -> Option<&'static str> {
        match self {
            Self::AtLeast(_) | Self::AtMost(_) => number(wanted).is_none().then_some("a number"),
            Self::FreeText | Self::Contains(_) | Self::Equals(_) => lower_case(wanted)
                .is_none()
                .then_some("text, a number, true or false"),
        }
    }

    /// `None` if it cannot be judged, as when the field is missing.
    fn holds(self, wanted: &Value, data: &Value) -> Option<bool> {
        match self {
            Self::FreeText => None,
            Self::AtLeast(name) => Some(number(field(data, name)?)? >= number(wanted)?),
            Self::AtMost(name) => Some(number(field(data, name)?)? <= number(wanted)?),
            Self::Contains(name) => contains(field(data, name)?, wanted),
            Self::Equals(name) => equals(field(data, name)?, wanted),
        }
    }
}

/// Whether the event's `data` meets all of an intent's `conditions`.
pub fn all_hold(conditions: &Value, data: &Value) -> bool {
    match conditions {
        Value::Object(_) => each(conditions)
            .all(|(key, wanted)| Condition::parse(key).holds(wanted, data) == Some(true)),
        Value::Array(all) => all.is_empty(),
        other => other.is_null(),
    }
}

/// The key of the first condition that could never hold, and what its value must be.
pub fn first_unusable(conditions: &Value) -> Option<(&str, &'static str)> {
    each(conditions).find_map(|(key, wanted)| Some((key, Condition::parse(key).needs(wanted)?)))
}

/// Whether only an agent can tell that `conditions` hold.
pub fn has_free_text(conditions: &Value) -> bool {
    each(conditions).any(|(key, _)| Condition::parse(key) == Condition::FreeText)
}

/// `data.key`, where `a.b` reaches into objects and lists.
pub fn field<'a>(data: &'a Value, key: &str) -> Option<&'a Value> {
    let step = |value: &'a Value, name: &str| {
        value
            .get(name)
            .or_else(|| value.get(name.parse::<usize>().ok()?))
    };
    data.get(key)
        .or_else(|| key.split('.').try_fold(data, step))
}

fn each(conditions: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let pairs = conditions.as_object().into_iter().flatten();
    pairs.map(|(key, wanted)| (key.as_str(), wanted))
}

fn contains(found: &Value, wanted: &Value) -> Option<bool> {
    let wanted = lower_case(wanted)?;
    let mut texts = items(found).iter().chain([found]).filter_map(lower_case);
    Some(texts.any(|text| text.contains(&wanted)))
}

fn equals(found: &Value, wanted: &Value) -> Option<bool> {
    let (Some(found_text), Some(wanted_text)) = (lower_case(found), lower_case(wanted)) else {
        return Some(found == wanted);
    };
    if found_text == wanted_text {
        return Some(true);
    }
    if !found.is_number() && !wanted.is_number() {
        return Some(false);
    }
    // Long ids differ in digits that a float does not keep.
    match (found_text.parse::<i128>(), wanted_text.parse::<i128>()) {
        (Ok(found), Ok(wanted)) => Some(found == wanted),
        _ => Some(number(found)? == number(wanted)?),
    }
}

/// A single value as text.
fn lower_case(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.to_lowercase()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

fn number(value: &Value) -> Option<f64> {
    let number = value
        .as_f64()
        .or_else(|| value.as_str()?.trim().parse().ok())?;
    number.is_finite().then_some(number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_condition() {
        let data = r#"{"who":"Älva","amount":200,"code":"007","id":900000000000000019,
            "open":false,"car":{"kind":"van"},
            "tags":["Post"],"none":null,"text":"200.0","description":"x"}"#;
        let data: Value = serde_json::from_str(data).unwrap();
        for (conditions, expected) in [
            ("null", true),
            ("{}", true),
            (r#""when it rains""#, false),
            (
                r#"{"who":"äLVA","amount":"200","open":false,"car.kind":"van"}"#,
                true,
            ),
            (r#"{"who":"Älva","amount":201}"#, false),
            (r#"{"text":200,"amount":200.0}"#, true),
            (r#"{"code":"7"}"#, false),
            (r#"{"id":900000000000000018}"#, false),
            (r#"{"id":"900000000000000019"}"#, true),
            (r#"{"who_contains":"LV","tags_contains":"post"}"#, true),
            (
                r#"{"min_amount":200,"max_amount":200,"min_text":"200"}"#,
                true,
            ),
            (r#"{"min_amount":200.01}"#, false),
            (r#"{"max_who":5}"#, false),
            (r#"{"max_none":5}"#, false),
            (r#"{"max_absent":5}"#, false),
            (r#"{"absent":null}"#, false),
            (r#"{"description":"x"}"#, false),
        ] {
            assert_eq!(
                all_hold(&serde_json::from_str(conditions).unwrap(), &data),
                expected,
                "{conditions}"
            );
        }
    }
}
