//! `intent_update`: an agent triggers, completes or cancels one intent, or takes back a message
//! that has yet to be told.

use serde_json::{Value, json};

use super::args::{MAX_TEXT, ToolArgs};
use super::caller::Caller;
use super::refusal::ToolRefusal;
use crate::identity::{Identity, Kind};
use crate::intents::firing::{Occurrence, Reaction};
use crate::intents::intent::{Intent, IntentPatch, MAX_ID, Status};
use crate::intents::messages::LeftMessage;
use crate::intents::store::{self, Declined, StoreFile};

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
    let group = with_group(caller, id, wanted);
    if wanted == Status::Triggered {
        let occurrence = Occurrence {
            data: &data,
            message,
            agent,
            origin: caller.origin.as_deref(),
            person: caller.person(),
            receipt: None,
        };
        if let Some(answer) = trigger(caller, &group, &occurrence)? {
            return Ok(answer);
        }
    }
    let change = |intent: &Intent| {
        if wanted == Status::Triggered && !caller.reaches(intent) {
            return Err("only its maker or an owner may trigger it");
        }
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
    let update = |id| store::update(caller.store, id, clock, is_visible, change);
    let answer = json!({ "ok": true, "id": id, "status": wanted });
    let mut result = update(id);
    for other in &group[1..] {
        // Some of a circle may have had their message already.
        result = match (result, update(other)) {
            (_, Err(Declined::Disk(error))) | (Err(Declined::Disk(error)), _) => Err(error.into()),
            (so_far, next) => so_far.or_else(|first| next.map_err(|_| first)),
        };
    }
    match result {
        Ok(()) => Ok(answer),
        Err(Declined::Disk(error)) => Err(caller.store_fault(error)),
        Err(Declined::NotFound(_)) if wanted == Status::Cancelled && take_back(caller, id)? => {
            Ok(answer)
        }
        Err(missing @ Declined::NotFound(_)) => Err(ToolRefusal::input(format_args!(
            "{missing}; intent_list shows the ids"
        ))),
        Err(declined) => Err(ToolRefusal::input(declined)),
    }
}

/// `id`, and then the ids of the intents that were made together with it, if they are the caller's
/// to change. One firing of a repeating intent stands alone, and so does a task that is done.
fn with_group(caller: &Caller, id: &str, wanted: Status) -> Vec<String> {
    // The update itself reports a file that cannot be read.
    let pending = caller
        .store
        .read(StoreFile::Pending, caller.context.clock)
        .unwrap_or_default();
    let grouped = || {
        let own = pending.intents().filter(|it| it.parties.group.is_some());
        own.filter(|it| it.firing_of.is_none() && caller.controls(it))
    };
    let group = match grouped().find(|it| it.id == id) {
        Some(named) if named.status == Status::Triggered && wanted == Status::Completed => {
            return vec![id.to_owned()];
        }
        Some(named) => named.parties.group.as_deref(),
        // A group has the id of its first record, which may be in the archive by now.
        None => Some(id),
    };
    let others = grouped().filter(|it| it.parties.group.as_deref() == group && it.id != id);
    let mut ids = vec![id.to_owned()];
    ids.extend(others.map(|it| it.id.clone()));
    ids
}

/// Reports the event of the intents `ids`, as if their conditions held. `None` if no such intent is
/// pending.
fn trigger(
    caller: &Caller,
    ids: &[String],
    occurrence: &Occurrence,
) -> Result<Option<Value>, ToolRefusal> {
    let now = caller.context.clock.now;
    let id = &ids[0];
    let is_open = |it: &Intent| it.status_at(now) == Status::Pending && caller.reaches(it);
    let reactions = caller.events().react(occurrence, &|file| {
        let first_with = |id: &String| file.intents().find(|it| it.id == *id && is_open(it));
        ids.iter().filter_map(first_with).collect()
    });
    let reactions = reactions.map_err(|error| caller.store_fault(error))?;
    // The answer is for the member of a circle on whom the event has had the most effect.
    match reactions.into_iter().map(|(_, reaction)| reaction).min() {
        None => Ok(None),
        Some(Reaction::Ignore(why)) => Err(ToolRefusal::input(format_args!(
            "the intent cannot be triggered now: {why}"
        ))),
        Some(reaction) => Ok(Some(match reaction.reason() {
            Some(why) => json!({ "ok": true, "id": id, "not_triggered": why }),
            None => json!({ "ok": true, "id": id, "status": Status::Triggered }),
        })),
    }
}

/// Removes the message `id`, if the caller left it. Returns whether there was one.
fn take_back(caller: &Caller, id: &str) -> Result<bool, ToolRefusal> {
    let is_author = |message: &LeftMessage| {
        caller.is_owner()
            || message.is_from(caller.chat())
            || message.from.as_deref() == caller.asker().map(Identity::as_str)
    };
    let is_it = |it: &LeftMessage| it.id == id && caller.has_left(it) && is_author(it);
    let messages = &caller.store.messages;
    let fault = |error| caller.store_fault(error);
    let removed = messages.remove(|it| is_it(it) && it.is_waiting());
    if removed.map_err(fault)? > 0 {
        return Ok(true);
    }
    if messages.read().map_err(fault)?.iter().any(is_it) {
        return Err(ToolRefusal::input("that message has been told already"));
    }
    Ok(false)
}

/// The error is the rule that the `wanted` status, `completed` or `cancelled`, would break.
fn check_close(caller: &Caller, intent: &Intent, wanted: Status) -> Result<(), &'static str> {
    // A person may decline what is addressed to them.
    let is_declined = wanted == Status::Cancelled
        && caller.chat().kind == Kind::Person
        && caller.reader.is_addressee(intent);
    let is_own = caller.controls(intent) || is_declined;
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
        _ => Err("only an owner or its maker may close it"),
    }
}
