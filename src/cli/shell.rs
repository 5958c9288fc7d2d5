//! Commands that we print for the operator to run.

use std::path::Path;

use crate::disk;
pub use crate::host::command_line::quoted;
use crate::host::{Config, PLUGIN, command_line, discovery};
use crate::util::command_name;

pub const RESTART: &str = "openclaw gateway restart";

/// Decides how our command is written from here on. `package` is the one that is running.
pub fn choose_command_name(config: Option<&Config>, package: &Path) {
    let name = if disk::program(command_name::ALONE).is_some() {
        command_line::on_path()
    } else if config.is_some_and(host_runs_this_version) {
        command_line::in_host()
    } else {
        command_line::in_package(package)
    };
    command_name::set_by_terminal(name);
}

fn host_runs_this_version(config: &Config) -> bool {
    let is_it = |copy: &discovery::InstalledCopy| {
        copy.name == PLUGIN && copy.wins && copy.is_this_version()
    };
    config.plugin_may_brief()
        && disk::program("openclaw").is_some()
        && discovery::copies(config).iter().any(is_it)
}

/// `line` as it must be typed here, where `clawbrief` may not be on the PATH and a profile may be
/// selected.
pub fn as_typed(line: &str) -> String {
    let commands: Vec<_> = line.split(" && ").map(one_as_typed).collect();
    commands.join(" && ")
}

fn one_as_typed(line: &str) -> String {
    match line.split_once(' ') {
        Some(("openclaw", rest)) => format!("{} {rest}", command_line::host()),
        Some((command_name::ALONE, rest)) => format!("{} {rest}", command_name::get()),
        _ => command_name::respell(line).into_owned(),
    }
}

/// `help` with its examples as they must be typed here.
pub fn help_as_typed(help: &str) -> String {
    let example = |name: &str| format!("\n  {name} ");
    help.replace(
        &example(command_name::ALONE),
        &example(&command_name::get()),
    )
}
