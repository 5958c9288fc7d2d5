//! Every file of intents, with the dated archives, which only `forget` reads.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::folder::{IntentStore, LockedStore, MAX_BYTES, StoreFile};
use super::intent_file::{IntentEdit, IntentFile};
use crate::disk::{self, Error};
use crate::intents::intent::Intent;
use crate::util::time::Clock;

/// Those that exist.
pub fn all_files(store: &IntentStore) -> Vec<PathBuf> {
    let holds_intents = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with("archive-") || StoreFile::BOTH.iter().any(|file| file.name() == name)
    };
    let mut files = disk::files_in(&store.folder, "json");
    files.retain(holds_intents);
    files
}

pub fn read_any(path: &Path, clock: &Clock) -> disk::Result<Arc<IntentFile>> {
    let text = disk::read(path, MAX_BYTES)?.text;
    IntentFile::parse(&text, &Arc::default(), clock).map_err(|cause| Error::invalid(path, cause))
}

pub fn edit_any(
    locked: &LockedStore,
    path: &Path,
    clock: &Clock,
    edit: impl Fn(&Intent) -> IntentEdit,
) -> disk::Result<()> {
    let new_text = |old: &str| {
        let old = IntentFile::parse(old, &Arc::default(), clock)?;
        Ok::<_, String>(old.edited(clock, &edit).map(|new| new.text))
    };
    let lock = &locked.lock.own;
    lock.edit(path, MAX_BYTES, |_| false, new_text).map(drop)
}
