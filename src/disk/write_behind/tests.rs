use std::fs;

use super::*;
use crate::disk::record_file::load;

fn empty_store() -> (tempfile::TempDir, PathBuf, WriteBehind<u32>) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("count.json");
    (folder, path, WriteBehind::new(Log::default()))
}

fn count(store: &WriteBehind<u32>, path: &Path) {
    store.update(path, |old| Some(old.unwrap_or(&0) + 1));
}

#[test]
fn no_change_is_lost_while_the_writer_runs() {
    let (_folder, path, store) = empty_store();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..2_000).for_each(|_| count(&store, &path)));
        }
    });
    store.flush();
    assert_eq!(load(&path).unwrap(), Some(8_000));
}

#[test]
fn what_another_process_removed_stays_removed() {
    let (folder, path, store) = empty_store();
    count(&store, &path);
    store.flush();
    let lock = FolderLock::acquire(folder.path()).unwrap();
    count(&store, &path);
    assert_eq!(store.get(&path).unwrap().as_deref(), Some(&2));
    fs::remove_file(&path).unwrap();
    drop(lock);
    store.flush();
    assert!(store.get(&path).unwrap().is_none() && !path.exists());
}

#[test]
fn failed_writes_outlast_a_crowded_cache_and_one_that_never_succeeds() {
    let (folder, _, store) = empty_store();
    let [never, later] = ["never", "later"].map(|name| folder.path().join(name));
    for blocked in [&never, &later] {
        fs::write(blocked, "a file in the folder's place").unwrap();
        for _ in 0..3 {
            count(&store, &blocked.join("count.json"));
            store.flush();
        }
    }
    assert_eq!(store.shared.cache.lock().failed.len(), 2);
    (0..2 * MAX_CACHED).for_each(|number| drop(store.get(&folder.path().join(number.to_string()))));
    fs::remove_file(&later).unwrap();
    // A slow machine may reach only one of them in a flush.
    (0..2).for_each(|_| store.flush());
    assert_eq!(load(&later.join("count.json")).unwrap(), Some(3));
    assert!(!store.is_saved() && store.is_unsaved(&never.join("count.json")));
}

#[test]
fn a_damaged_file_or_a_later_format_is_set_aside() {
    let (_folder, path, store) = empty_store();
    for (number, text) in [
        (1, "{\"version\":1,\"rec"),
        (2, "{\"version\":2,\"record\":7}"),
    ] {
        fs::write(&path, text).unwrap();
        count(&store, &path);
        store.flush();
        assert_eq!(load(&path).unwrap(), Some(1));
        assert_eq!(
            fs::read_to_string(path.with_extension(format!("{number}.damaged"))).unwrap(),
            text
        );
    }
}

/// A store that has yet to read its one file, which holds 1.
fn unread_store() -> (tempfile::TempDir, PathBuf, WriteBehind<u32>) {
    let (folder, path, earlier) = empty_store();
    count(&earlier, &path);
    earlier.flush();
    (folder, path, WriteBehind::new(Log::default()))
}

#[test]
fn edits_on_the_event_loop_wait_in_order_for_the_file_to_be_read() {
    let (_folder, path, store) = unread_store();
    let writer_held_back = store.shared.writing.lock();
    event_loop::attempt(|| {
        count(&store, &path);
        store.update(&path, |old| Some(old? * 10));
        assert_eq!(store.get(&path), Err(WouldBlock));
    });
    assert_eq!(store.get(&path), Ok(Some(Arc::new(20))));
    assert_eq!(
        event_loop::attempt(|| store.get(&path)),
        Ok(Some(Arc::new(20)))
    );
    drop(writer_held_back);
    store.flush();
    assert_eq!(load(&path).unwrap(), Some(20));
}

#[test]
fn a_flush_saves_an_edit_of_an_unread_file_unless_that_was_removed_meanwhile() {
    for (is_removed, expected) in [(false, Some(2)), (true, None)] {
        let (folder, path, store) = unread_store();
        let lock = FolderLock::acquire(folder.path()).unwrap();
        event_loop::attempt(|| count(&store, &path));
        if is_removed {
            fs::remove_file(&path).unwrap();
        }
        drop(lock);
        store.flush();
        assert_eq!(load(&path).unwrap(), expected);
    }
}

#[test]
fn a_writer_that_wakes_after_a_flush_writes_nothing() {
    let (folder, _, store) = empty_store();
    let blocked = folder.path().join("recaps");
    fs::write(&blocked, "a file in the folder's place").unwrap();
    count(&store, &blocked.join("count.json"));
    store.flush();
    fs::remove_file(&blocked).unwrap();

    store.wake_writer();
    let shared = Arc::downgrade(&store.shared);
    drop(store);
    // The writer lets go of its share once it has dealt with every wake.
    while shared.strong_count() > 0 {
        std::thread::yield_now();
    }
    assert!(!blocked.exists());
}
