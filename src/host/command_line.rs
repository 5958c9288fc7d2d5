//! The ways to start the host's command and ours from a shell.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use super::{Config, HostPaths};
use crate::util::command_name;
use crate::util::log::Part;

/// One word for a POSIX shell.
pub fn quoted(word: impl Display) -> String {
    let word = word.to_string();
    shlex::try_quote(&word).map_or_else(|_| format!("{word:?}"), Into::into)
}

/// The host's command, with the profile that is selected.
pub fn host() -> String {
    let option = HostPaths::profile().map(|name| format!(" --profile {}", quoted(name)));
    format!("openclaw{}", option.unwrap_or_default())
}

/// Ours, as the plugin adds it to the host's.
pub fn in_host() -> String {
    format!("{} brief", host())
}

/// Ours, as npm puts it on the PATH.
pub fn on_path() -> String {
    with_profile(command_name::ALONE)
}

/// Ours, from a copy of the package.
pub fn in_package(package: &Path) -> String {
    with_profile(&format!("node {}", quoted(script(package).display())))
}

fn with_profile(command: &str) -> String {
    let variable = HostPaths::profile().map(|name| format!("OPENCLAW_PROFILE={} ", quoted(name)));
    format!("{}{command}", variable.unwrap_or_default())
}

/// Where the installer puts the package: both hooks and the plugin.
pub fn target(places: &HostPaths) -> PathBuf {
    places.state.join("hooks").join(Part::Profiles.host_name())
}

/// The `clawbrief` command in a copy of the package.
pub fn script(package: &Path) -> PathBuf {
    package.join("bin").join("clawbrief.js")
}

impl Config {
    /// Ours, as far as the config shows. Without the plugin, the host has no `brief`.
    pub fn own_command(&self) -> String {
        if self.plugin_may_brief() {
            in_host()
        } else {
            in_package(&target(&self.places))
        }
    }
}
