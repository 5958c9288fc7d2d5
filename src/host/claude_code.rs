//! What Claude Code, the program behind `claude-cli`, puts before the model without any tool.

use std::path::{Path, PathBuf};

use super::HostPaths;
use super::tool_paths;
use crate::disk::Stamp;

/// The host's skills have this before their names. The program's own can run commands as they load.
pub const SKILL_PREFIX: &str = "openclaw-skills:";

/// Later ones in a line are parted without a look at the disk.
const MAX_MENTIONS: usize = 32;

/// The program's own folder.
#[derive(Clone, Debug)]
pub struct ClaudeFolder(PathBuf);

impl ClaudeFolder {
    /// It reads the environment.
    pub fn current(places: &HostPaths) -> Self {
        let set = std::env::var_os("CLAUDE_CONFIG_DIR").filter(|path| !path.is_empty());
        Self(set.map_or_else(|| places.user_home.join(".claude"), PathBuf::from))
    }

    /// It holds everybody's transcripts.
    pub fn projects(&self) -> PathBuf {
        self.0.join("projects")
    }

    /// The files of its user that it adds to every session in `workspace`.
    pub fn personal_files(&self, workspace: &Path) -> Vec<PathBuf> {
        let workspace = tool_paths::real(workspace).unwrap_or_else(|| workspace.to_owned());
        let repository = workspace
            .ancestors()
            .find(|folder| Stamp::of(&folder.join(".git")).is_some());
        let project = self.projects().join(key(repository.unwrap_or(&workspace)));
        let mut files = vec![
            project.join("memory").join("MEMORY.md"),
            self.0.join("CLAUDE.md"),
            self.0.join("rules"),
        ];
        files.retain(|file| Stamp::of(file).is_some_and(|stamp| stamp.size > 0));
        files
    }
}

/// A `toolsAllow` that leaves all of the host's tools. Any list without `*` has the host start the
/// program without its own tools and without those files.
pub fn host_tools_only() -> Vec<String> {
    ('a'..='z').map(|letter| format!("{letter}*")).collect()
}

/// `text` with a space after each `@` for which the program would open a file or a folder:
/// `@path`, `@"a path"` or `@path#L1`. It then opens none.
pub fn without_mentions(text: &str, exists: impl Fn(&str) -> bool) -> String {
    let mut parted = String::with_capacity(text.len());
    let mut done = 0;
    let starts = text.match_indices('@').map(|(at, _)| at);
    let starts = starts.filter(|at| !text[..*at].ends_with(is_word));
    for (count, at) in starts.enumerate() {
        if count >= MAX_MENTIONS || names_file(&text[at + 1..], &exists) {
            parted.extend([&text[done..=at], " "]);
            done = at + 1;
        }
    }
    parted + &text[done..]
}

/// `rest` follows an `@`.
fn names_file(rest: &str, exists: impl Fn(&str) -> bool) -> bool {
    let word = rest.split(ends_word).next().unwrap_or_default();
    let bare = word.trim_end_matches(|c| !is_word(c));
    // A quoted path can go on past this line, and any path can climb out of a missing folder.
    word.starts_with('"')
        || word.contains("../")
        || word.contains('\\')
        || [word, bare]
            .map(|path| path.split('#').next().unwrap_or_default())
            .into_iter()
            .any(|path| !path.is_empty() && exists(path))
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// JavaScript takes a byte order mark for white space.
fn ends_word(c: char) -> bool {
    c.is_whitespace() || c == '\u{FEFF}'
}

/// The name of a project's folder.
fn key(project: &Path) -> String {
    let units = project.to_string_lossy();
    let units = units.encode_utf16().map(|unit| u8::try_from(unit).ok());
    units
        .map(|unit| unit.filter(u8::is_ascii_alphanumeric).unwrap_or(b'-'))
        .map(char::from)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_each_way_of_naming_a_file() {
        let parted = |text| without_mentions(text, |path| ["a.md", "~/b"].contains(&path));
        for text in [
            "@a.md",
            "see @a.md, please",
            "see\n@\"my notes/a.md\"",
            "見て。@~/b#L1-2",
            "@a.md見て",
            "@c://../a.md",
        ] {
            assert_eq!(parted(text), text.replace('@', "@ "));
        }
        let others = "ann@a.md tells @bob:example.org @ five @.";
        assert_eq!(parted(others), others);
    }
}
