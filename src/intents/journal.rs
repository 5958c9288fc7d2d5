//! Writes `recent-activity.jsonl`, to which other programs append without taking any lock.

use std::fs::OpenOptions;
use std::io::{Read, Seek, SeekFrom, Write};
use std::time::Duration;

use encoding_rs::{Encoding, UTF_8};
use jiff::Timestamp;

use super::activity::Line;
use super::store::Writer;
use crate::disk::{self, Access, At};
use crate::time::Clock;

pub const NAME: &str = "recent-activity.jsonl";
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
fn line_ends<'a>(bytes: &'a [u8], encoding: &'static Encoding) -> impl DoubleEndedIterator<Item = usize> + 'a {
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

impl Writer<'_> {
    /// Adds `lines`, which end in a line feed, and returns once they are on disk.
    pub fn append(&self, lines: &str) -> disk::Result<()> {
        let path = self.store.folder.join(NAME);
        self.lock.own.create(NAME, b"", Access::OwnerOnly)?;
        let (mut old, stamp) = disk::open(&path, MAX_READ)?;
        let mut write = || {
            let (mut start, mut end) = (Vec::new(), Vec::new());
            (&old).take(2).read_to_end(&mut start)?;
            old.seek(SeekFrom::Start(stamp.size.saturating_sub(2)))?;
            (&old).take(2).read_to_end(&mut end)?;
            let encoding = encoding(&start);
            // After a line that was cut off, ours must start a new one.
            let is_torn = !end.is_empty() && !end.ends_with(&disk::encode("\n", encoding));
            let mut file = OpenOptions::new().append(true).open(&path)?;
            file.write_all(&disk::encode(&[if is_torn { "\n" } else { "" }, lines].concat(), encoding))?;
            disk::sync(&file)
        };
        write().at(&path)
    }

    /// Drops the entries from before `cutoff` and, from a file that is too large, the first lines.
    pub fn prune(&self, cutoff: Timestamp, clock: &Clock) -> disk::Result<()> {
        let path = self.store.folder.join(NAME);
        let (mut old, _) = disk::open(&path, MAX_READ)?;
        let mut bytes = Vec::new();
        old.read_to_end(&mut bytes).at(&path)?;
        let (encoding, mark) = Encoding::for_bom(&bytes).unwrap_or((UTF_8, 0));
        let decode = |bytes: &[u8]| encoding.decode_without_bom_handling(bytes).0.into_owned();
        let excess = if bytes.len() as u64 > MAX_KEPT { bytes.len() - COMFORTABLE as usize } else { 0 };
        // A line that is not an entry has no time, and stays for as long as the next entry does.
        let (mut kept, mut undecided, mut start) = (bytes[..mark].to_vec(), mark, mark);
        for end in line_ends(&bytes, encoding) {
            let keep = Line::parse(&decode(&bytes[start..end]), clock).map(|(at, _)| at >= cutoff);
            if let Some(keep) = if start < excess { Some(false) } else { keep } {
                kept.extend(if keep { &bytes[undecided..end] } else { &[] });
                undecided = end;
            }
            start = end;
        }
        kept.extend(&bytes[undecided..start]);
        let mut rest = bytes.split_off(start);
        let tail_is_old = Line::parse(&decode(&rest), clock).is_some_and(|(at, _)| at < cutoff);
        if tail_is_old {
            rest.clear();
        } else if kept.len() == start {
            return Ok(());
        }
        self.lock.own.replace(dunce::canonicalize(&path).at(&path)?, &kept, Access::OwnerOnly)?;
        if excess > 0 {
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
        if rest.is_empty() { Ok(()) } else { self.append(&format!("{}\n", decode(&rest).trim_end())) }
    }
}
