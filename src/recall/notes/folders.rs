//! The folders that one agent's turns search, and the names of the notes in them. The index knows a
//! note by its folder's real path and its own name.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::files;
use super::shares::Shares;
use crate::disk::{self, Rules, Wake, WatchedFolder};
use crate::host::tool_paths::RealFolder;

#[derive(Clone, Debug)]
pub struct NoteFolders {
    pub workspace: PathBuf,
    /// The vault or `memory`, and then those of the setting. No two are the same folder.
    pub roots: Vec<RealFolder>,
    /// The contact and room folders and their templates, which are never recalled. They need not
    /// exist.
    pub profiles: Vec<PathBuf>,
    pub shares: Shares,
}

impl NoteFolders {
    pub fn add(&mut self, folder: &Path) {
        let folder = RealFolder::new(folder);
        if self.roots.iter().all(|root| root.real != folder.real) {
            self.roots.push(folder);
        }
    }

    pub fn any_exists(&self) -> bool {
        self.roots.iter().any(|root| root.real.is_dir())
    }

    /// Whether one index serves both.
    pub fn holds_same_notes(&self, other: &Self) -> bool {
        self.real_roots().eq(other.real_roots())
            && self.profiles == other.profiles
            && self.shares == other.shares
    }

    pub fn real_roots(&self) -> impl Iterator<Item = &Path> {
        self.roots.iter().map(|root| &*root.real)
    }

    /// The nearest folder that holds the real `path`, and its name there.
    pub fn locate(&self, path: &Path) -> Option<(&RealFolder, String)> {
        let names = self.roots.iter().filter_map(|root| {
            let name = disk::name_under(&root.real, path)?;
            Some((root, name))
        });
        names.min_by_key(|(_, name)| name.len())
    }

    /// The real `path`, through its folder as that was named.
    pub fn as_named(&self, path: &Path) -> PathBuf {
        self.locate(path).map_or_else(
            || path.to_owned(),
            |(root, name)| disk::join(&root.named, &name),
        )
    }

    /// The real `path` as the agent's tools take it: from the workspace, or else whole.
    pub fn for_agent(&self, path: &Path) -> String {
        let named = self.as_named(path);
        disk::name_under(&self.workspace, &named).unwrap_or_else(|| named.display().to_string())
    }

    /// The notes of `root` that no nearer folder holds, watched if there is somebody to `wake`.
    pub fn notes_in(&self, root: &Path, wake: Option<Wake>) -> WatchedFolder {
        WatchedFolder::new(Rules {
            root: root.to_owned(),
            boundary: root.to_owned(),
            recursive: true,
            wanted: Arc::new(self.wanted_in(root)),
            max_bytes: files::MAX_NOTE_BYTES,
            watch: wake.is_some(),
            wake,
            recheck: files::RECHECK,
            threads: 4,
        })
    }

    /// Each link to a folder that is not searched, with where it leads.
    pub fn unfollowed_links(&self) -> Vec<RealFolder> {
        let mut links = Vec::new();
        for root in &self.roots {
            let is_wanted = self.wanted_in(&root.real);
            let mut folders = vec![root.real.clone()];
            while let Some(folder) = folders.pop() {
                for entry in disk::list(&folder).into_iter().flatten() {
                    let path = entry.path();
                    let name = disk::name_under(&root.real, &path).unwrap_or_default();
                    match entry.file_type() {
                        Ok(kind) if kind.is_file() || !is_wanted(&name, true) => {}
                        Ok(kind) if kind.is_dir() => folders.push(path),
                        _ => links.push(RealFolder::new(&self.as_named(&path))),
                    }
                }
            }
        }
        links.retain(|link| link.real.is_dir() && self.locate(&link.real).is_none());
        links.sort_by(|one, other| one.named.cmp(&other.named));
        links
    }

    fn wanted_in(&self, root: &Path) -> impl Fn(&str, bool) -> bool + Send + Sync + use<> {
        let real_profiles = self.profiles.iter().map(|path| RealFolder::new(path).real);
        let taken: Vec<String> = real_profiles
            .chain(self.real_roots().map(Path::to_owned))
            .filter_map(|path| disk::name_under(root, &path))
            .collect();
        let shares = self.shares.clone();
        let root = root.to_owned();
        move |name, is_folder| {
            files::is_wanted(name, is_folder)
                && taken.iter().all(|other| other != name)
                && !shares.excludes(&disk::join(&root, name))
        }
    }
}

impl fmt::Display for NoteFolders {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let names = self.roots.iter().map(|root| root.named.to_string_lossy());
        f.write_str(&names.collect::<Vec<_>>().join(", "))
    }
}
