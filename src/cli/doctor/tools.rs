//! Whether the host's tool policy lets each agent's model see our tools.

use serde_json::Value;

use super::diagnosis::Diagnosis;
use super::fix::{Fix, by_hand, set};
use crate::engine::FACT_TOOLS;
use crate::host::{Config, HiddenBy, HiddenTools, PLUGIN};
use crate::intents::tools::IntentTool;

pub fn check(report: &mut Diagnosis, config: &Config) {
    let tools = [&IntentTool::NAMED.map(|(name, _)| name)[..], &FACT_TOOLS].concat();
    for agent in config.agent_ids() {
        for hidden in config.hidden_tools(&agent, &tools) {
            let cause = match hidden.cause {
                HiddenBy::DenyList | HiddenBy::AllowList => hidden.list_name.as_str(),
                HiddenBy::Profile => "the minimal tool profile",
                HiddenBy::Sandbox { has_main: true } => "the sandbox",
                HiddenBy::Sandbox { has_main: false } => "outside the main session, the sandbox",
            };
            let message = format!(
                "{cause} hides {} from agent {agent}",
                hidden.tools.join(", ")
            );
            // Any other policy was chosen for its list of tools.
            if hidden.cause == (HiddenBy::Sandbox { has_main: true }) {
                report.problem(message, fix(hidden));
            } else {
                report.note(message, fix(hidden));
            }
        }
    }
}

fn fix(mut hidden: HiddenTools) -> Fix {
    if hidden.cause == HiddenBy::DenyList {
        return by_hand(format_args!("take them out of {}", hidden.list_name));
    }
    hidden.list.push(PLUGIN.into());
    set(&hidden.list_name, Value::Array(hidden.list))
}
