//! Which runtime each agent has, and what clawbrief cannot do there.

use super::diagnosis::Diagnosis;
use super::fix::{Fix, INSTALL, by_hand, set, unset};
use crate::host::{Config, Openness, Runtime};

/// The check's name, which is all that is printed of one that passes.
pub fn name(config: &Config) -> &'static str {
    let is_embedded = |agent: &String| config.runtime(agent) == Runtime::Embedded;
    match config.agent_ids().iter().all(is_embedded) {
        true => "embedded runtime",
        false => "runtime",
    }
}

pub fn check(report: &mut Diagnosis, config: &Config) {
    for agent in config.agent_ids() {
        let runtime = config.runtime(&agent);
        if !runtime.keeps_text() {
            continue;
        }
        report.note(
            format_args!(
                "the agent {agent} runs on {runtime}, which keeps all that a conversation was \
                 told, even if it is hidden later"
            ),
            by_hand("send /new in each chat after you install clawbrief or hide something"),
        );
        if !config.has_main_to_owners(&agent) {
            let message = format!(
                "others can speak in the main session of {agent}, so on {runtime} nobody there is \
                 given a profile, a recap or a note"
            );
            let step = format!(
                "name an owner in commands.ownerAllowFrom, unset session.dmScope and \
                 session.groupScope, and run `{INSTALL}`"
            );
            report.problem(message, by_hand(step));
        }
        if config.guards_owners() && config.reach() != Openness::OwnersOnly {
            guard(report, config, &agent, runtime);
        }
    }
    let of_others = config.others_acp_bindings();
    for place in config.acp_bindings() {
        let loss = match of_others.contains(&place) {
            true => "the other people in it are neither briefed nor guarded",
            false => "it is not briefed",
        };
        report.note(
            format_args!(
                "the chat in bindings[{place}] runs on {}, so {loss}",
                Runtime::Acp
            ),
            unset(&format!("bindings[{place}]")),
        );
    }
}

fn guard(report: &mut Diagnosis, config: &Config, agent: &str, runtime: Runtime) {
    let id = runtime.id();
    if !runtime.can_be_guarded() {
        report.note(
            format_args!(
                "the guard cannot see all that {runtime} reads and attaches, so {agent} answers \
                 only owners and those whom `/brief allow {id}` has named"
            ),
            to_embedded(config, agent),
        );
        return;
    }
    report.note(
        format_args!(
            "the shell's output cannot be screened on {runtime}, so outside her own chats even an \
             owner has no shell until `/brief allow exec` names her"
        ),
        by_hand("grant it only if everybody there may see whatever a command prints"),
    );
    for file in config.claude.personal_files(&config.workspace(agent)) {
        report.note(
            format_args!(
                "Claude Code would show {} to everybody, so other people and rooms get neither its \
                 file tools nor skills, unless `/brief allow {id}` has named them",
                file.display()
            ),
            by_hand("move its text into the workspace's MEMORY.md, or use CLAUDE_CONFIG_DIR"),
        );
    }
}

fn to_embedded(config: &Config, agent: &str) -> Fix {
    let model = config.primary_model(agent).unwrap_or_default();
    let setting = format!("agents.defaults.models[\"{model}\"].agentRuntime.id");
    set(&setting, "openclaw")
}
