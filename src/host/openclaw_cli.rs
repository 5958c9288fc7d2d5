//! The host's own commands, through which every change to its config goes. Each takes seconds.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

use super::PLUGIN;
use crate::disk::{self, At};
use crate::util::json::items;

// The host tells these failures apart only in its English text.

/// From `config patch`: the write would halve the config.
pub const SAYS_SIZE_DROP: &str = "size-drop";
/// From `config patch`: the config has a shape that the host does not write to.
pub const SAYS_WRITE_REFUSED: &str = "Config write would";
/// From `plugins install`: the plugin is linked, but the running gateway could not load it.
pub const SAYS_LINK_SAVED: &str = "installation is saved";

#[derive(Debug, thiserror::Error)]
pub enum CommandError {
    #[error(transparent)]
    NotRun(#[from] disk::Error),
    #[error("`openclaw {command}` failed: {said}")]
    Failed { command: String, said: String },
}

impl CommandError {
    /// All that the host said, if it holds any of `texts`.
    pub fn saying(&self, texts: &[&str]) -> Option<&str> {
        match self {
            Self::Failed { said, .. } if texts.iter().any(|text| said.contains(text)) => Some(said),
            _ => None,
        }
    }
}

pub struct OpenClawCli {
    program: PathBuf,
}

impl OpenClawCli {
    pub fn on_path() -> Option<Self> {
        Some(Self {
            program: disk::program("openclaw")?,
        })
    }

    /// One validated, atomic write. In `patch`, null removes a key.
    pub fn patch(&self, patch: &Value) -> Result<(), CommandError> {
        self.run(&["config", "patch", "--stdin"], &patch.to_string())
            .map(drop)
    }

    /// Has the host track the plugin, in place of any other with its id. It may delete that one's
    /// files.
    pub fn link(&self, folder: &Path) -> Result<(), CommandError> {
        let mut args = ["plugins", "install", "--link"].map(OsStr::new).to_vec();
        args.push(folder.as_os_str());
        args.extend(["--force", "--accept-capabilities"].map(OsStr::new));
        self.run(&args, "").map(drop)
    }

    /// Has the host forget the plugin. It drops the plugin's settings too.
    pub fn unlink(&self) -> Result<(), CommandError> {
        self.run(
            &["plugins", "uninstall", PLUGIN, "--keep-files", "--force"],
            "",
        )
        .map(drop)
    }

    /// `memory status --index` would do it too, but fails where no embedding provider has a key.
    pub fn reindex(&self, agent: &str) -> Result<(), CommandError> {
        self.run(&["memory", "index", "--agent", agent], "")
            .map(drop)
    }

    /// The hooks that run while the config names none, the host's own among them.
    pub fn discovered_hooks(&self) -> Result<Vec<String>, CommandError> {
        let printed = self.run(&["hooks", "list", "--json"], "")?;
        let listed: Value = serde_json::from_slice(&printed).unwrap_or_default();
        let Some(hooks) = listed["hooks"].as_array() else {
            return Err(CommandError::Failed {
                command: "hooks list".to_owned(),
                said: "it printed no list".to_owned(),
            });
        };
        let running = hooks.iter().filter(|hook| hook["disabled"] != true);
        let names = running.filter_map(|hook| hook["name"].as_str());
        Ok(names.map(str::to_owned).collect())
    }

    /// The keys of `agent`'s latest sessions.
    pub fn session_keys(&self, agent: &str) -> Result<Vec<String>, CommandError> {
        let printed = self.run(&["sessions", "list", "--agent", agent, "--json"], "")?;
        let listed: Value = serde_json::from_slice(&printed).unwrap_or_default();
        let sessions = items(&listed["sessions"]).iter();
        let keys = sessions.filter_map(|session| session["key"].as_str());
        Ok(keys.map(str::to_owned).collect())
    }

    fn run(&self, args: &[impl AsRef<OsStr>], input: &str) -> Result<Vec<u8>, CommandError> {
        let mut command = Command::new(&self.program);
        command
            .args(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().at(&self.program)?;
        // If it ends without reading, its exit status says why.
        let _ = child
            .stdin
            .take()
            .map(|mut stdin| stdin.write_all(input.as_bytes()));
        let output = child.wait_with_output().at(&self.program)?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let [group, action] = [0, 1].map(|at| args[at].as_ref().display());
        let said = [output.stdout, output.stderr].concat();
        let said = String::from_utf8_lossy(&said);
        Err(CommandError::Failed {
            command: format!("{group} {action}"),
            said: format!("{} ({})", said.trim(), output.status),
        })
    }
}
