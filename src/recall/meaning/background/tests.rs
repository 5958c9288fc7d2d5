//! The background thread with the real model, on real folders.

use std::fs;
use std::time::Duration;

use serde_json::json;
use tempfile::TempDir;

use super::*;
use crate::host::Config;
use crate::identity::Identity;
use crate::recall::index::budget::Budget;
use crate::recall::meaning::cache::VectorCache;
use crate::recall::meaning::embedded_text::{Key, keys};
use crate::recall::meaning::model::{FILE_NAME, folder_for_tests};
use crate::recall::meaning::vector::DIMENSIONS;
use crate::recall::notes::note::Note;
use crate::recall::notes::reading::NoteReader;
use crate::recall::vault_index::VaultIndex;
use crate::recall::{NoteFolders, Shares};

const PATIENCE: Duration = Duration::from_secs(30);
const BOAT: &str = "The kayak is in the shed.";
const ROOF: &str = "Raj mends the roof.";

/// A state folder with notes in it.
struct Home {
    folder: TempDir,
    places: HostPaths,
    model_file: PathBuf,
    log: Log,
}

struct Gateway {
    background: Background,
    index: VaultIndex,
}

impl Home {
    fn new(notes: &[(&str, &str)]) -> Option<Self> {
        let model = folder_for_tests()?;
        let folder = TempDir::new().unwrap();
        let home = folder.path().to_str().unwrap();
        let mut places = HostPaths::from_env(|name| (name == "HOME").then(|| home.into()));
        places.model = model;
        let home = Self {
            model_file: places.model.join(FILE_NAME),
            folder,
            places,
            log: Log::default(),
        };
        fs::create_dir(home.at("")).unwrap();
        notes.iter().for_each(|(name, text)| home.write(name, text));
        Some(home)
    }

    fn at(&self, name: &str) -> PathBuf {
        self.folder.path().join("notes").join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.at(name), text).unwrap();
    }

    fn start(&self) -> Gateway {
        let mut folders = NoteFolders {
            workspace: self.folder.path().to_owned(),
            roots: Vec::new(),
            profiles: Vec::new(),
            shares: Shares::default(),
        };
        folders.add(&self.at(""));
        let reader = Arc::new(NoteReader {
            folders,
            config: Config::new(json!({}), self.places.clone()),
            log: self.log.clone(),
        });
        let index = VaultIndex::open(reader, &Budget::default(), 1 << 30);
        let background = Background::new(&self.log);
        background.follow(index.source());
        background.start(&self.places);
        Gateway { background, index }
    }

    fn cache(&self) -> VectorCache {
        VectorCache::open(&cache_folder(&self.places))
    }

    /// Waits until the cache holds the vectors of these notes, and no other.
    fn until_cached(&self, notes: &[(&str, &str)]) {
        let keys = notes.iter().flat_map(|(name, text)| keys_of(name, text));
        let keys = Vec::from_iter(keys);
        until(|| {
            let cache = self.cache();
            cache.count(|_| true) == keys.len() && (keys.is_empty() || cache.has_all(&keys))
        });
    }

    fn logged(&self) -> Vec<String> {
        Vec::from_iter(self.log.take().into_iter().map(|entry| entry.text))
    }
}

impl Gateway {
    /// The vectors of the reader's notes.
    fn vectors(&self, reader: Reader) -> Vec<Vector> {
        let source = self.index.source();
        let index = source.shared.index.read();
        let view = index.view(reader);
        let notes = view.notes().filter_map(|(_, note)| note.vectors.clone());
        notes.flatten().collect()
    }

    fn meaning(&self, reader: Reader) -> Option<Vector> {
        let deadline = Instant::now() + PATIENCE;
        let source = self.index.source();
        self.background
            .meaning_of("Where is my canoe?", &source, reader, deadline)
    }
}

fn keys_of(name: &str, text: &str) -> Vec<Key> {
    keys(&Note::of(name, text))
}

#[track_caller]
fn until(is_done: impl Fn() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !is_done() {
        assert!(Instant::now() < deadline, "it did not happen in time");
        std::thread::sleep(Duration::from_millis(5));
    }
}

