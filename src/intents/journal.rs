//! Writes `recent-activity.jsonl`, to which other programs append without taking any lock.

use std::fs::{self, OpenOptions};
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::Duration;

use encoding_rs::{Encoding, UTF_8};
use foldhash::HashSet;
use jiff::Timestamp;

use super::activity::Line;
use super::store::Writer;
use crate::disk::{self, Access, At};
use crate::util::time::Clock;

pub const NAME: &str = "recent-activity.jsonl";
/// A second name for the log as it was before a pruning, until the lines appended to it meanwhile
/// are in the new one.
pub const OUTGOING: &str = ".recent-activity.pruning";
/// The file is kept under this size, by dropping its oldest lines down to `COMFORTABLE`.
pub const MAX_KEPT: u64 = 32 << 20;
pub const COMFORTABLE: u64 = 24 << 20;
pub const MAX_READ: u64 = 128 << 20;
/// How long a program that opened the file just before it was replaced has to finish its line.
const STRAGGLER: Duration = Duration::from_millis(50);

pub fn encoding(start: &[u8]) -> &'static Encoding {
    Encoding::for_bom(start).map_or(UTF_8, |(encoding, _)| encoding)
}

/// Where each line of `bytes` that has its ending ends.
fn line_ends<'a>(
    bytes: &'a [u8],
    encoding: &'static Encoding,
) -> impl DoubleEndedIterator<Item = usize> + 'a {
    let [feed, carriage] = ["\n", "\r"].map(|ending| disk::encode(ending, encoding));
    memchr::memchr2_iter(b'\n', b'\r', bytes).filter_map(move |at| {
        let start = at - at % feed.len();
        let (unit, rest) = bytes[start..].split_at_checked(feed.len())?;
        let is_lone_return = unit == carriage && !rest.is_empty() && !rest.starts_with(&feed);
        (unit == feed || is_lone_return).then_some(start + feed.len())
    })
}

/// The length of `bytes` without an unfinished last line.
pub fn whole_lines(bytes: &[u8], encoding: &'static Encoding) -> usize {
    line_ends(bytes, encoding).next_back().unwrap_or(0)
}

/// The whole lines of `bytes` that a pruning keeps, and where the unfinished last line starts.
fn survivors(bytes: &[u8], cutoff: Timestamp, clock: &Clock) -> (Vec<u8>, usize) {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    let excess = if bytes.len() as u64 > MAX_KEPT {
        bytes.len() - COMFORTABLE as usize
    } else {
        0
    };
    // A line that is not an entry has no time, and stays for as long as the next entry does.
    let mut kept = bytes[..mark].to_vec();
    let mut undecided = mark;
    let mut start = mark;
    for end in line_ends(bytes, encoding) {
        let line = encoding.decode_without_bom_handling(&bytes[start..end]).0;
        let keep = Line::parse(&line, clock).map(|(at, _)| at >= cutoff);
        if let Some(keep) = if start < excess { Some(false) } else { keep } {
            kept.extend(if keep { &bytes[undecided..end] } else { &[] });
            undecided = end;
        }
        start = end;
    }
    kept.extend(&bytes[undecided..start]);
    (kept, start)
}

/// The open file and all that it holds now.
fn read(path: &Path) -> disk::Result<(fs::File, Vec<u8>)> {
    let mut file = disk::open(path, MAX_READ)?.0;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).at(path)?;
    Ok((file, bytes))
}

impl Writer<'_> {
    /// Adds `lines`, which end in a line feed, and returns once they are on disk.
    pub fn append(&self, lines: &str) -> disk::Result<()> {
        let path = self.store.folder.join(NAME);
        self.lock.own.create(NAME, b"", Access::OwnerOnly)?;
        let (mut old, stamp) = disk::open(&path, MAX_READ)?;
        let mut write = || {
            let mut start = Vec::new();
            let mut end = Vec::new();
            (&old).take(2).read_to_end(&mut start)?;
            old.seek(SeekFrom::Start(stamp.size.saturating_sub(2)))?;
            (&old).take(2).read_to_end(&mut end)?;
            let encoding = encoding(&start);
            // After a line that was cut off, ours must start a new one.
            let is_torn = !end.is_empty() && !end.ends_with(&disk::encode("\n", encoding));
            let mut file = OpenOptions::new().append(true).open(&path)?;
            file.write_all(&disk::encode(
                &[if is_torn { "\n" } else { "" }, lines].concat(),
                encoding,
            ))?;
            disk::sync(&file)
        };
        write().at(&path)
    }

    /// Drops the entries from before `cutoff` and, from a file that is too large, the first lines.
    pub fn prune(&self, cutoff: Timestamp, clock: &Clock) -> disk::Result<()> {
        let [path, outgoing] = [NAME, OUTGOING].map(|name| self.store.folder.join(name));
        self.rescue(&outgoing, cutoff, clock)?;
        let Some((mut old, mut bytes)) = disk::optional(read(&path))? else {
            return Ok(());
        };
        let encoding = encoding(&bytes);
        let was_too_large = bytes.len() as u64 > MAX_KEPT;
        let decode = |bytes: &[u8]| encoding.decode_without_bom_handling(bytes).0.into_owned();
        let (kept, start) = survivors(&bytes, cutoff, clock);
        let mut rest = bytes.split_off(start);
        let tail_is_old = Line::parse(&decode(&rest), clock).is_some_and(|(at, _)| at < cutoff);
        if tail_is_old {
            rest.clear();
        } else if kept.len() == start {
            return Ok(());
        }
        let target = dunce::canonicalize(&path).at(&path)?;
        // A disk without hard links must still be pruned.
        let _ = fs::hard_link(&target, &outgoing);
        self.lock.own.replace(target, &kept, Access::OwnerOnly)?;
        if was_too_large {
            self.store.log.warn_once(format_args!(
                "{} passed {MAX_KEPT} bytes, so its oldest lines were dropped",
                path.display()
            ));
        }
        // Whatever was appended meanwhile went to the old file, which is still open here.
        old.read_to_end(&mut rest).at(&path)?;
        let late: Vec<_> = rest.drain(..whole_lines(&rest, encoding)).collect();
        if !late.is_empty() {
            self.append(&decode(&late))?;
        }
        std::thread::sleep(STRAGGLER);
        old.read_to_end(&mut rest).at(&path)?;
        if !rest.is_empty() {
            self.append(&format!("{}\n", decode(&rest).trim_end()))?;
        }
        disk::optional(fs::remove_file(&outgoing).at(&outgoing)).map(drop)
    }

    /// Finishes a pruning that was cut off, by adding the lines that only the `outgoing` file has.
    fn rescue(&self, outgoing: &Path, cutoff: Timestamp, clock: &Clock) -> disk::Result<()> {
        let Some((_, old)) = disk::optional(read(outgoing))? else {
            return Ok(());
        };
        let new = disk::optional(read(&self.store.folder.join(NAME)))?
            .map(|(_, bytes)| bytes)
            .unwrap_or_default();
        let (mut kept, start) = survivors(&old, cutoff, clock);
        kept.extend(&old[start..]);
        let kept = UTF_8.decode(&kept).0;
        let new = UTF_8.decode(&new).0;
        let present: HashSet<_> = new.split(['\n', '\r']).chain([""]).collect();
        let lost: String = kept
            .split(['\n', '\r'])
            .filter(|line| !present.contains(line))
            .flat_map(|line| [line, "\n"])
            .collect();
        if !lost.is_empty() {
            self.append(&lost)?;
        }
        fs::remove_file(outgoing).at(outgoing)
    }
}
