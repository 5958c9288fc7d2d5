//! The host's own commands, through which every change to its config goes. Each takes seconds.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::disk::{self, At};
use crate::install::{Error, PLUGIN, Result};

pub struct Host {
    program: PathBuf,
}

impl Host {
    pub fn on_path() -> Option<Self> {
        Some(Self {
            program: disk::program("openclaw")?,
        })
    }

    /// One validated, atomic write. In `patch`, null removes a key.
    pub fn patch(&self, patch: &Value) -> Result<()> {
        self.run(&["config", "patch", "--stdin"], &patch.to_string())
            .map(drop)
    }

    /// Has the host track the plugin, in place of any other with its id. It may delete that one's
    /// files.
    pub fn link(&self, folder: &Path) -> Result<()> {
        let mut args = [
            "plugins",
            "install",
            "--link",
            "--force",
            "--accept-capabilities",
        ]
        .map(OsStr::new)
        .to_vec();
        args.insert(3, folder.as_os_str());
        self.run(&args, "").map(drop)
    }

    /// Has the host forget the plugin. It drops the plugin's settings too.
    pub fn unlink(&self) -> Result<()> {
        self.run(
            &["plugins", "uninstall", PLUGIN, "--keep-files", "--force"],
            "",
        )
        .map(drop)
    }

    /// `memory status --index` would do it too, but fails where no embedding provider has a key.
    pub fn reindex(&self, agent: &str) -> Result<()> {
        self.run(&["memory", "index", "--agent", agent], "")
            .map(drop)
    }

    /// The hooks that run while the config names none, the host's own among them.
    pub fn discovered_hooks(&self) -> Result<Vec<String>> {
        let listed: Value = serde_json::from_slice(&self.run(&["hooks", "list", "--json"], "")?)
            .unwrap_or_default();
        let unreadable = || Error::Host {
            command: "hooks list".to_owned(),
            said: "it printed no list".to_owned(),
        };
        let hooks = listed["hooks"]
            .as_array()
            .ok_or_else(unreadable)?
            .iter()
            .filter(|hook| hook["disabled"] != true);
        Ok(hooks
            .filter_map(|hook| Some(hook["name"].as_str()?.to_owned()))
            .collect())
    }

    fn run(&self, args: &[impl AsRef<OsStr>], input: &str) -> Result<Vec<u8>> {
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
        let said = [output.stdout, output.stderr].concat();
        Err(Error::Host {
            command: args[..2]
                .iter()
                .map(|arg| arg.as_ref().to_string_lossy())
                .collect::<Vec<_>>()
                .join(" "),
            said: format!(
                "{} ({})",
                String::from_utf8_lossy(&said).trim(),
                output.status
            ),
        })
    }
}
