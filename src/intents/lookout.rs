//! Notices when another program changes an intents file, even after the folder was deleted and made again.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::store::File;
use crate::disk::{self, Stamp, Wake, Watch};

pub struct Lookout {
    folder: PathBuf,
    wake: Wake,
    watch: Option<(Watch, Target)>,
}

/// The folder that is watched: the store or, while that is missing, the nearest one above it.
#[derive(PartialEq)]
struct Target {
    path: PathBuf,
    inode: (u64, Option<SystemTime>),
    /// The next folder on the way down to a missing store.
    awaited: Option<PathBuf>,
}

impl Lookout {
    pub fn new(folder: &Path, wake: Wake) -> Self {
        Self { folder: folder.to_owned(), wake, watch: None }
    }

    /// Makes sure that the right folder is watched. Call it before each read of the files.
    pub fn aim(&mut self) -> disk::Result<()> {
        let target = self.folder.ancestors().find_map(|folder| {
            let path = dunce::canonicalize(folder).ok()?;
            let awaited = self.folder.strip_prefix(folder).ok()?.iter().next().map(|name| path.join(name));
            Some(Target { inode: Stamp::of(&path)?.inode, path, awaited })
        });
        if self.watch.as_ref().map(|(_, watched)| watched) != target.as_ref() {
            self.watch = None;
            if let Some(target) = target {
                self.watch = Some((Watch::new(&target.path, false, Some(self.wake.clone()))?, target));
            }
        }
        Ok(())
    }

    /// Whether anything but locks, drafts and activity has changed since the last call.
    pub fn has_news(&mut self) -> bool {
        let Some((watch, target)) = &self.watch else { return false };
        let changed = watch.take();
        // A folder that is made again can get its old inode, so the stamp alone would not show that the watch is dead.
        if changed.as_ref().is_none_or(|paths| paths.contains(&target.path)) {
            self.watch = None;
            return true;
        }
        let matters = |path: &PathBuf| match &target.awaited {
            Some(awaited) => path == awaited,
            None => File::BOTH.iter().any(|file| path.ends_with(file.name())),
        };
        changed.iter().flatten().any(matters)
    }
}
