//! The kinds of condition that an intent can have, and whether an event's data meets them.
//!
//! To add a kind, add it to `Comparison`. The model learns of it from the description of
//! `trigger_data` in `plugin/tools.js`.

use std::borrow::Cow;
use std::hash::BuildHasher;

use serde::Serialize;
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use super::event_fields::values;

/// The key of prose, which only a watching agent can judge.
pub const FREE_TEXT: &str = "description";

/// How a field's value is compared with the one that is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Comparison {
    Equals,
    Differs,
    Contains,
    AtLeast,
    AtMost,
    Above,
    Below,
}

/// What a wanted value may start with, as in `">100"`. The longer signs come first.
const SIGNS: [(&str, Comparison); 7] = [
    (">=", Comparison::AtLeast),
    ("<=", Comparison::AtMost),
    ("!=", Comparison::Differs),
    ("≥", Comparison::AtLeast),
    ("≤", Comparison::AtMost),
    (">", Comparison::Above),
    ("<", Comparison::Below),
];

/// How one condition fares with an event.
#[derive(Debug, Serialize)]
pub struct ConditionResult {
    pub key: String,
    pub wanted: Value,
    /// The values of the event's field. There are none if it lacks the field.
    pub found: Vec<Value>,
    pub holds: bool,
}

/// Whether the event's `data` meets all of an intent's `conditions`.
pub fn all_hold(conditions: &Value, data: &Value) -> bool {
    match conditions {
        Value::Object(_) => each(conditions).all(|(key, wanted)| holds(key, wanted, data)),
        Value::Array(all) => all.is_empty(),
        other => other.is_null(),
    }
}

pub fn results(conditions: &Value, data: &Value) -> Vec<ConditionResult> {
    let result = |(key, wanted): (&str, &Value)| ConditionResult {
        key: key.to_owned(),
        wanted: wanted.clone(),
        found: look_up(key, data).1.into_iter().cloned().collect(),
        holds: holds(key, wanted, data),
    };
    each(conditions).map(result).collect()
}

/// The key of the first condition that could never hold, and what its value must be.
pub fn first_unusable(conditions: &Value) -> Option<(&str, &'static str)> {
    each(conditions).find_map(|(key, wanted)| Some((key, needs(key, wanted)?)))
}

/// Whether only an agent can tell that `conditions` hold.
pub fn has_free_text(conditions: &Value) -> bool {
    each(conditions).any(|(key, _)| key == FREE_TEXT)
}

/// The field that `key` asks about, unless an event has a field with that very name.
pub fn field_of(key: &str) -> Cow<'_, str> {
    parse_key(key).1
}

/// The conditions that only one value meets: each one's key, and that value's `fingerprint`.
pub fn exact(conditions: &Value) -> impl Iterator<Item = (&str, u64)> {
    each(conditions)
        .filter(|(key, _)| parse_key(key).0 == Comparison::Equals)
        .filter(|(_, wanted)| parse_sign(wanted).is_none())
        .filter_map(|(key, wanted)| Some((key, fingerprint(key, wanted)?)))
}

/// The same for any two values of the field `key` that count as equal.
pub fn fingerprint(key: &str, value: &Value) -> Option<u64> {
    let state = foldhash::fast::FixedState::default();
    match number(value) {
        // Adding zero makes one number of 0 and -0.
        Some(number) => Some(state.hash_one((key, (number + 0.0).to_bits()))),
        None => Some(state.hash_one((key, folded(value)?))),
    }
}

fn each(conditions: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let pairs = conditions.as_object().into_iter().flatten();
    pairs.map(|(key, wanted)| (key.as_str(), wanted))
}

/// `min_k`, `max_k`, `k_contains` or `k`. A bound may also stand on the last part: `a.min_b`.
fn parse_key(key: &str) -> (Comparison, Cow<'_, str>) {
    for (prefix, comparison) in [("min_", Comparison::AtLeast), ("max_", Comparison::AtMost)] {
        if let Some(field) = key.strip_prefix(prefix) {
            return (comparison, field.into());
        }
        if let Some((parent, last)) = key.rsplit_once('.')
            && let Some(name) = last.strip_prefix(prefix)
        {
            return (comparison, format!("{parent}.{name}").into());
        }
    }
    match key.strip_suffix("_contains") {
        Some(field) => (Comparison::Contains, field.into()),
        None => (Comparison::Equals, key.into()),
    }
}

fn parse_sign(wanted: &Value) -> Option<(Comparison, Value)> {
    let text = wanted.as_str()?.trim();
    SIGNS
        .into_iter()
        .find_map(|(sign, comparison)| Some((comparison, text.strip_prefix(sign)?.trim().into())))
}

/// A field whose own name is `max_temp` is not a bound on `temp`.
fn look_up<'a>(key: &str, data: &'a Value) -> (Comparison, Vec<&'a Value>) {
    let literal = values(data, key);
    let (comparison, field) = parse_key(key);
    if comparison == Comparison::Equals || !literal.is_empty() {
        return (Comparison::Equals, literal);
    }
    (comparison, values(data, &field))
}

