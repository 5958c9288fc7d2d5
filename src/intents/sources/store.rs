//! The folder `sources` in the intents store: the list of sources, and the changes to it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::Mutex;

use super::event_log::{EventLog, RecentEvents};
use super::source::{self, MAX_NAME, Source};
use crate::disk::{self, Access, CachedFile, Error, FolderLock, record_file};
use crate::settings::Circles;
use crate::util::event_loop::{self, WouldBlock};
use crate::util::secret::{Fingerprint, Secret};
use crate::util::text;

const FOLDER: &str = "sources";
const SECRET_PREFIX: &str = "cbs_";
const LIST: &str = "sources.json";
const MAX_LIST_BYTES: u64 = 2 << 20;
const MAX_SOURCES: usize = 100;
const MAX_DESCRIPTION: usize = 400;
const MAX_AUDIENCE: usize = 50;

pub struct SourceStore {
    pub folder: PathBuf,
    list: Mutex<CachedFile<disk::Result<Arc<[Source]>>>>,
}

#[derive(Debug, thiserror::Error)]
pub enum SourceError {
    #[error(
        "a source's name has up to {MAX_NAME} of the characters a-z, 0-9, _ and -, as in \
         front_door"
    )]
    BadName,
    #[error("a description has up to {MAX_DESCRIPTION} characters")]
    LongDescription,
    #[error("an audience has up to {MAX_AUDIENCE} entries; put them in a circle")]
    LongAudience,
    #[error("{0} is not a circle, a channel:id or all")]
    UnknownAudience(String),
    #[error("there is a source {0} already; `rotate` gives it a new secret")]
    Exists(String),
    #[error("there is no source {0}")]
    NotFound(String),
    #[error("there are {MAX_SOURCES} sources already; remove one")]
    TooMany,
    #[error("the system gives no random numbers: {0}")]
    Random(getrandom::Error),
    #[error(transparent)]
    Disk(#[from] Error),
}

impl SourceStore {
    pub fn new(intents_folder: &Path) -> Self {
        let folder = intents_folder.join(FOLDER);
        Self {
            list: Mutex::new(CachedFile::new(folder.join(LIST), MAX_LIST_BYTES)),
            folder,
        }
    }

    /// The sources as they are now, so that no change needs a reload.
    pub fn get(&self) -> Result<disk::Result<Arc<[Source]>>, WouldBlock> {
        let mut list = event_loop::lock(&self.list)?;
        list.get(|file| self.parse(file)).cloned()
    }

    /// As `get`, off the event loop.
    pub fn read(&self) -> disk::Result<Arc<[Source]>> {
        event_loop::never(|| self.get())
    }

    pub fn recent_events(&self, source: &Source) -> disk::Result<RecentEvents> {
        self.log_of(&source.name).recent()
    }

    /// The secret that it gives is kept nowhere.
    pub fn add(
        &self,
        name: &str,
        description: &str,
        audience: &[String],
        circles: &Circles,
        now: Timestamp,
    ) -> Result<(Source, Secret), SourceError> {
        let name = name.to_lowercase();
        if !source::is_name(&name) {
            return Err(SourceError::BadName);
        }
        if text::len(description) > MAX_DESCRIPTION {
            return Err(SourceError::LongDescription);
        }
        check_audience(audience, circles)?;
        let secret = Secret::random(SECRET_PREFIX).map_err(SourceError::Random)?;
        let source = Source {
            name,
            description: text::one_line(description),
            audience: audience.to_vec(),
            created_at: now,
            secret_sha256: Fingerprint::of(secret.expose()),
        };
        self.change(|sources, lock| {
            if sources.iter().any(|known| known.name == source.name) {
                return Err(SourceError::Exists(source.name));
            }
            if sources.len() >= MAX_SOURCES {
                return Err(SourceError::TooMany);
            }
            // An earlier source of this name may have had another audience.
            self.log_of(&source.name).remove(lock)?;
            sources.push(source.clone());
            Ok((source, secret))
        })
    }

