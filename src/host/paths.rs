//! Where the host keeps things, worked out from the environment as the host does it.

use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostPaths {
    pub home: PathBuf,
    /// What `~` means to a tool, which `OPENCLAW_HOME` does not move.
    pub user_home: PathBuf,
    pub state: PathBuf,
    /// What `state` would be if `OPENCLAW_PROFILE` had been given as `--profile`.
    pub profile_state: PathBuf,
    pub config_file: PathBuf,
    pub default_workspace: PathBuf,
    /// `CLAWVAULT_PATH`, as it was given.
    pub vault: Option<String>,
    /// The folder of the model for recall by meaning.
    pub model: PathBuf,
}

impl HostPaths {
    pub fn current() -> Self {
        Self::from_env(|name| std::env::var(name).ok())
    }

    /// The host's `--profile`, which it passes on as a variable.
    pub fn profile() -> Option<String> {
        profile_in(|name| std::env::var(name).ok())
    }

    pub fn from_env(env: impl Fn(&str) -> Option<String>) -> Self {
        let env = |name| env(name).filter(|value| !value.trim().is_empty());
        let user_home = env("HOME")
            .map(PathBuf::from)
            .or_else(std::env::home_dir)
            .unwrap_or_default();
        let home = env("OPENCLAW_HOME")
            .map(|path| resolve(&user_home, &path))
            .unwrap_or_else(|| user_home.clone());
        let path = |name| env(name).map(|path| resolve(&home, &path));
        let state = path("OPENCLAW_STATE_DIR").unwrap_or_else(|| home.join(".openclaw"));
        // The variable alone moves only the workspace. The host's `--profile` sets the state folder
        // as well.
        let profile = profile_in(env).filter(|_| env("OPENCLAW_STATE_DIR").is_none());
        let profile_state = profile.map_or_else(
            || state.clone(),
            |name| home.join(format!(".openclaw-{name}")),
        );
        Self {
            config_file: path("OPENCLAW_CONFIG_PATH")
                .unwrap_or_else(|| state.join("openclaw.json")),
            default_workspace: path("OPENCLAW_WORKSPACE_DIR")
                .unwrap_or_else(|| profile_state.join("workspace")),
            vault: env("CLAWVAULT_PATH"),
            model: path("CLAWBRIEF_MODEL_DIR").unwrap_or_else(|| state.join("clawbrief/model")),
            home,
            user_home,
            state,
            profile_state,
        }
    }

    /// A path from a setting, made absolute, with `~` expanded.
    pub fn resolve(&self, path: &str) -> PathBuf {
        resolve(&self.home, path)
    }

    /// The folder of our own records. `Store` names each folder in it.
    pub fn own(&self) -> PathBuf {
        self.state.join("clawbrief")
    }
}

fn profile_in(env: impl Fn(&'static str) -> Option<String>) -> Option<String> {
    let name = env("OPENCLAW_PROFILE")?.trim().to_owned();
    (!name.is_empty() && !name.eq_ignore_ascii_case("default")).then_some(name)
}

fn resolve(home: &Path, path: &str) -> PathBuf {
    let path = Path::new(path.trim());
    let path = path
        .strip_prefix("~")
        .map_or_else(|_| path.to_owned(), |rest| home.join(rest));
    std::path::absolute(&path).unwrap_or(path)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_profile_without_a_state_folder_moves_only_the_workspace() {
        for (state_dir, state, workspace) in [
            ("", "/h/.openclaw", "/h/.openclaw-work/workspace"),
            ("/s", "/s", "/s/workspace"),
        ] {
            let variables = [
                ("HOME", "/h"),
                ("OPENCLAW_PROFILE", "work"),
                ("OPENCLAW_STATE_DIR", state_dir),
            ];
            let places = HostPaths::from_env(|name| {
                Some(variables.iter().find(|(key, _)| *key == name)?.1.to_owned())
            });
            assert_eq!(
                (places.state, places.default_workspace),
                (state.into(), workspace.into())
            );
        }
    }
}