#[test]
fn the_newest_notes_get_their_vectors_first() {
    let days = ["2024-01-01.md", "2026-01-01.md", "2025-01-01.md"];
    let notes = days.map(|name| (name, name));
    let Some(home) = Home::new(&notes) else {
        return;
    };
    let _gateway = home.start();
    home.until_cached(&notes);
    let bytes = fs::read(home.cache().path()).unwrap();
    let place = |name| memchr::memmem::find(&bytes, &keys_of(name, name)[0].0).unwrap();
    assert!(place(days[1]) < place(days[2]) && place(days[2]) < place(days[0]));
}

#[test]
fn the_cache_follows_edits_and_deletions_also_those_made_while_nothing_ran() {
    let notes = [("a.md", BOAT), ("b.md", ROOF), ("c.md", "Bins go out.")];
    let Some(home) = Home::new(&notes) else {
        return;
    };
    let gateway = home.start();
    home.until_cached(&notes);
    home.write("a.md", "The kayak is sold.");
    fs::remove_file(home.at("c.md")).unwrap();
    home.until_cached(&[("a.md", "The kayak is sold."), ("b.md", ROOF)]);
    assert_eq!(gateway.vectors(Reader::Operator).len(), 2);

    gateway.background.pause().unwrap();
    drop(gateway);
    fs::remove_file(home.at("a.md")).unwrap();
    let _gateway = home.start();
    home.until_cached(&[("b.md", ROOF)]);
    assert_eq!(home.logged(), [""; 0]);
}

#[test]
fn deleted_text_leaves_the_cache_without_a_model() {
    let Some(mut home) = Home::new(&[("a.md", BOAT)]) else {
        return;
    };
    let vector = Vector::from_floats(&[1.0; DIMENSIONS]);
    for key in [keys_of("a.md", BOAT)[0], Key::of("deleted")] {
        home.cache().add(key, &vector).unwrap();
    }
    home.places.model = home.at("nowhere");
    let gateway = home.start();
    home.until_cached(&[("a.md", BOAT)]);
    assert!(gateway.vectors(Reader::Operator).is_empty() && home.logged().is_empty());
}

#[test]
fn a_cached_vector_is_taken_and_not_made_again() {
    let Some(home) = Home::new(&[("a.md", BOAT)]) else {
        return;
    };
    let planted = Vector::from_floats(&[1.0; DIMENSIONS]);
    home.cache()
        .add(keys_of("a.md", BOAT)[0], &planted)
        .unwrap();
    let gateway = home.start();
    until(|| !gateway.vectors(Reader::Operator).is_empty());
    assert_eq!(gateway.vectors(Reader::Operator), [planted]);
}

#[test]
fn what_another_process_made_for_a_folder_not_yet_open_is_kept() {
    let Some(home) = Home::new(&[("a.md", BOAT), ("b.md", ROOF)]) else {
        return;
    };
    let _gateway = home.start();
    home.until_cached(&[("a.md", BOAT), ("b.md", ROOF)]);
    let vector = Vector::from_floats(&[1.0; DIMENSIONS]);
    home.cache()
        .add(keys_of("c.md", "New.")[0], &vector)
        .unwrap();
    fs::remove_file(home.at("b.md")).unwrap();
    home.until_cached(&[("a.md", BOAT), ("c.md", "New.")]);
}

#[test]
fn hidden_text_does_not_move_the_vectors_of_another_reader() {
    let vectors_with = |secret: &str| {
        let text = format!(
            "---\naudience: all\n---\n# Party <!-- {secret} -->\n## Food %%{secret}%%\nCake.\n\
             ## Private\n### {secret}\n{secret}\n## Music\nJazz. <!-- {secret} -->"
        );
        let titled = format!("---\naudience: all\n---\n<!--\n# {secret}\n-->\nBring a hat.");
        let guest = [Identity::person("telegram", "1").unwrap()];
        let mut seen = (Vec::new(), Vec::new());
        for text in [text, titled] {
            let home = Home::new(&[("a.md", &text)])?;
            let gateway = home.start();
            let readers = [Reader::Person(&guest), Reader::Operator];
            until(|| readers.iter().all(|it| !gateway.vectors(*it).is_empty()));
            seen.0.extend(gateway.vectors(readers[0]));
            seen.1.extend(gateway.vectors(readers[1]));
        }
        Some(seen)
    };
    let Some((one, other)) = vectors_with("A diamond ring").zip(vectors_with("Divorce")) else {
        return;
    };
    assert!(one.0 == other.0 && one.1 != other.1);
}

