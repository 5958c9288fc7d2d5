use std::fs;
use std::path::PathBuf;

use serde_json::json;
use tempfile::TempDir;

use super::*;
use crate::host::Config;
use crate::identity::Identity;
use crate::recall::{NoteFolders, Shares, notes_mentioning};
use crate::util::log::Log;

const PATIENCE: Duration = Duration::from_secs(20);
const AMPLE: usize = 1 << 30;
/// Room for a few short notes.
const TIGHT: usize = 12_000;
const KAYAK: &str = "The kayak is in the shed.";

fn vault(notes: &[(&str, &str)]) -> TempDir {
    let vault = TempDir::new().unwrap();
    notes
        .iter()
        .for_each(|(name, text)| write(vault.path(), name, text));
    vault
}

fn write(vault: &Path, name: &str, text: impl AsRef<[u8]>) {
    fs::create_dir_all(vault.join(name).parent().unwrap()).unwrap();
    fs::write(vault.join(name), text).unwrap();
}

fn folders(vault: &Path, profiles: &[PathBuf]) -> NoteFolders {
    let mut folders = NoteFolders {
        workspace: vault.to_owned(),
        roots: Vec::new(),
        profiles: profiles.to_vec(),
        shares: Shares::default(),
    };
    folders.add(vault);
    folders
}

fn reader(vault: &Path, profiles: &[PathBuf]) -> Arc<NoteReader> {
    Arc::new(NoteReader {
        folders: folders(vault, profiles),
        config: Config::of(json!({})),
        log: Log::default(),
    })
}

fn open(vault: &Path) -> VaultIndex {
    let profiles = [vault.join("contacts"), vault.join("new-contact.md")];
    let recall = VaultIndex::open(reader(vault, &profiles), &Budget::default(), AMPLE);
    recall.notes(PATIENCE).unwrap();
    recall
}

fn ask(recall: &VaultIndex, reader: Reader, wait: Duration) -> Vec<Memory> {
    match recall.search(
        "Where is the kayak?",
        reader,
        Limits {
            results: 20,
            snippet_chars: 220,
        },
        &Clock::system(),
        wait,
        |_| None,
    ) {
        SearchOutcome::Found(memories) => memories,
        SearchOutcome::NotReady => Vec::new(),
    }
}

fn paths(recall: &VaultIndex) -> Vec<String> {
    let mut paths: Vec<_> = ask(recall, Reader::Operator, PATIENCE)
        .into_iter()
        .map(|memory| recall.reader.folders.for_agent(Path::new(&memory.path)))
        .collect();
    paths.sort();
    paths
}

fn logged(recall: &VaultIndex) -> String {
    recall
        .reader
        .log
        .take()
        .into_iter()
        .map(|entry| entry.text + "\n")
        .collect()
}

#[track_caller]
fn eventually(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE);
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn only_notes_are_recalled() {
    let skipped = [
        ".trash/a.md",
        "x/._a.md",
        "x/node_modules/a.md",
        "ledger/archive/a.md",
        "Templates/a.md",
        "contacts/a.md",
        "contacts/old/a.md",
        "new-contact.md",
        "x/_EXAMPLE-contact.md",
        "a.txt",
    ];
    let notes = [
        "A.MD",
        "archive/a.md",
        "contacts-howto/a.md",
        "x/README.md",
        "x/y/z/a.md",
    ];
    let vault = vault(
        &[skipped.as_slice(), &notes]
            .concat()
            .into_iter()
            .map(|name| (name, KAYAK))
            .collect::<Vec<_>>(),
    );
    write(
        vault.path(),
        "README.md",
        format!("An elephant never forgets. {KAYAK}"),
    );
    write(
        vault.path(),
        "inbox/welcome.md",
        format!("Your vault is ready. {KAYAK}"),
    );
    assert_eq!(paths(&open(vault.path())), notes);
}

#[test]
fn profiles_in_the_vaults_own_folder_do_not_hide_its_subfolders() {
    let vault = vault(&[("ann.md", KAYAK), ("notes/a.md", KAYAK)]);
    assert_eq!(
        paths(&VaultIndex::open(
            reader(vault.path(), &[vault.path().to_owned()]),
            &Budget::default(),
            AMPLE
        )),
        ["notes/a.md"]
    );
}

#[test]
fn follows_new_edited_moved_and_deleted_notes() {
    let vault = vault(&[("a.md", "Nothing yet.")]);
    let root = vault.path();
    let recall = open(vault.path());
    write(root, "a.md", KAYAK);
    write(root, "new/deep/b.md", KAYAK);
    eventually(|| paths(&recall) == ["a.md", "new/deep/b.md"]);
    fs::rename(root.join("new"), root.join("moved")).unwrap();
    fs::remove_file(root.join("a.md")).unwrap();
    eventually(|| paths(&recall) == ["moved/deep/b.md"]);
    write(root, "moved/deep/c.md", KAYAK);
    eventually(|| recall.notes(PATIENCE) == Some(2));
}

