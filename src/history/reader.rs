//! Reads the history. Only a file that has changed is read again.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::Mutex;

use super::entry::{Entry, Head};
use super::folder::{self, HistoryFile, HistoryFolder};
use crate::disk::{self, Stamp};
use crate::util::threads;

const MAX_THREADS: usize = 4;

#[derive(Default)]
pub struct Reader(Mutex<Vec<Arc<ReadFile>>>);

struct ReadFile {
    path: PathBuf,
    /// A file only grows or is renamed over, so an equal stamp needs no time to settle.
    stamp: Stamp,
    text: String,
    lines: Vec<(Head, Range<usize>)>,
}

/// The history as it was at one moment.
pub struct Lines {
    files: Vec<Arc<ReadFile>>,
    oldest: Timestamp,
}

#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub head: &'a Head,
    pub json: &'a str,
}

impl Reader {
    pub fn read(&self, folder: &HistoryFolder, now: Timestamp) -> disk::Result<Lines> {
        let mut cached = self.0.lock();
        let current = |(place, file): &(usize, HistoryFile)| {
            let is_it = |it: &&Arc<ReadFile>| it.path == file.path && it.stamp == file.stamp;
            let known = cached.iter().find(is_it).cloned();
            Some((*place, known.map_or_else(|| ReadFile::read(file), Ok)))
        };
        let listed: Vec<_> = folder.files()?.into_iter().enumerate().collect();
        let mut files = threads::filter_map(&listed, 4, MAX_THREADS, current);
        files.sort_by_key(|(place, _)| *place);
        *cached = files
            .into_iter()
            .map(|(_, file)| file)
            .collect::<Result<_, _>>()?;
        Ok(Lines {
            files: cached.clone(),
            oldest: folder::oldest_kept(now),
        })
    }
}

impl ReadFile {
    fn read(file: &HistoryFile) -> disk::Result<Arc<Self>> {
        let text = folder::read(&file.path)?;
        let mut start = 0;
        let mut lines = Vec::new();
        for line in text.split_inclusive('\n') {
            let range = start..start + line.len();
            start = range.end;
            lines.extend(Head::parse(line).map(|head| (head, range)));
        }
        Ok(Arc::new(Self {
            path: file.path.clone(),
            stamp: file.stamp,
            text,
            lines,
        }))
    }
}

impl Lines {
    /// What was written last comes first.
    pub fn newest_first(&self) -> impl Iterator<Item = Line<'_>> {
        let all = self.files.iter().rev().flat_map(|file| {
            file.lines.iter().rev().map(|(head, range)| Line {
                head,
                json: &file.text[range.clone()],
            })
        });
        all.filter(|line| line.head.at >= self.oldest)
    }
}

impl Line<'_> {
    pub fn entry(self) -> Option<Entry> {
        Entry::parse(self.json)
    }
}
