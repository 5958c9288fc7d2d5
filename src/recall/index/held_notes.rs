//! Which notes an index holds within its allowance: always the newest. The memory is an estimate,
//! and counts vectors whether or not there is a model, so that installing one costs no note.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::budget::Allowance;
use super::note_index::NoteIndex;
use crate::disk::{Name, Stamp};
use crate::recall::language::dates;
use crate::recall::meaning::vector::Vector;
use crate::recall::notes::note::Note;

/// For the name and the stamp of a file, whether or not its note is held.
const FILE_BYTES: usize = 250;
/// For a note's place among those held, and what the allocator cannot use again.
const NOTE_BYTES: usize = 300;
/// Room is made for this part of the notes at once, since each removal passes over common words.
const EVICTED_PART: usize = 32;
/// Notes that were left out are tried again once this part of the budget has come free.
const REFILLED_PART: usize = 16;

/// How new a note is, as far as that shows without reading it. The newest is the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Recency {
    microsecond: i64,
    /// Orders notes of the same moment, the same way each time.
    tie: u64,
}

impl Recency {
    pub const NEWEST: Self = Self {
        microsecond: i64::MAX,
        tie: 0,
    };

    /// By the date in its name, which a copy keeps, or else by its last change.
    pub fn of(name: &str, stamp: &Stamp) -> Self {
        let named =
            dates::written(name).and_then(|date| date.to_zoned_datetime(TimeZone::UTC).ok());
        let moment = named.map_or_else(
            || Timestamp::try_from(stamp.modified).unwrap_or_default(),
            |day| day.timestamp(),
        );
        Self {
            microsecond: moment.as_microsecond(),
            tie: FixedState::default().hash_one(name),
        }
    }
}

pub struct HeldNotes {
    pub allowance: Allowance,
    /// How many files the folders list.
    pub listed: usize,
    /// Each file that was read and not left out, with what it takes.
    files: HashMap<Name, (Recency, usize)>,
    note_bytes: usize,
    /// The newest note that is left out. So is every older one.
    cutoff: Option<Recency>,
    /// The room that was left just after that.
    room_at_cutoff: usize,
}

impl HeldNotes {
    pub fn new(allowance: Allowance) -> Self {
        Self {
            allowance,
            listed: 0,
            files: HashMap::default(),
            note_bytes: 0,
            cutoff: None,
            room_at_cutoff: 0,
        }
    }

    pub fn has(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    pub fn cutoff(&self) -> Option<Recency> {
        self.cutoff
    }

    pub fn left_out(&self) -> usize {
        let unheld = self.listed.saturating_sub(self.files.len());
        self.cutoff.map_or(0, |_| unheld)
    }

    /// Whether a note is so large that it would push out most others.
    pub fn is_too_large(&self, versions: &[Note]) -> bool {
        // Its words will take no more than its text does.
        let text: usize = versions.iter().map(|note| note.body.text.len()).sum();
        bytes_of(versions) + text > self.allowance.total / 2
    }

    /// Adds a file that is not held, unless it is too old, and makes room for it.
    pub fn insert(&mut self, index: &mut NoteIndex, path: Name, at: Recency, versions: Vec<Note>) {
        if Some(at) <= self.cutoff {
            return;
        }
        let bytes = bytes_of(&versions);
        self.note_bytes += bytes;
        self.files.insert(path, (at, bytes));
        versions.into_iter().for_each(|note| index.insert(note));
        self.make_room(index);
    }

    pub fn remove(&mut self, index: &mut NoteIndex, paths: &[Name]) {
        for (_, bytes) in paths.iter().filter_map(|path| self.files.remove(path)) {
            self.note_bytes -= bytes;
        }
        index.remove(paths.iter().map(|path| &**path));
        self.allowance.record(self.used(index));
    }

    pub fn is_over(&self, index: &NoteIndex) -> bool {
        !self.files.is_empty() && self.used(index) > self.allowance.limit()
    }

    /// Leaves out the oldest notes until the rest fit.
    pub fn make_room(&mut self, index: &mut NoteIndex) {
        while self.is_over(index) {
            let mut files: Vec<_> = self
                .files
                .iter()
                .map(|(path, (at, _))| (at, path))
                .collect();
            let last = files.len() / EVICTED_PART;
            self.cutoff = Some(*files.select_nth_unstable(last).1.0);
            let oldest = files[..=last].iter().map(|(_, path)| Name::clone(path));
            self.remove(index, &oldest.collect::<Vec<_>>());
            self.room_at_cutoff = self.room(index);
        }
        self.allowance.record(self.used(index));
    }

    /// If enough room has come free, admits older notes again and says so.
    pub fn reopen(&mut self, index: &NoteIndex) -> bool {
        let gained = self.room(index).saturating_sub(self.room_at_cutoff);
        gained > self.allowance.total / REFILLED_PART && self.cutoff.take().is_some()
    }

    fn room(&self, index: &NoteIndex) -> usize {
        self.allowance.limit().saturating_sub(self.used(index))
    }

    fn used(&self, index: &NoteIndex) -> usize {
        // Leaving notes out frees no name, so names must not take all the room.
        let names = (self.listed * FILE_BYTES).min(self.allowance.limit() / 2);
        names + self.note_bytes + index.memory()
    }
}

/// What a file takes beside the word index: mostly its vectors.
fn bytes_of(versions: &[Note]) -> usize {
    let bytes = |note: &Note| NOTE_BYTES + note.body.passages.len() * size_of::<Vector>();
    versions.iter().map(bytes).sum()
}
