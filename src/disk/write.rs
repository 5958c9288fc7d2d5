//! Writes that are whole or absent, and making, moving and removing files.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::blocking::off_loop;
use super::platform::{self, exchange, when_free};
use super::{At, Error, FolderLock, Result, Stamp, optional, read_bytes};
use crate::util::event_loop;

/// One name serves every write, because writers hold the lock. So the next write clears what a
/// killed one left.
const TEMP_NAME: &str = ".clawbrief.tmp";
const MAX_MOVED_BYTES: u64 = 1 << 28;

/// Who may read a new file or folder. A file that is replaced keeps its mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Usual,
    OwnerOnly,
}

impl FolderLock {
    /// Writes the file `name` whole or not at all, and returns once it is on disk.
    pub fn replace(&self, name: impl AsRef<Path>, bytes: &[u8], access: Access) -> Result<()> {
        TempFile::write(self, name.as_ref(), bytes, access)?
            .commit_if(|| true)
            .map(drop)
    }

    /// Opens the existing file `name` for writing in place. That is only for a cache whose reader
    /// can tell a torn write.
    pub fn open_in_place(&self, name: impl AsRef<Path>) -> Result<File> {
        let path = self.folder.join(name);
        off_loop("write", &path);
        let mut options = OpenOptions::new();
        platform::never_wait_to_open(&mut options);
        options.write(true).open(&path).at(&path)
    }

    /// Adds `bytes` to the file `name`, which is made private if it is new, and returns once they
    /// are on disk. That is only for a log whose reader can tell a torn line.
    pub fn append(&self, name: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
        let path = self.folder.join(&name);
        off_loop("write", &path);
        self.create(name, b"", Access::OwnerOnly)?;
        let mut options = OpenOptions::new();
        platform::never_wait_to_open(&mut options);
        let mut file = options.append(true).open(&path).at(&path)?;
        file.write_all(bytes).and_then(|()| sync(&file)).at(&path)
    }

    /// Removes what a killed write has left in the folder.
    pub fn remove_unfinished(&self) -> Result<()> {
        optional(remove_file(&self.folder.join(TEMP_NAME))).map(drop)
    }

    /// As `replace`, but leaves an existing file alone. Returns whether it made the file.
    pub fn create(&self, name: impl AsRef<Path>, bytes: &[u8], access: Access) -> Result<bool> {
        let target = self.folder.join(&name);
        let exists =
            || optional(fs::symlink_metadata(&target).at(&target)).map(|found| found.is_some());
        if exists()? {
            return Ok(false);
        }
        let temp = TempFile::write(self, name.as_ref(), bytes, access)?;
        // A person may have saved it while ours was being flushed.
        temp.commit_if(|| exists().is_ok_and(|exists| !exists))
    }
}

/// A flushed temporary file, which is removed unless it takes its target's place.
pub(super) struct TempFile<'a> {
    lock: &'a FolderLock,
    path: PathBuf,
    target: PathBuf,
}

impl<'a> TempFile<'a> {
    pub(super) fn write(
        lock: &'a FolderLock,
        name: &Path,
        bytes: &[u8],
        access: Access,
    ) -> Result<Self> {
        let target = lock.folder.join(name);
        off_loop("write", &target);
        let path = lock.folder.join(TEMP_NAME);
        let temp = Self { lock, path, target };
        let old = optional(fs::metadata(&temp.target).at(&temp.target))?;
        if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
            return Err(Error::invalid(&temp.target, "it is read-only"));
        }
        optional(when_free(|| fs::remove_file(&temp.path)).at(&temp.target))?;
        temp.fill(bytes, access, old.as_ref()).at(&temp.target)?;
        Ok(temp)
    }

    /// `old` is the file that it will replace.
    fn fill(&self, bytes: &[u8], access: Access, old: Option<&Metadata>) -> io::Result<()> {
        let mut options = OpenOptions::new();
        if access == Access::OwnerOnly || old.is_some() {
            platform::make_file_private(&mut options);
        }
        let mut file = options.write(true).create_new(true).open(&self.path)?;
        if let Some(old) = old {
            platform::keep_owner(&file, old);
            file.set_permissions(old.permissions())?;
        }
        file.write_all(bytes)?;
        // This sets its two times apart, so that it is not taken for a file that is being written
        // in place.
        let _ = file.set_modified(SystemTime::now());
        sync(&file)
    }

    pub(super) fn stamp(&self) -> Result<Stamp> {
        Ok(Stamp::from(&fs::metadata(&self.path).at(&self.target)?))
    }

    /// Takes the target's place only if `is_expected` holds for the file that it displaces. Returns
    /// whether it did.
    pub(super) fn commit_over(self, is_expected: impl Fn(&Path) -> bool) -> Result<bool> {
        if !is_expected(&self.target) {
            return Ok(false);
        }
        // Somebody can still save between that look and a rename. After an exchange their save is
        // still there to see.
        let ours = self.stamp()?;
        if exchange(&self.path, &self.target).is_err() {
            return self.commit_if(|| is_expected(&self.target));
        }
        // The second look is for an editor that had opened the old file, and writes to it only now.
        if is_expected(&self.path) && self.lock.flush().map(|()| is_expected(&self.path))? {
            return Ok(true);
        }
        exchange(&self.path, &self.target).at(&self.target)?;
        // If they saved once more meanwhile, what came back is their latest.
        if !self.stamp().is_ok_and(|back| back.is_same_write(&ours)) {
            self.commit_if(|| true)?;
        }
        Ok(false)
    }

    /// Takes the target's place if `is_safe`, which is asked anew after any wait: whoever had the
    /// file may have saved it.
    fn commit_if(&self, is_safe: impl Fn() -> bool) -> Result<bool> {
        let rename = || {
            is_safe()
                .then(|| fs::rename(&self.path, &self.target))
                .transpose()
        };
        match when_free(rename).at(&self.target)? {
            Some(()) => self.lock.flush().map(|()| true),
            None => Ok(false),
        }
    }
}

