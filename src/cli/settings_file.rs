//! Changes one of our settings in the host's config, through the host.

use serde_json::Value;

use super::report::Failure;
use crate::host::openclaw_cli::OpenClawCli;
use crate::host::{HostPaths, PLUGIN_SETTINGS};
use crate::install::{self, Sections};

pub fn host() -> Result<OpenClawCli, Failure> {
    OpenClawCli::on_path().ok_or_else(|| {
        Failure::Failed("`openclaw` is not on the PATH, and only it changes the config".into())
    })
}

/// Has `change` work on the setting `name` as it is written, and saves it if it differs then.
/// Returns whether it did, and what `change` answered.
pub fn change<T>(
    name: &str,
    change: impl FnOnce(&mut Value) -> Result<T, Failure>,
) -> Result<(bool, T), Failure> {
    let places = HostPaths::current();
    let _lock = install::lock(&places)?;
    let key = [&PLUGIN_SETTINGS[..], &[name]].concat();
    let mut sections = Sections::read(&places.config_file)?;
    let mut value = sections.get(&key).clone();
    let answer = change(&mut value)?;
    let is_changed = value != *sections.get(&key);
    if is_changed {
        sections.put(&key, value);
        sections.save(&places.config_file, &host()?)?;
    }
    Ok((is_changed, answer))
}

/// For a setting that is not of the shape `expected`, and that we must not write over.
pub fn misshapen(name: &str, expected: &str) -> Failure {
    Failure::Failed(format!(
        "{}.{name} is not {expected}; correct it in {}",
        PLUGIN_SETTINGS.join("."),
        HostPaths::current().config_file.display()
    ))
}
