//! Recall: finds the passages of a vault that answer a message.

mod index;
mod language;
mod notes;
mod search;
mod vault_index;

pub use self::notes::access::{is_same as has_same_access, shared_part, view};
pub use self::notes::files::MAX_NOTE_BYTES;
pub use self::notes::mentions::{Mentions, notes_mentioning};
pub use self::notes::visibility::{Reader, Visibility};
pub use self::search::excerpt::Limits;
pub use self::search::memories::Memory;
pub use self::search::query::MAX_QUESTION_CHARS;
pub use self::vault_index::{SearchOutcome, VaultIndex};
