//! `recent-activity.jsonl`, the log of what agents have done. Other programs append to it without
//! taking any lock.

mod entry;
mod file;
mod index;
mod reader;
mod writer;

pub use self::entry::{ActivityEntry, NewActivity};
pub use self::file::{MAX_KEPT, MAX_READ, NAME, PRUNED_SIZE, PRUNING};
pub use self::index::{ActivityIndex, Author};
pub use self::reader::ActivityReader;
pub use self::writer::ActivityWriter;
