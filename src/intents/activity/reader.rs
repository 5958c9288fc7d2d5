//! Keeps the index up to date with the log. After an append, only the new bytes are read.

use std::fs;
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;

use encoding_rs::{Encoding, UTF_8};

use super::entry::ActivityEntry;
use super::file;
use super::index::{ActivityIndex, ShownEntry};
use crate::disk::{self, At, Stamp, Text};
use crate::util::event_loop::{self, WouldBlock};
use crate::util::time::Clock;
use crate::util::{text, threads};

/// This much of what was read last must still be there for a longer file to count as appended to.
const OVERLAP: usize = 16 << 10;
/// This bounds the memory for lines that are parsed and not yet indexed.
const LINES_AT_ONCE: usize = 4096;

pub struct ActivityReader {
    path: PathBuf,
    index: ActivityIndex,
    /// The file when it was last read.
    seen: Option<Stamp>,
    /// Whether `seen` will show the next change.
    is_settled: bool,
    encoding: &'static Encoding,
    /// Where reading goes on.
    offset: u64,
    /// The bytes just before `offset`.
    overlap: Vec<u8>,
    /// Whether some change was taken for an append without a look at what precedes the overlap.
    has_assumed_append: bool,
    lines: usize,
    skipped: Option<SkippedLines>,
    /// Some bytes were not valid, and stand as U+FFFD.
    is_lossy: bool,
}

/// The lines that are not entries.
struct SkippedLines {
    count: usize,
    first_number: usize,
    first_fault: &'static str,
}

impl ActivityReader {
    pub fn new(path: PathBuf) -> Self {
        Self {
            path,
            index: ActivityIndex::default(),
            seen: None,
            is_settled: false,
            encoding: UTF_8,
            offset: 0,
            overlap: Vec::new(),
            has_assumed_append: false,
            lines: 0,
            skipped: None,
            is_lossy: false,
        }
    }

    pub fn index(&self) -> &ActivityIndex {
        &self.index
    }

    /// Catches up with the file. A missing one is empty.
    pub fn refresh(&mut self, clock: &Clock) -> Result<disk::Result<()>, WouldBlock> {
        if self.is_current() {
            return Ok(Ok(()));
        }
        event_loop::may_block()?;
        Ok(self.catch_up(clock))
    }

    /// As `refresh`, off the event loop.
    pub fn read(&mut self, clock: &Clock) -> disk::Result<()> {
        event_loop::never(|| self.refresh(clock))
    }

    /// As `read`, but also finds an edit of the same length that an append has hidden.
    pub fn read_whole(&mut self, clock: &Clock) -> disk::Result<()> {
        self.read(clock)?;
        if self.has_assumed_append {
            return self.start_over(clock);
        }
        Ok(())
    }

    fn is_current(&self) -> bool {
        match fs::metadata(&self.path).at(&self.path) {
            Ok(metadata) => self.is_settled && self.seen == Some(Stamp::from(&metadata)),
            Err(error) => error.is_missing() && self.seen.is_none(),
        }
    }

    fn catch_up(&mut self, clock: &Clock) -> disk::Result<()> {
        if let (Some(seen), Some(now)) = (self.seen, Stamp::of(&self.path)) {
            let has_grown = seen.inode == now.inode && seen.size < now.size;
            self.has_assumed_append |= has_grown && self.offset > OVERLAP as u64;
            if (has_grown || seen == now) && self.read_on(clock).unwrap_or(false) {
                return Ok(());
            }
        }
        self.start_over(clock)
    }

    fn start_over(&mut self, clock: &Clock) -> disk::Result<()> {
        *self = Self::new(std::mem::take(&mut self.path));
        disk::optional(self.read_on(clock)).map(drop)
    }

    /// Returns false if the file no longer has the overlap where it was.
    fn read_on(&mut self, clock: &Clock) -> disk::Result<bool> {
        let (mut log, stamp) = disk::open(&self.path, file::MAX_READ)?;
        let is_settled = stamp.is_settled();
        let start = self.offset - self.overlap.len() as u64;
        let size = stamp.size.saturating_sub(start);
        let mut bytes = Vec::with_capacity(size as usize);
        log.seek(SeekFrom::Start(start)).at(&self.path)?;
        log.take(size).read_to_end(&mut bytes).at(&self.path)?;
        let Some(new) = bytes.strip_prefix(self.overlap.as_slice()) else {
            return Ok(false);
        };
        if self.offset == 0 {
            self.encoding = file::encoding(new);
        }
        let complete = self.complete_lines(new, clock);
        let (text, is_lossy) = self.encoding.decode_without_bom_handling(complete);
        self.is_lossy |= is_lossy;
        self.add(&text, clock);

        let end = self.overlap.len() + complete.len();
        self.overlap = bytes[end.saturating_sub(OVERLAP)..end].to_vec();
        self.offset = start + end as u64;
        self.seen = Some(stamp);
        self.is_settled = is_settled;
        Ok(true)
    }

    /// A last line without its ending is complete if it parses, and otherwise still being written.
    fn complete_lines<'a>(&self, bytes: &'a [u8], clock: &Clock) -> &'a [u8] {
        let (whole, last) = bytes.split_at(file::whole_lines(bytes, self.encoding));
        let (last, _) = self.encoding.decode_without_bom_handling(last);
        match ActivityEntry::parse(&last, clock) {
            Some(_) => bytes,
            None => whole,
        }
    }

    fn add(&mut self, mut text: &str, clock: &Clock) {
        // The last read may have ended in the middle of a CRLF.
        if self.overlap.ends_with(&disk::encode("\r", self.encoding)) {
            text = text.strip_prefix('\n').unwrap_or(text);
        }
        let mut lines = text::lines(text).peekable();
        while lines.peek().is_some() {
            let group = Vec::from_iter(lines.by_ref().take(LINES_AT_ONCE));
            let entries = threads::map(&group, |line| {
                let (at, entry) = ActivityEntry::parse(line.text, clock)?;
                Some(ShownEntry::new(at, entry))
            });
            for (line, entry) in group.iter().zip(entries) {
                match entry {
                    Some(entry) => self.index.push(entry),
                    None => self.skip(line.text),
                }
                self.lines += usize::from(line.next > line.end());
            }
        }
        self.index.sort();
    }

    /// Notes that the next line is not an entry, unless it is blank.
    fn skip(&mut self, line: &str) {
        if text::one_line(line).is_empty() {
            return;
        }
        let skipped = self.skipped.get_or_insert_with(|| SkippedLines {
            count: 0,
            first_number: self.lines + 1,
            first_fault: ActivityEntry::fault(line),
        });
        skipped.count += 1;
    }

    pub fn size(&self) -> u64 {
        self.seen.map_or(0, |stamp| stamp.size)
    }

    /// The lines that are not entries, if there are any.
    pub fn fault(&self) -> Option<disk::Error> {
        let cause = match &self.skipped {
            Some(skipped) => {
                let number = skipped.first_number;
                let others = if skipped.count > 1 {
                    ", like some later ones,"
                } else {
                    ""
                };
                format!("line {number}{others} is skipped: {}", skipped.first_fault)
            }
            None if self.is_lossy => Text::LOSSY.to_owned(),
            None => return None,
        };
        Some(disk::Error::invalid(&self.path, cause))
    }
}
