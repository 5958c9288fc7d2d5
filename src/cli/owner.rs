//! Makes ids an owner's, and gives that owner the main session as an install would.

use jiff::Timestamp;
use serde_json::json;

use super::invocation::Invocation;
use super::report::Failure;
use super::settings_file;
use crate::host::{Config, HostPaths};
use crate::identity::Identity;
use crate::install::{self, InstallError, Sections};
use crate::util::json::items;

const KEY: [&str; 2] = ["commands", "ownerAllowFrom"];

/// Whether the config names an owner, and does not just imply one.
pub fn is_named(config: &Config) -> bool {
    !items(&config.json[KEY[0]][KEY[1]]).is_empty()
}

/// Returns what was done and what follows from it, which is nothing if all are owners already.
pub fn add(invocation: &Invocation, ids: &[Identity]) -> Result<Vec<String>, Failure> {
    let lock = install::lock(&HostPaths::current())?;
    let setup = invocation.setup()?;
    let config = &setup.config;
    let is_new = |id: &&Identity| !is_named(config) || !config.household.is_owner(id);
    let new: Vec<_> = ids.iter().filter(is_new).collect();
    if !new.is_empty() {
        let written = Sections::read_named(&config.places.config_file, [KEY[0], "session"])?;
        let mut owners = written.list(&KEY).to_vec();
        owners.extend(new.iter().map(|id| json!(id)));
        let patch = json!({ KEY[0]: { KEY[1]: owners } });
        let host = settings_file::host()?;
        host.patch(&patch).map_err(InstallError::from)?;
    }
    let mut plan = install::plan_rebinding(&invocation.setup()?.config, Timestamp::now())?;
    plan.carry_out(&lock, |_| {})?;
    let named = new
        .iter()
        .map(|id| format!("{id} is now an owner, from whom nothing is kept."));
    Ok(named.chain(plan.notes).collect())
}