/// A list of wanted values means any of them.
fn choices(wanted: &Value) -> &[Value] {
    match wanted {
        Value::Array(all) => all,
        single => std::slice::from_ref(single),
    }
}

fn holds(key: &str, wanted: &Value, data: &Value) -> bool {
    if key == FREE_TEXT {
        return false;
    }
    let (comparison, found) = look_up(key, data);
    let is_met = |comparison: Comparison, wanted: &Value| {
        let mut results = found.iter().map(|found| comparison.holds(found, wanted));
        results.any(|result| result == Some(true))
    };
    choices(wanted).iter().any(|wanted| {
        let signed = parse_sign(wanted).filter(|_| comparison == Comparison::Equals);
        is_met(comparison, wanted) || signed.is_some_and(|(sign, rest)| is_met(sign, &rest))
    })
}

/// What the condition needs in place of `wanted`, if it could never hold with that.
fn needs(key: &str, wanted: &Value) -> Option<&'static str> {
    let all = choices(wanted);
    if all.is_empty() || all.iter().any(|one| folded(one).is_none()) {
        return Some("text, a number, true or false, or a list of those");
    }
    let is_bound = matches!(parse_key(key).0, Comparison::AtLeast | Comparison::AtMost);
    if is_bound {
        return all
            .iter()
            .any(|one| number(one).is_none())
            .then_some("a number");
    }
    // `">100 kr"` is meant as a bound, and `"<unknown>"` as text.
    let is_spoilt = |(sign, rest): (Comparison, Value)| {
        let has_digit = rest
            .as_str()
            .is_some_and(|rest| rest.contains(char::is_numeric));
        let is_enclosed = rest.as_str().is_some_and(|rest| rest.ends_with('>'));
        sign != Comparison::Differs && has_digit && !is_enclosed && number(&rest).is_none()
    };
    let mut signed = all.iter().filter_map(parse_sign);
    (parse_key(key).0 == Comparison::Equals && signed.any(is_spoilt))
        .then_some("a sign and a plain number, such as \">100\"")
}

impl Comparison {
    /// `None` if the two cannot be compared in this way.
    fn holds(self, found: &Value, wanted: &Value) -> Option<bool> {
        Some(match self {
            Self::Equals => equals(found, wanted)?,
            Self::Differs => !equals(found, wanted)?,
            Self::Contains => folded(found)?.contains(&folded(wanted)?),
            Self::AtLeast => number(found)? >= number(wanted)?,
            Self::AtMost => number(found)? <= number(wanted)?,
            Self::Above => number(found)? > number(wanted)?,
            Self::Below => number(found)? < number(wanted)?,
        })
    }
}

fn equals(found: &Value, wanted: &Value) -> Option<bool> {
    let (Some(found_text), Some(wanted_text)) = (folded(found), folded(wanted)) else {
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
        _ => Some(number(found).is_some_and(|found| Some(found) == number(wanted))),
    }
}

/// A single value as text, in lower case and with its accents composed.
fn folded(value: &Value) -> Option<String> {
    match value {
        Value::String(text) if text.is_ascii() => Some(text.to_ascii_lowercase()),
        Value::String(text) => Some(text.to_lowercase().nfc().collect()),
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
            "max_temp":30,"zoe":"Zoe\u0308","light.hall":{"on":true},"heart":"<3",
            "alerts":[{"labels":{"host":"nas"},"load":[1,[9]]},{"labels":{"host":"pi"}}],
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
            (r#"{"max_temp":30,"zoe":"Zoë","zoe_contains":"Ë"}"#, true),
            (r#"{"max_temp":31}"#, false),
            (r#"{"max_max_temp":31,"light.hall.on":true}"#, true),
            (r#"{"amount":">100","text":"<= 200","heart":"<3"}"#, true),
            (r#"{"amount":">200"}"#, false),
            (r#"{"who":"!=Bo","amount":"≥200"}"#, true),
            (r#"{"who":"!= älva"}"#, false),
            (r#"{"absent":"!=x"}"#, false),
            (r#"{"tags":"post","alerts.labels.host":"pi"}"#, true),
            (r#"{"tags":"pos"}"#, false),
            (
                r#"{"alerts[1].labels.host":"pi","alerts.0.load.0":1}"#,
                true,
            ),
            (r#"{"alerts[0].labels.host":"pi"}"#, false),
            (r#"{"min_alerts.load":9,"alerts.max_load":1}"#, true),
            (r#"{"who":["Bo","Älva"],"tags_contains":["x","os"]}"#, true),
            (r#"{"who":["Bo","Cy"]}"#, false),
            (r#"{"who":[]}"#, false),
        ] {
            assert_eq!(
                all_hold(&serde_json::from_str(conditions).unwrap(), &data),
                expected,
                "{conditions}"
            );
        }
    }
}
