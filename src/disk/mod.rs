//! Files: bounded reads, locks, atomic writes, and caches that notice when a file changes.
//! Whatever blocks refuses to run on the event loop.

mod blocking;
mod cached_file;
mod edit;
mod error;
mod folder_rules;
mod lock;
mod paths;
mod platform;
mod process_marker;
mod read;
pub mod record_file;
mod stamp;
mod watch;
mod watched_folder;
mod write;
mod write_behind;

pub use self::blocking::sleep;
pub use self::cached_file::CachedFile;
pub use self::edit::edit;
pub use self::error::{At, Error, Result, optional};
pub use self::folder_rules::{Name, Rules};
pub use self::lock::FolderLock;
pub use self::paths::{join, name_under, program, program_in, resolve_inside};
pub use self::process_marker::ProcessMarker;
pub use self::read::{Text, encode, files_in, from_json, list, open, read, read_at, read_bytes};
pub use self::stamp::{Stamp, modified};
pub use self::watch::{Wake, Watch};
pub use self::watched_folder::{Change, Suspect, WatchedFolder};
pub use self::write::{Access, create_folder, is_writable, move_aside, remove_file, rename, sync};
pub use self::write_behind::WriteBehind;

#[cfg(test)]
mod tests;
