//! The operations behind the page in the Control UI: the commands' own, paged and as JSON. They run
//! on a worker of the gateway. `page/api.d.ts` states each one's arguments and answer.
//!
//! `people`, `view_as`, `timeline`, `waiting`, `messages` and `health` serve the views, and
//! `changes` what can be done to a person. They share `paging`, and `masks` and `mask`, which keep
//! private facts out of an answer.

mod changes;
mod health;
mod mask;
mod masks;
mod messages;
mod paging;
mod people;
mod timeline;
mod view_as;
mod waiting;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use self::changes::Done;
use super::invocation::Invocation;
use super::report::Failure;
use super::revisions;
use crate::guard::chat_command::ListChange;
use crate::util::command_name;

const MAX_ARGUMENT_BYTES: usize = 1 << 20;

pub struct Outcome {
    pub json: String,
    /// Only the host can make them, and `json` holds once it has.
    pub changes: Vec<ListChange>,
}

#[derive(Deserialize)]
struct Common {
    agent: Option<String>,
}

/// `arguments` is JSON.
pub fn operate(invocation: Invocation, name: &str, arguments: &str) -> Outcome {
    let mut changes = Vec::new();
    let outcome = match run(invocation, name, arguments, &mut changes) {
        Ok(value) => json!({ "ok": true, "value": value }),
        Err(failure) => json!({
            "ok": false,
            "error": command_name::respell(&failure.to_string()),
            "isBadInput": matches!(failure, Failure::Usage(_)),
        }),
    };
    Outcome {
        json: outcome.to_string(),
        changes,
    }
}

fn run(
    invocation: Invocation,
    name: &str,
    arguments: &str,
    changes: &mut Vec<ListChange>,
) -> Result<Value, Failure> {
    if arguments.len() > MAX_ARGUMENT_BYTES {
        return Err(Failure::Usage("the request is over 1 MiB".to_owned()));
    }
    let Common { agent } = parse(arguments)?;
    let agent = match name {
        // They are the whole household's, and no choice of agent may hide a fault.
        "intents" | "health" => None,
        // The command would give every agent's.
        "history" if agent.is_none() => invocation.setup()?.config.agent_ids().into_iter().next(),
        _ => agent,
    };
    let it = &invocation.with_options(agent, true);
    let mut done = |done: Result<Done, Failure>| {
        let mut done = done?;
        changes.append(&mut done.changes);
        answer(Ok(done))
    };
    match name {
        "revisions" => answer(revisions::all(it)),
        "people" => answer(people::list(it, parse(arguments)?)),
        "add" => done(changes::add(it, parse(arguments)?)),
        "link" => done(changes::link(it, parse(arguments)?)),
        "setCircles" => done(changes::set_circles(it, parse(arguments)?)),
        "grant" => done(changes::grant(it, parse(arguments)?)),
        "forget" => answer(changes::forget(it, parse(arguments)?)),
        "viewAs" => answer(view_as::run(it, parse(arguments)?)),
        "history" => answer(timeline::run(it, parse(arguments)?)),
        "intents" => answer(waiting::intents(it, parse(arguments)?)),
        "retryIntent" => done(waiting::retry_intent(it, parse(arguments)?)),
        "cancelIntent" => done(waiting::cancel_intent(it, parse(arguments)?)),
        "messages" => answer(messages::list(it, parse(arguments)?)),
        "cancelMessage" => done(messages::cancel(it, parse(arguments)?)),
        "testEvent" => answer(waiting::test_event(it, parse(arguments)?)),
        "sources" => answer(waiting::sources(it)),
        "addSource" => answer(waiting::add_source(it, parse(arguments)?)),
        "rotateSource" => answer(waiting::rotate_source(it, parse(arguments)?)),
        "removeSource" => done(waiting::remove_source(it, parse(arguments)?)),
        "health" => answer(health::run(it)),
        _ => Err(Failure::Usage("there is no such operation".to_owned())),
    }
}

fn parse<T: DeserializeOwned>(arguments: &str) -> Result<T, Failure> {
    serde_json::from_str(arguments)
        .map_err(|error| Failure::Usage(format!("the request cannot be read: {error}")))
}

fn answer(result: Result<impl Serialize, Failure>) -> Result<Value, Failure> {
    serde_json::to_value(result?).map_err(|error| Failure::Failed(error.to_string()))
}
