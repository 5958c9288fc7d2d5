//! ClawVault's checkpoints and its flag, in `<vault>/.clawvault/`, as its command line reads and
//! writes them.

use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::disk::{self, Access, FolderLock, Stamp};
use crate::host::session_key::SessionKey;
use crate::identity::Identity;
use crate::util::log::Log;
use crate::util::time::{self, Clock};

const FOLDER: &str = ".clawvault";
const LAST: &str = "last-checkpoint.json";
const HISTORY: &str = "checkpoints";
const FLAG: &str = "dirty-death.flag";
const WRITER: &str = "clawbrief";
const MAX_BYTES: u64 = 1 << 20;
/// Of our own checkpoints, this many stay in the history, and any that is younger than `KEEP`.
const ALWAYS_KEPT: usize = 50;
const KEEP: SignedDuration = SignedDuration::from_hours(7 * 24);

/// A checkpoint of anybody's, as it was read.
#[derive(Debug)]
pub struct Checkpoint {
    pub at: Option<Timestamp>,
    pub working_on: Option<String>,
    pub focus: Option<String>,
    pub blocked: Option<String>,
    pub urgent: bool,
    is_ours: bool,
}

/// A checkpoint that we are about to write.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NewCheckpoint<'a> {
    pub working_on: Option<String>,
    /// The owner whose requests those are, where one is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asked_by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session_id: Option<&'a str>,
    pub session_key: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token_estimate: Option<u64>,
    /// What reset the session.
    pub reason: Value,
    pub source: &'a str,
    /// Whether it says more than a greeting does.
    #[serde(skip)]
    pub has_substance: bool,
}

/// `clawvault checkpoint` raises it, and it stays up until somebody picks that checkpoint up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flag {
    vault: PathBuf,
    stamp: Stamp,
}

impl Flag {
    pub fn of(vault: &Path) -> Option<Self> {
        Stamp::of(&vault.join(FOLDER).join(FLAG)).map(|stamp| Self {
            vault: vault.to_owned(),
            stamp,
        })
    }

    pub fn raised(&self) -> Timestamp {
        Timestamp::try_from(self.stamp.modified).unwrap_or(Timestamp::UNIX_EPOCH)
    }

    /// The checkpoint that raised it: the last one or, if that is damaged, the newest in the
    /// history. Ours never raise it, and hold one owner's words, which are not for another.
    pub fn checkpoint(&self, clock: &Clock, log: &Log) -> Option<Checkpoint> {
        let folder = self.vault.join(FOLDER);
        let history = std::iter::once_with(|| history(&folder.join(HISTORY))).flatten();
        let mut readable = [folder.join(LAST)]
            .into_iter()
            .chain(history)
            .filter_map(|path| {
                let checkpoint = disk::optional(read(&path, clock));
                checkpoint
                    .inspect_err(|error| log.warn_once(format_args!("going on without {error}")))
                    .ok()?
            });
        readable.find(|checkpoint| !checkpoint.is_ours)
    }

    /// Lowers it, unless a newer checkpoint has raised it again.
    pub fn lower(&self) -> disk::Result<()> {
        let path = self.vault.join(FOLDER).join(FLAG);
        if Stamp::of(&path) == Some(self.stamp) {
            disk::optional(disk::remove_file(&path))?;
        }
        Ok(())
    }
}

/// Adds `new` to the history, and makes it the last checkpoint unless that one is worth more.
pub fn write(vault: &Path, new: &NewCheckpoint, clock: &Clock, log: &Log) -> disk::Result<()> {
    let folder = vault.join(FOLDER);
    let history = vault.join(FOLDER).join(HISTORY);
    disk::create_folder(&history, Access::Usual)?;
    let lock = FolderLock::acquire(&folder)?;
    let history_lock = FolderLock::acquire(&history)?;
    let mut at = clock.now;
    let json = loop {
        let json = encode(new, at);
        if history_lock.create(history_name(at), json.as_bytes(), Access::OwnerOnly)? {
            break json;
        }
        at += SignedDuration::from_millis(1);
    };
    let may_replace = match disk::optional(read(&folder.join(LAST), clock)) {
        Ok(None) => true,
        Ok(Some(last))
            if last.working_on.is_none() && last.focus.is_none() && last.blocked.is_none() =>
        {
            true
        }
        Ok(Some(last)) => new.has_substance && (last.is_ours || Flag::of(vault).is_none()),
        Err(error) => {
            log.warn_once(format_args!(
                "checkpoints go only to the history until this is mended or removed: {error}"
            ));
            false
        }
    };
    if may_replace {
        lock.replace(LAST, json.as_bytes(), Access::OwnerOnly)?;
    }
    prune(&history, clock)
}

