//! The lock on a folder, and the writes that it makes safe. The lock dies with its process and leaves no file behind.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use fs4::{FileExt, TryLockError};

use super::{At, Error, Result, Stamp, optional};

const PATIENCE: Duration = Duration::from_secs(10);
/// One name serves every write, because writers hold the lock. So the next write clears what a killed one left.
const DRAFT: &str = ".clawbrief.tmp";

/// Who may read a new file or folder. A file that is replaced keeps its mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Usual,
    OwnerOnly,
}

pub struct FolderLock {
    folder: PathBuf,
    held: File,
}

/// A flushed temporary file, which is removed unless it takes its target's place.
pub(super) struct Draft<'a> {
    lock: &'a FolderLock,
    path: PathBuf,
    target: PathBuf,
}

impl FolderLock {
    /// Waits for other threads and processes, for a bounded time.
    pub fn acquire(folder: &Path) -> Result<Self> {
        let file = lock_file(folder).at(folder)?;
        let (began, mut pause) = (Instant::now(), Duration::from_micros(100));
        loop {
            match FileExt::try_lock(&file) {
                Ok(()) => return Ok(Self { folder: folder.to_owned(), held: file }),
                Err(TryLockError::Error(error)) => return Err(error).at(folder),
                Err(TryLockError::WouldBlock) if began.elapsed() > PATIENCE => {
                    let cause = format!("another process has held its lock for {} s", PATIENCE.as_secs());
                    return Err(io::Error::new(io::ErrorKind::TimedOut, cause)).at(folder);
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(pause),
            }
            pause = (pause * 2).min(Duration::from_millis(2));
        }
    }

    /// Writes the file `name` whole or not at all, and returns once it is on disk.
    pub fn replace(&self, name: impl AsRef<Path>, bytes: &[u8], access: Access) -> Result<()> {
        self.draft(name.as_ref(), bytes, access)?.commit()
    }

    /// As `replace`, but leaves an existing file alone. Returns whether it made the file.
    pub fn create(&self, name: impl AsRef<Path>, bytes: &[u8], access: Access) -> Result<bool> {
        let target = self.folder.join(&name);
        let exists = || optional(fs::symlink_metadata(&target).at(&target)).map(|found| found.is_some());
        if exists()? {
            return Ok(false);
        }
        let draft = self.draft(name.as_ref(), bytes, access)?;
        // A person may have saved it while ours was being flushed.
        if exists()? { Ok(false) } else { draft.commit().map(|()| true) }
    }

    pub(super) fn draft(&self, name: &Path, bytes: &[u8], access: Access) -> Result<Draft<'_>> {
        let draft = Draft { lock: self, path: self.folder.join(DRAFT), target: self.folder.join(name) };
        let old = optional(fs::metadata(&draft.target).at(&draft.target))?;
        if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
            return Err(Error::invalid(&draft.target, "it is read-only"));
        }
        optional(fs::remove_file(&draft.path).at(&draft.path))?;
        let mut options = OpenOptions::new();
        let private = access == Access::OwnerOnly || old.is_some();
        set_mode(options.write(true).create_new(true), private);
        let write = || {
            let mut file = options.open(&draft.path)?;
            if let Some(old) = &old {
                keep_owner(&file, old);
                file.set_permissions(old.permissions())?;
            }
            file.write_all(bytes)?;
            // This sets its two times apart, so that it is not taken for a file that is being written in place.
            let _ = file.set_modified(SystemTime::now());
            file.sync_all()
        };
        write().at(&draft.target)?;
        Ok(draft)
    }

    /// Makes a rename or a removal in the folder last.
    pub fn flush(&self) -> Result<()> {
        if cfg!(unix) { self.held.sync_all().at(&self.folder) } else { Ok(()) }
    }
}

impl Drop for FolderLock {
    fn drop(&mut self) {
        // A child that the gateway is spawning shares the descriptor for a moment, and would keep the lock with it.
        let _ = FileExt::unlock(&self.held);
    }
}

impl Draft<'_> {
    /// Takes the target's place only if `is_expected` holds for the file that it displaces. Returns whether it did.
    pub(super) fn commit_over(self, is_expected: impl Fn(&Path) -> bool) -> Result<bool> {
        if !is_expected(&self.target) {
            return Ok(false);
        }
        // Somebody can still save between that look and a rename. After an exchange their save is still there to see.
        let ours = Stamp::of(&self.path);
        if exchange(&self.path, &self.target).is_err() {
            return self.commit().map(|()| true);
        }
        // The second look is for an editor that had opened the old file, and writes to it only now.
        if is_expected(&self.path) && self.lock.flush().map(|()| is_expected(&self.path))? {
            return Ok(true);
        }
        exchange(&self.path, &self.target).at(&self.target)?;
        // If they saved once more meanwhile, what came back is their latest.
        let marks = |stamp: Stamp| (stamp.inode, stamp.modified);
        if Stamp::of(&self.path).map(marks) != ours.map(marks) {
            self.commit()?;
        }
        Ok(false)
    }

    pub(super) fn commit(self) -> Result<()> {
        fs::rename(&self.path, &self.target).at(&self.target)?;
        self.lock.flush()
    }
}

impl Drop for Draft<'_> {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

#[cfg(target_os = "linux")]
fn exchange(one: &Path, other: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    Ok(renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE)?)
}

#[cfg(not(target_os = "linux"))]
fn exchange(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Makes `folder` and its parents.
pub fn create_folder(folder: &Path, access: Access) -> Result<()> {
    let mut builder = fs::DirBuilder::new();
    if access == Access::OwnerOnly {
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    }
    builder.recursive(true).create(folder).at(folder)
}

/// Whether this user may make files in `folder`. One that is marked read-only counts as such for root too.
pub fn is_writable(folder: &Path) -> bool {
    #[cfg(unix)]
    let allowed = rustix::fs::access(folder, rustix::fs::Access::WRITE_OK | rustix::fs::Access::EXEC_OK).is_ok();
    #[cfg(not(unix))]
    let allowed = true;
    allowed && fs::metadata(folder).is_ok_and(|about| cfg!(windows) || !about.permissions().readonly())
}

#[cfg(unix)]
fn lock_file(folder: &Path) -> io::Result<File> {
    File::open(folder.join("."))
}

/// Windows cannot lock a folder, so a file in the user's temporary folder stands for it.
#[cfg(not(unix))]
fn lock_file(folder: &Path) -> io::Result<File> {
    use std::hash::BuildHasher;
    let name = dunce::canonicalize(folder)?.to_string_lossy().to_lowercase();
    let hash = foldhash::quality::FixedState::default().hash_one(name);
    let path = std::env::temp_dir().join(format!("clawbrief-{hash:016x}.lock"));
    OpenOptions::new().write(true).create(true).truncate(false).open(path)
}

#[cfg(unix)]
fn set_mode(options: &mut OpenOptions, private: bool) {
    std::os::unix::fs::OpenOptionsExt::mode(options, if private { 0o600 } else { 0o666 });
}

#[cfg(not(unix))]
fn set_mode(_: &mut OpenOptions, _: bool) {}

/// A gateway run as root must not take a file from its owner. Anybody else may not give one away, which is fine.
#[cfg(unix)]
fn keep_owner(file: &File, old: &fs::Metadata) {
    use std::os::unix::fs::MetadataExt;
    let _ = std::os::unix::fs::fchown(file, Some(old.uid()), Some(old.gid()));
}

#[cfg(not(unix))]
fn keep_owner(_: &File, _: &fs::Metadata) {}
