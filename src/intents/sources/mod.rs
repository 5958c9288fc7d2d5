//! Sources: outside systems that post events of one type, each with a secret of its own.
//!
//! - `source` is one source, and `store` the folder that holds them all.
//! - `gate` judges a `request` before its `body` is read, with the limits in `rate`.
//! - `inbox` fires what an event matches, unless `receipts` shows it to be a retry.
//! - `event_log` keeps a source's recent events, and `fields` is what those show of its data.

pub mod body;
mod event_log;
mod fields;
mod gate;
mod inbox;
mod rate;
mod receipts;
mod refusal;
mod request;
mod source;
mod store;

pub use self::event_log::RecentEvents;
pub use self::fields::Fields;
pub use self::gate::SourceGate;
pub use self::inbox::{Accepted, Inbox};
pub use self::refusal::EventRefusal;
pub use self::request::{Head, Post};
pub use self::source::{ROUTE, Source, event_text};
pub use self::store::{SourceError, SourceStore};
