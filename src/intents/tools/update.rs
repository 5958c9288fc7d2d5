//! `intent_update`: an agent triggers, completes or cancels one intent.

use serde_json::{Value, json};

use super::args::{MAX_TEXT, ToolArgs};
use super::caller::Caller;
use super::refusal::ToolRefusal;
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
    let change = |intent: &Intent| {
        if wanted == Status::Triggered {
            check_trigger(caller, intent)?;
            return Ok(caller.trigger(agent, message, &data));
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

/// The error is the rule that it would break.
fn check_trigger(caller: &Caller, intent: &Intent) -> Result<(), &'static str> {
    if intent.status_at(caller.context.clock.now) != Status::Pending {
        return Err("only a pending intent can be triggered; create a new one");
    }
    if !caller.may_trigger(intent, &intent.fields()) {
        return Err("the chat that made it may no longer use intents; cancel it");
    }
    Ok(())
}

/// The same for the `wanted` status `completed` or `cancelled`.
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
