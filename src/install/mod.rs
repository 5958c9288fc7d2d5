//! Puts clawbrief where the host finds it, takes over from the extensions that it replaces, and
//! undoes both. A `Plan` is worked out first and changes nothing. Each of its steps is atomic, and
//! leaves a gateway that works.

mod config_patch;
mod files;
mod install_plan;
mod interrupt;
mod package;
mod plan;
mod record;
mod sessions;
mod uninstall_plan;

use std::path::{Path, PathBuf};

pub use self::install_plan::{Options, plan as plan_install};
pub use self::package::Package;
pub use self::plan::Plan;
pub use self::sessions::has_outdated_bindings;
pub use self::uninstall_plan::plan as plan_uninstall;
use crate::disk::{self, Access, FolderLock};
use crate::host::HostPaths;
use crate::host::openclaw_cli::CommandError;
use crate::util::log::Part;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Disk(#[from] disk::Error),
    #[error(transparent)]
    Host(#[from] CommandError),
    #[error("{0}")]
    Refused(String),
    #[error("interrupted")]
    Interrupted,
    #[error("{0}\nEverything is back as it was.")]
    Undone(Box<Error>),
    #[error(
        "{cause}\nGoing back failed too: {undo}\nNothing was deleted. Run the command again to finish."
    )]
    Stuck { cause: Box<Error>, undo: Box<Error> },
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Keeps other installers out. Take it before making a plan that will be carried out.
pub fn lock(places: &HostPaths) -> Result<FolderLock> {
    disk::create_folder(&own_folder(places), Access::OwnerOnly)?;
    Ok(FolderLock::acquire(&own_folder(places))?)
}

/// Where the package goes: both hooks and the plugin.
pub fn target(places: &HostPaths) -> PathBuf {
    places.state.join("hooks").join(Part::Profiles.host_name())
}

/// The `clawbrief` command in a copy of the package.
pub fn script(package: &Path) -> PathBuf {
    package.join("bin").join("clawbrief.js")
}

/// Holds the record and the backups. The host scans none of it.
fn own_folder(places: &HostPaths) -> PathBuf {
    places.own().join("install")
}
