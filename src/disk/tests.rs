//! What may run on the event loop, and what refuses to.

use std::fs;
use std::sync::Arc;
use std::time::Duration;

use super::*;
use crate::util::event_loop::{WouldBlock, attempt, try_attempt};
use crate::util::log::Log;

#[test]
fn whatever_blocks_refuses_the_event_loop_and_changes_nothing() {
    let root = tempfile::tempdir().unwrap();
    let [folder, other] = ["locked", "other"].map(|name| root.path().join(name));
    let path = folder.join("ann.md");
    fs::create_dir(&folder).unwrap();
    fs::write(&path, "old").unwrap();
    let file = fs::File::open(&path).unwrap();
    let lock = FolderLock::acquire(&folder).unwrap();
    let rewrite = |_: &str| Ok::<_, String>(Some("new".to_owned()));
    let cases: [(&str, &dyn Fn()); 16] = [
        ("open", &|| _ = open(&path, 9)),
        ("open", &|| _ = read(&path, 9)),
        ("open", &|| _ = lock.edit(&path, 9, |_| true, rewrite)),
        ("list", &|| _ = files_in(&folder, "md")),
        ("lock", &|| _ = FolderLock::acquire(root.path())),
        ("lock", &|| _ = edit(&path, 9, rewrite)),
        ("write", &|| _ = lock.replace("ann.md", b"", Access::Usual)),
        ("write", &|| _ = lock.create("bo.md", b"", Access::Usual)),
        ("flush", &|| _ = lock.flush()),
        ("flush", &|| _ = sync(&file)),
        ("create", &|| _ = create_folder(&other, Access::Usual)),
        ("rename", &|| _ = rename(&path, &other)),
        ("remove", &|| _ = remove_file(&path)),
        ("watch", &|| _ = Watch::new(&folder, false, None)),
        ("sleep", &|| blocking::sleep(Duration::ZERO)),
        ("wait", &|| WriteBehind::<u32>::new(Log::default()).flush()),
    ];
    for (verb, work) in cases {
        let refusal = try_attempt(work).expect_err(verb).to_string();
        assert!(
            refusal.starts_with(&format!("tried to {verb}")),
            "{refusal}"
        );
    }
    assert_eq!(files_in(&folder, "md"), [path.as_path()]);
    assert_eq!(read(&path, 9).unwrap().text, "old");
    assert!(!other.exists());
}

/// Writes a file, and waits until its stamp will show the next change.
fn write_settled(path: &std::path::Path, text: &str) {
    fs::write(path, text).unwrap();
    while !Stamp::of(path).unwrap().is_settled() {
        std::thread::sleep(Duration::from_millis(5));
    }
}

#[test]
fn a_cached_file_answers_the_event_loop_only_from_memory() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    let mut cached = CachedFile::new(path.clone(), 9);
    let mut text = || cached.get(|file| file.unwrap().text).cloned();
    for content in ["a", "b"] {
        write_settled(&path, content);
        assert_eq!(attempt(&mut text), Err(WouldBlock));
        assert_eq!(text().as_deref(), Ok(content));
        assert_eq!(attempt(&mut text).as_deref(), Ok(content));
    }
}

#[test]
fn a_watched_folder_keeps_a_change_for_a_worker() {
    let root = tempfile::tempdir().unwrap();
    let (wake, woken) = std::sync::mpsc::channel();
    let mut folder = WatchedFolder::new(Rules {
        root: root.path().to_owned(),
        boundary: root.path().to_owned(),
        recursive: false,
        wanted: Arc::new(|_, _| true),
        max_bytes: 9,
        watch: true,
        wake: Some(Arc::new(move || _ = wake.send(()))),
        recheck: Duration::MAX,
        threads: 1,
    });
    let mut suspects = || folder.suspects().map(|suspects| suspects.len());
    assert_eq!(attempt(&mut suspects), Err(WouldBlock));
    assert_eq!(suspects(), Ok(0));
    fs::write(root.path().join("ann.md"), "").unwrap();
    woken.recv_timeout(Duration::from_secs(10)).unwrap();
    assert_eq!(attempt(&mut suspects), Err(WouldBlock));
    assert_eq!(suspects(), Ok(1));
}
