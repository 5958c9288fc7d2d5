//! What the host's config says about owners, settings and shared transcripts.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Diagnosis, ENTRY, by_hand, command, quoted, set};
use crate::config::{Cause, Config};
use crate::engine::{Engine, Setup};
use crate::identity::{Identity, Kind};

pub fn owner(report: &mut Diagnosis, config: &Config) {
    if !config.household.has_owner() {
        report.problem(
            "no owner is known, so no chat gets the vault or intents, and notifications have nowhere to go",
            by_hand("openclaw config set commands.ownerAllowFrom '[\"<your id>\"]'  # send /brief to the agent to learn your id"),
        );
    }
}

pub fn settings(report: &mut Diagnosis, setup: &Setup, workspaces: &[PathBuf]) {
    let config = &setup.config;
    let mut outside = Vec::new();
    let places = [Kind::Person, Kind::Room]
        .map(|kind| [setup.profiles.folder(kind), setup.profiles.template(kind)]);
    for workspace in workspaces {
        for place in places.as_flattened() {
            let path = place.under(workspace);
            if let Some(problem) = place.problem(workspace) {
                outside.push(problem);
            } else if let Some((_, named)) = place.chosen.as_ref().filter(|_| !path.exists()) {
                let message = format!(
                    "{} is {}, which does not exist",
                    named.setting,
                    path.display()
                );
                report.note(message, by_hand("create it, or correct the setting"));
            }
        }
    }
    for problem in setup.problems().map(|(_, problem)| problem).chain(outside) {
        let edit = |verb| {
            by_hand(format_args!(
                "{verb} it in {}",
                config.places.config_file.display()
            ))
        };
        match problem.cause {
            Cause::BadValue { .. } => report.problem(
                problem,
                command(format_args!(
                    "openclaw config unset {}",
                    quoted(&problem.setting)
                )),
            ),
            Cause::BadEntry { .. } | Cause::UnknownName { nearest: Some(_) } => {
                report.problem(problem, edit("correct"))
            }
            // A name that is like none of ours may be the operator's own remark.
            Cause::UnknownName { nearest: None } => report.note(problem, edit("correct or remove")),
        }
    }
    agents(report, config);
}

/// An entry of `agents` under a misspelt id leaves the real agent untold.
fn agents(report: &mut Diagnosis, config: &Config) {
    let settings = config.plugin_settings();
    let known = config.agent_ids();
    let named = settings
        .read("agents", "", Value::as_object)
        .into_iter()
        .flat_map(|agents| agents.keys());
    for id in named.filter(|id| !known.contains(&id.trim().to_lowercase())) {
        report.note(
            format_args!(
                "{ENTRY}.config.agents has an entry for '{id}', but the agents are: {}",
                known.join(", ")
            ),
            by_hand(format_args!(
                "correct or remove it in {}",
                config.places.config_file.display()
            )),
        );
    }
}

/// clawbrief keeps each person's briefing apart, but not a transcript that the host shares between
/// them.
pub fn transcripts(report: &mut Diagnosis, engine: &Engine, setup: &Setup, workspace: &Path) {
    let json = &setup.config.json;
    let household = &setup.config.household;
    if json["session"]["dmScope"]
        .as_str()
        .is_some_and(|scope| scope != "main")
    {
        return;
    }
    let is_several = household.writers.as_ref().is_none_or(|writers| {
        let census = engine.census(setup, workspace);
        let files_of = |id| census.files_of(id);
        let is_first = |id| {
            writers[0].value() == Identity::value(id)
                || (!files_of(id).is_empty() && files_of(id) == files_of(&writers[0]))
        };
        !writers.iter().all(is_first)
    });
    let fix = set("session.dmScope", "per-channel-peer");
    if is_several {
        report.problem("several people can write directly, and they share one transcript, so the agent can repeat one's words to another", fix);
    } else if household.pairs {
        report.note(
            "everybody whom you pair will share one transcript with you",
            fix,
        );
    }
}
