//! Short-lived copies of files without their hidden text. A hook cannot answer in a tool's place,
//! but it can point the tool at another file.

use std::fs;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::time::Duration;

use foldhash::quality::RandomState;
use parking_lot::Mutex;

use super::layout::COPIES;
use crate::disk::{self, Access, At, Stamp};

/// The host reads a reply's attachment after the run has ended.
const KEEP: Duration = Duration::from_secs(300);

#[derive(Default)]
pub struct Copies {
    names: RandomState,
    /// The workspaces that may hold a copy.
    used: Mutex<Vec<PathBuf>>,
}

impl Copies {
    /// A file with the name of `original` that holds `text`.
    pub fn make(&self, workspace: &Path, original: &Path, text: &str) -> disk::Result<PathBuf> {
        let mut used = self.used.lock();
        if !used.iter().any(|known| known == workspace) {
            used.push(workspace.to_owned());
        }
        let unique = self.names.hash_one(std::time::Instant::now());
        let folder = disk::join(workspace, COPIES).join(format!("{unique:016x}"));
        disk::create_folder(&folder, Access::OwnerOnly)?;
        let copy = folder.join(original.file_name().unwrap_or_default());
        #[expect(
            clippy::disallowed_methods,
            reason = "`create_folder` ran off the loop"
        )]
        fs::write(&copy, text).at(&copy)?;
        Ok(copy)
    }

    pub fn are_any(&self) -> bool {
        self.used.try_lock().is_none_or(|used| !used.is_empty())
    }

    pub fn remove_old(&self) {
        self.used
            .lock()
            .retain(|workspace| !remove_older_than(workspace, KEEP));
    }

    pub fn remove_all(&self) {
        for workspace in self.used.lock().drain(..) {
            remove_copies(&workspace);
        }
    }
}

/// Removes every copy in `workspace`, whichever process made it.
pub fn remove_copies(workspace: &Path) {
    remove_older_than(workspace, Duration::ZERO);
}

/// Returns whether none is left.
#[expect(clippy::disallowed_methods, reason = "`list` runs only off the loop")]
fn remove_older_than(workspace: &Path, age: Duration) -> bool {
    let folder = disk::join(workspace, COPIES);
    for copy in disk::list(&folder).into_iter().flatten() {
        if Stamp::of(&copy.path()).is_some_and(|stamp| stamp.age() >= age) {
            // What stays is tried again at the next sweep.
            let _ = fs::remove_dir_all(copy.path());
        }
    }
    fs::remove_dir(&folder).is_ok() || !folder.exists()
}
