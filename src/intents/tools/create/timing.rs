//! When a new intent may fire, and when it ends.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::intents::intent::NewTiming;
use crate::intents::schedule::{Days, Schedule, WrittenSchedule};
use crate::intents::tools::args::{MAX_NAME, ToolArgs};
use crate::intents::tools::caller::Caller;
use crate::intents::tools::refusal::ToolRefusal;
use crate::util::time::{Clock, End, iso};

/// Of an intent that does not repeat.
const LIFETIME: SignedDuration = SignedDuration::from_hours(30 * 24);

pub fn read(caller: &Caller, args: &ToolArgs) -> Result<NewTiming, ToolRefusal> {
    let clock = users_clock(caller);
    let text = |key| args.text(key, MAX_NAME);
    let written = WrittenSchedule {
        repeat: args.value("repeat"),
        cooldown: &json!(text("cooldown")?),
        between: &json!(text("between")?),
        days: args.value("days"),
        if_not_by: &json!(text("if_not_by")?),
        time_zone: &Value::Null,
    };
    let schedule = Schedule::parse(&written, &clock).map_err(ToolRefusal::input)?;
    let deadline = first_deadline(&schedule, &clock)?;
    let expires_at = expiry(args, &schedule, deadline, &clock)?;
    let own_zone = caller.zone.as_ref().filter(|_| !schedule.is_plain());
    let (if_not_by, next_deadline) = if schedule.repeats {
        (text("if_not_by")?.map(str::to_owned), deadline.map(iso))
    } else {
        (deadline.map(iso), None)
    };
    Ok(NewTiming {
        repeat: schedule.repeats.then_some(true),
        cooldown: schedule.cooldown.map(|length| format!("{length:#}")),
        between: text("between")?.map(str::to_owned),
        days: schedule.days.map(Days::short_names),
        if_not_by,
        next_deadline,
        time_zone: own_zone.and_then(|zone| Some(zone.iana_name()?.to_owned())),
        expires_at: expires_at.map(iso),
    })
}

/// Adds to the tool's `answer` how the times were understood, so that the model can tell the user.
pub fn describe(caller: &Caller, timing: &NewTiming, answer: &mut Value) {
    let clock = users_clock(caller);
    answer["expires_at"] = json!(timing.expires_at);
    if let Some(cooldown) = &timing.cooldown {
        answer["cooldown"] = json!(cooldown);
    }
    let deadline = timing.next_deadline.as_ref().or(timing.if_not_by.as_ref());
    if let Some(deadline) = deadline.and_then(|text| clock.parse(text)) {
        answer["next_deadline"] = json!(clock.show(deadline));
    }
    if deadline.is_some() || timing.between.is_some() || timing.days.is_some() {
        answer["time_zone"] = json!(clock.zone().iana_name().unwrap_or("the gateway's"));
    }
}

fn users_clock(caller: &Caller) -> Clock {
    let zone = caller.zone.clone().or_else(|| caller.settings.zone());
    caller.context.clock.in_zone(zone)
}

fn first_deadline(schedule: &Schedule, clock: &Clock) -> Result<Option<Timestamp>, ToolRefusal> {
    if schedule.deadline.is_none() {
        return Ok(None);
    }
    let deadline = schedule.deadline_after(clock.now, &clock.zone());
    deadline.map(Some).ok_or_else(|| {
        let now = clock.show(clock.now);
        ToolRefusal::input(format_args!(
            "if_not_by must be in the future; it is now {now}"
        ))
    })
}

/// `None` for an intent that lasts until it is cancelled.
fn expiry(
    args: &ToolArgs,
    schedule: &Schedule,
    deadline: Option<Timestamp>,
    clock: &Clock,
) -> Result<Option<Timestamp>, ToolRefusal> {
    let earliest = deadline.unwrap_or(clock.now);
    let Some(given) = args.text("expires_at", MAX_NAME)? else {
        return Ok((!schedule.repeats).then(|| earliest.max(clock.now + LIFETIME)));
    };
    match clock.parse_end(&json!(given)) {
        Some(End::Never) => Ok(None),
        Some(End::At(end)) if end > clock.now && end >= earliest => Ok(Some(end)),
        Some(End::At(end)) if end > clock.now => Err(ToolRefusal::input(
            "expires_at comes before if_not_by; leave out expires_at",
        )),
        _ => Err(ToolRefusal::input(format_args!(
            "expires_at must be an ISO 8601 time in the future; it is now {}",
            iso(clock.now)
        ))),
    }
}
