//! The folders that the installer works in.

use std::path::{Path, PathBuf};

use crate::disk::{self, Access, FolderLock};
use crate::host::{HostPaths, Store};
use crate::util::log::Part;

/// Keeps other installers out. Take it before making a plan that will be carried out.
pub fn lock(places: &HostPaths) -> disk::Result<FolderLock> {
    disk::create_folder(&own_folder(places), Access::OwnerOnly)?;
    FolderLock::acquire(&own_folder(places))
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
pub fn own_folder(places: &HostPaths) -> PathBuf {
    Store::Install.folder(places)
}
