//! The YAML parser, which is only ever given a short piece.

use serde::de::DeserializeOwned;

/// The most that is handed to the YAML parser at once, whose time grows with the square of the
/// nesting.
pub const MAX_YAML_BYTES: usize = 4_096;

pub fn yaml<T: DeserializeOwned>(source: &str) -> Option<T> {
    strict_yaml(source, "").ok()
}

/// Fails with `invalid`, or with the limit that `source` is over.
pub fn strict_yaml<T: DeserializeOwned>(
    source: &str,
    invalid: &'static str,
) -> Result<T, &'static str> {
    if source.len() > MAX_YAML_BYTES {
        return Err("a value with escapes, or an object in { }, is over the limit of 4 KiB");
    }
    serde_yaml::from_str(source).map_err(|_| invalid)
}
