//! ClawVault's formats, which recall and continuity share: its settings, finding a vault, and the
//! checkpoints and handoffs in it.

pub mod checkpoint;
mod find;
pub mod handoff;
mod settings;

pub use self::find::{NoVault, find};
pub use self::settings::Settings;
