//! The vectors on disk, found by the key of their text. Several processes may use them at once.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use super::cache_file::CacheFile;
use super::cache_format::{HEADER_BYTES, Header};
use super::embedded_text::{Key, embedded_texts};
use super::model::Model;
use super::vector::Vector;
use crate::disk::{self, Access, At, FolderLock};
use crate::host::{HostPaths, Store};
use crate::recall::notes::note::Note;

const FILE_NAME: &str = "vectors.bin";
/// Over 40 million passages.
const MAX_FILE_BYTES: u64 = 16 << 30;

pub fn cache_folder(places: &HostPaths) -> PathBuf {
    Store::Vectors.folder(places)
}

pub fn cache_path(folder: &Path) -> PathBuf {
    folder.join(FILE_NAME)
}

/// Memory holds only where each vector is.
pub struct VectorCache {
    folder: PathBuf,
    path: PathBuf,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    file: Option<CacheFile>,
    news: CacheNews,
}

/// What others have done to the file.
#[derive(Default)]
pub struct CacheNews {
    pub has_changed: bool,
    /// It was deleted or spoiled.
    pub was_lost: bool,
}

impl VectorCache {
    /// A file that cannot be used counts as empty, and is replaced by the first vector that is
    /// added.
    pub fn open(folder: &Path) -> Self {
        let cache = Self {
            folder: folder.to_owned(),
            path: cache_path(folder),
            state: Mutex::default(),
        };
        // Whoever cares for the fault asks again.
        let _ = cache.refresh();
        cache
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Takes in what other processes have written. The error says why the file cannot be used.
    pub fn refresh(&self) -> disk::Result<()> {
        let state = &mut *self.state.lock();
        match (self.open_file(), &state.file) {
            (Ok(None), None) => Ok(()),
            (Ok(Some((_, header, size))), Some(known)) if known.is(&header, size) => Ok(()),
            _ => {
                let _lock = disk::optional(FolderLock::acquire(&self.folder))?;
                self.catch_up(state)
            }
        }
    }

    pub fn has_news(&self) -> bool {
        let news = &self.state.lock().news;
        news.has_changed || news.was_lost
    }

    pub fn take_news(&self) -> CacheNews {
        std::mem::take(&mut self.state.lock().news)
    }

    pub fn has_all(&self, keys: &[Key]) -> bool {
        let state = self.state.lock();
        let file = state.file.as_ref();
        file.is_some_and(|file| keys.iter().all(|key| file.has(key)))
    }

    /// How many vectors have a key that passes `test`.
    pub fn count(&self, test: impl Fn(&Key) -> bool) -> usize {
        let state = self.state.lock();
        let keys = state.file.iter().flat_map(CacheFile::keys);
        keys.filter(|key| test(key)).count()
    }

    /// How many records fail their checksum.
    pub fn damaged(&self) -> usize {
        let state = self.state.lock();
        state.file.as_ref().map_or(0, CacheFile::damaged)
    }

    pub fn get(&self, key: Key) -> Option<Vector> {
        self.state.lock().file.as_mut()?.get(key)
    }

    /// A vector for each passage of `note`. Those that the cache lacks are made and saved. Many
    /// threads may call it at once.
    pub fn vectors_of(&self, note: &Note, model: &Model) -> disk::Result<Box<[Vector]>> {
        let mut vectors = Vec::new();
        for text in embedded_texts(note) {
            let (vector, is_new) = self.find_or_make(&text, model)?;
            if is_new {
                self.add(Key::of(&text), &vector)?;
            }
            vectors.push(vector);
        }
        Ok(vectors.into())
    }

    /// The vector of `text`, and whether it had to be made. Nothing is saved.
    pub fn find_or_make(&self, text: &str, model: &Model) -> disk::Result<(Vector, bool)> {
        match self.get(Key::of(text)) {
            Some(vector) => Ok((vector, false)),
            // Alone, so that no other text can have a part in how its numbers are rounded.
            None => Ok((model.embed(&[text])?.remove(0), true)),
        }
    }

    pub fn add(&self, key: Key, vector: &Vector) -> disk::Result<()> {
        let state = &mut *self.state.lock();
        disk::create_folder(&self.folder, Access::OwnerOnly)?;
        let lock = FolderLock::acquire(&self.folder)?;
        self.catch_up_or_delete(state)?;
        if state.file.is_none() {
            lock.replace(
                FILE_NAME,
                &Header::new(&Model::id()).encode(),
                Access::OwnerOnly,
            )?;
            self.catch_up(state)?;
        }
        self.change(state, &lock, |file, writer| {
            file.append(writer, key, vector)
        })
    }

    /// Takes the unwanted vectors off the disk, with whatever is damaged, and returns how many
    /// went.
    pub fn remove(&self, is_unwanted: impl Fn(&Key) -> bool) -> disk::Result<usize> {
        let state = &mut *self.state.lock();
        let Some(lock) = disk::optional(FolderLock::acquire(&self.folder))? else {
            return Ok(0);
        };
        self.catch_up_or_delete(state)?;
        let removed = self.change(state, &lock, |file, writer| {
            file.remove(writer, is_unwanted)
        });
        if removed.is_err() {
            // Where its records are is no longer known.
            state.file = None;
        }
        removed
    }

    /// A failure is no news. On a full disk, news would have the same vectors begun over and over.
    fn change<T: Default>(
        &self,
        state: &mut State,
        lock: &FolderLock,
        change: impl FnOnce(&mut CacheFile, &mut File) -> io::Result<T>,
    ) -> disk::Result<T> {
        let Some(file) = &mut state.file else {
            return Ok(T::default());
        };
        change(file, &mut lock.open_in_place(FILE_NAME)?).at(&self.path)
    }

    /// A file that cannot be used may still hold the vectors of deleted text.
    fn catch_up_or_delete(&self, state: &mut State) -> disk::Result<()> {
        match self.catch_up(state) {
            Err(error) if error.is_invalid() => disk::remove_file(&self.path),
            result => result,
        }
    }

    /// The caller holds the folder's lock.
    fn catch_up(&self, state: &mut State) -> disk::Result<()> {
        let known = state.file.take();
        let (file, header, size) = match self.open_file() {
            Ok(Some(opened)) => opened,
            unusable => {
                state.news.was_lost |= known.is_some();
                return unusable.map(drop);
            }
        };
        state.news.has_changed |= !known.as_ref().is_some_and(|known| known.is(&header, size));
        let known = known.filter(|known| known.is_start_of(&header, size));
        let mut current = CacheFile::new(file, header, known);
        current.catch_up(size).at(&self.path)?;
        state.file = Some(current);
        Ok(())
    }

    /// The file, its header and its size. `None` if there is no file.
    fn open_file(&self) -> disk::Result<Option<(File, Header, u64)>> {
        let path = &self.path;
        let Some((file, stamp)) = disk::optional(disk::open(path, MAX_FILE_BYTES))? else {
            return Ok(None);
        };
        let mut start = Vec::with_capacity(HEADER_BYTES);
        let mut head = (&file).take(HEADER_BYTES as u64);
        head.read_to_end(&mut start).at(path)?;
        let header = Header::decode(&start).map_err(|why| disk::Error::invalid(path, why))?;
        if header.model != Model::id() {
            return Err(disk::Error::invalid(path, "another model made it"));
        }
        Ok(Some((file, header, stamp.size)))
    }
}

#[cfg(test)]
mod tests;
