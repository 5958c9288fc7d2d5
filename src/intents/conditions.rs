//! Whether an event's data meets an intent's conditions, without a model.

use serde_json::Value;

/// A condition in prose, which only the watching agent can judge.
pub const FREE_TEXT: &str = "description";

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

pub fn all_hold(conditions: &Value, data: &Value) -> bool {
    match conditions {
        Value::Object(conditions) => conditions
            .iter()
            .all(|(key, wanted)| holds(key, wanted, data) == Some(true)),
        other => other.is_null() || other.as_array().is_some_and(Vec::is_empty),
    }
}

/// What a condition needs in place of `wanted`, if it could never hold with that.
pub fn needs(key: &str, wanted: &Value) -> Option<&'static str> {
    if key.starts_with("min_") || key.starts_with("max_") {
        number(wanted).is_none().then_some("a number")
    } else {
        words(wanted)
            .is_none()
            .then_some("text, a number, true or false")
    }
}

fn holds(key: &str, wanted: &Value, data: &Value) -> Option<bool> {
    if key == FREE_TEXT {
        return None;
    }
    if let Some(key) = key.strip_prefix("min_") {
        return Some(number(field(data, key)?)? >= number(wanted)?);
    }
    if let Some(key) = key.strip_prefix("max_") {
        return Some(number(field(data, key)?)? <= number(wanted)?);
    }
    if let Some(key) = key.strip_suffix("_contains") {
        let found = field(data, key)?;
        let wanted = words(wanted)?;
        let items = found
            .as_array()
            .map_or(std::slice::from_ref(found), Vec::as_slice);
        return Some(
            items
                .iter()
                .filter_map(words)
                .any(|item| item.contains(&wanted)),
        );
    }
    let found = field(data, key)?;
    Some(match (words(found), words(wanted)) {
        (Some(a), Some(b)) if a == b => true,
        // Long ids differ in digits that a float does not keep.
        (Some(a), Some(b)) if found.is_number() || wanted.is_number() => {
            match (a.parse::<i128>(), b.parse::<i128>()) {
                (Ok(a), Ok(b)) => a == b,
                _ => number(found)? == number(wanted)?,
            }
        }
        _ => found == wanted,
    })
}

fn words(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.to_lowercase()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

fn number(value: &Value) -> Option<f64> {
    value
        .as_f64()
        .or_else(|| value.as_str()?.trim().parse().ok())
        .filter(|number| number.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_condition() {
        let data = r#"{"who":"Älva","amount":200,"code":"007","id":900000000000000019,"open":false,"car":{"kind":"van"},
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
