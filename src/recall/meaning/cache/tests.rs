//! The cache, with made-up vectors, so that no model is needed.

use std::fs;
use std::ops::Range;

use super::*;
use crate::recall::meaning::cache_format::{RECORD_BYTES, offset};
use crate::recall::meaning::model::folder_for_tests;
use crate::recall::meaning::vector::DIMENSIONS;

fn entry(number: u32) -> (Key, Vector) {
    let float = |at| ((at as u32 * (number + 1)) as f32).sin();
    let floats: [f32; DIMENSIONS] = std::array::from_fn(float);
    (Key::of(&number.to_string()), Vector::from_floats(&floats))
}

fn open(folder: &Path) -> VectorCache {
    VectorCache::open(folder)
}

fn add(cache: &VectorCache, numbers: Range<u32>) {
    for (key, vector) in numbers.map(entry) {
        cache.add(key, &vector).unwrap();
    }
}

/// The numbers whose vectors the cache gives. A wrong vector fails the test.
fn held(cache: &VectorCache) -> Vec<u32> {
    let is_held = |number: &u32| {
        let (key, vector) = entry(*number);
        let found = cache.get(key);
        assert!(found.iter().all(|found| *found == vector), "{number}");
        found.is_some()
    };
    (0..100).filter(is_held).collect()
}

fn remove(cache: &VectorCache, numbers: &[u32]) -> usize {
    let is_unwanted = |key: &Key| numbers.iter().any(|number| entry(*number).0 == *key);
    cache.remove(is_unwanted).unwrap()
}

#[test]
fn vectors_outlive_the_process_and_only_the_owner_may_read_them() {
    let state = tempfile::tempdir().unwrap();
    let folder = state.path().join("vectors");
    let cache = open(&folder);
    assert!(!folder.exists());
    add(&cache, 0..3);
    add(&cache, 2..4);
    assert_eq!(held(&open(&folder)), [0, 1, 2, 3]);
    assert_eq!(fs::metadata(cache.path()).unwrap().len(), offset(4));
    #[cfg(unix)]
    for path in [&folder, cache.path()] {
        use std::os::unix::fs::MetadataExt;
        assert_eq!(fs::metadata(path).unwrap().mode() & 0o077, 0);
    }
}

#[test]
fn a_removed_vector_leaves_the_file_and_only_its_place_is_written() {
    let folder = tempfile::tempdir().unwrap();
    let cache = open(folder.path());
    add(&cache, 0..6);
    let before = fs::read(cache.path()).unwrap();
    assert_eq!(remove(&cache, &[1, 4]), 2);
    let after = fs::read(cache.path()).unwrap();
    let records = |bytes: &[u8]| -> Vec<Vec<u8>> {
        let chunks = bytes[HEADER_BYTES..].chunks(RECORD_BYTES);
        chunks.map(Vec::from).collect()
    };
    let expected = [0, 5, 2, 3].map(|slot| records(&before).remove(slot));
    assert_eq!(records(&after), expected);
    assert_eq!(held(&cache), [0, 2, 3, 5]);
    assert_eq!(remove(&cache, &[1]), 0);
    assert_eq!(fs::read(cache.path()).unwrap(), after);
}

#[test]
fn a_cut_at_any_byte_costs_only_the_vectors_after_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = cache_path(folder.path());
    add(&open(folder.path()), 0..3);
    let whole = fs::read(&path).unwrap();
    for cut in (0..whole.len()).step_by(67) {
        fs::write(&path, &whole[..cut]).unwrap();
        let cache = open(folder.path());
        let left = cut.saturating_sub(HEADER_BYTES) / RECORD_BYTES;
        assert_eq!(held(&cache), [0, 1, 2][..left], "{cut}");
        add(&cache, 0..3);
        assert_eq!(held(&open(folder.path())), [0, 1, 2], "{cut}");
    }
}

