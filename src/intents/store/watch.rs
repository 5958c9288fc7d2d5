//! Notices when another program changes an intents file, even after the folder was deleted and made
//! again.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::folder::StoreFile;
use crate::disk::{self, Stamp, Wake, Watch};

pub struct StoreWatch {
    folder: PathBuf,
    wake: Wake,
    watch: Option<(Watch, WatchTarget)>,
}

/// The folder that is watched: the store or, while that is missing, the nearest one above it.
#[derive(PartialEq)]
struct WatchTarget {
    path: PathBuf,
    inode: (u64, Option<SystemTime>),
    /// The next folder on the way down to a missing store.
    awaited: Option<PathBuf>,
}

impl StoreWatch {
    pub fn new(folder: &Path, wake: Wake) -> Self {
        Self {
            folder: folder.to_owned(),
            wake,
            watch: None,
        }
    }

    /// Makes sure that the right folder is watched. Call it before each read of the files.
    pub fn renew(&mut self) -> disk::Result<()> {
        let target = self.target();
        // A folder that is made again can get its old inode, so the stamp alone would not show that
        // the watch is dead.
        self.watch.take_if(|(watch, watched)| {
            watch.take().is_none() || Some(&*watched) != target.as_ref()
        });
        let (None, Some(target)) = (&self.watch, target) else {
            return Ok(());
        };
        // A write makes dozens of changes to locks and temporary files, and each wake would take
        // the event loop's time.
        let awaited = target.awaited.clone();
        let matters = move |path: &Path| match &awaited {
            Some(awaited) => path == awaited,
            None => StoreFile::BOTH
                .iter()
                .any(|file| path.ends_with(file.name())),
        };
        let watch = Watch::sifted(&target.path, false, Some(self.wake.clone()), matters);
        // Nothing reports a folder that came or went just before the watch began.
        if self.target().as_ref() != Some(&target) {
            (self.wake)();
            return Ok(());
        }
        self.watch = Some((watch?, target));
        Ok(())
    }

    fn target(&self) -> Option<WatchTarget> {
        self.folder.ancestors().find_map(|folder| {
            let path = dunce::canonicalize(folder).ok()?;
            let below = self.folder.strip_prefix(folder).ok()?;
            let awaited = below.iter().next().map(|name| path.join(name));
            Some(WatchTarget {
                inode: Stamp::of(&path)?.inode,
                path,
                awaited,
            })
        })
    }
}
