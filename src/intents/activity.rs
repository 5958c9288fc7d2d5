//! `recent-activity.jsonl` in memory, by agent and time. After an append, only the new bytes are
//! read.

use std::borrow::Cow;
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;

use encoding_rs::{Encoding, UTF_8};
use foldhash::HashMap;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use super::intent::{MAX_RECORD_BYTES, TOO_LARGE};
use super::journal;
use super::settings::Scope;
use crate::disk::{self, At, Stamp, Text};
use crate::util::event_loop::{self, WouldBlock};
use crate::util::json::id_text;
use crate::util::text;
use crate::util::time::Clock;

/// This much of what was read last must still be there for a longer file to count as appended to.
const ANCHOR: usize = 16 << 10;
const MAX_SHOWN: usize = 500;
const MAX_NAME: usize = 100;
const NOT_AN_ENTRY: &str = "it is not a JSON object with a text and a readable timestamp";

/// One line of the file. PowerShell and .NET write their keys with a capital.
#[derive(Deserialize)]
pub struct Line<'a> {
    #[serde(default, alias = "Agent")]
    agent: Value,
    #[serde(borrow, alias = "Text")]
    text: Cow<'a, str>,
    #[serde(alias = "Timestamp")]
    timestamp: Value,
    origin: Option<String>,
}

impl<'a> Line<'a> {
    pub fn parse(line: &'a str, clock: &Clock) -> Option<(Timestamp, Self)> {
        if line.len() > MAX_RECORD_BYTES {
            return None;
        }
        let line: Self = serde_json::from_str(line.trim_start_matches('\u{FEFF}')).ok()?;
        Some((clock.parse_json(&line.timestamp)?, line))
    }
}

/// Who wrote an entry. The two kinds are kept apart, so that neither can crowd the other out of a
/// prompt.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Operator,
    Others,
}

/// The times and numbers of entries, in order, for each `Source`.
type Lanes = [Vec<(Timestamp, usize)>; 2];

pub struct Activity {
    path: PathBuf,
    /// The file when it was last read, and whether that stamp will show the next change.
    seen: Option<(Stamp, bool)>,
    encoding: &'static Encoding,
    /// Where reading goes on, and the bytes just before that.
    offset: u64,
    anchor: Vec<u8>,
    /// Whether some change was taken for an append on the anchor's word alone.
    is_pieced: bool,
    /// Each entry as it is shown after its time, end to end, and where each and the next one
    /// starts.
    shown: String,
    starts: Vec<usize>,
    all: Lanes,
    by_agent: HashMap<String, Lanes>,
    by_origin: HashMap<String, Vec<Timestamp>>,
    lines: usize,
    /// How many lines are not entries, and the number and fault of the first.
    skipped: Option<(usize, usize, &'static str)>,
    /// Some bytes were not valid, and stand as U+FFFD.
    lossy: bool,
}

impl Activity {
    pub fn new(path: PathBuf) -> Self {
        Self {
            path,
            seen: None,
            encoding: UTF_8,
            offset: 0,
            anchor: Vec::new(),
            is_pieced: false,
            shown: String::new(),
            starts: vec![0],
            all: Lanes::default(),
            by_agent: HashMap::default(),
            by_origin: HashMap::default(),
            lines: 0,
            skipped: None,
            lossy: false,
        }
    }

    /// Catches up with the file. A missing one is empty.
    pub fn refresh(&mut self, clock: &Clock) -> Result<disk::Result<()>, WouldBlock> {
        let stamp = Stamp::of(&self.path);
        if let (Some((seen, settled)), Some(stamp)) = (self.seen, stamp) {
            if seen == stamp && settled {
                return Ok(Ok(()));
            }
            if seen == stamp || (seen.inode == stamp.inode && seen.size < stamp.size) {
                event_loop::may_block()?;
                self.is_pieced |= seen != stamp && self.offset > ANCHOR as u64;
                if self.read_on(clock).unwrap_or(false) {
                    return Ok(Ok(()));
                }
            }
        }
        if stamp.is_none() && self.seen.is_none() && self.path.try_exists().is_ok() {
            return Ok(Ok(()));
        }
        event_loop::may_block()?;
        *self = Self::new(std::mem::take(&mut self.path));
        Ok(disk::optional(self.read_on(clock)).map(drop))
    }

    /// As `refresh`, but also finds an edit of the same length that an append has hidden.
    pub fn refresh_whole(&mut self, clock: &Clock) -> disk::Result<()> {
        event_loop::never(|| self.refresh(clock))?;
        self.seen = self.seen.filter(|_| !self.is_pieced);
        event_loop::never(|| self.refresh(clock))
    }

