//! Which files belong to a `WatchedFolder`, and how it follows them.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::Wake;

/// A path from the folder, with `/` between its parts.
pub type Name = Arc<str>;

#[derive(Clone)]
pub struct Rules {
    pub root: PathBuf,
    /// A link counts only if it leads somewhere inside this.
    pub boundary: PathBuf,
    pub recursive: bool,
    /// Whether a name belongs to the set. The flag is set for a folder.
    #[expect(clippy::type_complexity, reason = "a plain predicate")]
    pub wanted: Arc<dyn Fn(&str, bool) -> bool + Send + Sync>,
    pub max_bytes: u64,
    /// Off for a one-shot command, which would only pay for it.
    pub watch: bool,
    pub wake: Option<Wake>,
    /// After this long every file is checked, in case the watch missed something.
    pub recheck: Duration,
    pub threads: usize,
}

impl Rules {
    /// Whether `name` belongs to the set, and so does each folder on the way to it.
    pub(super) fn wants(&self, name: &str, is_folder: bool) -> bool {
        let mut folders = name.match_indices('/').map(|(at, _)| &name[..at]);
        folders.all(|folder| self.recursive && (self.wanted)(folder, true))
            && (self.wanted)(name, is_folder)
    }
}
