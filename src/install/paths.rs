//! The folders that the installer works in.

use std::path::PathBuf;

use crate::disk::{self, Access, FolderLock};
use crate::host::{HostPaths, Store};

/// Keeps other installers out. Take it before making a plan that will be carried out.
pub fn lock(places: &HostPaths) -> disk::Result<FolderLock> {
    disk::create_folder(&own_folder(places), Access::OwnerOnly)?;
    FolderLock::acquire(&own_folder(places))
}

/// Holds the record and the backups. The host scans none of it.
pub fn own_folder(places: &HostPaths) -> PathBuf {
    Store::Install.folder(places)
}
