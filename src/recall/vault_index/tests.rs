use std::fs;

use serde_json::json;
use tempfile::TempDir;

use super::*;
use crate::identity::Identity;
use crate::recall::notes_mentioning;

const PATIENCE: Duration = Duration::from_secs(20);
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

fn open(vault: &Path) -> VaultIndex {
    let recall = VaultIndex::open(
        vault,
        &[vault.join("contacts"), vault.join("new-contact.md")],
        &Config::of(json!({})),
        Log::default(),
    );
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
    ) {
        SearchOutcome::Found(memories) => memories,
        SearchOutcome::NotReady => Vec::new(),
    }
}

fn paths(recall: &VaultIndex) -> Vec<String> {
    let mut paths: Vec<_> = ask(recall, Reader::Operator, PATIENCE)
        .into_iter()
        .map(|memory| memory.path)
        .collect();
    paths.sort();
    paths
}

fn logged(recall: &VaultIndex) -> String {
    recall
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
            vault.path(),
            &[vault.path().to_owned()],
            &Config::of(json!({})),
            Log::default()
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

#[test]
fn a_vault_past_its_limit_is_indexed_in_part_and_says_so() {
    let vault = vault(&[("a.md", KAYAK), ("b.md", KAYAK), ("c.md", KAYAK)]);
    for capacity in [
        Capacity {
            notes: 2,
            bytes: 1000,
        },
        Capacity {
            notes: 9,
            bytes: 60,
        },
    ] {
        let recall = VaultIndex::with_capacity(
            vault.path(),
            &[],
            &Config::of(json!({})),
            capacity,
            Log::default(),
        );
        assert_eq!(paths(&recall), ["a.md", "b.md"]);
        assert_eq!(logged(&recall).matches("over the limit").count(), 1);
    }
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
        config: Arc::new(Config::of(json!({}))),
        vault: PathBuf::new(),
        profiles,
        shared: Arc::default(),
        log: Log::default(),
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
            Duration::from_millis(5)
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
    let mentions = notes_mentioning(vault.path(), &[vault.path().join("contacts")], &ids);
    assert_eq!(mentions.notes, ["a.md", "b.md", "telegram-1001.md"]);
}
