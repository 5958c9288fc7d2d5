//! What the host's config says about our settings.

use std::path::PathBuf;

use serde_json::Value;

use super::diagnosis::Diagnosis;
use super::fix::{ENTRY, by_hand, unset};
use crate::engine::Setup;
use crate::host::Config;
use crate::identity::Kind;
use crate::settings::ProblemCause;

pub fn check(report: &mut Diagnosis, setup: &Setup, workspaces: &[PathBuf]) {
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
            ProblemCause::BadValue { .. } => report.problem(problem, unset(&problem.setting)),
            ProblemCause::BadEntry { .. }
            | ProblemCause::BadShare { .. }
            | ProblemCause::UnknownName { nearest: Some(_) } => {
                report.problem(problem, edit("correct"))
            }
            // A name that is like none of ours may be the operator's own remark.
            ProblemCause::UnknownName { nearest: None } => {
                report.note(problem, edit("correct or remove"))
            }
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
