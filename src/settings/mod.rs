//! Reading our own settings, and those that every part shares.

mod reader;
pub mod sharing;

pub use self::reader::{Problem, ProblemCause, SettingsReader};
pub use self::sharing::{ALL, Circles, Members, Sharing};
