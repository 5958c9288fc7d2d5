//! The log's entries in memory, by agent and time, each as a turn is shown it.

use std::ops::Range;

use foldhash::HashMap;
use jiff::Timestamp;

use super::entry::ActivityEntry;
use crate::intents::settings::NameFilter;
use crate::util::text;

const MAX_SHOWN: usize = 500;
const MAX_NAME: usize = 100;

/// Who wrote an entry. The two kinds are kept apart, so that neither can crowd the other out of a
/// prompt.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Author {
    Operator,
    Others,
}

/// The time and number of each entry of one `Author`.
#[derive(Default)]
struct Timeline {
    entries: Vec<(Timestamp, usize)>,
    is_unsorted: bool,
}

#[derive(Default)]
pub struct ActivityIndex {
    /// Each entry as it is shown after its time, end to end.
    shown: String,
    /// Where each entry ends in `shown`.
    ends: Vec<usize>,
    all: [Timeline; 2],
    by_agent: HashMap<String, [Timeline; 2]>,
    by_origin: HashMap<String, Vec<Timestamp>>,
}

/// An entry that is ready for the index.
pub(super) struct ShownEntry {
    at: Timestamp,
    /// What follows its time.
    shown: String,
    /// In lower case.
    agent: String,
    origin: Option<String>,
}

impl ShownEntry {
    pub(super) fn new(at: Timestamp, entry: ActivityEntry) -> Self {
        let agent = text::borrowed_snippet(entry.agent(), MAX_NAME);
        let words = text::borrowed_snippet(&entry.text, MAX_SHOWN);
        let shown = match &entry.origin {
            None => [&agent, ": ", &words].concat(),
            Some(origin) => {
                let origin = text::borrowed_snippet(origin, MAX_NAME);
                format!("{agent} (from {origin}, not the operator): {words}")
            }
        };
        Self {
            at,
            shown,
            agent: agent.to_lowercase(),
            origin: entry.origin,
        }
    }
}

impl ActivityIndex {
    /// Times may come in any order, so `sort` must follow the last of them.
    pub(super) fn push(&mut self, entry: ShownEntry) {
        let number = self.ends.len();
        self.shown.push_str(&entry.shown);
        self.ends.push(self.shown.len());

        let author = match entry.origin {
            None => Author::Operator,
            Some(_) => Author::Others,
        };
        let of_agent = self.by_agent.entry(entry.agent).or_default();
        of_agent[author as usize].push(entry.at, number);
        self.all[author as usize].push(entry.at, number);
        if let Some(origin) = entry.origin {
            self.by_origin.entry(origin).or_default().push(entry.at);
        }
    }

    pub(super) fn sort(&mut self) {
        for timeline in self.by_agent.values_mut().flatten().chain(&mut self.all) {
            timeline.sort();
        }
    }

    /// How many entries of `agents` and `author` lie from `from` to `to`, and those entries, newest
    /// first.
    pub fn between(
        &self,
        agents: &NameFilter,
        author: Author,
        (from, to): (Timestamp, Timestamp),
    ) -> (usize, impl Iterator<Item = (Timestamp, &str)> + use<'_>) {
        let timelines = match agents {
            NameFilter::All => vec![&self.all],
            NameFilter::Only(names) => names
                .iter()
                .filter_map(|name| self.by_agent.get(name))
                .collect(),
        };
        let mut stretches: Vec<_> = timelines
            .into_iter()
            .map(|by_author| by_author[author as usize].between(from, to))
            .collect();
        let count = stretches.iter().map(|stretch| stretch.len()).sum();
        let take_newest = move || {
            let newest = stretches
                .iter_mut()
                .max_by_key(|stretch| stretch.last().copied())?;
            let (at, number) = *newest.split_off_last()?;
            Some((at, &self.shown[self.range_of(number)]))
        };
        (count, std::iter::from_fn(take_newest))
    }

    pub fn count(&self, agents: &NameFilter, span: (Timestamp, Timestamp)) -> usize {
        self.between(agents, Author::Operator, span).0
            + self.between(agents, Author::Others, span).0
    }

    /// How many entries `origin` has written since `from`.
    pub fn count_from(&self, origin: &str, from: Timestamp) -> usize {
        let Some(times) = self.by_origin.get(origin) else {
            return 0;
        };
        times.iter().rev().take_while(|at| **at >= from).count()
    }

    fn range_of(&self, number: usize) -> Range<usize> {
        let start = number.checked_sub(1).map_or(0, |before| self.ends[before]);
        start..self.ends[number]
    }
}

impl Timeline {
    fn push(&mut self, at: Timestamp, number: usize) {
        self.is_unsorted |= self.entries.last().is_some_and(|(last, _)| *last > at);
        self.entries.push((at, number));
    }

    fn sort(&mut self) {
        if std::mem::take(&mut self.is_unsorted) {
            self.entries.sort();
        }
    }

    fn between(&self, from: Timestamp, to: Timestamp) -> &[(Timestamp, usize)] {
        let until = &self.entries[..self.entries.partition_point(|(at, _)| *at <= to)];
        &until[until.partition_point(|(at, _)| *at < from)..]
    }
}
