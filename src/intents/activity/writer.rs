//! Appends to the log and prunes it, without losing a line that another program appends meanwhile.

#![expect(
    clippy::disallowed_methods,
    reason = "all of it holds a `FolderLock`, which the event loop cannot take"
)]

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use encoding_rs::{Encoding, UTF_8};
use foldhash::HashSet;
use jiff::Timestamp;
use serde::de::IgnoredAny;

use super::entry::ActivityEntry;
use super::file::{self, MAX_KEPT, MAX_READ, NAME, PRUNED_SIZE, PRUNING};
use crate::disk::{self, Access, At, FolderLock};
use crate::util::log::Log;
use crate::util::time::Clock;

/// How long a program that opened the file just before it was replaced has to finish its line.
const LATE_WRITE: Duration = Duration::from_millis(50);

/// The log in `folder`, for whoever holds that folder's `lock`.
pub struct ActivityWriter<'a> {
    pub folder: &'a Path,
    pub lock: &'a FolderLock,
    pub log: &'a Log,
}

/// Lines that are in the log, but may not be on disk yet.
#[must_use]
pub struct Appended(File, PathBuf);

impl Appended {
    pub fn finish(self) -> disk::Result<()> {
        disk::sync(&self.0).at(&self.1)
    }
}

impl ActivityWriter<'_> {
    /// Adds `lines`, which end in a line feed, and returns once they are on disk.
    pub fn append(&self, lines: &str) -> disk::Result<()> {
        self.begin_append(lines)?.finish()
    }

    /// Adds `lines`. The wait for the disk needs no lock, so several writers can share it.
    pub fn begin_append(&self, lines: &str) -> disk::Result<Appended> {
        let path = self.folder.join(NAME);
        self.lock.create(NAME, b"", Access::OwnerOnly)?;
        let (old, stamp) = disk::open(&path, MAX_READ)?;
        let encoding = file::encoding(&two_bytes(&old, 0).at(&path)?);
        let end = two_bytes(&old, stamp.size.saturating_sub(2)).at(&path)?;
        // After a line that was cut off, ours must start a new one.
        let is_cut_off = !end.is_empty() && !end.ends_with(&disk::encode("\n", encoding));
        let text = [if is_cut_off { "\n" } else { "" }, lines].concat();
        let mut appending = OpenOptions::new().append(true).open(&path).at(&path)?;
        appending
            .write_all(&disk::encode(&text, encoding))
            .at(&path)?;
        Ok(Appended(appending, path))
    }

    /// Drops the entries from before `cutoff` and, from a file that is too large, the first lines.
    pub fn prune(&self, cutoff: Timestamp, clock: &Clock) -> disk::Result<()> {
        self.finish_pruning(cutoff, clock)?;
        let path = self.folder.join(NAME);
        let Some((old, mut bytes)) = disk::optional(read(&path))? else {
            return Ok(());
        };
        let encoding = file::encoding(&bytes);
        let was_too_large = bytes.len() as u64 > MAX_KEPT;
        let (kept, last_start) = kept_lines(&bytes, cutoff, clock);
        let mut last_line = bytes.split_off(last_start);
        if time_of(&last_line, encoding, clock).is_some_and(|at| at < cutoff) {
            last_line.clear();
        } else if kept.len() == last_start {
            return Ok(());
        }

        self.replace(old, kept, last_line, encoding)?;
        if was_too_large {
            self.log.warn_once(format_args!(
                "{} passed {MAX_KEPT} bytes, so its oldest lines were dropped",
                path.display()
            ));
        }
        Ok(())
    }

    /// Drops each line that `is_unwanted`.
    pub fn remove(&self, is_unwanted: impl Fn(&str) -> bool, clock: &Clock) -> disk::Result<()> {
        self.finish_pruning(Timestamp::MIN, clock)?;
        let Some((old, bytes)) = disk::optional(read(&self.folder.join(NAME)))? else {
            return Ok(());
        };
        let (encoding, mut start) = Encoding::for_bom(&bytes).unwrap_or((UTF_8, 0));
        let is_wanted = |line: &&[u8]| !is_unwanted(&encoding.decode_without_bom_handling(line).0);
        let mut kept = bytes[..start].to_vec();
        for end in file::line_ends(&bytes, encoding) {
            kept.extend(
                Some(&bytes[start..end])
                    .filter(is_wanted)
                    .unwrap_or_default(),
            );
            start = end;
        }
        let last_line = Some(&bytes[start..]).filter(is_wanted).unwrap_or_default();
        self.replace(old, kept, last_line.to_vec(), encoding)
    }

    /// Puts `kept` in the place of the `old` file, which has been read up to the end of its
    /// unfinished `last_line`.
    fn replace(
        &self,
        old: File,
        mut kept: Vec<u8>,
        mut last_line: Vec<u8>,
        encoding: &'static Encoding,
    ) -> disk::Result<()> {
        // Readers already show an entry that lacks only its ending, so it must never be missing.
        if is_object(&last_line, encoding) {
            kept.append(&mut last_line);
            kept.extend(disk::encode("\n", encoding));
        }
        let path = self.folder.join(NAME);
        let target = dunce::canonicalize(&path).at(&path)?;
        let pruning = self.folder.join(PRUNING);
        // A disk without hard links must still be pruned.
        let _ = fs::hard_link(&target, &pruning);
        self.lock.replace(target, &kept, Access::OwnerOnly)?;
        self.append_late_lines(old, last_line, encoding)?;
        disk::optional(disk::remove_file(&pruning)).map(drop)
    }

    /// What was appended during a pruning went to the `old` file, which is still open here. `rest`
    /// is its unfinished last line, as far as that has been read.
    fn append_late_lines(
        &self,
        mut old: File,
        mut rest: Vec<u8>,
        encoding: &'static Encoding,
    ) -> disk::Result<()> {
        let path = self.folder.join(NAME);
        old.read_to_end(&mut rest).at(&path)?;
        let whole: Vec<_> = rest.drain(..file::whole_lines(&rest, encoding)).collect();
        if !whole.is_empty() {
            self.append(&encoding.decode_without_bom_handling(&whole).0)?;
        }
        disk::sleep(LATE_WRITE);
        old.read_to_end(&mut rest).at(&path)?;
        if !rest.is_empty() {
            let (text, _) = encoding.decode_without_bom_handling(&rest);
            self.append(&format!("{}\n", text.trim_end()))?;
        }
        Ok(())
    }

    /// Finishes a pruning that was cut off, by adding the lines that only the old file has.
    fn finish_pruning(&self, cutoff: Timestamp, clock: &Clock) -> disk::Result<()> {
        let pruning = self.folder.join(PRUNING);
        let Some((_, old)) = disk::optional(read(&pruning))? else {
            return Ok(());
        };
        let (mut kept, last_start) = kept_lines(&old, cutoff, clock);
        kept.extend(&old[last_start..]);
        let kept = UTF_8.decode(&kept).0;

        let new = disk::optional(read(&self.folder.join(NAME)))?;
        let new = new.map(|(_, bytes)| bytes).unwrap_or_default();
        let new = UTF_8.decode(&new).0;
        let present: HashSet<_> = new.split(['\n', '\r']).collect();

        let mut lost = String::new();
        for line in kept.split(['\n', '\r']) {
            if !line.is_empty() && !present.contains(line) {
                lost.extend([line, "\n"]);
            }
        }
        if !lost.is_empty() {
            self.append(&lost)?;
        }
        disk::remove_file(&pruning)
    }
}

