//! Works out which folders of notes an agent has, and what the setting `notes` shares of them.

use std::path::{Path, PathBuf};

use super::Request;
use crate::guard;
use crate::host::tool_paths::RealFolder;
use crate::identity::Kind;
use crate::profiles::facts::private;
use crate::recall::{FolderRule, NoteFolders, Reserved, Shares};
use crate::vault::{self, NoVault};

impl Request {
    /// What the turn searches.
    pub fn note_folders(&self) -> NoteFolders {
        let workspace = &self.turn.workspace;
        self.note_folders_of(workspace, &vault::find(&self.setup.vault, workspace))
    }

    /// The vault or, without one, `memory`; and then the listed folders.
    pub(super) fn note_folders_of(
        &self,
        workspace: &Path,
        vault: &Result<PathBuf, NoVault>,
    ) -> NoteFolders {
        let mut folders = NoteFolders {
            workspace: workspace.to_owned(),
            roots: Vec::new(),
            profiles: self.profile_paths(),
            shares: self.shares(),
        };
        match vault {
            Ok(vault) => folders.add(vault),
            Err(NoVault::NotFound { .. }) => folders.add(&workspace.join("memory")),
            // Other notes in its place would hide the mistake.
            Err(NoVault::Misnamed { .. }) => {}
        }
        for folder in self.setup.recall.folders_of(workspace) {
            folders.add(&folder);
        }
        folders
    }

    /// For every agent's folders, since one agent's tools can reach another's files.
    pub(super) fn shares(&self) -> Shares {
        let setup = &self.setup;
        if setup.recall.folders.is_empty() {
            return Shares::default();
        }
        let workspaces = self.workspaces();
        let mut rules = Vec::new();
        for folder in &setup.recall.folders {
            let mut paths = all_real(workspaces.iter().map(|root| folder.path_from(root)));
            paths.dedup();
            rules.extend(paths.into_iter().map(|path| FolderRule {
                path,
                ..folder.rule.clone()
            }));
        }
        let owners_files = workspaces.iter().flat_map(|root| guard::owners_paths(root));
        let records = [setup.intents.folder.clone(), setup.config.claude.projects()];
        let state = setup.config.places.state.clone();
        let reserved = Reserved {
            own_folders: all_real(self.own_note_folders()),
            files: all_real(owners_files.chain(records).chain(self.profile_paths())),
            homes: all_real(workspaces.into_iter().chain([state])),
        };
        Shares::new(rules, reserved)
    }

    /// Every agent's `memory` and vault.
    pub(super) fn own_note_folders(&self) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        for workspace in self.workspaces() {
            folders.push(workspace.join("memory"));
            folders.extend(vault::find(&self.setup.vault, &workspace));
        }
        folders
    }

    /// The contact and room folders and their templates, and the private facts. They are every
    /// agent's, because agents can share a folder of notes.
    fn profile_paths(&self) -> Vec<PathBuf> {
        let settings = &self.setup.profiles;
        let mut paths = vec![private::folder(&self.setup.config.places)];
        for workspace in self.workspaces() {
            for kind in [Kind::Person, Kind::Room] {
                paths.push(settings.folder(kind).under(&workspace));
                paths.push(settings.template(kind).under(&workspace));
            }
        }
        paths
    }
}

fn all_real(paths: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
    let real = |path: PathBuf| RealFolder::new(&path).real;
    paths.into_iter().map(real).collect()
}
