//! An open index, as the code that gives it vectors sees it.

use std::sync::Arc;
use std::time::Instant;

use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::vector::Vector;
use crate::disk::Name;
use crate::host::HostPaths;
use crate::recall::index::indexer::SharedIndex;
use crate::recall::index::note_index::fingerprint;
use crate::recall::notes::note::Note;
use crate::recall::notes::reading::NoteReader;
use crate::recall::notes::visibility::Reader;

/// Holding one does not keep the index from being closed.
#[derive(Clone)]
pub struct NoteSource {
    pub shared: Arc<SharedIndex>,
    pub reader: Arc<NoteReader>,
}

/// A file as the index has it, with all its versions taken together.
pub struct IndexedFile {
    pub path: Name,
    pub date: Date,
    pub fingerprint: u64,
    pub has_vectors: bool,
}

/// A file as it is on disk.
pub struct ReadFile {
    pub versions: Vec<Note>,
    pub fingerprint: u64,
}

impl NoteSource {
    pub fn places(&self) -> &HostPaths {
        &self.reader.config.places
    }

    pub fn files_newest_first(&self) -> Vec<IndexedFile> {
        let index = self.shared.index.read();
        let files = index.files().filter_map(|versions| {
            let first = versions.clone().next()?;
            Some(IndexedFile {
                path: first.path.clone(),
                date: first.date,
                fingerprint: combined(versions.clone().map(|version| version.fingerprint)),
                has_vectors: versions.clone().all(|version| version.vectors.is_some()),
            })
        });
        let mut files = Vec::from_iter(files);
        drop(index);
        files.sort_unstable_by(|a, b| (b.date, &b.path).cmp(&(a.date, &a.path)));
        files
    }

    pub fn read(&self, path: &Name) -> ReadFile {
        // The zone only dates a note, and the date has no part in its vectors.
        let versions = self.reader.read(path, &TimeZone::UTC);
        ReadFile {
            fingerprint: combined(versions.iter().map(fingerprint)),
            versions,
        }
    }

    pub fn give(&self, vectors: Vec<(Note, Box<[Vector]>)>) {
        if vectors.is_empty() {
            return;
        }
        let mut index = self.shared.index.write();
        for (note, vectors) in vectors {
            index.set_vectors(&note, vectors);
        }
    }

    pub fn has_vectors_for(&self, reader: Reader, deadline: Instant) -> bool {
        let index = self.shared.index.try_read_until(deadline);
        index.is_some_and(|index| {
            let view = index.view(reader);
            view.notes().any(|(_, note)| note.vectors.is_some())
        })
    }
}

fn combined(fingerprints: impl Iterator<Item = u64>) -> u64 {
    fingerprints.fold(0, u64::wrapping_add)
}
