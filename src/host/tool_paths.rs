//! From a path as a model typed it to the file that the host would open.

use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use super::HostPaths;
use crate::util::text;

const MAX_BYTES: usize = 4_096;

#[derive(Debug, PartialEq, Eq)]
pub struct Resolved {
    /// Absolute, in a spelling that the host cannot take for another file.
    pub plain: PathBuf,
    /// With every link followed.
    pub real: PathBuf,
    /// Whether it was typed as a bare path, with no prefix and no `..`.
    pub was_plain: bool,
}

/// A folder whose links have been followed once, which spares doing so for each path inside it.
#[derive(Clone, Debug)]
pub struct RealFolder {
    pub named: PathBuf,
    pub real: PathBuf,
}

impl RealFolder {
    pub fn new(named: &Path) -> Self {
        Self {
            real: real(named).unwrap_or_else(|| named.to_owned()),
            named: named.to_owned(),
        }
    }

    /// `path`, with the links followed that lead to this folder and no others.
    pub fn respell(&self, path: &Path) -> Option<PathBuf> {
        let inside = path.strip_prefix(&self.named).ok()?;
        Some(self.real.components().chain(inside.components()).collect())
    }

    /// As `real`, for a path without `..`. Other systems also put a name into its true case.
    pub fn real_path_of(&self, path: &Path) -> Option<PathBuf> {
        let Some(inside) = path
            .strip_prefix(&self.named)
            .ok()
            .filter(|_| cfg!(target_os = "linux"))
        else {
            return real(path);
        };
        let mut found = self.real.clone();
        for part in inside {
            found.push(part);
            match found.read_link().map_err(|error| error.kind()) {
                Err(ErrorKind::InvalidInput) => {}
                Err(ErrorKind::NotFound) => return self.respell(path),
                _ => return real(path),
            }
        }
        Some(found)
    }
}

/// Whether the host would fetch or decode `typed`, and open no file.
pub fn is_address(typed: &str) -> bool {
    let starts_with = |scheme| text::strip_prefix_any_case(typed.trim_start(), scheme).is_some();
    // `read` would take it for a path, which could climb.
    ["https://", "http://", "data:"]
        .into_iter()
        .any(starts_with)
        && !typed.contains("..")
}

/// `None` where it is not certain which file is meant.
pub fn resolve(typed: &str, workspace: &RealFolder, places: &HostPaths) -> Option<Resolved> {
    if typed.len() > MAX_BYTES || typed.contains(char::is_control) {
        return None;
    }
    // The host mends this slip of some models.
    let text = typed
        .split("</arg_value>")
        .next()?
        .trim()
        .trim_start_matches('@');
    let path = if let Some(id) = text.strip_prefix("media://") {
        places.state.join("media").join(percent_decoded(id)?)
    } else if let Some(url) = text::strip_prefix_any_case(text, "file://") {
        from_file_url(url)?
    } else if let Ok(rest) = Path::new(text).strip_prefix("~") {
        places.user_home.join(rest)
    } else if text.contains("://") || text::strip_prefix_any_case(text, "file:").is_some() {
        return None;
    } else {
        PathBuf::from(text)
    };
    let climbs = path.components().any(|part| part == Component::ParentDir);
    let plain = without_dots(&workspace.named.join(&path));
    Some(Resolved {
        real: workspace.real_path_of(&plain)?,
        was_plain: !climbs && path.as_os_str() == typed,
        plain,
    })
}

/// Where `path` is, or would be if it were made.
pub fn real(path: &Path) -> Option<PathBuf> {
    match dunce::canonicalize(path) {
        Ok(real) => Some(real),
        // Writing through a link to nothing makes its target.
        Err(error) if error.kind() == ErrorKind::NotFound && !path.is_symlink() => {
            Some(real(path.parent()?)?.join(path.file_name()?))
        }
        Err(_) => None,
    }
}

fn from_file_url(url: &str) -> Option<PathBuf> {
    let path = percent_decoded(url.strip_prefix("localhost").unwrap_or(url))?;
    // On Windows the drive follows the slash.
    let from_root = path.strip_prefix('/')?;
    Some(if cfg!(windows) {
        from_root.into()
    } else {
        path.into()
    })
}

fn percent_decoded(text: &str) -> Option<String> {
    let decoded = percent_encoding::percent_decode_str(text)
        .decode_utf8()
        .ok()?;
    Some(decoded.into_owned()).filter(|text| !text.contains(char::is_control))
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    plain
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use super::*;

    fn home() -> (tempfile::TempDir, RealFolder, HostPaths) {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().canonicalize().unwrap();
        fs::create_dir_all(home.join("w/my notes")).unwrap();
        fs::write(home.join("w/my notes/a.md"), "").unwrap();
        symlink("my notes", home.join("w/link")).unwrap();
        symlink("my notes/new.md", home.join("w/dangling")).unwrap();
        symlink("loop", home.join("w/loop")).unwrap();
        let places =
            HostPaths::from_env(|name| (name == "HOME").then(|| home.display().to_string()));
        (folder, RealFolder::new(&home.join("w")), places)
    }

    #[test]
    fn every_spelling_leads_to_the_one_file() {
        let (_home, workspace, places) = home();
        let root = workspace.named.display();
        for typed in [
            "my notes/a.md",
            "./my notes//a.md",
            " my notes/a.md ",
            "@my notes/a.md",
            "@~/w/link/a.md",
            "missing/../link/a.md",
            "my notes/a.md</arg_value>>",
            &format!("{root}/link/a.md"),
            &format!("file://{root}/my%20notes/a.md"),
            &format!("FILE://localhost{root}/%6Cink/%2e%2e/link/a.md"),
            "media://inbound/../../../w/link/a.md",
        ] {
            let resolved = resolve(typed, &workspace, &places).expect(typed);
            assert_eq!(
                resolved.real,
                workspace.real.join("my notes/a.md"),
                "{typed}"
            );
        }
    }

    #[test]
    fn a_new_file_is_where_its_folder_really_is() {
        let (_home, workspace, places) = home();
        let resolved = resolve("link/new/b.md", &workspace, &places).unwrap();
        assert_eq!(resolved.real, workspace.real.join("my notes/new/b.md"));
    }

    #[test]
    fn what_is_uncertain_is_not_resolved() {
        let (_home, workspace, places) = home();
        let long = "a/".repeat(MAX_BYTES);
        let urls = [
            "file://host/a",
            "file:a",
            "file:///%ff",
            "file:///%00",
            "ftp://a/b",
        ];
        for typed in ["dangling", "loop/a", "link/a.md/b", "a\0", &long]
            .into_iter()
            .chain(urls)
        {
            assert_eq!(resolve(typed, &workspace, &places), None, "{typed}");
        }
    }
}