#[test]
fn a_note_just_narrowed_changed_or_deleted_is_never_quoted_as_it_was() {
    let ann = [Identity::person("telegram", "1").unwrap()];
    let vault = vault(&[]);
    let root = vault.path();
    let recall = open(vault.path());
    let share = |id: u8, text: &str| {
        write(
            root,
            "a.md",
            format!("---\naudience: telegram:{id}\n---\n{text}"),
        )
    };
    let changes: [&dyn Fn(); 3] = [
        &|| share(2, KAYAK),
        &|| share(1, "The canoe is in the shed."),
        &|| fs::remove_file(root.join("a.md")).unwrap(),
    ];
    for wait in [Duration::ZERO, PATIENCE] {
        for change in changes {
            share(1, KAYAK);
            eventually(|| !ask(&recall, Reader::Person(&ann), PATIENCE).is_empty());
            change();
            assert_eq!(ask(&recall, Reader::Person(&ann), wait), []);
        }
    }
}

#[test]
fn a_search_waits_for_the_new_text_of_a_note_just_edited() {
    let vault = vault(&[("a.md", KAYAK)]);
    let recall = open(vault.path());
    write(vault.path(), "a.md", "The kayak is in the barn.");
    assert_eq!(
        ask(&recall, Reader::Operator, PATIENCE)[0].passage,
        "The kayak is in the barn."
    );
}

#[test]
fn survives_a_vault_that_is_missing_deleted_or_made_again() {
    let parent = vault(&[]);
    let root = parent.path().join("vault");
    let recall = open(&root);
    for (name, pause) in [("a.md", 0), ("b.md", 200), ("c.md", 0)] {
        write(&root, name, KAYAK);
        eventually(|| paths(&recall) == [name]);
        fs::remove_dir_all(&root).unwrap();
        std::thread::sleep(Duration::from_millis(pause));
    }
    assert_eq!(paths(&recall), [""; 0]);
}

