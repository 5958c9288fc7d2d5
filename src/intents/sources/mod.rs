//! Sources: outside systems that post events of one type, each with a secret of its own.
//!
//! - `source` is one source, `secret` its secret, and `store` the folder that holds them all.
//! - `event_log` keeps a source's recent events, and `fields` is what those show of its data.

mod event_log;
mod fields;
mod secret;
mod source;
mod store;

pub use self::event_log::RecentEvents;
pub use self::fields::Fields;
pub use self::secret::Secret;
pub use self::source::{ROUTE, Source};
pub use self::store::{SourceError, SourceStore};