/// The whole lines of `bytes` that a pruning keeps, and where the unfinished last line starts.
fn kept_lines(bytes: &[u8], cutoff: Timestamp, clock: &Clock) -> (Vec<u8>, usize) {
    let (encoding, mark_length) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    let excess = if bytes.len() as u64 > MAX_KEPT {
        bytes.len() - PRUNED_SIZE as usize
    } else {
        0
    };
    let mut kept = bytes[..mark_length].to_vec();
    // A torn line has no time, and stays for as long as the next entry does.
    let mut undecided = mark_length;
    let mut start = mark_length;
    for end in file::line_ends(bytes, encoding) {
        if start < excess {
            undecided = end;
        } else if let Some(at) = time_of(&bytes[start..end], encoding, clock) {
            if at >= cutoff {
                kept.extend(&bytes[undecided..end]);
            }
            undecided = end;
        } else if is_object(&bytes[start..end], encoding) {
            // Its time cannot be read, so it may be recent. It stays until somebody corrects it.
            kept.extend(&bytes[undecided..end]);
            undecided = end;
        }
        start = end;
    }
    kept.extend(&bytes[undecided..start]);
    (kept, start)
}

/// The time of `line`, if it is an entry.
fn time_of(line: &[u8], encoding: &'static Encoding, clock: &Clock) -> Option<Timestamp> {
    let (line, _) = encoding.decode_without_bom_handling(line);
    ActivityEntry::parse(&line, clock).map(|(at, _)| at)
}

fn is_object(line: &[u8], encoding: &'static Encoding) -> bool {
    let (line, _) = encoding.decode_without_bom_handling(line);
    line.trim_start().starts_with('{') && serde_json::from_str::<IgnoredAny>(&line).is_ok()
}

/// The open file and all that it holds now.
fn read(path: &Path) -> disk::Result<(File, Vec<u8>)> {
    let (mut file, _) = disk::open(path, MAX_READ)?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).at(path)?;
    Ok((file, bytes))
}

/// Enough for a byte order mark or a line feed in UTF-16.
fn two_bytes(mut file: &File, offset: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(offset))?;
    file.take(2).read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_last_entry_without_its_ending_is_never_missing_during_a_pruning() {
        let clock = Clock::system();
        let entry = |at| format!(r#"{{"timestamp":"{at}","agent":"a","text":"t"}}"#);
        let recent = entry(clock.now);
        for ending in ["", "\r"] {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join(NAME);
            let old = entry(Timestamp::UNIX_EPOCH);
            fs::write(&path, format!("{old}\n{recent}{ending}")).unwrap();
            let prune = || {
                let writer = ActivityWriter {
                    folder: folder.path(),
                    lock: &FolderLock::acquire(folder.path()).unwrap(),
                    log: &Log::default(),
                };
                let cutoff = Timestamp::from_second(1).unwrap();
                writer.prune(cutoff, &clock).unwrap();
            };
            std::thread::scope(|scope| {
                let pruning = scope.spawn(prune);
                while !pruning.is_finished() {
                    assert!(fs::read_to_string(&path).unwrap().contains(&recent));
                }
            });
            assert_eq!(fs::read_to_string(&path).unwrap().trim_end(), recent);
        }
    }
}
