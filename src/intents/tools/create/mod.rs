//! `intent_create`: puts a new intent together from its parts, and adds it to the store.

mod action;
mod recipient;
mod timing;
mod trigger;

use serde_json::{Value, json};

use super::args::{MAX_NAME, MAX_TEXT, ToolArgs};
use super::caller::Caller;
use super::refusal::ToolRefusal;
use super::unseen_fields;
use crate::intents::intent::{Intent, IntentTrigger, Loose, NewIntent, Status};
use crate::intents::messages::Standing;
use crate::intents::store::{IntentFile, StoreFile};

pub const ARGUMENTS: &[&str] = &[
    "trigger_type",
    "description",
    "notify_agent",
    "trigger_data",
    "action_type",
    "action_message_template",
    "repeat",
    "cooldown",
    "between",
    "days",
    "if_not_by",
    "expires_at",
    "channel",
    "target",
];
const MAX_OPEN: usize = 50_000;
/// Of those in `pending.json`, finished or not, from one audience other than the operator.
const MAX_PER_CHAT: usize = 200;
/// From somebody who is in no circle, since each can send messages to an owner.
const MAX_PER_STRANGER: usize = 10;

pub fn run(caller: &Caller, args: &ToolArgs) -> Result<Value, ToolRefusal> {
    let agent = &caller.context.turn.agent;
    let clock = caller.context.clock;
    let kind = trigger::read_type(caller, args)?;
    let conditions = trigger::read_conditions(args)?;
    let recipients = recipient::read(caller, args)?;
    let action = action::read(caller, args, &recipients)?;
    let timing = timing::read(caller, args)?;
    let notify_agent = args.text("notify_agent", MAX_NAME)?.unwrap_or(agent);
    let action_warning = action::check(caller, &action, notify_agent)?;
    let warning = trigger::warning(caller, &kind, &conditions).or(action_warning);
    let unseen = unseen_fields::warning(caller, &kind, &conditions, &action);
    let warning = warning
        .into_iter()
        .chain(unseen)
        .reduce(|one, other| format!("{one}; {other}"));
    let id = &recipients[0].id;
    let new = NewIntent {
        id,
        status: Status::Pending,
        description: args.required("description", MAX_TEXT)?,
        trigger: IntentTrigger {
            kind: Loose::new(kind),
            conditions,
        },
        notify_agent,
        action,
        created_at: clock.now,
        created_by: agent,
        created_from: caller.origin.as_deref(),
        parties: caller.as_maker(),
        timing: &timing,
    };
    add(caller, &recipient::records(caller, new, &recipients))?;

    let mut answer = json!({
        "ok": true,
        "id": id,
        "status": Status::Pending,
    });
    timing::describe(caller, &timing, &mut answer);
    let names = Vec::from_iter(recipients.iter().filter_map(|it| it.name.as_ref()));
    if !names.is_empty() {
        answer["for"] = json!(names);
    }
    if let Some(warning) = warning {
        answer["warning"] = json!(warning);
    }
    Ok(answer)
}

/// Adds `records` to `pending.json`, unless there is no room for them.
fn add(caller: &Caller, records: &[String]) -> Result<(), ToolRefusal> {
    let records = Vec::from_iter(records.iter().map(String::as_str));
    let clock = caller.context.clock;
    let is_stranger = !caller.reader.is_admitted && caller.standing() == Standing::Stranger;
    // A file that cannot be read is refused without waiting for the lock.
    caller.read(StoreFile::Pending)?;
    let added = caller.store.lock().and_then(|locked| {
        locked.change(StoreFile::Pending, clock, |old| {
            match check_room(caller, is_stranger, old, records.len()) {
                Ok(()) => (old.extended(&records, clock), Ok(())),
                Err(why) => (None, Err(ToolRefusal::TooMany(why))),
            }
        })
    });
    added.map_err(|error| caller.store_fault(error))?
}

/// The error says which limit `more` records would pass.
fn check_room(
    caller: &Caller,
    is_stranger: bool,
    file: &IntentFile,
    more: usize,
) -> Result<(), String> {
    if !caller.is_owner() && file.is_full_for_others() {
        return Err("the store is nearly full, so only an owner can add to it".to_owned());
    }
    let check = |limit: usize, is_counted: &dyn Fn(&Intent) -> bool| {
        let made = file.intents().filter(|intent| intent.firing_of.is_none());
        if made.filter(|intent| is_counted(intent)).count() + more <= limit {
            return Ok(());
        }
        Err(format!(
            "there are {limit} intents already; cancel some, which makes room a day later"
        ))
    };
    if is_stranger {
        check(MAX_PER_STRANGER, &|intent| {
            intent.parties.maker.as_ref() == caller.asker()
        })?;
    }
    let limit = if caller.is_operator() {
        MAX_OPEN
    } else {
        MAX_PER_CHAT
    };
    check(limit, &|intent| caller.owns(intent))
}
