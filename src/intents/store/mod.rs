//! The folder that `intentsDir` names. Other programs and people write to it too.

mod any_file;
mod folder;
mod intent_file;
mod lock;
mod tidy;
mod update;
mod waiting;
mod watch;

pub use self::any_file::{all_files, edit_any, read_any};
pub use self::folder::{IntentStore, LockedStore, StoreFile};
pub use self::intent_file::{IntentEdit, IntentFile};
pub use self::tidy::{mark_expiries_told, tidy};
pub use self::update::{Declined, update};
pub use self::watch::StoreWatch;
