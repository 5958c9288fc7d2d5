//! Locks, modes and flushes on Linux and macOS.

use std::fs::{DirBuilder, File, Metadata, OpenOptions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, fchown};
use std::path::Path;
use std::time::{Duration, SystemTime};

use fs4::{FileExt, TryLockError};
use rustix::fs::{Access, CWD, OFlags, RenameFlags, renameat_with};

/// `None` while somebody else holds the lock.
pub fn try_lock(folder: &Path) -> io::Result<Option<File>> {
    let file = File::open(folder.join("."))?;
    match FileExt::try_lock(&file) {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// A child that the gateway is spawning shares the descriptor for a moment, and would keep the lock
/// with it.
pub fn unlock(held: &File) {
    let _ = FileExt::unlock(held);
}

/// `held` is what `try_lock` gave.
pub fn sync_folder(held: &File) -> io::Result<()> {
    sync(held)
}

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

/// Here a file that is open elsewhere can be replaced all the same.
pub fn when_free<T>(work: impl Fn() -> io::Result<T>) -> io::Result<T> {
    work()
}

/// Opening a FIFO would otherwise wait for a writer for ever.
pub fn never_wait_to_open(options: &mut OpenOptions) {
    options.custom_flags(OFlags::NONBLOCK.bits() as i32);
}

pub fn make_file_private(options: &mut OpenOptions) {
    options.mode(0o600);
}

pub fn make_folder_private(builder: &mut DirBuilder) {
    builder.mode(0o700);
}

/// A gateway run as root must not take a file from its owner. Anybody else may not give one away,
/// which is fine.
pub fn keep_owner(file: &File, old: &Metadata) {
    let _ = fchown(file, Some(old.uid()), Some(old.gid()));
}

/// A folder that is marked read-only counts as such for root too.
pub fn is_writable(folder: &Path, about: &Metadata) -> bool {
    rustix::fs::access(folder, Access::WRITE_OK | Access::EXEC_OK).is_ok()
        && !about.permissions().readonly()
}

pub fn inode(metadata: &Metadata) -> u64 {
    metadata.ino()
}

/// The time of the last change of any kind.
pub fn changed(metadata: &Metadata) -> Option<SystemTime> {
    let since_epoch = Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32);
    Some(SystemTime::UNIX_EPOCH + since_epoch)
}

/// Swaps two files in one step, which on macOS is `RENAME_SWAP`.
pub fn exchange(one: &Path, other: &Path) -> io::Result<()> {
    Ok(renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE)?)
}

pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    std::os::unix::fs::FileExt::read_at(file, buffer, offset)
}
