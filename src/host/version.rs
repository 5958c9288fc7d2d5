//! The host's version, and the newest that clawbrief has been run on.

use super::{Config, config_file};
use crate::disk;

/// The gateway tests run on this one, and `package.json` names it to ClawHub.
pub const NEWEST_TESTED: &str = "2026.9.6";

/// That of the `openclaw` on the PATH, unless it is a wrapper that stands outside its package.
pub fn on_path() -> Option<String> {
    let entry = dunce::canonicalize(disk::program("openclaw")?).ok()?;
    let manifest = config_file::parse(&entry.with_file_name("package.json")).ok()?;
    let version = manifest["version"].as_str()?;
    (manifest["name"] == "openclaw").then(|| version.to_owned())
}

/// That of the host which last wrote `config`.
pub fn of_last_writer(config: &Config) -> Option<String> {
    let version = config.json["meta"]["lastTouchedVersion"].as_str()?;
    Some(version.to_owned())
}

/// As in the host's own check of a plugin, a suffix such as `-1` or `-beta.2` does not count.
pub fn is_newer_than_tested(version: &str) -> bool {
    numbers(version) > numbers(NEWEST_TESTED)
}

fn numbers(version: &str) -> Option<Vec<u32>> {
    let release = version.split(['-', '+']).next()?;
    release.split('.').map(|part| part.parse().ok()).collect()
}
