//! The lock on a folder, and the writes that it makes safe. The lock dies with its process and
//! leaves no file behind.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use super::{At, Error, Result, Stamp, optional};

const PATIENCE: Duration = Duration::from_secs(10);
/// One name serves every write, because writers hold the lock. So the next write clears what a
/// killed one left.
const DRAFT: &str = ".clawbrief.tmp";
/// Windows cannot lock a folder, so there this file stands for it while the lock is held.
pub(super) const LOCK_FILE: &str = ".clawbrief.lock";
#[cfg(windows)]
const ERROR_SHARING_VIOLATION: i32 = 32;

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
        let began = Instant::now();
        let mut pause = Duration::from_micros(100);
        loop {
            match when_free(|| try_lock(folder)).at(folder)? {
                Some(held) => {
                    return Ok(Self {
                        folder: folder.to_owned(),
                        held,
                    });
                }
                None if began.elapsed() > PATIENCE => {
                    let cause = format!(
                        "another process has held its lock for {} s",
                        PATIENCE.as_secs()
                    );
                    return Err(io::Error::new(io::ErrorKind::TimedOut, cause)).at(folder);
                }
                None => std::thread::sleep(pause),
            }
            pause = (pause * 2).min(Duration::from_millis(2));
        }
    }

    /// Writes the file `name` whole or not at all, and returns once it is on disk.
    pub fn replace(&self, name: impl AsRef<Path>, bytes: &[u8], access: Access) -> Result<()> {
        self.draft(name.as_ref(), bytes, access)?
            .commit_if(|| true)
            .map(drop)
    }

    /// As `replace`, but leaves an existing file alone. Returns whether it made the file.
    pub fn create(&self, name: impl AsRef<Path>, bytes: &[u8], access: Access) -> Result<bool> {
        let target = self.folder.join(&name);
        let exists =
            || optional(fs::symlink_metadata(&target).at(&target)).map(|found| found.is_some());
        if exists()? {
            return Ok(false);
        }
        let draft = self.draft(name.as_ref(), bytes, access)?;
        // A person may have saved it while ours was being flushed.
        draft.commit_if(|| exists().is_ok_and(|exists| !exists))
    }

    pub(super) fn draft(&self, name: &Path, bytes: &[u8], access: Access) -> Result<Draft<'_>> {
        let draft = Draft {
            lock: self,
            path: self.folder.join(DRAFT),
            target: self.folder.join(name),
        };
        let old = optional(fs::metadata(&draft.target).at(&draft.target))?;
        if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
            return Err(Error::invalid(&draft.target, "it is read-only"));
        }
        optional(when_free(|| fs::remove_file(&draft.path)).at(&draft.target))?;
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
            // This sets its two times apart, so that it is not taken for a file that is being
            // written in place.
            let _ = file.set_modified(SystemTime::now());
            sync(&file)
        };
        write().at(&draft.target)?;
        Ok(draft)
    }

    /// Makes a rename or a removal in the folder last.
    pub fn flush(&self) -> Result<()> {
        if cfg!(unix) {
            sync(&self.held).at(&self.folder)
        } else {
            Ok(())
        }
    }
}

#[cfg(unix)]
impl Drop for FolderLock {
    fn drop(&mut self) {
        // A child that the gateway is spawning shares the descriptor for a moment, and would keep
        // the lock with it.
        let _ = fs4::FileExt::unlock(&self.held);
    }
}

impl Draft<'_> {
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

/// Whether this user may make files in `folder`. One that is marked read-only counts as such for
/// root too.
pub fn is_writable(folder: &Path) -> bool {
    #[cfg(unix)]
    let allowed = rustix::fs::access(
        folder,
        rustix::fs::Access::WRITE_OK | rustix::fs::Access::EXEC_OK,
    )
    .is_ok();
    #[cfg(not(unix))]
    let allowed = true;
    allowed
        && fs::metadata(folder).is_ok_and(|about| cfg!(windows) || !about.permissions().readonly())
}

