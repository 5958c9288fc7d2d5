//! Values of a JSON config that may be missing or of another type.

use serde_json::Value;

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn non_blank(value: &Value) -> Option<&str> {
    value
        .as_str()
        .map(str::trim)
        .filter(|text| !text.is_empty())
}

/// An id, which people write as a string or as a number.
pub fn id_text(value: &Value) -> Option<&str> {
    non_blank(value).or_else(|| Some(value.as_number()?.as_str()))
}
