//! A source's recent events, in two files of lines. When the newer file is full it replaces the
//! older one, so that an event costs one append and the log stays small.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::fields::Fields;
use crate::disk::{self, Access, At, FolderLock, Stamp};
use crate::util::secret::Fingerprint;

const VERSION: u32 = 1;
const FULL_BYTES: u64 = 1 << 20;
/// A file can pass `FULL_BYTES` by one append.
const MAX_READ_BYTES: u64 = 64 << 20;

pub struct EventLog {
    folder: PathBuf,
    newer: PathBuf,
    older: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub struct LoggedEvent {
    version: u32,
    pub at: Timestamp,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub receipt: Option<Receipt>,
    fields: Fields,
}

/// What is kept of an event with an `Idempotency-Key`, to answer its retry.
#[derive(Clone, Serialize, Deserialize)]
pub struct Receipt {
    pub key: Fingerprint,
    pub data: Fingerprint,
    #[serde(default)]
    pub triggered: usize,
}

#[derive(Debug, Default)]
pub struct RecentEvents {
    pub last_at: Option<Timestamp>,
    /// With the newest examples first.
    pub fields: Fields,
}

impl LoggedEvent {
    pub fn new(at: Timestamp, fields: Fields, receipt: Option<Receipt>) -> Self {
        Self {
            version: VERSION,
            at,
            receipt,
            fields,
        }
    }

    pub fn fields_json(&self) -> String {
        serde_json::json!(self.fields).to_string()
    }
}

impl EventLog {
    pub fn new(folder: &Path, source: &str) -> Self {
        Self {
            folder: folder.to_owned(),
            newer: folder.join(format!("events-{source}.jsonl")),
            older: folder.join(format!("events-{source}.old.jsonl")),
        }
    }

    /// Returns once `events` are on disk.
    pub fn append(&self, events: &[LoggedEvent]) -> disk::Result<()> {
        if events.is_empty() {
            return Ok(());
        }
        let lock = FolderLock::acquire(&self.folder)?;
        if Stamp::of(&self.newer).is_some_and(|stamp| stamp.size >= FULL_BYTES) {
            disk::rename(&self.newer, &self.older).at(&self.newer)?;
        }
        lock.append(&self.newer, &lines(events))
    }

    /// Oldest first.
    pub fn read(&self) -> disk::Result<Vec<LoggedEvent>> {
        let mut events = read(&self.older)?;
        events.extend(read(&self.newer)?);
        Ok(events)
    }

    /// Lines that were cut off go too.
    pub fn retain(&self, is_kept: impl Fn(&LoggedEvent) -> bool) -> disk::Result<()> {
        let lock = FolderLock::acquire(&self.folder)?;
        for path in self.files().into_iter().filter(|path| path.exists()) {
            let mut events = read(path)?;
            events.retain(&is_kept);
            lock.replace(path, &lines(&events), Access::OwnerOnly)?;
        }
        Ok(())
    }

    pub fn recent(&self) -> disk::Result<RecentEvents> {
        let mut recent = RecentEvents::default();
        for event in self.read()?.into_iter().rev() {
            recent.last_at.get_or_insert(event.at);
            recent.fields.merge(event.fields);
        }
        Ok(recent)
    }

    pub fn remove(&self, _lock: &FolderLock) -> disk::Result<()> {
        for path in self.files() {
            disk::optional(disk::remove_file(path))?;
        }
        Ok(())
    }

    /// It differs after each append.
    pub fn stamp(&self) -> Option<Stamp> {
        Stamp::of(&self.newer)
    }

    fn files(&self) -> [&Path; 2] {
        [&self.older, &self.newer]
    }
}

/// Without any line that was cut off.
fn read(path: &Path) -> disk::Result<Vec<LoggedEvent>> {
    let file = disk::optional(disk::read_bytes(path, MAX_READ_BYTES))?;
    let bytes = file.map(|(bytes, ..)| bytes).unwrap_or_default();
    let lines = bytes.split(|byte| *byte == b'\n');
    let parsed = lines.filter_map(|line| serde_json::from_slice::<LoggedEvent>(line).ok());
    Ok(parsed.filter(|event| event.version == VERSION).collect())
}

fn lines(events: &[LoggedEvent]) -> Vec<u8> {
    let mut lines = Vec::new();
    for event in events {
        // The line feed comes first, so that it also ends a line that a crash has cut off.
        lines.push(b'\n');
        serde_json::to_writer(&mut lines, event).expect("it holds only JSON values");
    }
    lines
}
