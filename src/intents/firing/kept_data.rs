//! How much of an event's data a record keeps. Large events would soon fill `pending.json`.

use std::borrow::Cow;

use serde_json::{Map, Value, json};

use crate::intents::event_fields::printed;
use crate::intents::notify::{MAX_MESSAGE, placeholders};
use crate::util::text;

const MAX_BYTES: usize = 16 << 10;
/// How many top-level fields were too large to keep.
const LEFT_OUT: &str = "fields_left_out";

/// All of `data` or, where that is large, its small fields and the text that `template` shows.
pub fn kept_data<'a>(data: &'a Value, template: &str) -> Cow<'a, Value> {
    let is_large = |_: &_| data.to_string().len() > MAX_BYTES;
    let Some(fields) = data.as_object().filter(is_large) else {
        return Cow::Borrowed(data);
    };
    let mut kept = Map::new();
    let mut bytes_left = MAX_BYTES / 2;
    for (key, value) in fields {
        if let Some(rest) = bytes_left.checked_sub(key.len() + value.to_string().len()) {
            bytes_left = rest;
            kept.insert(key.clone(), value.clone());
        }
    }
    kept.insert(LEFT_OUT.to_owned(), json!(fields.len() - kept.len()));
    let mut kept = Value::Object(kept);
    // One more than a message holds, so that it shows the cut.
    let mut characters_left = MAX_MESSAGE + 1;
    for path in placeholders(template) {
        if let Some(whole) = printed(data, path)
            && printed(&kept, path).is_none()
        {
            let shown = text::head(&whole, characters_left);
            characters_left -= text::len(shown);
            kept[path] = json!(shown);
        }
    }
    Cow::Owned(kept)
}
