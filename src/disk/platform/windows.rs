//! Locks and flushes on Windows, which has no modes and keeps a file from being replaced while it
//! is open.

use std::fs::{DirBuilder, File, Metadata, OpenOptions};
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use super::LOCK_FILE;

const ERROR_SHARING_VIOLATION: i32 = 32;
const FILE_FLAG_DELETE_ON_CLOSE: u32 = 0x0400_0000;

/// The file is in the folder itself, because a service and a terminal need not share a temporary
/// folder.
pub fn try_lock(folder: &Path) -> io::Result<Option<File>> {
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
pub fn when_free<T>(work: impl Fn() -> io::Result<T>) -> io::Result<T> {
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

/// Closing the file ends the lock.
pub fn unlock(_: &File) {}

pub fn sync_folder(_: &File) -> io::Result<()> {
    Ok(())
}

pub fn sync(file: &File) -> io::Result<()> {
    file.sync_all()
}

pub fn never_wait_to_open(_: &mut OpenOptions) {}

pub fn make_file_private(_: &mut OpenOptions) {}

pub fn make_folder_private(_: &mut DirBuilder) {}

pub fn keep_owner(_: &File, _: &Metadata) {}

/// On a folder, the read-only mark does not keep anybody from making files.
pub fn is_writable(_: &Path, _: &Metadata) -> bool {
    true
}

pub fn inode(_: &Metadata) -> u64 {
    0
}

pub fn changed(_: &Metadata) -> Option<SystemTime> {
    None
}

/// Windows cannot swap two files in one step.
pub fn exchange(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    std::os::windows::fs::FileExt::seek_read(file, buffer, offset)
}
