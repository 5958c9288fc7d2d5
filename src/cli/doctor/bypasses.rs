//! Settings of the host that let text reach other people without passing the guard.

use serde_json::Value;

use super::diagnosis::Diagnosis;
use super::fix::{ENTRY, Fix, INSTALL, by_hand, command, set, unset};
use crate::host::PLUGIN;
use crate::host::{Config, HOOKS_THAT_FAIL_OPEN, Openness, PrivilegeList, Remembering};

const EXTRA_FILES: &str = "bootstrap-extra-files";

pub fn check(report: &mut Diagnosis, config: &Config) {
    let reach = config.reach();
    if reach == Openness::OwnersOnly || !config.guard_is_on() {
        return;
    }
    remembering(report, config);
    memory_plugins(report, config, reach);
    extra_files(report, config, reach);
    timeouts(report, config, reach);
    // With no owner, everybody counts as somebody else, and the fixes would lock all of them out.
    if config.household.has_owner() {
        commands(report, config, reach);
    }
}

fn remembering(report: &mut Diagnosis, config: &Config) {
    let effect = "so the host may recall one person's direct chat in another's";
    let reach = config.direct_reach();
    for agent in config.agent_ids() {
        match config.remembering(&agent) {
            Some(Remembering::Set(setting)) => report.risk(
                reach,
                format_args!("{setting} is true, {effect}"),
                set(&setting, false).then_reindex(config),
            ),
            Some(Remembering::ByDefault) if reach == Openness::Others => {
                let setting = "memory.search.rememberAcrossConversations";
                let fix = if config.json["session"]["dmScope"].is_null() {
                    command(INSTALL)
                } else {
                    set(setting, false).then_reindex(config)
                };
                report.note(
                    format_args!("{setting} is on while direct chats share a session, {effect}"),
                    fix,
                );
            }
            _ => {}
        }
    }
}

fn memory_plugins(report: &mut Diagnosis, config: &Config, reach: Openness) {
    let plugins = &config.json["plugins"];
    let settings = |id: &str| &plugins["entries"][id]["config"];
    let mut injects = |id: &str, key: &str, what: &str| {
        let setting = format!("plugins.entries.{id}.config.{key}");
        report.risk(
            reach,
            format_args!("{id} adds {what} to everybody's prompt ({setting})"),
            set(&setting, false),
        );
    };
    if config.has_memory_wiki()
        && settings("memory-wiki")["context"]["includeCompiledDigestPrompt"] == true
    {
        let key = "context.includeCompiledDigestPrompt";
        injects("memory-wiki", key, "a digest of the wiki");
    }
    let mut unknown = Vec::new();
    match config.memory_plugin() {
        Some(id @ "memory-lancedb") if settings(id)["autoRecall"] != false => {
            injects(id, "autoRecall", "what it remembers of anybody");
        }
        Some("memory-lancedb" | "memory-core") | None => {}
        Some(id) => unknown.push(("memory", id)),
    }
    let engine = plugins["slots"]["contextEngine"].as_str();
    let engine = engine.filter(|id| !["legacy", "none"].contains(id) && config.allows_plugin(id));
    unknown.extend(engine.map(|id| ("contextEngine", id)));
    for (slot, id) in unknown {
        report.note(
            format_args!(
                "plugins.slots.{slot} is {id}, and the guard cannot see what that plugin adds to \
                 other people's prompts"
            ),
            by_hand(format_args!(
                "check that {id} keeps people apart, or turn off its automatic recall"
            )),
        );
    }
}

fn extra_files(report: &mut Diagnosis, config: &Config, reach: Openness) {
    let entry = &config.json["hooks"]["internal"]["entries"][EXTRA_FILES];
    if !config.hooks_fire() || entry["enabled"] == false {
        return;
    }
    // The hook reads only the first of these that holds anything.
    let listed = ["paths", "patterns", "files"].into_iter().find_map(|key| {
        let patterns = entry[key].as_array().filter(|list| !list.is_empty())?;
        Some((key, patterns.iter().filter_map(Value::as_str)))
    });
    let Some((key, patterns)) = listed else {
        return;
    };
    let (risky, safe): (Vec<_>, Vec<_>) = patterns.partition(|path| may_be_in_memory(path));
    if risky.is_empty() {
        return;
    }
    let name = format!("hooks.internal.entries.{EXTRA_FILES}");
    let fix = if safe.is_empty() {
        set(&format!("{name}.enabled"), false)
    } else {
        set(&format!("{name}.{key}"), Value::from(safe))
    };
    report.risk(
        reach,
        format_args!(
            "the hook {EXTRA_FILES} can add files from memory/ to everybody's prompt: {}",
            risky.join(", ")
        ),
        fix,
    );
}

/// Whether a pattern can match a file in the workspace's `memory` folder.
fn may_be_in_memory(pattern: &str) -> bool {
    let pattern = pattern.trim().replace('\\', "/");
    let Some((folder, _)) = pattern.trim_start_matches("./").split_once('/') else {
        return pattern == "**";
    };
    let folder = folder.to_lowercase();
    match folder.split_once(['*', '?', '[', '{']) {
        Some((start, _)) => "memory".starts_with(start),
        None => folder == "memory",
    }
}

fn timeouts(report: &mut Diagnosis, config: &Config, reach: Openness) {
    let hooks = &config.json["plugins"]["entries"][PLUGIN]["hooks"];
    for (hook, usual) in HOOKS_THAT_FAIL_OPEN {
        let (key, limit) = match hooks["timeouts"].get(hook) {
            Some(own) => (format!("timeouts.{hook}"), own),
            None => ("timeoutMs".to_owned(), &hooks["timeoutMs"]),
        };
        if limit.as_u64().is_some_and(|limit| limit < usual) {
            let setting = format!("{ENTRY}.hooks.{key}");
            report.risk(
                reach,
                format_args!(
                    "{setting} can cut the guard short, and the host then goes on without it"
                ),
                unset(&setting),
            );
        }
    }
}

fn commands(report: &mut Diagnosis, config: &Config, reach: Openness) {
    for grant in config.command_grants() {
        let (setting, fix) = to_owners("commands.allowFrom", &grant);
        report.note(
            format_args!(
                "{setting} lets people who are not owners use chat commands that the guard does \
                 not see: /allowlist lists everybody's id, and /context the names of the agent's \
                 files"
            ),
            fix,
        );
    }
    for grant in config.elevated_grants() {
        let (setting, fix) = to_owners("tools.elevated.allowFrom", &grant);
        let has_bash =
            config.json["commands"]["bash"] == true && config.others_may_command(grant.channel);
        let effect = if has_bash {
            "read any file with /bash, which commands.bash turns on and the guard does not see"
        } else {
            "run the agent's commands outside its sandbox, where every file can be read"
        };
        report.risk(
            reach,
            format_args!("{setting} lets people who are not owners {effect}"),
            fix,
        );
    }
}

/// The name of a grant's list, and the command that leaves only owners in it.
fn to_owners(lists: &str, grant: &PrivilegeList) -> (String, Fix) {
    let setting = format!("{lists}.{}", grant.channel);
    let fix = set(&setting, Value::from(grant.owners.clone()));
    (setting, fix)
}
