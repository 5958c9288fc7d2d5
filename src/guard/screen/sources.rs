//! Which guarded files hold text that output is screened for.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::disk::Rules;
use crate::guard::layout::{Layout, OWNERS_FILES, OWNERS_FOLDER};
use crate::recall::MAX_NOTE_BYTES;

/// In case the watch missed something.
const RECHECK: Duration = Duration::from_secs(60);
const TEXT_ENDINGS: [&str; 4] = [".md", ".txt", ".json", ".jsonl"];
/// The folders of the host's state that hold keys or conversations as text.
const STATE_FOLDERS: [&str; 3] = ["credentials", "clawbrief/continuity", "clawbrief/senders"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    pub root: PathBuf,
    pub kind: SourceKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SourceKind {
    Profiles,
    Notes,
    /// The owner's files at the top of a workspace.
    Workspace,
    /// The config and the variables at the top of the state folder.
    State,
    Records,
}

pub fn sources(layout: &Layout, only_profiles: bool) -> Vec<Source> {
    let of = |kind| move |root: PathBuf| Source { root, kind };
    let mut sources: Vec<_> = layout
        .profiles
        .iter()
        .cloned()
        .map(of(SourceKind::Profiles))
        .collect();
    sources.push(of(SourceKind::Records)(layout.facts.clone()));
    if only_profiles {
        return sources;
    }
    let owners = layout
        .workspaces
        .iter()
        .map(|workspace| workspace.join(OWNERS_FOLDER));
    let state = STATE_FOLDERS.iter().map(|folder| layout.state.join(folder));
    let records = owners.chain(state).chain([layout.intents.clone()]);
    sources.extend(layout.notes.iter().cloned().map(of(SourceKind::Notes)));
    sources.extend(
        layout
            .workspaces
            .iter()
            .cloned()
            .map(of(SourceKind::Workspace)),
    );
    sources.extend(records.map(of(SourceKind::Records)));
    sources.push(of(SourceKind::State)(layout.state.clone()));
    sources
}

impl Source {
    pub fn rules(&self, layout: &Arc<Layout>, watch: bool) -> Rules {
        let source = self.clone();
        let layout = layout.clone();
        Rules {
            root: self.root.clone(),
            // A link out of a guarded folder is followed, since a shell would follow it too.
            boundary: self
                .root
                .ancestors()
                .last()
                .unwrap_or(&self.root)
                .to_owned(),
            recursive: matches!(self.kind, SourceKind::Notes | SourceKind::Records),
            wanted: Arc::new(move |name, is_folder| source.wants(&layout, name, is_folder)),
            max_bytes: if self.kind == SourceKind::Notes {
                MAX_NOTE_BYTES
            } else {
                64 << 20
            },
            watch,
            wake: None,
            recheck: RECHECK,
            threads: 4,
        }
    }

    fn wants(&self, layout: &Layout, name: &str, is_folder: bool) -> bool {
        let path = self.root.join(name);
        let file = Path::new(name)
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase();
        let is_text = TEXT_ENDINGS.iter().any(|ending| file.ends_with(ending));
        match self.kind {
            _ if is_folder => ![".git", ".obsidian", "node_modules"].contains(&&*file),
            SourceKind::Profiles => file.ends_with(".md"),
            SourceKind::Notes => is_text && layout.is_note(&path),
            SourceKind::Workspace => OWNERS_FILES
                .iter()
                .any(|own| own.eq_ignore_ascii_case(name)),
            SourceKind::State => file == ".env" || file.starts_with("openclaw.json"),
            SourceKind::Records => is_text,
        }
    }
}
