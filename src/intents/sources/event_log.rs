//! A source's recent events, in two files of lines. When the newer file is full it replaces the
//! older one, so that an event costs one append and the log stays small.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::fields::Fields;
use super::secret::Fingerprint;
use crate::disk::{self, At, FolderLock, Stamp};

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
        let mut lines = Vec::new();
        for event in events {
            // The line feed comes first, so that it also ends a line that a crash has cut off.
            lines.push(b'\n');
            serde_json::to_writer(&mut lines, event).expect("it holds only JSON values");
        }
        let lock = FolderLock::acquire(&self.folder)?;
        if Stamp::of(&self.newer).is_some_and(|stamp| stamp.size >= FULL_BYTES) {
            disk::rename(&self.newer, &self.older).at(&self.newer)?;
        }
        lock.append(&self.newer, &lines)
    }

    /// Oldest first, without any line that was cut off.
    pub fn read(&self) -> disk::Result<Vec<LoggedEvent>> {
        let mut events = Vec::new();
        for path in self.files() {
            let Some((bytes, ..)) = disk::optional(disk::read_bytes(path, MAX_READ_BYTES))? else {
                continue;
            };
            let lines = bytes.split(|byte| *byte == b'\n');
            let parsed = lines.filter_map(|line| serde_json::from_slice::<LoggedEvent>(line).ok());
            events.extend(parsed.filter(|event| event.version == VERSION));
        }
        Ok(events)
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

    pub fn files(&self) -> [&Path; 2] {
        [&self.older, &self.newer]
    }
}
