//! Reads an event's data from a body of JSON or a form.

use encoding_rs::{Encoding, UTF_8};
use serde_json::{Map, Value, json};

use super::refusal::EventRefusal;
use super::request::Post;
use crate::intents::event_fields::{MAX_DEPTH, MAX_EVENT_BYTES, depth};

pub const MAX_BYTES: usize = MAX_EVENT_BYTES;
const FORM: &str = "application/x-www-form-urlencoded";
const REDACTED: &str = "[secret]";

/// The data of `post`, without its secret wherever the sender has repeated that.
pub fn data(post: &Post) -> Result<Value, EventRefusal> {
    if post.body.len() > MAX_BYTES {
        return Err(EventRefusal::TooLarge(MAX_BYTES));
    }
    let data = match &post.form {
        Some(pairs) => from_form(pairs.iter().cloned()),
        None => from_bytes(&post.body, post.head.content_type.as_deref())?,
    };
    Ok(without(&post.head.secret(), data))
}

/// A list stands in the field `items`.
pub fn from_json(text: &str) -> Result<Value, EventRefusal> {
    let refusal = |why: String| Err(EventRefusal::Body(why));
    let data = match serde_json::from_str(text) {
        Ok(Value::Object(fields)) => Value::Object(fields),
        Ok(Value::Array(items)) => json!({ "items": items }),
        Ok(_) => return refusal("the JSON must be an object, such as {\"state\": \"on\"}".into()),
        Err(error) => return refusal(format!("the data cannot be read as JSON: {error}")),
    };
    if depth(&data) > MAX_DEPTH {
        return refusal(format!("the JSON has more than {MAX_DEPTH} levels"));
    }
    Ok(data)
}

fn from_bytes(body: &[u8], content_type: Option<&str>) -> Result<Value, EventRefusal> {
    let content_type = content_type.unwrap_or_default().to_ascii_lowercase();
    let (text, _, is_lossy) = charset(&content_type).unwrap_or(UTF_8).decode(body);
    if is_lossy {
        let why = "the body is not valid text; send UTF-8, or name the charset in Content-Type";
        return Err(EventRefusal::Body(why.into()));
    }
    let text = text.trim();
    // `curl -d` and many devices call JSON a form.
    let is_form = content_type.starts_with(FORM) && !text.starts_with(['{', '[']);
    if is_form || text.is_empty() {
        let pairs = form_urlencoded::parse(text.as_bytes());
        return Ok(from_form(pairs.into_owned()));
    }
    from_json(text)
}

fn charset(content_type: &str) -> Option<&'static Encoding> {
    let mut parameters = content_type.split(';').map(str::trim);
    let label = parameters.find_map(|parameter| parameter.strip_prefix("charset="))?;
    Encoding::for_label(label.trim_matches('"').as_bytes())
}

/// A name that is repeated has a list.
fn from_form(pairs: impl Iterator<Item = (String, String)>) -> Value {
    let mut fields = Map::new();
    for (name, value) in pairs {
        // A bracket in a condition stands for a place in a list.
        let name = name.trim_end_matches("[]");
        match fields.entry(name).or_insert(Value::Null) {
            none @ Value::Null => *none = value.into(),
            Value::Array(values) => values.push(value.into()),
            one => *one = json!([one.take(), value]),
        }
    }
    Value::Object(fields)
}

fn without(secret: &str, value: Value) -> Value {
    let redact = |text: String| text.replace(secret, REDACTED);
    match value {
        Value::String(text) => redact(text).into(),
        Value::Array(items) => items
            .into_iter()
            .map(|item| without(secret, item))
            .collect(),
        Value::Object(fields) => {
            let field = |(name, value)| (redact(name), without(secret, value));
            fields.into_iter().map(field).collect()
        }
        other => other,
    }
}
