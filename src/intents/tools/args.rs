//! A tool's arguments. Each refusal says what to change.

use serde_json::Value;

use super::Refusal;
use crate::util::text;

pub const MAX_BYTES: usize = 64 << 10;
const MAX_DATA_BYTES: usize = 8 << 10;
/// The files have a limit on nesting too, and a record that passed it could not be read back.
const MAX_DEPTH: usize = 10;

pub struct Args(Value);

impl Args {
    pub fn parse(json: &str, known: &[&str]) -> Result<Self, Refusal> {
        if json.len() > MAX_BYTES {
            return Err(Refusal::input(format_args!(
                "the arguments take more than {MAX_BYTES} bytes; shorten them"
            )));
        }
        let Ok(Value::Object(fields)) = serde_json::from_str(json) else {
            return Err(Refusal::input(
                "the arguments must be a JSON object of valid text, without deep nesting",
            ));
        };
        match fields.keys().find(|key| !known.contains(&key.as_str())) {
            Some(key) => {
                let known = if known.is_empty() {
                    "none".to_owned()
                } else {
                    known.join(", ")
                };
                Err(Refusal::input(format_args!(
                    "there is no argument {}; the arguments are: {known}",
                    text::snippet(key, 40)
                )))
            }
            None => Ok(Self(Value::Object(fields))),
        }
    }

    /// Blank text counts as absent, because models fill in what they do not mean to give.
    pub fn text(&self, key: &str, max: usize) -> Result<Option<&str>, Refusal> {
        match &self.0[key] {
            Value::Null => Ok(None),
            Value::Number(number) if number.as_str().len() <= max => Ok(Some(number.as_str())),
            Value::String(given) if text::len(given) <= max => {
                Ok(Some(given.trim()).filter(|given| !given.is_empty()))
            }
            _ => Err(Refusal::input(format_args!(
                "{key} must be text of at most {max} characters"
            ))),
        }
    }

    pub fn required(&self, key: &str, max: usize) -> Result<&str, Refusal> {
        self.text(key, max)?
            .ok_or_else(|| Refusal::input(format_args!("{key} is required")))
    }

    /// One of `choices`, in any case.
    pub fn choice(
        &self,
        key: &str,
        choices: &[&'static str],
    ) -> Result<Option<&'static str>, Refusal> {
        let refusal =
            || Refusal::input(format_args!("{key} must be one of: {}", choices.join(", ")));
        let find = |given: &str| {
            choices
                .iter()
                .copied()
                .find(|choice| choice.eq_ignore_ascii_case(given))
                .ok_or_else(refusal)
        };
        self.text(key, 40)
            .map_err(|_| refusal())?
            .map(find)
            .transpose()
    }

    pub fn object(&self, key: &str) -> Result<Option<&Value>, Refusal> {
        let value = &self.0[key];
        match value {
            Value::Null => Ok(None),
            Value::Object(_)
                if depth(value) <= MAX_DEPTH && value.to_string().len() <= MAX_DATA_BYTES =>
            {
                Ok(Some(value))
            }
            _ => Err(Refusal::input(format_args!(
                "{key} must be a JSON object of at most {MAX_DATA_BYTES} bytes and {MAX_DEPTH} levels"
            ))),
        }
    }
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}