/// `fs::rename`, waiting out a program that has the file open for a moment.
pub fn rename(from: impl AsRef<Path>, to: impl AsRef<Path>) -> io::Result<()> {
    when_free(|| fs::rename(&from, &to))
}

/// Returns once `file` is on disk.
pub fn sync(file: &File) -> io::Result<()> {
    match file.sync_all() {
        // On macOS that asks for a flush of the drive's own cache, which network shares refuse.
        #[cfg(target_os = "macos")]
        Err(error)
            if rustix::io::Errno::from_io_error(&error) == Some(rustix::io::Errno::NOTSUP) =>
        {
            Ok(rustix::fs::fsync(file)?)
        }
        result => result,
    }
}

/// `None` while somebody else holds the lock.
#[cfg(unix)]
fn try_lock(folder: &Path) -> io::Result<Option<File>> {
    let file = File::open(folder.join("."))?;
    match fs4::FileExt::try_lock(&file) {
        Ok(()) => Ok(Some(file)),
        Err(fs4::TryLockError::WouldBlock) => Ok(None),
        Err(fs4::TryLockError::Error(error)) => Err(error),
    }
}

/// The file is in the folder itself, because a service and a terminal need not share a temporary
/// folder.
#[cfg(windows)]
fn try_lock(folder: &Path) -> io::Result<Option<File>> {
    use std::os::windows::fs::OpenOptionsExt;
    const FILE_FLAG_DELETE_ON_CLOSE: u32 = 0x0400_0000;
    let mut options = OpenOptions::new();
    options
        .write(true)
        .create(true)
        .truncate(false)
        .share_mode(0)
        .custom_flags(FILE_FLAG_DELETE_ON_CLOSE);
    match options.open(folder.join(LOCK_FILE)) {
        Err(error) if error.raw_os_error() == Some(ERROR_SHARING_VIOLATION) => Ok(None),
        opened => opened.map(Some),
    }
}

/// Windows refuses to replace a file that a scanner or an editor has open, or to open one that is
/// being removed. Both pass in a moment.
#[cfg(windows)]
fn when_free<T>(work: impl Fn() -> io::Result<T>) -> io::Result<T> {
    let in_use = |error: &io::Error| {
        error.kind() == io::ErrorKind::PermissionDenied
            || error.raw_os_error() == Some(ERROR_SHARING_VIOLATION)
    };
    let began = Instant::now();
    loop {
        match work() {
            Err(error) if in_use(&error) && began.elapsed() < Duration::from_secs(2) => {
                std::thread::sleep(Duration::from_millis(5));
            }
            result => return result,
        }
    }
}

#[cfg(unix)]
fn when_free<T>(work: impl Fn() -> io::Result<T>) -> io::Result<T> {
    work()
}

#[cfg(unix)]
fn set_mode(options: &mut OpenOptions, private: bool) {
    std::os::unix::fs::OpenOptionsExt::mode(options, if private { 0o600 } else { 0o666 });
}

#[cfg(not(unix))]
fn set_mode(_: &mut OpenOptions, _: bool) {}

/// A gateway run as root must not take a file from its owner. Anybody else may not give one away,
/// which is fine.
#[cfg(unix)]
fn keep_owner(file: &File, old: &fs::Metadata) {
    use std::os::unix::fs::MetadataExt;
    let _ = std::os::unix::fs::fchown(file, Some(old.uid()), Some(old.gid()));
}

#[cfg(not(unix))]
fn keep_owner(_: &File, _: &fs::Metadata) {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lock_shuts_others_out_and_leaves_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let lock = FolderLock::acquire(folder.path()).unwrap();
        assert!(try_lock(&folder.path().join(".")).unwrap().is_none());
        drop(lock);
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
        assert!(try_lock(folder.path()).unwrap().is_some());
    }

    #[test]
    #[cfg(windows)]
    fn a_write_outwaits_a_program_that_has_the_file_open() {
        use std::os::windows::fs::OpenOptionsExt;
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
