//! Finds the profiles that stand in a subfolder, where the index does not read them.

use std::path::{Path, PathBuf};

use super::claims::Claims;
use super::{file_name, profile};
use crate::disk;
use crate::frontmatter::Frontmatter;
use crate::identity::{Identity, Kind};

/// Each file below `folder` that has an id, with that id. `is_skipped` keeps it out of a folder.
pub fn unread_profiles(
    folder: &Path,
    kind: Kind,
    is_skipped: impl Fn(&Path) -> bool,
) -> Vec<(PathBuf, Identity)> {
    let mut found = Vec::new();
    let mut waiting = vec![folder.to_owned()];
    while let Some(current) = waiting.pop() {
        for entry in disk::list(&current).into_iter().flatten() {
            let path = entry.path();
            let name = entry.file_name().to_string_lossy().into_owned();
            if entry.file_type().is_ok_and(|it| it.is_dir()) {
                let is_set_aside = name.starts_with(['_', '.']) || is_skipped(&path);
                waiting.extend((!is_set_aside).then_some(path));
            } else if current != folder && file_name::is_indexed(&name) {
                found.extend(id_of(&path, &name, kind).map(|id| (path, id)));
            }
        }
    }
    found.sort();
    found
}

fn id_of(file: &Path, name: &str, kind: Kind) -> Option<Identity> {
    let text = disk::read(file, profile::MAX_BYTES).ok()?.text;
    let claims = Claims::read(&Frontmatter::parse(&text), kind);
    let named = claims.id_in_name(name, kind);
    claims.ids.into_iter().next().or(named)
}
