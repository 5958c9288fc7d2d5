//! Notices when another program changes an intents file, even after the folder was deleted and made
//! again.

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
        Self {
            folder: folder.to_owned(),
            wake,
            watch: None,
        }
    }

    /// Makes sure that the right folder is watched. Call it before each read of the files.
    pub fn aim(&mut self) -> disk::Result<()> {
        let target = self.target();
        // A folder that is made again can get its old inode, so the stamp alone would not show that
        // the watch is dead.
        self.watch.take_if(|(watch, watched)| {
            watch.take().is_none() || Some(&*watched) != target.as_ref()
        });
        let (None, Some(target)) = (&self.watch, target) else {
            return Ok(());
        };
        // A write makes dozens of changes to locks and drafts, and each wake would take the event
        // loop's time.
        let awaited = target.awaited.clone();
        let matters = move |path: &Path| match &awaited {
            Some(awaited) => path == awaited,
            None => File::BOTH.iter().any(|file| path.ends_with(file.name())),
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

    fn target(&self) -> Option<Target> {
        self.folder.ancestors().find_map(|folder| {
            let path = dunce::canonicalize(folder).ok()?;
            let awaited = self
                .folder
                .strip_prefix(folder)
                .ok()?
                .iter()
                .next()
                .map(|name| path.join(name));
            Some(Target {
                inode: Stamp::of(&path)?.inode,
                path,
                awaited,
            })
        })
    }
}
