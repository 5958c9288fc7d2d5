//! The keys of the guarded files' lines, and who may see each.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::overflow::Overflow;
use super::pieces::{Key, Letters, pieces};
use crate::recall::{Reader, Visibility};

/// What each takes in memory, with the tables' spare room.
const FILE_BYTES: usize = 300;
const KEY_BYTES: usize = 48;
const SHARED_KEY_BYTES: usize = 120;

#[derive(Default)]
pub struct Keys {
    files: HashMap<PathBuf, File>,
    /// How many times each key stands in the files.
    counts: HashMap<Key, Count>,
    /// Who besides the operator may see each key.
    readers: HashMap<Key, Vec<Arc<Visibility>>>,
    /// An estimate of what those three take.
    bytes: usize,
    /// It holds a slight key with its bits inverted.
    overflow: Overflow,
    /// The real paths of profiles that are links. They may stand among notes, and are not shared.
    linked_profiles: HashSet<PathBuf>,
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

pub struct File {
    telling: Box<[Key]>,
    slight: Box<[Key]>,
    shared: Option<(Arc<Visibility>, Box<[Key]>)>,
}

impl Keys {
    pub fn find(&self, key: Key) -> Match {
        match self.counts.get(&key) {
            Some(count) if count.telling > 0 => Match::Telling,
            _ if self.overflow.may_hold(key) => Match::Telling,
            Some(_) => Match::Slight,
            None if self.overflow.may_hold(!key) => Match::Slight,
            None => Match::None,
        }
    }

    pub fn is_shared(&self, key: Key, reader: Reader) -> bool {
        self.readers
            .get(&key)
            .is_some_and(|all| all.iter().any(|audience| audience.admits(reader)))
    }

    pub fn has_overflowed(&self) -> bool {
        !self.overflow.is_empty()
    }

    /// As `put`, unless that would take more than `most_bytes`. The note's lines are then hidden
    /// from everybody.
    pub fn put_note(&mut self, path: PathBuf, real: &Path, mut file: File, most_bytes: usize) {
        self.remove(&path);
        if self.linked_profiles.contains(real) {
            file.shared = None;
        }
        if self.bytes + file.bytes() <= most_bytes {
            return self.put(path, file);
        }
        let slight = file.slight.iter().map(|key| !key);
        for key in file.telling.iter().copied().chain(slight) {
            self.overflow.insert(key);
        }
    }

    pub fn note_linked_profile(&mut self, real: PathBuf) {
        if let Some(mut file) = self.remove(&real) {
            file.shared = None;
            self.put(real.clone(), file);
        }
        self.linked_profiles.insert(real);
    }

    pub fn remove(&mut self, path: &Path) -> Option<File> {
        let file = self.files.remove(path)?;
        self.bytes -= file.bytes();
        self.withdraw(&file);
        Some(file)
    }

    pub fn put(&mut self, path: PathBuf, file: File) {
        self.remove(&path);
        self.bytes += file.bytes();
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
    /// `shared` is who may see some of `text`, and that part.
    pub fn read(text: &str, is_json: bool, shared: Option<(Visibility, String)>) -> Self {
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
        Self {
            telling: telling.into(),
            slight: slight.into(),
            shared: shared.map(|(audience, text)| (Arc::new(audience), keys_of(&text).into())),
        }
    }

    fn bytes(&self) -> usize {
        let shared = self.shared.as_ref().map_or(0, |(_, keys)| keys.len());
        let own = self.telling.len() + self.slight.len();
        FILE_BYTES + own * KEY_BYTES + shared * SHARED_KEY_BYTES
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
