//! A file that holds one small private record, as JSON with the version of its format.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Access, At, Error, FolderLock, Result, Text, from_json, optional, read, rename};

const VERSION: u32 = 1;
const MAX_BYTES: u64 = 2 << 20;
/// The extension of a file that could not be read, and was moved out of the way.
pub const DAMAGED: &str = "damaged";

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    record: T,
}

pub fn load<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let Some(file) = optional(read(path, MAX_BYTES))? else {
        return Ok(None);
    };
    parse(path, &file.text).map(Some)
}

/// The record in the `file` that was read from `path`, for a caller that may save it again. A
/// missing file has the default.
pub fn parse_exactly<T: DeserializeOwned + Default>(path: &Path, file: Result<Text>) -> Result<T> {
    match optional(file)? {
        Some(file) if file.lossy => Err(Error::invalid(path, Text::LOSSY)),
        Some(file) => parse(path, &file.text),
        None => Ok(T::default()),
    }
}

/// The record in `json`, which was read from `path`.
pub fn parse<T: DeserializeOwned>(path: &Path, json: &str) -> Result<T> {
    let Versioned { version, record } = from_json(path, json)?;
    if version != VERSION {
        let cause = format!("it has version {version} of the format, not {VERSION}");
        return Err(Error::invalid(path, cause));
    }
    Ok(record)
}

pub fn save<T: Serialize>(lock: &FolderLock, path: &Path, record: &T) -> Result<()> {
    let versioned = Versioned {
        version: VERSION,
        record,
    };
    let json = serde_json::to_vec(&versioned).map_err(|error| Error::invalid(path, error))?;
    let name = path.file_name().unwrap_or_default();
    lock.replace(name, &json, Access::OwnerOnly)
}

/// Moves a file that cannot be read to a name that is free.
pub(super) fn set_aside(path: &Path) -> Result<()> {
    let mut names = (1..).map(|number| path.with_extension(format!("{number}.{DAMAGED}")));
    let free = names.find(|name| !name.exists());
    rename(path, free.expect("the numbers do not end")).at(path)
}
