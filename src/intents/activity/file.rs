//! The log as bytes: its names, its limits, its encoding and where its lines end.

use encoding_rs::{Encoding, UTF_8};

use crate::disk;

pub const NAME: &str = "recent-activity.jsonl";
/// A second name for the log as it was before a pruning, until the lines appended to it meanwhile
/// are in the new one.
pub const PRUNING: &str = ".recent-activity.pruning";
/// The file is kept under this size, by dropping its oldest lines down to `PRUNED_SIZE`.
pub const MAX_KEPT: u64 = 32 << 20;
pub const PRUNED_SIZE: u64 = 24 << 20;
pub const MAX_READ: u64 = 128 << 20;

/// The encoding of a log that begins with `start`.
pub fn encoding(start: &[u8]) -> &'static Encoding {
    Encoding::for_bom(start).map_or(UTF_8, |(encoding, _)| encoding)
}

/// Where each line of `bytes` that has its ending ends.
pub fn line_ends<'a>(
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
