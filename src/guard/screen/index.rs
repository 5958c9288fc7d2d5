//! Reads the guarded files for their keys when output is first screened, and then follows them.

use std::sync::Arc;

use parking_lot::Mutex;

use super::keys::{File, Keys};
use super::sources::{Source, SourceKind, sources};
use crate::continuity::party_of_recap;
use crate::disk::{Change, Name, Text, WatchedFolder};
use crate::guard::layout::Layout;
use crate::host::Config;
use crate::host::tool_paths::RealFolder;
use crate::recall::{self, Shares, Visibility};
use crate::util::caches::Caches;
use crate::util::event_loop::WouldBlock;
use crate::util::log::Log;

const MAX_INDEXES: usize = 4;
/// Files are read this many at a time, so that a large folder takes little memory.
const BATCH: usize = 4_096;
/// The keys may take this part of what recall's indexes may.
const PART_OF_BUDGET: usize = 4;

pub struct Indexes {
    open: Mutex<Caches<Subject, Mutex<Index>, MAX_INDEXES>>,
    watch: bool,
}

/// What an index was built for.
struct Subject {
    layout: Arc<Layout>,
    shares: Shares,
    config: Config,
}

pub struct Index {
    folders: Vec<(SourceKind, WatchedFolder)>,
    shares: Shares,
    pub keys: Keys,
}

impl Indexes {
    pub fn new(watch: bool) -> Self {
        Self {
            open: Mutex::default(),
            watch,
        }
    }

    pub fn get(&self, layout: &Arc<Layout>, shares: &Shares, config: &Config) -> Arc<Mutex<Index>> {
        let mut open = self.open.lock();
        let only_profiles = !config.household.has_owner_to_guard();
        let fits = |known: &Subject| {
            known.layout == *layout
                && known.shares == *shares
                && recall::has_same_access(&known.config, config)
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
                shares: shares.clone(),
                keys: Keys::default(),
            };
            open.remove(|known| known.layout == *layout);
            open.insert(
                Subject {
                    layout: layout.clone(),
                    shares: shares.clone(),
                    config: config.clone(),
                },
                Mutex::new(index),
            )
        })
    }
}

impl Index {
    pub fn refresh(
        &mut self,
        config: &Config,
        recall: &recall::Settings,
        log: &Log,
    ) -> Result<(), WouldBlock> {
        let most_bytes = recall.memory_bytes / PART_OF_BUDGET;
        let unscreened =
            |error: &_| log.warn_once(format_args!("{error}; output is not screened for it"));
        let keys = Mutex::new(&mut self.keys);
        for (kind, folder) in &mut self.folders {
            let suspects = folder.suspects()?;
            folder.error.iter().for_each(unscreened);
            let root = folder.root().to_owned();
            let take_in = |name: &Name, Text { text, .. }| {
                let path = root.join(&**name);
                // No link to a folder is followed, so only the last step can be one.
                let target = path.is_symlink().then(|| RealFolder::new(&path).real);
                let real = target.clone().unwrap_or_else(|| path.clone());
                let is_json = name.contains(".json");
                let shared = match (*kind == SourceKind::Notes, is_json) {
                    (true, false) => recall::shared_part(&real, &text, &self.shares, config),
                    (false, true) => party_of_recap(&text)
                        .map(|(kind, id)| (Visibility::of_party(kind, id), text.clone())),
                    _ => None,
                };
                let file = File::read(&text, is_json, shared);
                let mut keys = keys.lock();
                if let Some(target) = target.filter(|_| *kind == SourceKind::Profiles) {
                    keys.note_linked_profile(target);
                }
                match kind {
                    SourceKind::Notes => keys.put_note(path, &real, file, most_bytes),
                    _ => keys.put(path, file),
                }
            };
            let batches = suspects.chunks(BATCH);
            for change in batches.flat_map(|batch| folder.reload(batch, take_in)) {
                match change {
                    Change::Read(..) => {}
                    Change::Gone(name) => drop(keys.lock().remove(&root.join(&*name))),
                    Change::Unreadable(_, error) => unscreened(&error),
                }
            }
        }
        if self.keys.has_overflowed() {
            log.warn_once(
                "the notes are too many for notesMemoryMb, so screened output loses the lines of \
                 some even where they are shared",
            );
        }
        Ok(())
    }
}
