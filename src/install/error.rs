//! Why an install or an uninstall did not happen, and what state that leaves.

use crate::disk;
use crate::host::openclaw_cli::CommandError;

#[derive(Debug, thiserror::Error)]
pub enum InstallError {
    #[error(transparent)]
    Disk(#[from] disk::Error),
    #[error(transparent)]
    Host(#[from] CommandError),
    #[error("{0}")]
    Refused(String),
    #[error("interrupted")]
    Interrupted,
    #[error("{0}\nEverything is back as it was.")]
    Undone(Box<InstallError>),
    #[error(
        "{cause}\nGoing back failed too: {undo}\n\
         Nothing was deleted. Run the command again to finish."
    )]
    Stuck {
        cause: Box<InstallError>,
        undo: Box<InstallError>,
    },
}