#[test]
fn a_bad_file_costs_only_itself_and_is_named() {
    let vault = vault(&[
        ("good.md", KAYAK),
        ("damaged.md", &format!("---\naudience: [all\n---\n{KAYAK}")),
    ]);
    let root = vault.path();
    write(root, "huge.md", "kayak ".repeat(400_000));
    write(root, "binary.md", b"kayak\0");
    write(
        root,
        "utf16.md",
        format!("\u{FEFF}{KAYAK}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    let recall = open(root);
    assert_eq!(paths(&recall), ["damaged.md", "good.md", "utf16.md"]);
    assert_eq!(ask(&recall, Reader::Room(&[]), PATIENCE), []);
    let log = logged(&recall);
    for expected in [
        "huge.md: it has 2400000 bytes, over the limit",
        "binary.md: it holds NUL",
        "damaged.md:2: audience:",
    ] {
        assert!(log.contains(expected), "{log}");
    }
}

/// Written newest first, so that the files' own times say the opposite.
fn twenty_days() -> TempDir {
    let vault = vault(&[]);
    (1..=20)
        .rev()
        .for_each(|n| write(vault.path(), &day(n), KAYAK));
    vault
}

fn day(n: usize) -> String {
    format!("2020-01-{n:02}.md")
}

/// How many notes are held, which must be the newest up to `last`.
fn newest_held(recall: &VaultIndex, last: usize) -> Option<usize> {
    let held = recall.notes(PATIENCE)?;
    let index = recall.shared.index.read();
    let root = &recall.reader.folders.roots[0].real;
    let is_held = |n| index.has(&root.join(day(n)).to_string_lossy());
    (1..=last).rev().take(held).all(is_held).then_some(held)
}

#[test]
fn past_the_budget_the_oldest_notes_are_left_out_until_there_is_room_again() {
    let vault = twenty_days();
    let recall = VaultIndex::open(reader(vault.path(), &[]), &Budget::default(), TIGHT);
    let held = newest_held(&recall, 20).unwrap();
    assert!((2..10).contains(&held), "{held}");
    assert_eq!(recall.note_counts(PATIENCE).unwrap().left_out, 20 - held);
    assert_eq!(logged(&recall).matches("oldest are not").count(), 1);

    (21..=25).for_each(|n| write(vault.path(), &day(n), KAYAK));
    eventually(|| newest_held(&recall, 25).is_some_and(|now| (2..=held).contains(&now)));
    (4..=25).for_each(|n| fs::remove_file(vault.path().join(day(n))).unwrap());
    eventually(|| newest_held(&recall, 3) == Some(3));
    eventually(|| recall.note_counts(PATIENCE).unwrap().left_out == 0);
}

#[test]
fn a_note_without_a_date_in_its_name_is_as_old_as_its_last_change() {
    let vault = twenty_days();
    write(vault.path(), "old.md", KAYAK);
    write(vault.path(), "new.md", KAYAK);
    let old = fs::File::options()
        .write(true)
        .open(vault.path().join("old.md"));
    old.unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    let recall = VaultIndex::open(reader(vault.path(), &[]), &Budget::default(), TIGHT);
    recall.notes(PATIENCE).unwrap();
    let root = &recall.reader.folders.roots[0].real;
    let is_held = |name| {
        recall
            .shared
            .index
            .read()
            .has(&root.join(name).to_string_lossy())
    };
    assert_eq!(["old.md", "new.md"].map(is_held), [false, true]);
}

#[test]
fn passages_and_different_words_count_against_the_budget() {
    let left_out = |word: &dyn Fn(usize) -> String| {
        let vault = vault(&[]);
        for n in 1..=10 {
            let text: String = (n * 30..n * 30 + 30).map(word).collect();
            write(vault.path(), &day(n), text);
        }
        let recall = VaultIndex::open(reader(vault.path(), &[]), &Budget::default(), 50_000);
        recall.note_counts(PATIENCE).unwrap().left_out
    };
    assert_eq!(left_out(&|_| "kayak ".into()), 0);
    assert!(left_out(&|n| format!("k{n}x k{n}y k{n}z ")) > 0);
    assert!(left_out(&|_| "# kayak\n\n".into()) > 0);
}

#[test]
fn one_huge_note_does_not_push_out_the_others() {
    let vault = vault(&[(&day(1), KAYAK), (&day(2), &"kayak ".repeat(TIGHT))]);
    let recall = VaultIndex::open(reader(vault.path(), &[]), &Budget::default(), TIGHT);
    assert_eq!(paths(&recall), [day(1)]);
    assert!(logged(&recall).contains("02.md: it alone needs"));
}

#[test]
fn indexes_share_one_budget() {
    let vaults = [twenty_days(), twenty_days()];
    let budget = Budget::default();
    let open = |vault: &TempDir| VaultIndex::open(reader(vault.path(), &[]), &budget, 2 * TIGHT);
    let first = open(&vaults[0]);
    let alone = newest_held(&first, 20).unwrap();
    let second = open(&vaults[1]);
    eventually(|| {
        let held = newest_held(&first, 20).zip(newest_held(&second, 20));
        held.is_some_and(|(one, other)| one > 0 && other > 0 && one + other <= alone)
    });
}

#[cfg(unix)]
#[test]
fn links_reach_neither_profiles_nor_the_outside_and_a_fifo_blocks_nothing() {
    let outside = vault(&[("a.md", KAYAK)]);
    let vault = vault(&[
        ("a.md", KAYAK),
        (".hidden/b.md", KAYAK),
        ("contacts/ann.md", KAYAK),
        ("people/bob.md", KAYAK),
    ]);
    let root = vault.path();
    for (link, target) in [
        ("out.md", outside.path().join("a.md")),
        ("out", outside.path().to_owned()),
        ("loop", root.to_owned()),
        ("self.md", root.join("self.md")),
        ("twin.md", root.join("a.md")),
        ("b.md", root.join(".hidden/b.md")),
        ("ann.md", root.join("contacts/ann.md")),
    ] {
        std::os::unix::fs::symlink(target, root.join(link)).unwrap();
    }
    assert!(
        std::process::Command::new("mkfifo")
            .arg(root.join("fifo.md"))
            .status()
            .unwrap()
            .success()
    );
    let recall = open(root);
    assert_eq!(paths(&recall), ["a.md", "b.md", "people/bob.md"]);
    std::os::unix::fs::symlink("../people/bob.md", root.join("contacts/bob.md")).unwrap();
    assert_eq!(paths(&recall), ["a.md", "b.md"]);
}

#[test]
fn a_search_gives_up_on_an_index_that_is_not_ready() {
    let profiles = Mutex::new(ProfileFiles::new(Vec::new()));
    let unbuilt = VaultIndex {
        reader: reader(Path::new("none"), &[]),
        profiles,
        shared: Arc::default(),
    };
    let limits = Limits {
        results: 4,
        snippet_chars: 220,
    };
    assert_eq!(
        unbuilt.search(
            "kayak",
            Reader::Operator,
            limits,
            &Clock::system(),
            Duration::from_millis(5),
            |_| None
        ),
        SearchOutcome::NotReady
    );
}

#[test]
fn dropping_it_ends_its_thread_and_its_watch() {
    let vault = vault(&[("a.md", KAYAK)]);
    let recall = open(vault.path());
    // The thread holds one handle, and the watch another.
    let shared = Arc::downgrade(&recall.shared);
    std::thread::spawn(move || drop(recall)).join().unwrap();
    eventually(|| shared.strong_count() == 0);
}

#[test]
fn lists_the_notes_that_mention_an_id() {
    let vault = vault(&[
        ("a.md", "---\naudience: Telegram:1001\n---\n"),
        ("b.md", "Call +12025550101."),
        ("telegram-1001.md", ""),
        ("c.md", "telegram:10011 paid 1001"),
        ("contacts/ann.md", "telegram:1001"),
    ]);
    let ids = [
        Identity::person("telegram", "1001").unwrap(),
        Identity::person("sms", "+12025550101").unwrap(),
    ];
    let mentions = notes_mentioning(
        &folders(vault.path(), &[vault.path().join("contacts")]),
        &ids,
    );
    assert_eq!(
        mentions.notes,
        ["a.md", "b.md", "telegram-1001.md"].map(|name| vault.path().join(name))
    );
}
