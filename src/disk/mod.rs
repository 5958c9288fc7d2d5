//! Files: bounded reads, locks, atomic writes, and caches that notice when a file changes.

mod cached_file;
mod edit;
mod error;
mod lock;
mod paths;
mod platform;
mod read;
mod stamp;
mod watch;
mod watched_folder;
mod write;
pub mod write_behind;

pub use self::cached_file::{CachedFile, QUICK_BYTES};
pub use self::edit::edit;
pub use self::error::{At, Error, Result, optional};
pub use self::lock::FolderLock;
pub use self::paths::{join, name_under, program, program_in, resolve_inside};
pub use self::read::{Text, encode, files_in, from_json, list, open, read, read_bytes};
pub use self::stamp::{Stamp, modified};
pub use self::watch::{Wake, Watch};
pub use self::watched_folder::{Change, Name, Rules, Suspect, WatchedFolder};
pub use self::write::{Access, create_folder, is_writable, move_aside, remove_file, rename, sync};
