//! The keys of every line in the guarded files. It is built when output is first screened, and then
//! follows the files.

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;

use super::pieces::{Key, Letters, pieces};
use super::sources::{Source, SourceKind, sources};
use crate::continuity::party_of_recap;
use crate::disk::{Change, Name, WatchedFolder};
use crate::guard::layout::Layout;
use crate::host::Config;
use crate::recall::{self, Reader, Visibility};
use crate::util::caches::Caches;
use crate::util::event_loop::WouldBlock;
use crate::util::log::Log;

const MAX_INDEXES: usize = 4;

pub struct Indexes {
    open: Mutex<Caches<Subject, Mutex<Index>, MAX_INDEXES>>,
    watch: bool,
}

/// What an index was built for.
struct Subject {
    layout: Arc<Layout>,
    config: Config,
}

pub struct Index {
    folders: Vec<(SourceKind, WatchedFolder)>,
    files: HashMap<PathBuf, File>,
    /// How many times each key stands in the files.
    counts: HashMap<Key, Count>,
    /// Who besides the operator may see each key.
    readers: HashMap<Key, Vec<Arc<Visibility>>>,
}

#[derive(Clone, Copy, Default)]
struct Count {
    telling: u32,
    slight: u32,
}

/// How sure it is that a piece of output comes from a guarded file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Match {
    None,
    /// It is too short to tell alone.
    Slight,
    Telling,
}

struct File {
    telling: Box<[Key]>,
    slight: Box<[Key]>,
    shared: Option<(Arc<Visibility>, Box<[Key]>)>,
}

impl Indexes {
    pub fn new(watch: bool) -> Self {
        Self {
            open: Mutex::default(),
            watch,
        }
    }

    pub fn get(&self, layout: &Arc<Layout>, config: &Config) -> Arc<Mutex<Index>> {
        let mut open = self.open.lock();
        let only_profiles = !config.household.has_owner_to_guard();
        let fits = |known: &Subject| {
            known.layout == *layout && recall::has_same_access(&known.config, config)
        };
        open.find(fits).unwrap_or_else(|| {
            let folder = |source: Source| {
                (
                    source.kind,
                    WatchedFolder::new(source.rules(layout, self.watch)),
                )
            };
            let index = Index {
                folders: sources(layout, only_profiles)
                    .into_iter()
                    .map(folder)
                    .collect(),
                files: HashMap::default(),
                counts: HashMap::default(),
                readers: HashMap::default(),
            };
            open.remove(|known| known.layout == *layout);
            open.insert(
                Subject {
                    layout: layout.clone(),
                    config: config.clone(),
                },
                Mutex::new(index),
            )
        })
    }
}

impl Index {
    pub fn refresh(&mut self, config: &Config, log: &Log) -> Result<(), WouldBlock> {
        for at in 0..self.folders.len() {
            let (kind, folder) = &mut self.folders[at];
            let suspects = folder.suspects()?;
            let is_note = *kind == SourceKind::Notes;
            let changes = folder.reload(&suspects, |name, file| {
                File::read(name, &file.text, is_note, config)
            });
            folder.error.iter().for_each(|error| {
                log.warn_once(format_args!("{error}; output is not screened for it"))
            });
            let root = folder.root().to_owned();
            for change in changes {
                match change {
                    Change::Read(name, file) => self.put(root.join(&*name), Some(file)),
                    Change::Gone(name) => self.put(root.join(&*name), None),
                    Change::Unreadable(_, error) => {
                        log.warn_once(format_args!("{error}; output is not screened for it"))
                    }
                }
            }
        }
        Ok(())
    }

    pub fn find(&self, key: Key) -> Match {
        match self.counts.get(&key) {
            None => Match::None,
            Some(count) if count.telling > 0 => Match::Telling,
            Some(_) => Match::Slight,
        }
    }

    pub fn is_shared(&self, key: Key, reader: Reader) -> bool {
        self.readers
            .get(&key)
            .is_some_and(|all| all.iter().any(|audience| audience.admits(reader)))
    }

    fn put(&mut self, path: PathBuf, file: Option<File>) {
        if let Some(old) = self.files.remove(&path) {
            self.withdraw(&old);
        }
        let Some(file) = file else { return };
        file.telling
            .iter()
            .for_each(|key| self.counts.entry(*key).or_default().telling += 1);
        file.slight
            .iter()
            .for_each(|key| self.counts.entry(*key).or_default().slight += 1);
        if let Some((audience, keys)) = &file.shared {
            keys.iter()
                .for_each(|key| self.readers.entry(*key).or_default().push(audience.clone()));
        }
        self.files.insert(path, file);
    }

    fn withdraw(&mut self, file: &File) {
        for (keys, is_telling) in [(&file.telling, true), (&file.slight, false)] {
            for key in keys {
                let Some(count) = self.counts.get_mut(key) else {
                    continue;
                };
                count.telling -= u32::from(is_telling);
                count.slight -= u32::from(!is_telling);
                if count.telling + count.slight == 0 {
                    self.counts.remove(key);
                }
            }
        }
        let Some((audience, keys)) = &file.shared else {
            return;
        };
        for key in keys {
            let Some(readers) = self.readers.get_mut(key) else {
                continue;
            };
            readers.retain(|other| !Arc::ptr_eq(other, audience));
            if readers.is_empty() {
                self.readers.remove(key);
            }
        }
    }
}

impl File {
    fn read(name: &Name, text: &str, is_note: bool, config: &Config) -> Self {
        let is_json = name.contains(".json");
        let mut telling = Vec::new();
        let mut slight = Vec::new();
        let mut letters = Letters::default();
        for piece in pieces(text) {
            // The names of fields are in every program's output.
            if is_json && text[piece.end..].starts_with("\":") {
                continue;
            }
            letters.read(&text[piece.clone()]);
            if letters.is_telling(&text[piece]) {
                telling.extend(letters.own_keys());
            } else if !letters.is_empty() && !is_json {
                slight.extend(letters.own_keys());
            }
        }
        let shared = match (is_note, is_json) {
            (true, false) => recall::shared_part(text, config),
            (false, true) => party_of_recap(text)
                .map(|(kind, id)| (Visibility::of_party(kind, id), text.to_owned())),
            _ => None,
        };
        Self {
            telling: telling.into(),
            slight: slight.into(),
            shared: shared.map(|(audience, text)| (Arc::new(audience), keys_of(&text).into())),
        }
    }
}

pub fn keys_of(text: &str) -> Vec<Key> {
    let mut keys = Vec::new();
    let mut letters = Letters::default();
    for piece in pieces(text) {
        letters.read(&text[piece]);
        keys.extend(letters.own_keys());
    }
    keys
}
