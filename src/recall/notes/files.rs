//! Which files of a folder are notes.

use std::path::{Path, PathBuf};
use std::time::Duration;

use foldhash::HashSet;

use super::formats;
use crate::disk::{self, Stamp};

pub const MAX_NOTE_BYTES: u64 = 2 << 20;
/// While turns keep coming, every file is checked this often, in case the watch missed something.
pub const RECHECK: Duration = Duration::from_secs(300);

/// Whether the file at `path` from its folder is wanted, and so is each folder on the way.
pub fn is_note_path(path: &str) -> bool {
    let mut folders = path.match_indices('/').map(|(at, _)| &path[..at]);
    folders.all(|folder| is_wanted(folder, true)) && is_wanted(path, false)
}

pub fn is_wanted(path: &str, is_folder: bool) -> bool {
    let path = path.to_ascii_lowercase();
    let (parent, name) = path.rsplit_once('/').unwrap_or(("", &path));
    if name.starts_with('.') {
        false
    } else if is_folder {
        let is_ledger_archive = name == "archive" && parent.rsplit('/').next() == Some("ledger");
        !(name == "node_modules" || path == "templates" || is_ledger_archive)
    } else {
        formats::is_note_name(name)
    }
}

/// Where contact and room files really are. Names cannot tell, since a link may lead into their
/// folder or out of it.
pub struct ProfileFiles {
    paths: Vec<PathBuf>,
    /// The stamps of `paths` when the rest was worked out, if they will show the next change.
    stamps: Option<Vec<Option<Stamp>>>,
    real_paths: Vec<PathBuf>,
    link_targets: HashSet<PathBuf>,
}

impl ProfileFiles {
    pub fn new(paths: Vec<PathBuf>) -> Self {
        Self {
            paths,
            stamps: None,
            real_paths: Vec::new(),
            link_targets: HashSet::default(),
        }
    }

    pub fn refresh(&mut self) {
        let stamps: Vec<_> = self.paths.iter().map(|path| Stamp::of(path)).collect();
        if self.stamps.as_ref() == Some(&stamps) {
            return;
        }
        self.stamps = stamps
            .iter()
            .flatten()
            .all(Stamp::is_settled)
            .then_some(stamps);
        self.real_paths = self.paths.iter().flat_map(dunce::canonicalize).collect();
        let entries = self
            .real_paths
            .iter()
            .flat_map(|path| disk::list(path))
            .flatten();
        let links = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()));
        self.link_targets = links
            .flat_map(|link| dunce::canonicalize(link.path()))
            .collect();
    }

    /// Whether a contact's or a room's file is a link to the real path `file`.
    pub fn has_link_to(&self, file: &Path) -> bool {
        self.link_targets.contains(file)
    }

    /// Both paths are real. A profile folder that is the notes' `root`, or holds it, claims only
    /// the files directly in it.
    pub fn claim(&self, file: &Path, root: &Path) -> bool {
        let claims = |path: &PathBuf| {
            if root.starts_with(path) {
                file.parent() == Some(path)
            } else {
                file.starts_with(path)
            }
        };
        self.has_link_to(file) || self.real_paths.iter().any(claims)
    }
}
