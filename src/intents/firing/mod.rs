//! What an event, or the lack of one, makes of a record. It writes nothing itself.
//!
//! An intent that fires once becomes `triggered`. One that repeats stays `pending`, and each firing
//! is a record of its own, which is sent like any other.

mod kept_data;
mod rules;

pub use self::rules::{FiringRules, Occurrence, Reaction, expire_with_note};
