//! Commands that we print for the operator to run.

use std::fmt::Display;

use super::invocation::RunningPackage;
use crate::host::HostPaths;
use crate::{disk, install};

/// One word for a POSIX shell.
pub fn quoted(word: impl Display) -> String {
    let word = word.to_string();
    shlex::try_quote(&word).map_or_else(|_| format!("{word:?}"), Into::into)
}

/// `line` as it must be typed here, where `clawbrief` may not be on the PATH and a profile may be
/// selected.
pub fn as_typed(line: &str, program: &RunningPackage) -> String {
    let commands: Vec<_> = line
        .split(" && ")
        .map(|command| one_as_typed(command, program))
        .collect();
    commands.join(" && ")
}

fn one_as_typed(line: &str, program: &RunningPackage) -> String {
    match (line.split_once(' '), HostPaths::profile()) {
        (Some(("openclaw", rest)), Some(profile)) => {
            format!("openclaw --profile {} {rest}", quoted(profile))
        }
        (Some(("clawbrief", rest)), profile) => {
            let profile = profile
                .map(|name| format!("OPENCLAW_PROFILE={} ", quoted(name)))
                .unwrap_or_default();
            let command = match disk::program("clawbrief") {
                Some(_) => "clawbrief".to_owned(),
                None => format!(
                    "node {}",
                    quoted(install::script(&program.package).display())
                ),
            };
            format!("{profile}{command} {rest}")
        }
        _ => line.to_owned(),
    }
}
