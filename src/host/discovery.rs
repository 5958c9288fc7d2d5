//! Where the host finds hooks and plugins, and which copy of a name it loads.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;

use super::{Config, PLUGIN, config_file};
use crate::disk;
use crate::frontmatter::Frontmatter;
use crate::util::json::{items, non_blank};
use crate::util::log::Part;

const MAX_BYTES: u64 = 1 << 20;
const HANDLERS: [&str; 4] = ["handler.ts", "handler.js", "index.ts", "index.js"];

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum CopySource {
    /// A hook in `<state>/hooks`.
    Managed,
    /// A hook under this entry of `hooks.internal.load.extraDirs`.
    ExtraDir(usize),
    /// A plugin under this entry of `plugins.load.paths`.
    LoadPath(usize),
    /// A plugin that the host took from a registry.
    Npm,
    /// A plugin in `<state>/extensions`.
    Extensions,
    /// A hook or a plugin in an agent's workspace.
    Workspace,
}

/// One copy of a hook or a plugin.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct InstalledCopy {
    pub name: String,
    /// The folder of its `HOOK.md` or `openclaw.plugin.json`.
    pub path: PathBuf,
    /// The folder that the host scanned: `path`, or the hook pack or npm project that holds it.
    pub package: PathBuf,
    pub source: CopySource,
    /// Set for a copy of clawbrief.
    pub version: Option<String>,
    /// Whether the host picks this copy of the name. It may still be disabled.
    pub wins: bool,
}

impl InstalledCopy {
    pub fn is_ours(&self) -> bool {
        self.version.is_some()
    }

    pub fn is_this_version(&self) -> bool {
        self.version.as_deref() == Some(env!("CARGO_PKG_VERSION"))
    }

    /// Whether it is a plugin that `openclaw plugins install` put there.
    pub fn was_installed_by_host(&self) -> bool {
        matches!(self.source, CopySource::Npm | CopySource::Extensions)
    }
}

pub fn hook_names() -> [&'static str; 2] {
    [Part::Profiles, Part::Continuity].map(Part::host_name)
}

/// Every copy of the hooks `profile-injector` and `clawvault` and of the plugin `intent-context`.
/// The plugin registers both hooks by itself too, which is not listed.
pub fn copies(config: &Config) -> Vec<InstalledCopy> {
    let mut found = hooks(config);
    found.retain(|hook| hook_names().contains(&hook.name.as_str()));
    found.extend(
        plugins(config)
            .into_iter()
            .filter(|plugin| plugin.name == PLUGIN),
    );
    found
}

/// Every hook outside the host's own package and its plugins, strongest first.
pub fn hooks(config: &Config) -> Vec<InstalledCopy> {
    let mut found = Vec::new();
    // Within one source the host lets a later copy replace an earlier one.
    let mut add = |packages: Vec<PathBuf>, source: CopySource| {
        let hooks = packages
            .iter()
            .flat_map(|package| hooks_in(package, &source));
        found.extend(hooks.rev());
    };
    let managed = config.places.state.join("hooks");
    add(folders(&managed, false), CopySource::Managed);
    for (index, dir) in extra_dirs(config).into_iter().rev() {
        let is_package = dir.join("HOOK.md").exists() || !declared_hooks(&dir).is_empty();
        let packages = if is_package {
            vec![dir]
        } else {
            folders(&dir, false)
        };
        add(packages, CopySource::ExtraDir(index));
    }
    for workspace in workspaces(config) {
        add(
            folders(&workspace.join("hooks"), false),
            CopySource::Workspace,
        );
    }
    rank(found)
}

/// Every plugin outside the host's own package, strongest first.
fn plugins(config: &Config) -> Vec<InstalledCopy> {
    let mut found = Vec::new();
    let plugins_in = |roots: Vec<PathBuf>, source| {
        roots
            .into_iter()
            .filter_map(move |root| plugin_in(&root, &source))
    };
    for (index, path) in load_paths(config) {
        let roots = match path.parent() {
            Some(folder) if path.is_file() => vec![folder.to_owned()],
            _ if path.join("openclaw.plugin.json").exists() => vec![path],
            _ => plugin_folders(&path),
        };
        found.extend(plugins_in(roots, CopySource::LoadPath(index)));
    }
    found.extend(npm_plugins(config));
    let extensions = config.places.state.join("extensions");
    found.extend(plugins_in(
        plugin_folders(&extensions),
        CopySource::Extensions,
    ));
    for workspace in workspaces(config) {
        let extensions = workspace.join(".openclaw").join("extensions");
        found.extend(plugins_in(
            plugin_folders(&extensions),
            CopySource::Workspace,
        ));
    }
    rank(found)
}