#[test]
fn a_message_gets_a_vector_only_if_its_reader_has_a_note_with_one() {
    let Some(home) = Home::new(&[("a.md", BOAT)]) else {
        return;
    };
    let gateway = home.start();
    until(|| gateway.meaning(Reader::Operator).is_some());
    let meaning = gateway.meaning(Reader::Operator).unwrap();
    assert!(meaning.similarity(&gateway.vectors(Reader::Operator)[0]) > 0.3);
    assert_eq!(gateway.meaning(Reader::Room(&[])), None);
}

#[test]
fn a_model_that_is_installed_damaged_and_replaced_is_followed() {
    let Some(mut home) = Home::new(&[("a.md", BOAT)]) else {
        return;
    };
    home.places.model = home.folder.path().to_owned();
    let file = home.places.model.join(FILE_NAME);
    let install = || {
        let unfinished = file.with_extension("part");
        fs::copy(&home.model_file, &unfinished).unwrap();
        fs::rename(unfinished, &file).unwrap();
    };
    let gateway = home.start();
    until(|| gateway.index.source().shared.looks().is_some());
    assert_eq!(gateway.meaning(Reader::Operator), None);
    install();
    until(|| gateway.meaning(Reader::Operator).is_some());

    let damaged = fs::OpenOptions::new().write(true).open(&file).unwrap();
    damaged.set_len(1000).unwrap();
    until(|| gateway.meaning(Reader::Operator).is_none());
    drop(damaged);
    install();
    until(|| gateway.meaning(Reader::Operator).is_some());
    let [line] = home.logged().try_into().unwrap();
    assert!(line.contains(FILE_NAME) && line.contains("words alone"));
}

#[test]
fn a_cache_that_is_spoiled_meanwhile_is_rebuilt_for_one_log_line() {
    let Some(home) = Home::new(&[("a.md", BOAT)]) else {
        return;
    };
    let gateway = home.start();
    home.until_cached(&[("a.md", BOAT)]);
    fs::write(home.cache().path(), "rubbish").unwrap();
    assert!(gateway.meaning(Reader::Operator).is_some());
    home.until_cached(&[("a.md", BOAT)]);
    assert_eq!(home.logged().len(), 1);
}

#[test]
fn a_cache_that_cannot_be_written_costs_no_meaning() {
    let Some(home) = Home::new(&[("a.md", BOAT), ("b.md", ROOF)]) else {
        return;
    };
    fs::create_dir_all(home.cache().path()).unwrap();
    let gateway = home.start();
    until(|| gateway.vectors(Reader::Operator).len() == 2);
    assert_eq!(home.logged().len(), 1);
}

#[test]
fn nothing_is_written_during_a_pause() {
    let signals = Signals::default();
    std::thread::scope(|scope| {
        let (began, has_begun) = std::sync::mpsc::channel();
        let (may_end, end) = std::sync::mpsc::channel();
        let signals = &signals;
        scope.spawn(move || signals.write(|| began.send(()).map(|()| end.recv())));
        has_begun.recv().unwrap();
        let pause = || signals.pause();
        assert_eq!(crate::util::event_loop::attempt(pause), Err(WouldBlock));
        may_end.send(()).unwrap();
        assert_eq!(pause(), Ok(()));
    });
    signals.resume();
    assert_eq!(signals.write(|| ()), Some(()));
    signals.pause().unwrap();
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| signals.write(|| ()));
        signals.end();
        assert_eq!(writer.join().unwrap(), None);
    });
}

#[test]
fn the_model_is_freed_with_the_last_index() {
    let Some(home) = Home::new(&[("a.md", BOAT)]) else {
        return;
    };
    let Gateway { background, index } = home.start();
    home.until_cached(&[("a.md", BOAT)]);
    drop(index);
    until(|| background.models.find(&home.places.model).is_none());
}
