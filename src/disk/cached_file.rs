//! One file's parsed contents, kept until a `stat` shows a change.

use std::path::{Path, PathBuf};

use super::{Result, Stamp, Text, read};
use crate::util::event_loop::{self, WouldBlock};

pub struct CachedFile<T> {
    path: PathBuf,
    max_bytes: u64,
    /// The stamp is `None` for a missing file.
    held: Option<(Option<Stamp>, T)>,
    settled: bool,
}

impl<T> CachedFile<T> {
    pub fn new(path: PathBuf, max_bytes: u64) -> Self {
        Self {
            path,
            max_bytes,
            held: None,
            settled: false,
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Spares reading back what we have `written`, if that is still there.
    pub fn put(&mut self, written: &Stamp, value: T) {
        // Any later write in place makes the file's two times the same, however soon it comes.
        let ours = Stamp::of(&self.path)
            .filter(|now| now.is_same_write(written) && !now.was_written_in_place());
        if ours.is_some() {
            self.held = Some((ours, value));
            self.settled = true;
        }
    }

    /// What is held, and the stamp that the file has for as long as that is true of it.
    pub fn trusted(&self) -> Option<(Stamp, &T)> {
        let (stamp, value) = self.held.as_ref().filter(|_| self.settled)?;
        Some(((*stamp)?, value))
    }

    /// What `parse` made of the file as it is now. It is given the error for a missing or
    /// unreadable file too.
    pub fn get(&mut self, parse: impl FnOnce(Result<Text>) -> T) -> Result<&T, WouldBlock> {
        let stamp = Stamp::of(&self.path);
        if !self.settled || self.held.as_ref().is_none_or(|(held, _)| *held != stamp) {
            event_loop::may_block()?;
            let text = read(&self.path, self.max_bytes);
            // An error such as a lack of descriptors may pass without the file changing.
            self.settled = text.as_ref().map_or(stamp.is_none(), |text| text.settled);
            let stamp = text.as_ref().map_or(stamp, |text| Some(text.stamp));
            self.held = Some((stamp, parse(text)));
        }
        Ok(&self.held.as_ref().expect("filled above").1)
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;

    use super::*;
    use crate::disk::FolderLock;

    #[test]
    fn what_we_wrote_is_not_read_back_unless_somebody_saves_over_it() {
        for (saves_before, saves_after, expected) in [
            (false, false, "kept"),
            (true, false, "them"),
            (false, true, "them"),
        ] {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("file");
            fs::write(&path, "[]").unwrap();
            let lock = FolderLock::acquire(folder.path()).unwrap();
            let written = lock
                .edit(&path, 9, |_| true, |_| Ok::<_, String>(Some("ours".into())))
                .unwrap()
                .unwrap();
            let save = |wanted: bool| wanted.then(|| fs::write(&path, "them").unwrap());
            let mut cached = CachedFile::new(path.clone(), 9);
            save(saves_before);
            cached.put(&written, "kept".to_owned());
            save(saves_after);
            assert_eq!(cached.get(|text| text.unwrap().text).unwrap(), expected);
        }
    }
}
