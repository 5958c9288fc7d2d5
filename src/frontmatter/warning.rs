//! What is reported about a file that could not be read as it was meant.

use serde::Serialize;

/// Something wrong at one line of a file. The cause never quotes the file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct Warning {
    pub line: usize,
    pub cause: String,
}

impl Warning {
    pub fn new(line: usize, cause: impl Into<String>) -> Self {
        Self {
            line,
            cause: cause.into(),
        }
    }
}
