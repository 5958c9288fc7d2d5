//! Finds a workspace's vault.

use std::path::{Path, PathBuf};

use super::settings::{NamedVault, Settings};

const MARKER: &str = ".clawvault.json";

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoVault {
    #[error(
        "No vault found for {}; run `clawvault init` there or in its memory folder, or set \
        hooks.internal.entries.clawvault.vaultPath or CLAWVAULT_PATH", workspace.display()
    )]
    NotFound { workspace: PathBuf },
    /// `by` is the setting or the variable.
    #[error("No vault found: {by} is {}, which {fault}", path.display())]
    Misnamed {
        by: &'static str,
        path: PathBuf,
        fault: &'static str,
    },
}

/// The vault that is named or, failing that, the nearest one to the workspace, then to the working
/// directory.
pub fn find(settings: &Settings, workspace: &Path) -> Result<PathBuf, NoVault> {
    let is_vault = |folder: &PathBuf| folder.join(MARKER).is_file();
    if let Some(NamedVault { by, path }) = &settings.named {
        let fault = match path {
            _ if !path.is_absolute() => "is not an absolute path",
            _ if is_vault(path) => return Ok(path.clone()),
            _ if !path.is_dir() => "is not a folder",
            _ => "holds no .clawvault.json",
        };
        return Err(NoVault::Misnamed {
            by,
            path: path.clone(),
            fault,
        });
    }
    let nearest = |start: &Path| {
        start
            .ancestors()
            .flat_map(|dir| [dir.to_owned(), dir.join("memory")])
            .find(is_vault)
    };
    nearest(workspace)
        .or_else(|| nearest(&std::env::current_dir().ok()?))
        .ok_or_else(|| NoVault::NotFound {
            workspace: workspace.to_owned(),
        })
}