/// The newest project comes first. Which one the host tracks is in its database, and an update
/// leaves older ones behind.
fn npm_plugins(config: &Config) -> Vec<InstalledCopy> {
    let modified = |path: &Path| fs::metadata(path).and_then(|about| about.modified()).ok();
    let mut projects = folders(&config.places.state.join("npm").join("projects"), false);
    projects.sort_by_cached_key(|project| Reverse(modified(project)));
    let mut found = Vec::new();
    for project in projects {
        let manifest = json(&project.join("package.json"));
        for (name, _) in manifest["dependencies"].as_object().into_iter().flatten() {
            let root = project.join("node_modules").join(name);
            if let Some(plugin) = plugin_in(&root, &CopySource::Npm) {
                found.push(InstalledCopy {
                    package: project.clone(),
                    ..plugin
                });
            }
        }
    }
    found
}

/// Marks the first copy of each name, and drops a folder that was reached twice.
fn rank(found: Vec<InstalledCopy>) -> Vec<InstalledCopy> {
    let mut ranked: Vec<InstalledCopy> = Vec::new();
    for mut copy in found {
        if !ranked
            .iter()
            .any(|other| other.path == copy.path && other.source == copy.source)
        {
            copy.wins = !ranked.iter().any(|other| other.name == copy.name);
            ranked.push(copy);
        }
    }
    ranked
}

fn hooks_in(package: &Path, source: &CopySource) -> Vec<InstalledCopy> {
    let hook = |path: PathBuf| {
        let text = disk::read(&path.join("HOOK.md"), MAX_BYTES).ok()?.text;
        HANDLERS
            .iter()
            .find(|handler| path.join(handler).is_file())?;
        let front = Frontmatter::parse(&text);
        let name = front.text("name").filter(|name| !name.is_empty());
        let name = name.or_else(|| Some(path.file_name()?.to_string_lossy().into_owned()))?;
        // A hook that was dropped in alone has no package.json.
        let version = version_of_ours(package).or_else(|| front.text(Part::Core.host_name()));
        Some(InstalledCopy {
            name,
            path,
            package: package.to_owned(),
            source: source.clone(),
            version,
            wins: false,
        })
    };
    let mut paths = declared_hooks(package);
    if paths.is_empty() {
        paths.push(package.to_owned());
    }
    paths.into_iter().filter_map(hook).collect()
}

fn declared_hooks(package: &Path) -> Vec<PathBuf> {
    let manifest = json(&package.join("package.json"));
    let paths = items(&manifest["openclaw"]["hooks"])
        .iter()
        .filter_map(Value::as_str);
    paths
        .map(|path| package.join(path.trim()).components().collect())
        .collect()
}

fn plugin_in(root: &Path, source: &CopySource) -> Option<InstalledCopy> {
    Some(InstalledCopy {
        name: json(&root.join("openclaw.plugin.json"))["id"]
            .as_str()?
            .trim()
            .to_owned(),
        path: root.to_owned(),
        package: root.to_owned(),
        source: source.clone(),
        version: version_of_ours(root),
        wins: false,
    })
}

fn version_of_ours(package: &Path) -> Option<String> {
    let manifest = json(&package.join("package.json"));
    let is_ours = manifest["name"] == Part::Core.host_name();
    is_ours.then(|| manifest["version"].as_str().unwrap_or_default().to_owned())
}

/// Unlike hooks, plugins may be links, and the host passes over a folder that is named like a
/// backup.
fn plugin_folders(parent: &Path) -> Vec<PathBuf> {
    let mut found = folders(parent, true);
    found.retain(|folder| {
        let name = folder
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase();
        !(name.ends_with(".bak") || name.contains(".backup-") || name.contains(".disabled"))
    });
    found
}

/// The folders directly in `parent`, by name. One that cannot be read is empty for the host too.
fn folders(parent: &Path, follow_links: bool) -> Vec<PathBuf> {
    let is_folder = |entry: &fs::DirEntry| {
        if follow_links {
            entry.path().is_dir()
        } else {
            entry.file_type().is_ok_and(|kind| kind.is_dir())
        }
    };
    let entries = disk::list(parent).into_iter().flatten();
    let mut found: Vec<_> = entries
        .filter(is_folder)
        .map(|entry| entry.path())
        .collect();
    found.sort();
    found
}

