//! `log_activity`: one line in the log and, for a typed event, the intents that it triggers.

use jiff::SignedDuration;
use parking_lot::{Mutex, MutexGuard};
use serde_json::{Value, json};

use super::args::{MAX_NAME, MAX_TEXT, ToolArgs};
use super::caller::Caller;
use super::refusal::ToolRefusal;
use crate::intents::activity;
use crate::intents::events::Event;
use crate::intents::store::StoreFile;

pub const ARGUMENTS: &[&str] = &["text", "agent", "type", "data"];
/// For each audience but the operator.
const MAX_AN_HOUR: usize = 200;
const MAX_IDS_SHOWN: usize = 100;
const MAX_TYPES_COMPARED: usize = 100;
/// Where any type is accepted, a name must be this close to another to count as a slip.
const ALIKE: f64 = 0.75;

pub fn run(caller: &Caller, args: &ToolArgs) -> Result<Value, ToolRefusal> {
    let text = args.required("text", MAX_TEXT)?;
    let kind = args.text("type", MAX_NAME)?.map(str::to_lowercase);
    let data = args.event_data("data")?;
    let agent = agent_name(caller, args)?;
    let origin = caller.origin.as_deref();
    let fault = |error| caller.store_fault(error);
    let events = caller.events();
    if let Some(kind) = &kind {
        caller.require_audiences("reporting an event is")?;
        caller.require_type(kind)?;
    } else if data != json!({}) {
        return Err(ToolRefusal::input(
            "data is matched against intents of one type; give type too, or leave out data",
        ));
    }
    let _counted = check_rate(caller)?;
    let Some(kind) = &kind else {
        events.log(agent, text, origin).map_err(fault)?;
        return Ok(json!({ "ok": true, "triggered": [] }));
    };
    let event = Event {
        kind,
        data: &data,
        text,
        agent,
        origin,
        receipt: None,
    };
    let ids = events.record(&event, &|intent| caller.reaches(intent));
    let ids = ids.map_err(fault)?;

    let shown = &ids[..ids.len().min(MAX_IDS_SHOWN)];
    let mut answer = json!({ "ok": true, "triggered": shown });
    if shown.len() < ids.len() {
        answer["more"] = json!(ids.len() - shown.len());
    }
    if ids.is_empty()
        && let Some(nearest) = nearest_type(caller, kind)
    {
        answer["warning"] = json!(format!("no such type is known; the nearest is {nearest}"));
    }
    Ok(answer)
}

/// The type that was probably meant, if `kind` is neither declared nor waited for.
fn nearest_type(caller: &Caller, kind: &str) -> Option<String> {
    let declared = caller.settings.trigger_types.iter();
    let mut known: Vec<_> = declared.map(|(name, _)| name.as_str()).collect();
    known.retain(|name| caller.may_use(name));
    // Only the operator may learn of every type that somebody waits for.
    let pending = caller.read(StoreFile::Pending).ok()?;
    if pending.waiting().has_type(kind) || known.contains(&kind) {
        return None;
    }
    let is_any_accepted = caller.settings.trigger_types.is_empty();
    if is_any_accepted && caller.is_operator() {
        known.extend(pending.waiting().types().take(MAX_TYPES_COMPARED));
    }
    let likeness = |name: &str| strsim::normalized_damerau_levenshtein(name, kind);
    let nearest = known
        .into_iter()
        .filter(|name| name.len() <= 4 * MAX_NAME)
        .max_by(|one, other| {
            likeness(one)
                .total_cmp(&likeness(other))
                .then(other.cmp(one))
        })?;
    (!is_any_accepted || likeness(nearest) >= ALIKE).then(|| nearest.to_owned())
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
/// The next caller is counted once the guard is dropped, and so after this one's line.
fn check_rate(caller: &Caller) -> Result<Option<MutexGuard<'static, ()>>, ToolRefusal> {
    static COUNTING: Mutex<()> = Mutex::new(());
    let Some(origin) = &caller.origin else {
        return Ok(None);
    };
    let counted = COUNTING.lock();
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
    Ok(Some(counted))
}
