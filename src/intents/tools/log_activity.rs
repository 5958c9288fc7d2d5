//! `log_activity`: one line in the log and, for a typed event, the intents that it triggers.

use jiff::SignedDuration;
use serde_json::{Value, json};

use super::args::{MAX_NAME, MAX_TEXT, ToolArgs};
use super::caller::Caller;
use super::refusal::ToolRefusal;
use crate::disk::{self, Stamp};
use crate::intents::activity::{self, NewActivity};
use crate::intents::conditions;
use crate::intents::intent::{Expiry, Intent, Status};
use crate::intents::store::{IntentEdit, LockedStore, StoreFile};
use crate::util::time::iso;

pub const ARGUMENTS: &[&str] = &["text", "agent", "type", "data"];
/// For each audience but the operator.
const MAX_AN_HOUR: usize = 200;
const MAX_IDS_SHOWN: usize = 100;

pub fn run(caller: &Caller, args: &ToolArgs) -> Result<Value, ToolRefusal> {
    let text = args.required("text", MAX_TEXT)?;
    let kind = args.text("type", MAX_NAME)?.map(str::to_lowercase);
    let data = args.object("data")?;
    let entry = NewActivity {
        agent: agent_name(caller, args)?,
        text,
        timestamp: iso(caller.context.clock.now),
        kind: kind.as_deref(),
        origin: caller.origin.as_deref(),
    };
    if kind.is_some() {
        caller.admit()?;
        // An event that cannot be matched is refused before its line is written.
        caller.read(StoreFile::Pending)?;
    } else if data != json!({}) {
        return Err(ToolRefusal::input(
            "data is matched against intents of one type; give type too, or leave out data",
        ));
    }
    let fault = |error| caller.store_fault(error);
    let locked = caller.store.lock().map_err(fault)?;
    check_rate(caller)?;
    append(caller, &locked, &entry).map_err(fault)?;
    let ids = trigger_matching(caller, &locked, &entry, &data).map_err(fault)?;

    let shown = &ids[..ids.len().min(MAX_IDS_SHOWN)];
    let mut answer = json!({ "ok": true, "triggered": shown });
    if shown.len() < ids.len() {
        answer["more"] = json!(ids.len() - shown.len());
    }
    Ok(answer)
}

/// The name to log it under.
fn agent_name<'a>(caller: &'a Caller, args: &'a ToolArgs) -> Result<&'a str, ToolRefusal> {
    let own = &caller.context.turn.agent;
    match args.text("agent", MAX_NAME)? {
        Some(name) if caller.is_operator() => Ok(name),
        Some(name) if !name.eq_ignore_ascii_case(own) => Err(ToolRefusal::Forbidden(
            "only the operator may log under another name; leave out agent".into(),
        )),
        _ => Ok(own),
    }
}

/// Others are refused well before the log is full, so they can never push the operator's lines out.
fn check_rate(caller: &Caller) -> Result<(), ToolRefusal> {
    let Some(origin) = &caller.origin else {
        return Ok(());
    };
    let clock = caller.context.clock;
    let mut reader = caller.store.activity.lock();
    reader
        .read(clock)
        .map_err(|error| caller.store_fault(error))?;
    let an_hour_ago = clock.now - SignedDuration::from_hours(1);
    if reader.index().count_from(origin, an_hour_ago) >= MAX_AN_HOUR {
        return Err(ToolRefusal::TooMany(format!(
            "this chat has logged {MAX_AN_HOUR} entries within an hour; stop logging for now"
        )));
    }
    if reader.size() > activity::PRUNED_SIZE {
        return Err(ToolRefusal::TooMany(
            "the activity log is full; stop logging for now".into(),
        ));
    }
    Ok(())
}

/// Prunes a log that is too large first.
fn append(caller: &Caller, locked: &LockedStore, entry: &NewActivity) -> disk::Result<()> {
    let clock = caller.context.clock;
    let writer = locked.activity();
    let stamp = Stamp::of(&caller.store.folder.join(activity::NAME));
    if stamp.is_some_and(|stamp| stamp.size > activity::MAX_KEPT) {
        writer.prune(clock.now - caller.settings.retention, clock)?;
    }
    writer.append(&entry.line())
}

/// Triggers what an event with this `entry` and `data` matches, and gives the ids.
fn trigger_matching(
    caller: &Caller,
    locked: &LockedStore,
    entry: &NewActivity,
    data: &Value,
) -> disk::Result<Vec<String>> {
    let Some(kind) = entry.kind else {
        return Ok(Vec::new());
    };
    let clock = caller.context.clock;
    let matches = |intent: &Intent| {
        let is_waiting = intent.kind == kind
            && intent.status_at(clock.now) == Status::Pending
            && intent.expiry != Expiry::Unreadable;
        if !is_waiting || !caller.sees(intent) {
            return false;
        }
        let fields = intent.fields();
        conditions::all_hold(&fields.trigger.conditions, data)
            && caller.may_trigger(intent, &fields)
    };
    let patch = caller.trigger(entry.agent, Some(entry.text), data);
    locked.change(StoreFile::Pending, clock, |old| {
        let mut ids = Vec::new();
        let new = old.edited(clock, |intent| {
            if !matches(intent) {
                return IntentEdit::Keep;
            }
            ids.push(intent.id.clone());
            IntentEdit::Replace(intent.with(&patch))
        });
        (new, ids)
    })
}
