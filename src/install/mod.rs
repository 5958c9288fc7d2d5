//! Puts clawbrief where the host finds it, takes over from the extensions that it replaces, and
//! undoes both. A `Plan` is worked out first and changes nothing. Each of its steps is atomic, and
//! leaves a gateway that works.
//!
//! - `install_plan` and `uninstall_plan` work out the steps, and `sessions` adds those that change
//!   who shares a session. `plan` carries them out, or goes back.
//! - `package` and `files` copy and move folders. `config_patch` and `rerouting` change the config.
//! - `record` keeps what an uninstall must undo.
//! - `model` stands apart, and installs the model for recall by meaning.

mod config_patch;
mod error;
mod files;
mod install_plan;
mod interrupt;
pub mod model;
mod package;
mod paths;
mod plan;
mod record;
mod rerouting;
mod sessions;
mod uninstall_plan;

pub use self::config_patch::{Sections, put};
pub use self::error::InstallError;
pub use self::install_plan::{InstallOptions, plan as plan_install};
pub use self::interrupt::DeferredSignals;
pub use self::package::Package;
pub use self::paths::lock;
pub use self::plan::Plan;
pub use self::sessions::{NO_OWNER_NOTE, has_outdated_bindings, plan_rebinding};
pub use self::uninstall_plan::plan as plan_uninstall;
use crate::host::command_line::{script, target};
