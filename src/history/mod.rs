//! The history: whom each turn was for, what it was told and not told, and which calls the guard
//! refused. It holds names of files and sizes, and never a message or a file's text.
//!
//! `entry` is one line of it. The `recorder` queues entries and writes them on its own thread,
//! `folder` keeps the files and their bounds, and the `reader` finds entries again.

mod entry;
mod folder;
mod reader;
mod recorder;

pub use self::entry::{Entry, Event, Grant, LeftOut, Told};
pub use self::folder::{HistoryFolder, KEPT_DAYS};
pub use self::reader::{Line, Lines, Reader};
pub use self::recorder::{Hook, Recorder};

#[cfg(test)]
mod tests;
