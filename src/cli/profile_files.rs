//! Choosing a person's file, for the commands that change profiles.

use std::path::PathBuf;

use super::report::Failure;
use super::terminal::joined;
use crate::identity::Identity;

/// The one file among `files`, if there is any.
pub fn only_file(id: &Identity, mut files: Vec<PathBuf>) -> Result<Option<PathBuf>, Failure> {
    if files.len() > 1 {
        let files = joined(files.iter().map(|file| file.display()));
        return Err(Failure::Failed(format!(
            "several files claim {id}: {files}; take it out of all but one"
        )));
    }
    Ok(files.pop())
}