#[test]
fn a_damaged_record_is_never_given_and_goes_with_the_next_removal() {
    let folder = tempfile::tempdir().unwrap();
    let running = open(folder.path());
    add(&running, 0..3);
    let mut bytes = fs::read(running.path()).unwrap();
    bytes[offset(1) as usize + 100] ^= 1;
    fs::write(running.path(), bytes).unwrap();
    assert_eq!(held(&running), [0, 2]);
    let cache = open(folder.path());
    assert_eq!((cache.damaged(), held(&cache)), (1, vec![0, 2]));
    assert_eq!(remove(&cache, &[]), 1);
    assert_eq!(open(folder.path()).damaged(), 0);
}

#[test]
fn a_file_of_another_kind_version_or_model_is_named_and_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let path = cache_path(folder.path());
    let other_model = Header::new("another").encode();
    let mut newer = Header::new(&Model::id()).encode();
    newer["clawbrief vectors ".len()] = b'2';
    for (bytes, cause) in [
        (other_model, "another model made it"),
        (newer, "another version of clawbrief"),
        (vec![0xFF; 5000], "does not begin as a cache"),
        (Vec::new(), "does not begin as a cache"),
    ] {
        fs::write(&path, bytes).unwrap();
        let cache = open(folder.path());
        assert!(cache.refresh().unwrap_err().to_string().contains(cause));
        add(&cache, 5..6);
        assert_eq!(held(&open(folder.path())), [5]);
    }
}

#[test]
fn a_file_over_the_limit_is_not_read() {
    let folder = tempfile::tempdir().unwrap();
    let file = File::create(cache_path(folder.path())).unwrap();
    file.set_len(MAX_FILE_BYTES + 1).unwrap();
    let error = open(folder.path()).refresh().unwrap_err();
    assert!(error.to_string().contains("over the limit of 17179869184"));
}

#[test]
fn an_edit_makes_only_the_changed_passage_again() {
    let Some(model) = folder_for_tests() else {
        return;
    };
    let model = Model::load(&model).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let cache = open(folder.path());
    let vectors = |text| cache.vectors_of(&Note::of("a.md", text), &model).unwrap();
    let before = vectors("- The roof leaks\n- Raj mends it");
    let after = vectors("- The roof leaks\n- Ola mends it");
    assert!(before[0] == after[0] && before[1] != after[1]);
    assert_eq!(cache.count(|_| true), 3);
}

#[test]
fn each_user_of_the_file_learns_what_the_other_did() {
    let folder = tempfile::tempdir().unwrap();
    let [one, other] = [open(folder.path()), open(folder.path())];
    add(&one, 0..3);
    add(&other, 3..5);
    one.take_news();
    one.refresh().unwrap();
    assert!(one.take_news().has_changed);
    // This leaves the file as long as it was.
    remove(&other, &[0]);
    add(&other, 5..6);
    one.refresh().unwrap();
    assert_eq!(held(&one), [1, 2, 3, 4, 5]);
    fs::remove_file(one.path()).unwrap();
    one.refresh().unwrap();
    assert!(one.take_news().was_lost && held(&one).is_empty());
}

#[test]
fn writers_at_the_same_time_lose_nothing() {
    let folder = tempfile::tempdir().unwrap();
    std::thread::scope(|scope| {
        for first in [0, 25, 50, 75] {
            let cache = open(folder.path());
            scope.spawn(move || {
                for number in first..first + 25 {
                    add(&cache, number..number + 1);
                    remove(
                        &cache,
                        &Vec::from_iter((number % 5 == 4).then(|| number - 4)),
                    );
                }
            });
        }
    });
    let expected = Vec::from_iter((0..100).filter(|number| number % 5 != 0));
    assert_eq!(held(&open(folder.path())), expected);
}

#[test]
fn a_vector_that_cannot_be_written_is_no_news() {
    let folder = tempfile::tempdir().unwrap();
    let cache = open(folder.path());
    add(&cache, 0..2);
    cache.take_news();
    let (key, vector) = entry(2);
    let mut read_only = File::open(cache.path()).unwrap();
    let lock = FolderLock::acquire(folder.path()).unwrap();
    let failed = cache.change(&mut cache.state.lock(), &lock, |file, _| {
        file.append(&mut read_only, key, &vector)
    });
    drop(lock);
    assert!(failed.is_err());
    add(&cache, 3..4);
    assert!(!cache.has_news());
    assert_eq!(held(&cache), [0, 1, 3]);
}
