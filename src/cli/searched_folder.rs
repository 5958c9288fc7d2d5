//! A folder of notes as `notes` and `doctor` show it.

use std::fmt;
use std::path::PathBuf;

use serde::Serialize;

use super::terminal::{counted, joined};
use crate::engine::Request;
use crate::host::tool_paths::RealFolder;
use crate::recall::ListedFolder;

#[derive(PartialEq, Serialize)]
pub struct SearchedFolder {
    pub path: PathBuf,
    pub exists: bool,
    /// Whether the setting `notes` names it.
    pub listed: bool,
    /// Whom it is really shared with, which is nobody if its entry has a mistake.
    pub audience: Vec<String>,
    pub exclude: Vec<String>,
    /// Only `doctor` counts them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub files: Option<usize>,
}

/// One for each root of the request's `note_folders`, in their order.
pub fn searched_folders(request: &Request) -> Vec<SearchedFolder> {
    let folders = request.note_folders();
    let describe = |root: &RealFolder| {
        let names_it = |entry: &&ListedFolder| {
            RealFolder::new(&entry.path_from(&folders.workspace)).real == root.real
        };
        let entries = request.setup.recall.folders.iter().filter(names_it);
        let first = entries.clone().next();
        let sharing = first.filter(|_| folders.shares.is_shared(&root.real));
        SearchedFolder {
            path: root.named.clone(),
            exists: root.real.is_dir(),
            listed: first.is_some(),
            audience: sharing.map_or_else(Vec::new, |entry| entry.audience.clone()),
            exclude: entries.flat_map(|entry| entry.exclude.clone()).collect(),
            files: None,
        }
    };
    folders.roots.iter().map(describe).collect()
}

impl fmt::Display for SearchedFolder {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: ", self.path.display())?;
        match self.files {
            _ if !self.exists => write!(f, "not there yet, ")?,
            Some(files) => write!(f, "{}, ", counted(files, "note"))?,
            None => {}
        }
        match self.audience.as_slice() {
            [] => write!(f, "for owners")?,
            audience => write!(f, "shared with {}", joined(audience))?,
        }
        if !self.exclude.is_empty() {
            write!(f, "; without {}", joined(&self.exclude))?;
        }
        Ok(())
    }
}
