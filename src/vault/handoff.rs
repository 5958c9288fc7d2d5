//! The newest handoff that `clawvault sleep` left in `<vault>/handoffs/`.

use std::path::Path;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use crate::disk;
use crate::frontmatter::Frontmatter;
use crate::util::log::Log;

const FOLDER: &str = "handoffs";
const MAX_BYTES: u64 = 1 << 20;

#[derive(Debug, PartialEq, Eq)]
pub struct Handoff {
    /// From the vault.
    pub path: String,
    pub at: Timestamp,
    pub working_on: Vec<String>,
    pub blocked: Vec<String>,
    pub next_steps: Vec<String>,
}

/// One that cannot be read gives way to the one before it.
pub fn newest(vault: &Path, log: &Log) -> Option<Handoff> {
    disk::files_in(&vault.join(FOLDER), "md")
        .iter()
        .rev()
        .find_map(|path| {
            let name = path.file_name()?.to_str()?;
            let time =
                DateTime::strptime("%Y-%m-%d-%H%M", name.strip_prefix("handoff-")?.get(..15)?)
                    .ok()?;
            let file =
                disk::resolve_inside(path, vault).and_then(|path| disk::read(&path, MAX_BYTES));
            let file = file
                .inspect_err(|error| log.warn_once(format_args!("going on without {error}")))
                .ok()?;
            let front = Frontmatter::parse(&file.text);
            Some(Handoff {
                path: format!("{FOLDER}/{name}"),
                at: TimeZone::UTC.to_timestamp(time).ok()?,
                working_on: front.sentences("workingOn"),
                blocked: front.sentences("blocked"),
                next_steps: front.sentences("nextSteps"),
            })
        })
}
