//! A hidden part of a file, and why it is hidden.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Reason {
    #[error("the frontmatter marks the whole file as private")]
    File,
    #[error("the section's heading or label marks it as private")]
    Section,
    #[error("it is marked as private")]
    Marked,
    #[error("it is a comment")]
    Comment,
    #[error("it is inside a tag that marks it as private")]
    Tag,
    #[error("this frontmatter is not shown to others (shownFields adds keys)")]
    Field,
    #[error("it looks like frontmatter, but cannot be read as such")]
    UnreadFields,
    #[error("it holds an id from another channel or account")]
    OtherId,
    #[error("it is a report of OpenClaw's dreaming, which repeats other notes and chats")]
    Dreaming,
}

/// Hidden bytes.
#[derive(Clone, Debug)]
pub struct Cut {
    pub bytes: Range<usize>,
    pub reason: Reason,
}

/// The lines on which something is hidden, counted from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stretch {
    pub first_line: usize,
    pub last_line: usize,
    pub reason: Reason,
}

impl Cut {
    pub fn new(bytes: Range<usize>, reason: Reason) -> Self {
        Self { bytes, reason }
    }
}

/// `cuts` in order, with none that overlap. The one that starts first gives the reason.
pub fn merged(mut cuts: Vec<Cut>) -> Vec<Cut> {
    cuts.retain(|cut| !cut.bytes.is_empty());
    cuts.sort_by_key(|cut| (cut.bytes.start, std::cmp::Reverse(cut.bytes.end)));
    cuts.dedup_by(|next, last| {
        let touches = next.bytes.start == last.bytes.end && next.reason == last.reason;
        let joins = touches || next.bytes.start < last.bytes.end;
        if joins {
            last.bytes.end = last.bytes.end.max(next.bytes.end);
        }
        joins
    });
    cuts
}

/// The one of `ranges`, which are in order and do not overlap, that holds `at`.
pub fn around(ranges: &[Range<usize>], at: usize) -> Option<&Range<usize>> {
    ranges
        .get(ranges.partition_point(|range| range.end <= at))
        .filter(|range| range.contains(&at))
}