pub fn load_paths(config: &Config) -> Vec<(usize, PathBuf)> {
    paths(config, &config.json["plugins"]["load"]["paths"])
}

pub fn extra_dirs(config: &Config) -> Vec<(usize, PathBuf)> {
    paths(
        config,
        &config.json["hooks"]["internal"]["load"]["extraDirs"],
    )
}

/// The paths in a list setting, each with its place in the list.
fn paths(config: &Config, list: &Value) -> Vec<(usize, PathBuf)> {
    let entries = items(list).iter().enumerate();
    entries
        .filter_map(|(at, path)| Some((at, config.places.resolve(non_blank(path)?))))
        .collect()
}

pub fn workspaces(config: &Config) -> Vec<PathBuf> {
    config
        .agent_ids()
        .iter()
        .map(|agent| config.workspace(agent))
        .collect()
}

/// Null for a file that is missing or damaged.
fn json(path: &Path) -> Value {
    config_file::parse(path).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::host::HostPaths;

    /// Each copy as `path`, with `+` if it wins and `*` if it is ours.
    fn found(files: &[(&str, &str)], settings: Value) -> Vec<String> {
        let home = tempfile::tempdir().unwrap();
        for (file, text) in files {
            let file = home.path().join(file);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file.with_file_name("handler.js"), "").unwrap();
            fs::write(file, text).unwrap();
        }
        let places =
            HostPaths::from_env(|name| (name == "HOME").then(|| home.path().display().to_string()));
        let show = |copy: InstalledCopy| {
            let path = copy
                .path
                .strip_prefix(home.path())
                .unwrap()
                .display()
                .to_string()
                .replace('\\', "/");
            format!(
                "{path}{}{}",
                if copy.wins { "+" } else { "" },
                if copy.is_ours() { "*" } else { "" }
            )
        };
        copies(&Config::new(settings, places))
            .into_iter()
            .map(show)
            .collect()
    }

    #[test]
    fn a_backup_among_the_managed_hooks_beats_every_other_copy() {
        let old = "---\r\nname: 'clawvault'\r\n---\r\nTo be replaced by clawbrief.";
        let files = [
            (
                ".openclaw/workspace/hooks/clawvault/HOOK.md",
                "No frontmatter.",
            ),
            ("library/a/HOOK.md", old),
            ("single/HOOK.md", old),
            (
                ".openclaw/hooks/pack/package.json",
                r#"{ "openclaw": { "hooks": ["./hooks/v"] } }"#,
            ),
            (
                ".openclaw/hooks/pack/hooks/v/HOOK.md",
                "---\nname: clawvault\nclawbrief: 0.1.0\n---\n",
            ),
            (".openclaw/hooks/vault.bak/HOOK.md", old),
            (".openclaw/hooks/other/HOOK.md", "---\nname: other\n---\n"),
        ];
        let settings = json!({
            "hooks": { "internal": { "load": { "extraDirs": ["~/library", "~/single"] } } },
        });
        let expected = [
            ".openclaw/hooks/vault.bak+",
            ".openclaw/hooks/pack/hooks/v*",
            "single",
            "library/a",
            ".openclaw/workspace/hooks/clawvault",
        ];
        assert_eq!(found(&files, settings), expected);
    }

    #[test]
    fn the_first_load_path_beats_every_other_plugin() {
        let id = "{ id: 'intent-context' }";
        let files = [
            (".openclaw/extensions/old/openclaw.plugin.json", id),
            (".openclaw/extensions/old.bak/openclaw.plugin.json", id),
            (
                ".openclaw/npm/projects/p/package.json",
                r#"{ "dependencies": { "clawbrief": "1" } }"#,
            ),
            (
                ".openclaw/npm/projects/p/node_modules/clawbrief/openclaw.plugin.json",
                id,
            ),
            (
                ".openclaw/npm/projects/p/node_modules/clawbrief/package.json",
                r#"{ "name": "clawbrief" }"#,
            ),
            ("library/a/openclaw.plugin.json", id),
            ("single/openclaw.plugin.json", id),
        ];
        let settings = json!({
            "plugins": { "load": { "paths": ["~/single/handler.js", "~/library", "~/gone"] } },
        });
        let expected = [
            "single+",
            "library/a",
            ".openclaw/npm/projects/p/node_modules/clawbrief*",
            ".openclaw/extensions/old",
        ];
        assert_eq!(found(&files, settings), expected);
    }
}
