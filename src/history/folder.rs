//! The history's files. Each holds lines of one day in UTC, and is named for that day and its
//! place in it, so the bounds are kept by removing whole files.

use std::path::{Path, PathBuf};

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use super::entry::Entry;
use crate::continuity::retention;
use crate::disk::{self, Access, FolderLock, Stamp};
use crate::host::{HostPaths, Store};
use crate::identity::Identity;

pub const KEPT_DAYS: i64 = 14;
const MAX_TOTAL_BYTES: u64 = 16 << 20;
const FULL_BYTES: u64 = 512 << 10;
/// A file can pass `FULL_BYTES` by one entry.
const MAX_READ_BYTES: u64 = 64 << 20;
const EXTENSION: &str = "jsonl";

#[derive(Clone, PartialEq)]
pub struct HistoryFolder {
    places: HostPaths,
    pub path: PathBuf,
}

pub(super) struct HistoryFile {
    pub path: PathBuf,
    pub stamp: Stamp,
    day: Date,
    number: u32,
}

/// The time of the oldest entry that is still shown.
pub(super) fn oldest_kept(now: Timestamp) -> Timestamp {
    now - SignedDuration::from_hours(24 * KEPT_DAYS)
}

impl HistoryFolder {
    pub fn new(places: &HostPaths) -> Self {
        Self {
            places: places.clone(),
            path: Store::History.folder(places),
        }
    }

    /// The oldest comes first.
    pub(super) fn files(&self) -> disk::Result<Vec<HistoryFile>> {
        let listed = disk::optional(disk::list(&self.path))?;
        let paths = listed.into_iter().flatten().map(|entry| entry.path());
        let mut files: Vec<_> = paths.filter_map(HistoryFile::at).collect();
        files.sort_by_key(|file| (file.day, file.number));
        Ok(files)
    }

    /// It differs after any change.
    pub fn stamps(&self) -> Vec<Stamp> {
        let files = self.files().into_iter().flatten();
        files.map(|file| file.stamp).collect()
    }

    /// Returns once `entries` are on disk, but for those of anybody who was forgotten meanwhile.
    pub(super) fn append(&self, entries: Vec<Entry>, now: Timestamp) -> disk::Result<()> {
        // An uninstall or a test may have removed it, and it is not ours to make.
        if !self.places.state.is_dir() {
            return Ok(());
        }
        disk::create_folder(&self.path, Access::OwnerOnly)?;
        let lock = FolderLock::acquire(&self.path)?;
        let today = day_of(now);
        let last = self.files()?.into_iter().rfind(|file| file.day == today);
        let mut number = last.as_ref().map_or(0, |file| file.number);
        let mut size = last.map_or(0, |file| file.stamp.size);
        let mut entries = entries
            .into_iter()
            .filter(|it| !self.is_forgotten(it))
            .peekable();
        while entries.peek().is_some() {
            let mut lines = Vec::new();
            while let Some(mut entry) =
                entries.next_if(|_| size + (lines.len() as u64) < FULL_BYTES)
            {
                entry.event.cut_to_limits();
                entry.write_line(&mut lines);
            }
            if !lines.is_empty() {
                lock.append(format!("{today}.{number}.{EXTENSION}"), &lines)?;
            }
            number += 1;
            size = 0;
        }
        self.remove_excess(&lock, now)
    }

    /// Removes what is too old.
    pub fn tidy(&self, now: Timestamp) -> disk::Result<()> {
        if self.files()?.is_empty() {
            return Ok(());
        }
        self.remove_excess(&FolderLock::acquire(&self.path)?, now)
    }

    /// Counts the entries of the person with `ids`, and those of others that `names_them`. If
    /// `removes`, the first go and the second lose what names them.
    pub fn forget(
        &self,
        ids: &[Identity],
        agent: Option<&str>,
        names_them: &dyn Fn(&str) -> bool,
        removes: bool,
    ) -> disk::Result<usize> {
        if !self.path.exists() {
            return Ok(0);
        }
        let lock = FolderLock::acquire(&self.path)?;
        let mut total = 0;
        for file in self.files()? {
            let mut count = 0;
            let mut kept = Vec::new();
            for line in read(&file.path)?.lines().filter(|line| !line.is_empty()) {
                let Some(mut entry) = Entry::parse(line) else {
                    match names_them(line) {
                        true => count += 1,
                        false => kept.extend(["\n", line].concat().bytes()),
                    }
                    continue;
                };
                let is_covered = agent.is_none_or(|agent| agent == entry.head.agent);
                if is_covered && entry.head.is_about(ids) {
                    count += 1;
                    continue;
                }
                count += usize::from(is_covered && entry.event.remove_mentions(names_them));
                entry.write_line(&mut kept);
            }
            if removes && count > 0 {
                let name = file.path.file_name().unwrap_or_default();
                lock.replace(name, &kept, Access::OwnerOnly)?;
            }
            total += count;
        }
        Ok(total)
    }

    /// `forget` leaves its mark before it takes this folder's lock.
    fn is_forgotten(&self, entry: &Entry) -> bool {
        let head = &entry.head;
        let mark = |id| retention::forgotten_at(&self.places, id, &head.agent);
        let mark = head.speaker.as_deref().and_then(mark);
        mark.is_some_and(|mark| head.at <= mark)
    }

    fn remove_excess(&self, _lock: &FolderLock, now: Timestamp) -> disk::Result<()> {
        let first_day = day_of(oldest_kept(now));
        let mut total = 0;
        for file in self.files()?.iter().rev() {
            total += file.stamp.size;
            if file.day < first_day || total > MAX_TOTAL_BYTES {
                disk::optional(disk::remove_file(&file.path))?;
            }
        }
        Ok(())
    }
}

impl HistoryFile {
    fn at(path: PathBuf) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        let (day, number) = name
            .strip_suffix(EXTENSION)?
            .strip_suffix('.')?
            .split_once('.')?;
        Some(Self {
            day: day.parse().ok()?,
            number: number.parse().ok()?,
            stamp: Stamp::of(&path)?,
            path,
        })
    }
}

/// A file that has just been removed is empty.
pub(super) fn read(path: &Path) -> disk::Result<String> {
    let read = disk::optional(disk::read_bytes(path, MAX_READ_BYTES))?;
    let bytes = read.map(|(bytes, ..)| bytes).unwrap_or_default();
    // A line that was cut off can end within a character.
    Ok(String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
}

fn day_of(instant: Timestamp) -> Date {
    instant.to_zoned_datetime(TimeZone::UTC).date()
}
