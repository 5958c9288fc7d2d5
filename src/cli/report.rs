//! How a command ends: with a report or a failure, and then as text and an exit code.

use serde::Serialize;

use super::terminal::Page;
use crate::disk;
use crate::util::{command_name, text};

/// A command's result, for programs and for people.
pub trait CommandReport: Serialize {
    fn show(&self, page: &mut Page);

    /// False gives exit code 1.
    fn is_fine(&self) -> bool {
        true
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    Usage(String),
    #[error("{0}")]
    Failed(String),
    #[error("stopped; what was answered so far is kept")]
    Stopped,
    #[error(transparent)]
    Disk(#[from] disk::Error),
}

#[derive(Default)]
pub struct Printed {
    pub stdout: String,
    pub stderr: String,
    pub code: u8,
}

impl Failure {
    pub fn exit_code(&self) -> u8 {
        match self {
            Self::Usage(_) => 2,
            Self::Stopped => 130,
            Self::Failed(_) | Self::Disk(_) => 1,
        }
    }
}

impl Printed {
    pub fn failed(message: &str, code: u8) -> Self {
        Self {
            stdout: String::new(),
            stderr: text::printable(&command_name::respell(message)).into_owned(),
            code,
        }
    }
}
