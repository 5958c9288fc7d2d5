//! Which files of a vault are notes, and which hold a given id.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashSet;

use crate::disk::{self, Change, Rules, Stamp, Wake, WatchedFolder};
use crate::identity::Identity;
use crate::util::event_loop;

pub const MAX_NOTE_BYTES: u64 = 2 << 20;
/// While turns keep coming, every file is checked this often, in case the watch missed something.
pub const RECHECK: Duration = Duration::from_secs(300);
/// A shorter id counts as mentioned only next to its channel: "1001" alone is just a number.
const MIN_BARE_ID_BYTES: usize = 7;

/// The vault's notes, watched if there is somebody to `wake`.
pub fn folder(vault: &Path, profiles: &[PathBuf], wake: Option<Wake>) -> WatchedFolder {
    let real = |path: &Path| std::fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let inside = |path: &PathBuf| {
        disk::name_under(&real(vault), &real(path)).or_else(|| disk::name_under(vault, path))
    };
    let profiles: Vec<String> = profiles.iter().filter_map(inside).collect();
    WatchedFolder::new(Rules {
        root: vault.to_owned(),
        boundary: vault.to_owned(),
        recursive: true,
        wanted: Arc::new(move |name, is_folder| {
            is_wanted(name, is_folder) && profiles.iter().all(|other| other != name)
        }),
        max_bytes: MAX_NOTE_BYTES,
        watch: wake.is_some(),
        wake,
        recheck: RECHECK,
        threads: 4,
    })
}

fn is_wanted(path: &str, is_folder: bool) -> bool {
    let path = path.to_ascii_lowercase();
    let (parent, name) = path.rsplit_once('/').unwrap_or(("", &path));
    if name.starts_with('.') {
        false
    } else if is_folder {
        let is_ledger_archive = name == "archive" && parent.rsplit('/').next() == Some("ledger");
        !(name == "node_modules" || path == "templates" || is_ledger_archive)
    } else {
        name.ends_with(".md") && !name.starts_with("_example-")
    }
}

/// Whether `clawvault init` wrote this. A README of the user's own is a note.
pub fn is_boilerplate(path: &str, text: &str) -> bool {
    match path {
        "README.md" => {
            text.contains("An elephant never forgets") || text.contains("Managed by [ClawVault]")
        }
        "inbox/welcome.md" => text.contains("Your vault is ready"),
        _ => false,
    }
}

/// Where contact and room files really are. Names cannot tell, since a link may lead into their
/// folder or out of it.
pub struct Profiles {
    places: Vec<PathBuf>,
    /// The stamps of `places` when the rest was worked out, if they will show the next change.
    stamps: Option<Vec<Option<Stamp>>>,
    real_places: Vec<PathBuf>,
    link_targets: HashSet<PathBuf>,
}

impl Profiles {
    pub fn new(places: Vec<PathBuf>) -> Self {
        Self {
            places,
            stamps: None,
            real_places: Vec::new(),
            link_targets: HashSet::default(),
        }
    }

    pub fn refresh(&mut self) {
        let stamps: Vec<_> = self.places.iter().map(|place| Stamp::of(place)).collect();
        if self.stamps.as_ref() == Some(&stamps) {
            return;
        }
        self.stamps = stamps
            .iter()
            .flatten()
            .all(Stamp::is_settled)
            .then_some(stamps);
        self.real_places = self.places.iter().flat_map(std::fs::canonicalize).collect();
        let entries = self
            .real_places
            .iter()
            .flat_map(|place| disk::list(place))
            .flatten();
        let links = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()));
        self.link_targets = links
            .flat_map(|link| std::fs::canonicalize(link.path()))
            .collect();
    }

    /// Both paths are real. A profile folder that is the vault, or holds it, claims only the files
    /// directly in it.
    pub fn claim(&self, file: &Path, vault: &Path) -> bool {
        let claims = |place: &PathBuf| {
            if vault.starts_with(place) {
                file.parent() == Some(place)
            } else {
                file.starts_with(place)
            }
        };
        self.link_targets.contains(file) || self.real_places.iter().any(claims)
    }
}

#[derive(Debug, Default)]
pub struct Mentions {
    /// Paths from the vault, in order.
    pub notes: Vec<String>,
    /// What could not be searched.
    pub errors: Vec<disk::Error>,
}

/// The notes that hold one of `ids`, in their text, frontmatter or name. It reads the vault, and
/// needs no index.
pub fn notes_mentioning(vault: &Path, profiles: &[PathBuf], ids: &[Identity]) -> Mentions {
    let spellings = |id: &Identity| match (id.channel(), id.value().to_lowercase()) {
        (_, value) if value.len() >= MIN_BARE_ID_BYTES => vec![value],
        (channel, value) => [":", ": ", "-"]
            .map(|joint| format!("{channel}{joint}{value}"))
            .into(),
    };
    let needles: Vec<String> = ids.iter().flat_map(spellings).collect();
    let mut folder = folder(vault, profiles, None);
    let suspects = event_loop::never(|| folder.suspects());
    let changes = folder.reload(&suspects, |name, file| {
        let text = format!("{name}\n{}", file.text).to_lowercase();
        needles.iter().any(|needle| holds_whole(&text, needle))
    });
    let mut mentions = Mentions {
        notes: Vec::new(),
        errors: folder.error.into_iter().collect(),
    };
    for change in changes {
        match change {
            Change::Read(name, true) => mentions.notes.push(name.to_string()),
            Change::Unreadable(_, error) => mentions.errors.push(error),
            Change::Read(_, false) | Change::Gone(_) => {}
        }
    }
    mentions.notes.sort();
    mentions
}

fn holds_whole(text: &str, needle: &str) -> bool {
    let joins = |c: char| c.is_ascii_alphanumeric();
    text.match_indices(needle).any(|(at, _)| {
        !text[..at].ends_with(joins) && !text[at + needle.len()..].starts_with(joins)
    })
}
