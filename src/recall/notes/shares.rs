//! What the setting `notes` means for one file: whom its folder shares it with, and whether it is
//! excluded. Recall and the guard both ask here, and always with a real path, so that no link
//! changes the answer.

use std::path::{Path, PathBuf};

use super::exclusion::Exclusion;
use super::visibility::Others;
use super::{files, formats, private_marks};
use crate::disk;

/// What is set for one folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FolderRule {
    /// It is real in `Shares`, and elsewhere may be relative to a workspace.
    pub path: PathBuf,
    pub audience: Others,
    pub exclude: Vec<Exclusion>,
    /// A pattern or a key was not understood, so `exclude` may lack what was meant.
    pub may_lack_patterns: bool,
}

/// The places that a folder's audience must not reach. All paths are real.
pub struct Reserved {
    /// Each agent's `memory` and vault. Only an entry for it, or inside it, shares its notes.
    pub own_folders: Vec<PathBuf>,
    /// The workspaces and the state folder. A folder that holds one is not shared.
    pub homes: Vec<PathBuf>,
    /// Profiles and the owner's files, which no folder shares.
    pub files: Vec<PathBuf>,
}

/// Why a folder is shared with nobody, although an entry gives it an audience.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ShareFault {
    #[error("{} is listed twice with different audiences", .0.display())]
    Twice(PathBuf),
    #[error("{} holds a whole workspace or OpenClaw's state", .0.display())]
    HoldsHome(PathBuf),
    #[error("{} holds profiles or the owner's own files", .0.display())]
    Reserved(PathBuf),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Shares {
    /// One for each folder. A folder comes before those that hold it.
    rules: Vec<FolderRule>,
    reserved_files: Vec<PathBuf>,
    pub faults: Vec<ShareFault>,
}

impl Shares {
    pub fn new(entries: Vec<FolderRule>, reserved: Reserved) -> Self {
        let mut shares = Self {
            reserved_files: reserved.files,
            ..Self::default()
        };
        let doubted = entries.iter().filter(|entry| entry.may_lack_patterns);
        let doubted: Vec<_> = doubted.map(|entry| entry.path.clone()).collect();
        for mut entry in entries {
            // An outer folder's patterns would have held here too.
            if doubted.iter().any(|outer| entry.path.starts_with(outer)) {
                entry.audience = Others::Nobody;
            }
            shares.add(entry, &reserved.homes);
        }
        for path in reserved.own_folders {
            if shares.rules.iter().all(|rule| rule.path != path) {
                shares.rules.push(FolderRule {
                    path,
                    audience: Others::Nobody,
                    exclude: Vec::new(),
                    may_lack_patterns: false,
                });
            }
        }
        shares.rules.sort_by(|one, other| other.path.cmp(&one.path));
        shares
    }

    fn add(&mut self, mut rule: FolderRule, homes: &[PathBuf]) {
        let path = rule.path.clone();
        let same_folder = self.rules.iter().position(|other| other.path == path);
        let earlier = same_folder.map(|at| self.rules.remove(at));
        let differs = |earlier: &FolderRule| earlier.audience != rule.audience;
        let fault = if earlier.as_ref().is_some_and(differs) {
            Some(ShareFault::Twice(path))
        } else if rule.audience == Others::Nobody {
            None
        } else if homes.iter().any(|home| home.starts_with(&path)) {
            Some(ShareFault::HoldsHome(path))
        } else {
            self.is_reserved(&path)
                .then_some(ShareFault::Reserved(path))
        };
        if let Some(fault) = fault {
            rule.audience = Others::Nobody;
            if self.faults.iter().all(|known| known.path() != fault.path()) {
                self.faults.push(fault);
            }
        }
        rule.exclude
            .extend(earlier.into_iter().flat_map(|earlier| earlier.exclude));
        self.rules.push(rule);
    }

    /// Whether an `exclude` covers `path`. A folder with an entry of its own is not itself excluded
    /// by those around it, but their patterns still hold for what is in it.
    pub fn excludes(&self, path: &Path) -> bool {
        let Some(nearest) = self.rules_over(path).next() else {
            return false;
        };
        let mut with_patterns = self
            .rules_over(path)
            .filter(|rule| !rule.exclude.is_empty());
        with_patterns.any(|rule| {
            path.ancestors()
                .take_while(|step| *step != nearest.path)
                .filter_map(|step| disk::name_under(&rule.path, step))
                .any(|name| rule.exclude.iter().any(|pattern| pattern.matches(&name)))
        })
    }

    /// Whom the nearest folder shares `file` with, whose text is `source`. A folder shares only
    /// what recall would read there.
    pub fn audience(&self, file: &Path, source: &str) -> &Others {
        let is_note = |rule: &&FolderRule| {
            let name = disk::name_under(&rule.path, file).unwrap_or_default();
            files::is_note_path(&name) && !formats::is_boilerplate(&name, source)
        };
        self.rules_over(file)
            .next()
            .filter(|rule| rule.audience != Others::Nobody && !self.is_reserved(file))
            .filter(|rule| is_note(rule) && self.named_private(file).is_none())
            .map_or(&Others::Nobody, |rule| &rule.audience)
    }

    /// `file`, or a folder between it and the one that would share it, if its name marks it as
    /// private.
    pub fn named_private<'a>(&self, file: &'a Path) -> Option<&'a Path> {
        let nearest = self.rules_over(file).next();
        let sharing = nearest.filter(|rule| rule.audience != Others::Nobody)?;
        let steps = file.ancestors().take_while(|step| *step != sharing.path);
        steps.filter(|step| private_marks::is_in_name(step)).last()
    }

    /// Whether an entry for `folder` itself shares it.
    pub fn is_shared(&self, folder: &Path) -> bool {
        let shares = |rule: &FolderRule| rule.path == folder && rule.audience != Others::Nobody;
        self.rules.iter().any(shares)
    }

    /// The nearest comes first.
    fn rules_over(&self, path: &Path) -> impl Iterator<Item = &FolderRule> {
        let rules = self.rules.iter();
        rules.filter(move |rule| path.starts_with(&rule.path))
    }

    fn is_reserved(&self, path: &Path) -> bool {
        self.reserved_files.iter().any(|own| path.starts_with(own))
    }
}

impl ShareFault {
    pub fn path(&self) -> &Path {
        let (Self::Twice(path) | Self::HoldsHome(path) | Self::Reserved(path)) = self;
        path
    }
}