impl Drop for TempFile<'_> {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// Makes `folder` and its parents.
pub fn create_folder(folder: &Path, access: Access) -> Result<()> {
    off_loop("create", folder);
    let mut builder = fs::DirBuilder::new();
    if access == Access::OwnerOnly {
        platform::make_folder_private(&mut builder);
    }
    builder.recursive(true).create(folder).at(folder)
}

/// Whether this user may make files in `folder`.
pub fn is_writable(folder: &Path) -> bool {
    fs::metadata(folder).is_ok_and(|about| platform::is_writable(folder, &about))
}

/// `fs::rename`, waiting out a program that has the file open for a moment.
pub fn rename(from: impl AsRef<Path>, to: impl AsRef<Path>) -> io::Result<()> {
    off_loop("rename", from.as_ref());
    when_free(|| fs::rename(&from, &to))
}

pub fn remove_file(path: &Path) -> Result<()> {
    off_loop("remove", path);
    fs::remove_file(path).at(path)
}

/// Returns once `file` is on disk.
pub fn sync(file: &File) -> io::Result<()> {
    event_loop::forbid("flush a file");
    platform::sync(file)
}

/// Moves a user's `file` into `folder`, which may be on another disk, and returns its new path.
/// For a link, what it leads to is moved and the link is removed.
pub fn move_aside(file: &Path, folder: &Path) -> Result<PathBuf> {
    let real = dunce::canonicalize(file).at(file)?;
    let (parent, name) = real
        .parent()
        .zip(real.file_name())
        .ok_or_else(|| Error::invalid(file, "it is not a file"))?;
    create_folder(folder, Access::OwnerOnly)?;
    let source = FolderLock::acquire(parent)?;
    let target = FolderLock::acquire(folder)?;
    let (bytes, stamp, _) = read_bytes(&real, MAX_MOVED_BYTES)?;
    let mut kept = PathBuf::from(name);
    let mut copies = 1;
    while !target.create(&kept, &bytes, Access::OwnerOnly)? {
        copies += 1;
        kept = format!("{copies}-{}", name.display()).into();
    }
    if Stamp::of(&real) != Some(stamp) {
        return Err(Error::invalid(
            file,
            "it changed while it was being moved, so it stays; try again",
        ));
    }
    remove_file(&real)?;
    optional(remove_file(file))?;
    source.flush()?;
    Ok(folder.join(kept))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_over_the_limit_stays() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("ann.md");
        let aside = folder.path().join("removed");
        fs::File::create(&file)
            .unwrap()
            .set_len((256 << 20) + 1)
            .unwrap();
        assert!(
            move_aside(&file, &aside)
                .unwrap_err()
                .to_string()
                .contains("over the limit of 268435456")
        );
        assert!(file.exists() && fs::read_dir(aside).unwrap().count() == 0);
    }

    #[test]
    #[cfg(windows)]
    fn a_write_outwaits_a_program_that_has_the_file_open() {
        use std::os::windows::fs::OpenOptionsExt;
        use std::time::Duration;
        const FILE_SHARE_READ: u32 = 1;
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("ann.md");
        fs::write(&path, "old").unwrap();
        let scanner = OpenOptions::new()
            .read(true)
            .share_mode(FILE_SHARE_READ)
            .open(&path)
            .unwrap();
        std::thread::spawn(|| {
            std::thread::sleep(Duration::from_millis(200));
            drop(scanner);
        });
        FolderLock::acquire(folder.path())
            .unwrap()
            .replace("ann.md", b"new", Access::Usual)
            .unwrap();
        assert_eq!(fs::read(path).unwrap(), b"new");
    }
}
