//! Where the guarded files are, and what kind of file a real path is.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::host::Config;
use crate::host::tool_paths::RealFolder;
use crate::profiles::facts::private;

/// What the host keeps about its owner, at the top of a workspace.
pub const OWNERS_FILES: [&str; 3] = ["USER.md", "MEMORY.md", "DREAMS.md"];
/// The same, for each person who signs in to the gateway.
pub const OWNERS_FOLDER: &str = "users";
/// From the workspace. The host's file tools may be confined to that.
pub const COPIES: &str = ".openclaw/clawbrief-views";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// A contact's or a room's file.
    Profile,
    Note,
    /// People's private facts. Their own come with their briefing.
    Facts,
    /// `USER.md`, `MEMORY.md`, the host's state and our own.
    Owners,
    Shared,
    Skill,
    /// What somebody sent, or the agent made.
    Media,
    Elsewhere,
}

/// The folders that the other parts are set to use.
pub struct Folders {
    pub workspaces: Vec<PathBuf>,
    pub profiles: Vec<PathBuf>,
    pub notes: Vec<PathBuf>,
    pub intents: PathBuf,
    /// Where the turn's runtime keeps everybody's, if that is outside the state folder.
    pub transcripts: Option<PathBuf>,
}

/// All paths are real.
#[derive(Debug, PartialEq, Eq)]
pub struct Layout {
    /// Every agent's.
    pub workspaces: Vec<PathBuf>,
    pub profiles: Vec<PathBuf>,
    /// Each workspace's `memory`, each vault, and each folder of the setting `notes`.
    pub notes: Vec<PathBuf>,
    pub state: PathBuf,
    pub intents: PathBuf,
    pub facts: PathBuf,
    /// The files and folders that are `Place::Owners` wherever they are.
    owners: Vec<PathBuf>,
    shared: PathBuf,
    skills: Vec<PathBuf>,
}

impl Place {
    pub fn is_guarded(self) -> bool {
        matches!(
            self,
            Self::Profile | Self::Note | Self::Facts | Self::Owners
        )
    }
}

impl Layout {
    /// `shared` is the shared folder of `workspace`, which is the turn's.
    pub fn new(config: &Config, workspace: &RealFolder, folders: &Folders, shared: &Path) -> Self {
        let state = RealFolder::new(&config.places.state);
        let real = |path: &Path| {
            let nearest = if path.starts_with(&workspace.named) {
                workspace
            } else {
                &state
            };
            nearest
                .real_path_of(path)
                .unwrap_or_else(|| path.to_owned())
        };
        let all_real = |mut paths: Vec<PathBuf>| {
            paths.sort();
            paths.dedup();
            paths.iter().map(|path| real(path)).collect::<Vec<_>>()
        };
        let intents = real(&folders.intents);
        let in_workspaces = folders
            .workspaces
            .iter()
            .flat_map(|root| owners_paths(root));
        let mut owners = all_real(in_workspaces.collect());
        owners.extend([intents.clone(), real(&config.places.config_file)]);
        owners.extend(folders.transcripts.as_deref().map(real));
        Self {
            workspaces: all_real(folders.workspaces.clone()),
            profiles: all_real(folders.profiles.clone()),
            notes: all_real(folders.notes.clone()),
            shared: real(&workspace.named.join(shared)),
            skills: all_real(config.skill_folders()),
            facts: real(&private::folder(&config.places)),
            state: state.real,
            intents,
            owners,
        }
    }

    pub fn place_of(&self, path: &Path) -> Place {
        let is_under = |folders: &[PathBuf]| folders.iter().any(|folder| is_in(path, folder));
        if is_in(path, &self.facts) {
            return Place::Facts;
        }
        if is_under(&self.owners) {
            return Place::Owners;
        }
        if self
            .profiles
            .iter()
            .any(|folder| self.claims(folder, path, Depth::Top))
        {
            return Place::Profile;
        }
        let is_note = |folder: &&PathBuf| self.claims(folder, path, Depth::Any);
        let notes = self.notes.iter().filter(is_note);
        let (wide, narrow): (Vec<_>, Vec<_>) =
            notes.partition(|folder| self.holds_workspace(folder));
        if !narrow.is_empty() {
            return Place::Note;
        }
        if is_in(path, &self.shared) && !self.holds_workspace(&self.shared) {
            return Place::Shared;
        }
        let mut roots = self.workspaces.iter().chain([&self.state]);
        if roots.any(|root| is_in(path, &root.join("media"))) {
            return Place::Media;
        }
        if self.is_in_skill(path) {
            return Place::Skill;
        }
        if is_in(path, &self.state) && !is_under(&self.workspaces) {
            return Place::Owners;
        }
        if wide.is_empty() {
            Place::Elsewhere
        } else {
            Place::Note
        }
    }

    pub fn is_note(&self, path: &Path) -> bool {
        self.place_of(path) == Place::Note
    }

    fn holds_workspace(&self, folder: &Path) -> bool {
        self.workspaces
            .iter()
            .any(|workspace| is_in(workspace, folder))
    }

    /// A folder that holds a whole workspace claims only Markdown, and ClawVault's own records.
    fn claims(&self, folder: &Path, path: &Path, depth: Depth) -> bool {
        if !is_in(path, folder) {
            return false;
        }
        let is_markdown = path
            .extension()
            .is_some_and(|ending| ending.eq_ignore_ascii_case("md"));
        !self.holds_workspace(folder)
            || match depth {
                Depth::Top => is_markdown && path.parent() == Some(folder),
                Depth::Any => is_markdown || is_in(path, &folder.join(".clawvault")),
            }
    }

    /// A skill is a folder with a `SKILL.md`, inside a folder of skills. Its dot files may be keys.
    fn is_in_skill(&self, path: &Path) -> bool {
        let holds_skills = |folder: &Path| {
            let name = folder
                .file_name()
                .and_then(OsStr::to_str)
                .unwrap_or_default();
            name == "skills"
                || name.ends_with("-skills")
                || self.skills.iter().any(|own| own == folder)
        };
        let is_shown = |path: &&Path| {
            path.file_name()
                .is_some_and(|name| !name.as_encoded_bytes().starts_with(b"."))
        };
        path.ancestors().take_while(is_shown).any(|skill| {
            skill.ancestors().any(holds_skills)
                && !self.holds_workspace(skill)
                && skill.join("SKILL.md").is_file()
        })
    }
}

/// The files and folders of `workspace` that are `Place::Owners`.
pub fn owners_paths(workspace: &Path) -> impl Iterator<Item = PathBuf> {
    let names = OWNERS_FILES.into_iter().chain([OWNERS_FOLDER, COPIES]);
    names.map(|name| workspace.join(name))
}

#[derive(Clone, Copy)]
enum Depth {
    Top,
    Any,
}

/// Whether `path` is `folder` or is inside it. Where disks ignore case, so does this.
fn is_in(path: &Path, folder: &Path) -> bool {
    let path = path.as_os_str().as_encoded_bytes();
    let folder = folder.as_os_str().as_encoded_bytes();
    let Some((start, rest)) = path.split_at_checked(folder.len()) else {
        return false;
    };
    let is_separator = |byte: &u8| std::path::is_separator(char::from(*byte));
    let is_same =
        start == folder || (!cfg!(target_os = "linux") && start.eq_ignore_ascii_case(folder));
    is_same && (rest.first().is_none_or(is_separator) || folder.last().is_some_and(is_separator))
}
