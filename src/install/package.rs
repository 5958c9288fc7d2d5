//! The files that `npm pack` takes, whether from a checkout or from an installed package, and the
//! addon.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use super::{InstallError, files, script};
use crate::disk::{self, Access, At};
use crate::host::config_file;
use crate::util::json::items;

/// npm takes these whatever `files` says.
const ALWAYS: [&str; 3] = ["package.json", "README.md", "LICENSE"];
const TRIAL_CONFIG: &str =
    "{ plugins: { entries: { 'intent-context': { hooks: { allowConversationAccess: true } } } } }";

pub struct Package {
    folder: PathBuf,
    /// Each file's name in a copy, and where it is now.
    files: BTreeMap<PathBuf, PathBuf>,
    node: PathBuf,
}

impl Package {
    /// A published package has its `addon` in another. A copy gets it beside its handler, and so
    /// needs nothing else. `node` is the program that will try the copy out.
    pub fn read(folder: &Path, addon: &Path, node: &Path) -> Result<Self, InstallError> {
        let manifest = config_file::parse(&folder.join("package.json"))?;
        let listed = items(&manifest["files"]).iter().filter_map(Value::as_str);
        let present = ALWAYS.into_iter().filter(|name| folder.join(name).exists());
        let mut package = Self {
            folder: folder.to_owned(),
            files: BTreeMap::new(),
            node: node.to_owned(),
        };
        for name in present.chain(listed) {
            let name = name.trim_start_matches('/');
            let Some(ending) = name.strip_prefix('*') else {
                package.add(name.into())?;
                continue;
            };
            let mut matching = names(folder)?;
            matching.retain(|name| name.to_string_lossy().ends_with(ending));
            matching
                .into_iter()
                .try_for_each(|name| package.add(name))?;
        }
        let name = addon.file_name().unwrap_or_default().into();
        package.files.entry(name).or_insert(addon.to_owned());
        Ok(package)
    }

    fn add(&mut self, name: PathBuf) -> Result<(), InstallError> {
        let path = self.folder.join(&name);
        if fs::metadata(&path).at(&path)?.is_dir() {
            return names(&path)?
                .into_iter()
                .try_for_each(|inner| self.add(name.join(inner)));
        }
        self.files.insert(name, path);
        Ok(())
    }

    pub(super) fn is_at(&self, other: &Path) -> bool {
        !other.is_symlink()
            && self.files.iter().all(|(name, file)| {
                fs::read(other.join(name)).is_ok_and(|same| Some(same) == fs::read(file).ok())
            })
    }

    /// Copies the package to the new folder `copy`, and sees that copy load its addon and resolve a
    /// profile.
    pub(super) fn stage(&self, copy: &Path) -> Result<(), InstallError> {
        self.files
            .iter()
            .try_for_each(|(name, file)| files::copy_file(file, &copy.join(name)))?;
        let trial = copy.with_extension("trial");
        let profile = trial.join("memory").join("contacts").join("trial.md");
        disk::create_folder(&profile.with_file_name(""), Access::Usual)?;
        fs::write(&profile, "---\nid: telegram:1\n---\nThe addon works.\n").at(&profile)?;
        let config = trial.join("openclaw.json");
        fs::write(&config, TRIAL_CONFIG).at(&config)?;
        let output = Command::new(&self.node)
            .arg(script(copy))
            .args(["explain", "telegram:1"])
            .envs([
                ("OPENCLAW_STATE_DIR", &trial),
                ("OPENCLAW_WORKSPACE_DIR", &trial),
            ])
            .env_remove("OPENCLAW_CONFIG_PATH")
            .output()
            .at(&self.node)?;
        fs::remove_dir_all(&trial).at(&trial)?;
        if String::from_utf8_lossy(&output.stdout).contains("The addon works.") {
            return Ok(());
        }
        let said = String::from_utf8_lossy(&output.stderr);
        Err(InstallError::Refused(format!(
            "a copy of {} did not resolve a profile: {}",
            self.folder.display(),
            said.trim()
        )))
    }
}

/// Without dot files, such as an editor's.
fn names(folder: &Path) -> disk::Result<Vec<PathBuf>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder).at(folder)? {
        let name = entry.at(folder)?.file_name();
        if !name.to_string_lossy().starts_with('.') {
            names.push(name.into());
        }
    }
    Ok(names)
}