    /// Returns false if the file no longer starts as it did.
    fn read_on(&mut self, clock: &Clock) -> disk::Result<bool> {
        let (mut file, stamp) = disk::open(&self.path, journal::MAX_READ)?;
        let settled = stamp.is_settled();
        let start = self.offset - self.anchor.len() as u64;
        let size = stamp.size.saturating_sub(start);
        let mut bytes = Vec::with_capacity(size as usize);
        file.seek(SeekFrom::Start(start))
            .and_then(|_| file.take(size).read_to_end(&mut bytes))
            .at(&self.path)?;
        let Some(new) = bytes.strip_prefix(self.anchor.as_slice()) else {
            return Ok(false);
        };
        if self.offset == 0 {
            self.encoding = journal::encoding(new);
        }
        let decode = |bytes| self.encoding.decode_without_bom_handling(bytes);
        let (whole, tail) = new.split_at(journal::whole_lines(new, self.encoding));
        // A last line without its ending is either complete or still being written.
        let taken = if Line::parse(&decode(tail).0, clock).is_some() {
            new
        } else {
            whole
        };
        let end = self.anchor.len() + taken.len();
        let (text, lossy) = decode(taken);
        self.lossy |= lossy;
        self.add(&text, clock);
        self.anchor = bytes[end.saturating_sub(ANCHOR)..end].to_vec();
        (self.offset, self.seen) = (start + end as u64, Some((stamp, settled)));
        Ok(true)
    }

    fn add(&mut self, text: &str, clock: &Clock) {
        // The last read may have ended in the middle of a CRLF.
        let was_at_return = self.anchor.ends_with(&disk::encode("\r", self.encoding));
        let text = text
            .strip_prefix('\n')
            .filter(|_| was_at_return)
            .unwrap_or(text);
        let is_bulk = text.len() > 64 << 10;
        for line in text::lines(text) {
            let number = self.lines + 1;
            self.lines += usize::from(line.next > line.end());
            let Some((at, entry)) = Line::parse(line.text, clock) else {
                if !text::one_line(line.text).is_empty() {
                    let cause = match line.text {
                        text if text.contains('\0') => Text::HAS_NUL,
                        text if text.len() > MAX_RECORD_BYTES => TOO_LARGE,
                        _ => NOT_AN_ENTRY,
                    };
                    self.skipped.get_or_insert((0, number, cause)).0 += 1;
                }
                continue;
            };
            let agent =
                text::borrowed_snippet(id_text(&entry.agent).unwrap_or("unknown"), MAX_NAME);
            let origin = entry
                .origin
                .as_ref()
                .map(|origin| text::snippet(origin, MAX_NAME));
            let mark = origin
                .map(|origin| format!(" (from {origin}, not the operator)"))
                .unwrap_or_default();
            let source = usize::from(entry.origin.is_some());
            let key = (at, self.starts.len() - 1);
            self.shown.extend([
                &*agent,
                &mark,
                ": ",
                &text::borrowed_snippet(&entry.text, MAX_SHOWN),
            ]);
            self.starts.push(self.shown.len());
            for lanes in [
                &mut self.all,
                self.by_agent.entry(agent.to_lowercase()).or_default(),
            ] {
                let lane = &mut lanes[source];
                lane.insert(
                    if is_bulk {
                        lane.len()
                    } else {
                        lane.partition_point(|other| *other < key)
                    },
                    key,
                );
            }
            if let Some(origin) = entry.origin {
                self.by_origin.entry(origin).or_default().push(at);
            }
        }
        if is_bulk {
            self.by_agent
                .values_mut()
                .chain([&mut self.all])
                .flatten()
                .for_each(|lane| lane.sort());
        }
    }

    /// How many entries of `scope` and `source` lie from `from` to `to`, and those entries, newest
    /// first.
    pub fn between(
        &self,
        scope: &Scope,
        source: Source,
        (from, to): (Timestamp, Timestamp),
    ) -> (usize, impl Iterator<Item = (Timestamp, &str)> + use<'_>) {
        let lanes = match scope {
            Scope::All => vec![&self.all],
            Scope::Only(agents) => agents
                .iter()
                .filter_map(|agent| self.by_agent.get(agent))
                .collect(),
        };
        let mut lanes: Vec<_> = lanes
            .into_iter()
            .map(|lanes| lanes[source as usize].as_slice())
            .collect();
        for lane in &mut lanes {
            *lane = &lane[..lane.partition_point(|(at, _)| *at <= to)];
            *lane = &lane[lane.partition_point(|(at, _)| *at < from)..];
        }
        let count = lanes.iter().map(|lane| lane.len()).sum();
        let newest = move || {
            let (at, entry) = *lanes
                .iter_mut()
                .max_by_key(|lane| lane.last().copied())?
                .split_off_last()?;
            Some((at, &self.shown[self.starts[entry]..self.starts[entry + 1]]))
        };
        (count, std::iter::from_fn(newest))
    }

    pub fn count(&self, scope: &Scope, span: (Timestamp, Timestamp)) -> usize {
        self.between(scope, Source::Operator, span).0 + self.between(scope, Source::Others, span).0
    }

    /// How many entries `origin` has written since `from`.
    pub fn count_from(&self, origin: &str, from: Timestamp) -> usize {
        self.by_origin.get(origin).map_or(0, |times| {
            times.iter().rev().take_while(|at| **at >= from).count()
        })
    }

    pub fn size(&self) -> u64 {
        self.seen.map_or(0, |(stamp, _)| stamp.size)
    }

    /// The lines that are not entries, if there are any.
    pub fn fault(&self) -> Option<disk::Error> {
        let Some((count, first, cause)) = self.skipped else {
            return self
                .lossy
                .then(|| disk::Error::invalid(&self.path, Text::LOSSY));
        };
        let others = if count > 1 {
            ", like some later ones,"
        } else {
            ""
        };
        Some(disk::Error::invalid(
            &self.path,
            format!("line {first}{others} is skipped: {cause}"),
        ))
    }
}
