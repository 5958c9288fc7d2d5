//! The lines under one heading, and how several headings share a budget. Lengths include each
//! line's ending.

use std::borrow::Cow;
use std::fmt::Display;

use crate::briefing::{Briefing, Escaped};
use crate::util::log::Part;
use crate::util::text;

/// A first line is cut to fit, unless less than this of it would be left.
const MIN_CUT: usize = 60;

#[derive(Default)]
pub struct LineList {
    /// How many there are, including those past any budget.
    pub total: usize,
    lines: Vec<Escaped>,
    length: usize,
}

impl LineList {
    /// Takes no more of `lines` than `budget` could hold. Each must be one line.
    pub fn new(total: usize, mut lines: impl Iterator<Item = String>, budget: usize) -> Self {
        let mut list = Self {
            total,
            ..Self::default()
        };
        while list.length <= budget
            && let Some(line) = lines.next()
        {
            let line = Escaped::new(&line);
            list.length += line.length() + 1;
            list.lines.push(line);
        }
        list
    }

    /// What it would take to show everything, or else more than the budget.
    pub fn length(&self) -> usize {
        self.length
    }

    /// The first lines that fit `room`, which is reduced by what they take.
    pub fn take(&self, room: &mut usize) -> Vec<Cow<'_, str>> {
        let mut shown = Vec::new();
        for line in &self.lines {
            if line.length() >= *room {
                if shown.is_empty() && *room > MIN_CUT {
                    shown.push(text::snippet(line.as_str(), std::mem::take(room) - 1).into());
                }
                break;
            }
            *room -= line.length() + 1;
            shown.push(line.as_str().into());
        }
        shown
    }
}

/// How much of `room` the first of two lists may have: half, and whatever the `other` does not
/// need.
pub fn share(room: usize, other: usize) -> usize {
    (room / 2).max(room.saturating_sub(other))
}

/// Notes that `count` entries are left out, if any are.
pub fn note_left_out(briefing: &mut Briefing, count: usize, what: &str, reason: impl Display) {
    if count > 0 {
        briefing.skip(Part::Intents, format_args!("{count} of the {what}"), reason);
    }
}
