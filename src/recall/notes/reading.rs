//! From a file in one of the folders to the versions of its note, for the index and for a quote.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::folders::NoteFolders;
use super::note::Note;
use super::{files, formats};
use crate::disk::{self, Name, Text};
use crate::host::Config;
use crate::host::tool_paths;
use crate::util::log::Log;

/// All that decides what a file becomes.
pub struct NoteReader {
    pub folders: NoteFolders,
    pub config: Config,
    pub log: Log,
}

impl NoteReader {
    /// The versions that the note with this indexed `path` has now. It blocks.
    pub fn read(&self, path: &Name, zone: &TimeZone) -> Vec<Note> {
        let read = || {
            let real = self.real_path(path)?;
            let file = disk::read(&real, files::MAX_NOTE_BYTES).ok()?;
            Some(self.parse(path, &real, &file, zone))
        };
        read().unwrap_or_default()
    }

    /// Where the note with this indexed `path` really is, unless a link leads out of its folder.
    pub fn real_path(&self, path: &str) -> Option<PathBuf> {
        let (root, _) = self.folders.locate(Path::new(path))?;
        tool_paths::real(Path::new(path)).filter(|real| real.starts_with(&root.real))
    }

    /// The versions of `file`, which was read from `real`. There are none if it is not recalled.
    pub fn parse(&self, path: &Name, real: &Path, file: &Text, zone: &TimeZone) -> Vec<Note> {
        let Self {
            folders,
            config,
            log,
        } = self;
        let Some((_, name)) = folders.locate(Path::new(&**path)) else {
            return Vec::new();
        };
        if formats::is_boilerplate(&name, &file.text) || folders.shares.excludes(real) {
            return Vec::new();
        }
        if let Some(marked) = folders.shares.named_private(real) {
            log.warn_once(format!(
                "{}: its name marks it as private, so the folder around it does not share it",
                marked.display()
            ));
        }
        let audience = folders.shares.audience(real, &file.text);
        let modified = Timestamp::try_from(file.stamp.modified).unwrap_or_default();
        // The Markdown parser is handed anything that people save, and one note must not cost the
        // rest.
        let Ok((mut versions, warnings)) = catch_unwind(AssertUnwindSafe(|| {
            Note::parse(name.into(), &file.text, modified, zone, audience, config)
        })) else {
            log.warn_once(format!(
                "{path}: its Markdown cannot be parsed; it is not recalled"
            ));
            return Vec::new();
        };
        for warning in warnings {
            log.warn_once(format!("{path}:{}: {}", warning.line, warning.cause));
        }
        if file.lossy {
            log.warn_once(format!("{path}: {}", Text::LOSSY));
        }
        // Only the name inside its folder may date a note, but only the whole path tells it apart.
        for note in &mut versions {
            note.path = path.clone();
        }
        versions
    }
}

/// What the index calls the note `name` of the folder `root`.
pub fn indexed_path(root: &Path, name: &str) -> Name {
    disk::join(root, name).to_string_lossy().into()
}
