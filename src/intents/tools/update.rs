//! `intent_update`: an agent triggers, completes or cancels one intent.

use serde_json::{Value, json};

use super::args::{MAX_TEXT, ToolArgs};
use super::caller::Caller;
use super::refusal::ToolRefusal;
use crate::intents::firing::{Occurrence, Reaction};
use crate::intents::intent::{Intent, IntentPatch, MAX_ID, Status};
use crate::intents::store::{self, Declined};

pub const ARGUMENTS: &[&str] = &["id", "status", "message", "trigger_data"];

pub fn run(caller: &Caller, args: &ToolArgs) -> Result<Value, ToolRefusal> {
    let id = args.required("id", MAX_ID)?;
    let wanted = args.choice("status", &["triggered", "completed", "cancelled"])?;
    let Some(wanted) = wanted.and_then(Status::parse) else {
        return Err(ToolRefusal::input(
            "status is required: triggered, completed or cancelled",
        ));
    };
    let message = args.text("message", MAX_TEXT)?;
    let data = args.event_data("trigger_data")?;
    let agent = &caller.context.turn.agent;
    let clock = caller.context.clock;
    if wanted == Status::Triggered {
        let occurrence = Occurrence {
            data: &data,
            message,
            agent,
            origin: caller.origin.as_deref(),
            person: caller.person(),
        };
        if let Some(answer) = trigger(caller, id, &occurrence)? {
            return Ok(answer);
        }
    }
    let change = |intent: &Intent| {
        if wanted == Status::Triggered {
            return Err("only a pending intent can be triggered; create a new one");
        }
        check_close(caller, intent, wanted)?;
        Ok(IntentPatch::Close {
            status: wanted,
            completed_at: clock.now,
            completed_by: agent,
            completion_result: message,
        })
    };
    let is_visible = |intent: &Intent| caller.sees(intent);
    match store::update(caller.store, id, clock, is_visible, change) {
        Ok(()) => Ok(json!({ "ok": true, "id": id, "status": wanted })),
        Err(Declined::Disk(error)) => Err(caller.store_fault(error)),
        Err(missing @ Declined::NotFound(_)) => Err(ToolRefusal::input(format_args!(
            "{missing}; intent_list shows the ids"
        ))),
        Err(declined) => Err(ToolRefusal::input(declined)),
    }
}

/// Reports the event of one intent, as if its conditions held. `None` if no such intent is pending.
fn trigger(
    caller: &Caller,
    id: &str,
    occurrence: &Occurrence,
) -> Result<Option<Value>, ToolRefusal> {
    let now = caller.context.clock.now;
    let is_wanted = |intent: &&Intent| {
        intent.id == id && intent.status_at(now) == Status::Pending && caller.sees(intent)
    };
    let reactions = caller.events().react(occurrence, &|file| {
        Vec::from_iter(file.intents().find(is_wanted))
    });
    match reactions.map_err(|error| caller.store_fault(error))?.pop() {
        None => Ok(None),
        Some((_, Reaction::Ignore(why))) => Err(ToolRefusal::input(format_args!(
            "the intent cannot be triggered now: {why}"
        ))),
        Some((_, reaction)) => Ok(Some(match reaction.reason() {
            Some(why) => json!({ "ok": true, "id": id, "not_triggered": why }),
            None => json!({ "ok": true, "id": id, "status": Status::Triggered }),
        })),
    }
}

/// The error is the rule that the `wanted` status, `completed` or `cancelled`, would break.
fn check_close(caller: &Caller, intent: &Intent, wanted: Status) -> Result<(), &'static str> {
    let is_own = caller.owns(intent);
    match (intent.status_at(caller.context.clock.now), wanted) {
        (Status::Sending, _) => Err("its outcome will be recorded; leave it"),
        (status, _) if status.is_closed() => Err("cannot change any more"),
        (Status::Failed, Status::Completed) => {
            Err("was not sent; use the status cancelled to dismiss it")
        }
        // Whoever is shown a task may complete it.
        (Status::Triggered, Status::Completed) if !intent.notifies => Ok(()),
        (Status::Triggered, Status::Completed) if is_own => {
            Err("its message has yet to be sent; leave it, or use the status cancelled to stop it")
        }
        _ if is_own => Ok(()),
        _ => Err("only an owner or the chat that made it may close it"),
    }
}
