//! Whether the host would load clawbrief, and let it work.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

use super::diagnosis::Diagnosis;
use super::fix::{ENTRY, INSTALL, by_hand, command, set};
use crate::cli::invocation::{Invocation, RunningPackage};
use crate::cli::shell::quoted;
use crate::host::PLUGIN;
use crate::host::Store;
use crate::host::discovery::{self, CopySource, InstalledCopy};
use crate::host::version::{self, NEWEST_TESTED};
use crate::host::{Config, Openness, PluginBlock};
use crate::util::json::items;

/// The guard rests on how the host behaves, which a release can change without an error.
pub fn host_version(report: &mut Diagnosis, invocation: &Invocation, config: &Config) {
    // In a gateway, only the JavaScript thread may read the PATH.
    let on_path = invocation.gateway.is_none().then(version::on_path);
    let found = on_path
        .flatten()
        .or_else(|| version::of_last_writer(config));
    if let Some(newer) = found.filter(|found| version::is_newer_than_tested(found)) {
        report.note(
            format_args!(
                "OpenClaw {newer} is newer than {NEWEST_TESTED}, the newest that this clawbrief \
                 has been run on, and may show people things by a route that it does not guard"
            ),
            by_hand("upgrade clawbrief once there is a newer version"),
        );
    }
}

/// This command's own addon has loaded. The gateway uses the one in the installed copy.
pub fn addon(report: &mut Diagnosis, program: &RunningPackage, copies: &[InstalledCopy]) {
    let own = &program.addon;
    let mut packages: Vec<_> = copies
        .iter()
        .filter(|copy| copy.is_ours() && copy.wins)
        .map(|copy| match copy.source {
            CopySource::Npm => &copy.path,
            _ => &copy.package,
        })
        .collect();
    packages.sort();
    packages.dedup();
    for package in packages {
        let addon = addon_of(package, own);
        let state = if !addon.exists() {
            "is missing"
        } else if !loads(&addon, &program.node) {
            "does not load"
        } else {
            continue;
        };
        let from = quoted(own.display());
        let to = quoted(addon.display());
        report.problem(
            format_args!("the addon {} {state}", addon.display()),
            command(format_args!("rm -f {to} && cp {from} {to}")),
        );
    }
}

/// Where the copy in `package` finds the addon that is named like `own`: beside its handler, or
/// else in the platform's package, which npm puts in a `node_modules` above it.
fn addon_of(package: &Path, own: &Path) -> PathBuf {
    let name = own.file_name().unwrap_or_default();
    let stem = own.file_stem().unwrap_or_default().to_string_lossy();
    let from_npm = Path::new("node_modules")
        .join(stem.replace('.', "-"))
        .join(name);
    let beside = package.join(name);
    let above = package.ancestors().map(|folder| folder.join(&from_npm));
    let mut places = std::iter::once(beside.clone()).chain(above);
    places.find(|place| place.exists()).unwrap_or(beside)
}

/// A damaged addon can crash the process that loads it, so another process tries.
fn loads(addon: &Path, node: &Path) -> bool {
    Command::new(node)
        .args(["-e", "require(process.argv[1])"])
        .arg(addon)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status()
        .is_ok_and(|status| status.success())
}

/// A hook pack or plugin that the host would load in place of this version.
pub fn shadows(report: &mut Diagnosis, config: &Config, copies: &[InstalledCopy]) {
    for winner in copies
        .iter()
        .filter(|copy| copy.wins && !copy.is_this_version())
    {
        let message = format!(
            "the host loads an older {}, from {}",
            winner.name,
            winner.path.display()
        );
        let is_ready = copies
            .iter()
            .any(|copy| copy.name == winner.name && copy.is_this_version());
        // A folder that the config names cannot just be moved, nor can a pack that has other hooks.
        if is_ready
            && (winner.is_ours() || winner.package == winner.path)
            && matches!(winner.source, CopySource::Managed | CopySource::Extensions)
        {
            let from = quoted(winner.package.display());
            let to = quoted(Store::Removed.folder(&config.places).display());
            report.problem(
                message,
                command(format_args!("mkdir -p {to} && mv {from} {to}")),
            );
        } else {
            report.problem(message, command(INSTALL));
        }
    }
}

pub fn hooks(report: &mut Diagnosis, config: &Config, copies: &[InstalledCopy]) {
    if !config.hooks_fire() {
        let for_others = if config.guards_owners() && config.reach() != Openness::OwnersOnly {
            ", and everybody but an owner is turned away, \
             because USER.md cannot be kept from them"
        } else {
            ""
        };
        report.problem(
            format_args!(
                "the host's hooks are off, so rosters and checkpoints are not kept{for_others}"
            ),
            set("hooks.internal.enabled", true),
        );
    }
    for name in discovery::hook_names() {
        let entry = &config.json["hooks"]["internal"]["entries"][name];
        let is_installed = copies
            .iter()
            .any(|copy| copy.name == name && copy.is_ours());
        // The plugin registers both hooks, and only `false` stops those.
        if entry["enabled"] == false
            || (entry.is_null() && is_installed && !has_plugin(config, copies))
        {
            let setting = format!("hooks.internal.entries.{name}.enabled");
            let fix = if is_installed {
                command(format_args!("openclaw hooks enable {name}"))
            } else {
                set(&setting, true)
            };
            report.problem(format_args!("the hook {name} is not enabled"), fix);
        }
    }
}

pub fn plugin(report: &mut Diagnosis, config: &Config, copies: &[InstalledCopy]) {
    if !has_plugin(config, copies) {
        let message = "the plugin is not installed, so there are no intents, \
                       and a shared session gets no speaker, recap or recall";
        if copies.iter().any(|copy| copy.is_ours()) {
            report.note(message, command(INSTALL));
        } else {
            report.problem(message, command(INSTALL));
        }
        return;
    }
    if !copies.iter().any(|copy| copy.name == PLUGIN) {
        let message = format!("{ENTRY} is set, but the plugin is in none of the usual folders");
        let load_paths = discovery::load_paths(config);
        if load_paths.iter().all(|(_, path)| path.exists()) {
            report.note(message, command(INSTALL));
        } else {
            report.problem(message, command(INSTALL));
        }
    }
    let others_in = |key: &str| {
        let mut ids = items(&config.json["plugins"][key]).to_vec();
        ids.retain(|id| id != PLUGIN);
        ids
    };
    for block in config.plugin_blocks() {
        let fix = match block {
            PluginBlock::AllOff => set("plugins.enabled", true),
            PluginBlock::Off => set(&format!("{ENTRY}.enabled"), true),
            PluginBlock::NotAllowed => {
                let allowed = [others_in("allow"), vec![PLUGIN.into()]].concat();
                set("plugins.allow", Value::from(allowed))
            }
            PluginBlock::Denied => set("plugins.deny", Value::from(others_in("deny"))),
            PluginBlock::NoAccess => set(&format!("{ENTRY}.hooks.allowConversationAccess"), true),
            PluginBlock::NoInjection => set(&format!("{ENTRY}.hooks.allowPromptInjection"), true),
        };
        report.problem(
            format_args!("the plugin cannot brief any turn: {block}"),
            fix,
        );
    }
}

fn has_plugin(config: &Config, copies: &[InstalledCopy]) -> bool {
    copies.iter().any(|copy| copy.name == PLUGIN)
        || !config.json["plugins"]["entries"][PLUGIN].is_null()
}
