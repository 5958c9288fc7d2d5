//! When an intent may fire: how often, in which hours, and by when its event must come.

mod days;
mod hours;
mod rules;

pub use self::days::Days;
pub use self::rules::{Deadline, Schedule, WrittenSchedule};