/// Our own checkpoints that hold requests of the person with `ids`, to one `agent` or to any. One
/// that names nobody may be any owner's.
pub fn with_requests_of(
    vault: &Path,
    ids: &[Identity],
    is_owner: bool,
    agent: Option<&str>,
) -> Vec<PathBuf> {
    let is_them = |id: &str| ids.iter().any(|own| own.as_str() == id);
    let is_theirs = |json: Value| {
        let key = json["sessionKey"].as_str().and_then(SessionKey::parse);
        let is_covered = |agent| key.is_some_and(|key| key.agent.eq_ignore_ascii_case(agent));
        json["writer"] == WRITER
            && !json["workingOn"].is_null()
            && json["askedBy"].as_str().map_or(is_owner, is_them)
            && agent.is_none_or(is_covered)
    };
    let folder = vault.join(FOLDER);
    let mut paths = history(&folder.join(HISTORY));
    paths.insert(0, folder.join(LAST));
    paths.retain(|path| read_json(path).is_ok_and(is_theirs));
    paths
}

/// Removes the checkpoints that `list` gives while none can be written.
pub fn remove(vault: &Path, list: impl Fn() -> Vec<PathBuf>) -> disk::Result<()> {
    let folder = vault.join(FOLDER);
    if list().is_empty() {
        return Ok(());
    }
    let lock = FolderLock::acquire(&folder)?;
    let history_lock = disk::optional(FolderLock::acquire(&folder.join(HISTORY)))?;
    list().iter().try_for_each(|path| disk::remove_file(path))?;
    history_lock.iter().try_for_each(FolderLock::flush)?;
    lock.flush()
}

/// Why the last checkpoint cannot be read, if there is one that cannot.
pub fn fault(vault: &Path, clock: &Clock) -> Option<disk::Error> {
    disk::optional(read(&vault.join(FOLDER).join(LAST), clock)).err()
}

fn encode(new: &NewCheckpoint, at: Timestamp) -> String {
    let mut json = serde_json::json!({
        "timestamp": time::iso(at),
        "workingOn": null,
        "focus": null,
        "blocked": null,
        "urgent": false,
    });
    if let Ok(Value::Object(fields)) = serde_json::to_value(new) {
        for (key, value) in fields {
            json[key] = value;
        }
    }
    json["writer"] = WRITER.into();
    json["version"] = 1.into();
    format!("{json:#}")
}

fn read_json(path: &Path) -> disk::Result<Value> {
    let json: Map<String, Value> = disk::from_json(path, &disk::read(path, MAX_BYTES)?.text)?;
    Ok(Value::Object(json))
}

fn read(path: &Path, clock: &Clock) -> disk::Result<Checkpoint> {
    let json = read_json(path)?;
    let words = |key| match &json[key] {
        Value::Null => None,
        Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        other => Some(other.to_string()),
    };
    Ok(Checkpoint {
        at: clock.parse_json(&json["timestamp"]),
        working_on: words("workingOn"),
        focus: words("focus"),
        blocked: words("blocked"),
        urgent: json["urgent"] == true,
        is_ours: json["writer"] == WRITER,
    })
}

fn history_name(at: Timestamp) -> String {
    format!("{}.json", time::iso(at).replace([':', '.'], "-"))
}

/// Newest first.
fn history(folder: &Path) -> Vec<PathBuf> {
    let mut paths = disk::files_in(folder, "json");
    paths.reverse();
    paths
}

fn prune(folder: &Path, clock: &Clock) -> disk::Result<()> {
    let paths = history(folder);
    // Names sort by time, so most writes need not read any file.
    let cutoff = history_name(clock.now - KEEP);
    let is_old = |path: &PathBuf| path.file_name().is_some_and(|name| name < cutoff.as_str());
    if !paths.iter().skip(ALWAYS_KEPT).any(is_old) {
        return Ok(());
    }
    let ours = paths
        .into_iter()
        .filter(|path| read(path, clock).is_ok_and(|checkpoint| checkpoint.is_ours));
    ours.skip(ALWAYS_KEPT)
        .filter(is_old)
        .try_for_each(|path| disk::remove_file(&path))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn prunes_only_our_own_history_past_the_newest_fifty_and_a_week() {
        let vault = tempfile::tempdir().unwrap();
        let folder = vault.path().join(FOLDER).join(HISTORY);
        let write_at = |time: &str| {
            let new = NewCheckpoint {
                working_on: None,
                asked_by: None,
                session_id: None,
                session_key: "agent:main:main",
                model: None,
                token_estimate: None,
                reason: "new".into(),
                source: "telegram",
                has_substance: false,
            };
            write(
                vault.path(),
                &new,
                &Clock::at(time.parse().unwrap()),
                &Log::default(),
            )
            .unwrap();
        };
        (0..55).for_each(|_| write_at("2026-07-01T00:00:00Z"));
        let theirs = folder.join("2020-01-01T00-00-00-000Z.json");
        fs::write(&theirs, "{}").unwrap();
        write_at("2026-07-07T00:00:00Z");
        assert_eq!(history(&folder).len(), 57);
        write_at("2026-07-09T00:00:00Z");
        assert_eq!(history(&folder).len(), 51);
        assert!(theirs.exists() && !folder.join("2026-07-01T00-00-00-006Z.json").exists());
    }
}