    /// The old secret stops working at once.
    pub fn rotate(&self, name: &str) -> Result<(Source, Secret), SourceError> {
        let secret = Secret::random(SECRET_PREFIX).map_err(SourceError::Random)?;
        self.change(|sources, _| {
            let at = position(sources, name)?;
            sources[at].secret_sha256 = Fingerprint::of(secret.expose());
            Ok((sources[at].clone(), secret))
        })
    }

    /// Replaces its audience.
    pub fn share(
        &self,
        name: &str,
        audience: &[String],
        circles: &Circles,
    ) -> Result<Source, SourceError> {
        check_audience(audience, circles)?;
        self.change(|sources, _| {
            let at = position(sources, name)?;
            sources[at].audience = audience.to_vec();
            Ok(sources[at].clone())
        })
    }

    /// Its recent events go with it.
    pub fn remove(&self, name: &str) -> Result<Source, SourceError> {
        let removed =
            self.change(|sources, _| position(sources, name).map(|at| sources.remove(at)))?;
        let lock = FolderLock::acquire(&self.folder)?;
        self.log_of(&removed.name).remove(&lock)?;
        Ok(removed)
    }

    /// Takes each entry that `is_unwanted` out of every audience.
    pub fn unshare(&self, is_unwanted: impl Fn(&String) -> bool) -> disk::Result<()> {
        self.change(|sources, _| {
            for source in sources {
                source.audience.retain(|entry| !is_unwanted(entry));
            }
            Ok(())
        })
    }

    /// How many of its recent events have fields, as JSON, that are `wanted`.
    pub fn count_events(
        &self,
        source: &Source,
        wanted: &dyn Fn(&str) -> bool,
    ) -> disk::Result<usize> {
        let events = self.log_of(&source.name).read()?;
        Ok(events
            .iter()
            .filter(|event| wanted(&event.fields_json()))
            .count())
    }

    /// Removes those that `count_events` counts.
    pub fn remove_events(
        &self,
        source: &Source,
        unwanted: &dyn Fn(&str) -> bool,
    ) -> disk::Result<()> {
        self.log_of(&source.name)
            .retain(|event| !unwanted(&event.fields_json()))
    }

    pub(super) fn log_of(&self, name: &str) -> EventLog {
        EventLog::new(&self.folder, name)
    }

    /// A list that cannot be read is never written over.
    fn change<T, E: From<Error>>(
        &self,
        change: impl FnOnce(&mut Vec<Source>, &FolderLock) -> Result<T, E>,
    ) -> Result<T, E> {
        disk::create_folder(&self.folder, Access::OwnerOnly)?;
        let lock = FolderLock::acquire(&self.folder)?;
        let mut sources = self.read()?.to_vec();
        let result = change(&mut sources, &lock)?;
        record_file::save(&lock, &self.folder.join(LIST), &sources)?;
        Ok(result)
    }

    fn parse(&self, file: disk::Result<disk::Text>) -> disk::Result<Arc<[Source]>> {
        let path = self.folder.join(LIST);
        let sources: Vec<Source> = record_file::parse_exactly(&path, file)?;
        if !sources.iter().all(|source| source::is_name(&source.name)) {
            return Err(Error::invalid(&path, SourceError::BadName));
        }
        Ok(sources.into())
    }
}

fn position(sources: &[Source], name: &str) -> Result<usize, SourceError> {
    let is_named = |source: &Source| source.name.eq_ignore_ascii_case(name);
    let found = sources.iter().position(is_named);
    found.ok_or_else(|| SourceError::NotFound(name.to_owned()))
}

fn check_audience(audience: &[String], circles: &Circles) -> Result<(), SourceError> {
    if audience.len() > MAX_AUDIENCE {
        return Err(SourceError::LongAudience);
    }
    match source::unknown_entries(audience, circles).first() {
        Some(entry) => Err(SourceError::UnknownAudience((*entry).to_owned())),
        None => Ok(()),
    }
}
