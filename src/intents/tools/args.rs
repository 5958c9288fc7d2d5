//! A tool's arguments. Each refusal says what to change.

use serde_json::{Value, json};

use super::refusal::ToolRefusal;
use crate::intents::event_fields::{MAX_DEPTH, MAX_EVENT_BYTES, depth};
use crate::util::text;

/// The usual limits on an argument that is a name, and on one that is prose.
pub const MAX_NAME: usize = 100;
pub const MAX_TEXT: usize = 2_000;

const MAX_BYTES: usize = MAX_EVENT_BYTES + (64 << 10);
const MAX_OBJECT_BYTES: usize = 8 << 10;

pub struct ToolArgs(Value);

impl ToolArgs {
    pub fn parse(json: &str, known: &[&str]) -> Result<Self, ToolRefusal> {
        if json.len() > MAX_BYTES {
            return Err(ToolRefusal::input(format_args!(
                "the arguments take more than {MAX_BYTES} bytes; shorten them"
            )));
        }
        let Ok(Value::Object(fields)) = serde_json::from_str(json) else {
            return Err(ToolRefusal::input(
                "the arguments must be a JSON object of valid text, without deep nesting",
            ));
        };
        let Some(unknown) = fields.keys().find(|key| !known.contains(&key.as_str())) else {
            return Ok(Self(Value::Object(fields)));
        };
        let unknown = text::snippet(unknown, 40);
        let known = match known {
            [] => "none".to_owned(),
            names => names.join(", "),
        };
        Err(ToolRefusal::input(format_args!(
            "there is no argument {unknown}; the arguments are: {known}"
        )))
    }

    /// Blank text counts as absent, because models fill in what they do not mean to give.
    pub fn text(&self, key: &str, max: usize) -> Result<Option<&str>, ToolRefusal> {
        match &self.0[key] {
            Value::Null => Ok(None),
            Value::Number(number) if number.as_str().len() <= max => Ok(Some(number.as_str())),
            Value::String(given) if text::len(given) <= max => {
                Ok(Some(given.trim()).filter(|given| !given.is_empty()))
            }
            _ => Err(ToolRefusal::input(format_args!(
                "{key} must be text of at most {max} characters"
            ))),
        }
    }

    /// As it was given, and null if it was not.
    pub fn value(&self, key: &str) -> &Value {
        &self.0[key]
    }

    pub fn required(&self, key: &str, max: usize) -> Result<&str, ToolRefusal> {
        self.text(key, max)?
            .ok_or_else(|| ToolRefusal::input(format_args!("{key} is required")))
    }

    /// One of `choices`, in any case.
    pub fn choice(
        &self,
        key: &str,
        choices: &[&'static str],
    ) -> Result<Option<&'static str>, ToolRefusal> {
        let refusal =
            || ToolRefusal::input(format_args!("{key} must be one of: {}", choices.join(", ")));
        let Some(given) = self.text(key, 40).map_err(|_| refusal())? else {
            return Ok(None);
        };
        match choices
            .iter()
            .find(|choice| choice.eq_ignore_ascii_case(given))
        {
            Some(choice) => Ok(Some(choice)),
            None => Err(refusal()),
        }
    }

    /// An object, which is empty if it is absent.
    pub fn object(&self, key: &str) -> Result<Value, ToolRefusal> {
        self.object_within(key, MAX_OBJECT_BYTES)
    }

    /// As `object`, with room for a batch of alerts.
    pub fn event_data(&self, key: &str) -> Result<Value, ToolRefusal> {
        self.object_within(key, MAX_EVENT_BYTES)
    }

    fn object_within(&self, key: &str, max_bytes: usize) -> Result<Value, ToolRefusal> {
        let value = &self.0[key];
        if value.is_null() {
            return Ok(json!({}));
        }
        let fits = depth(value) <= MAX_DEPTH && value.to_string().len() <= max_bytes;
        if value.is_object() && fits {
            return Ok(value.clone());
        }
        Err(ToolRefusal::input(format_args!(
            "{key} must be a JSON object of at most {max_bytes} bytes and {MAX_DEPTH} levels"
        )))
    }
}
