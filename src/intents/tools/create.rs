//! `intent_create`: a new intent, and the chat that it will notify.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::args::{MAX_NAME, MAX_TEXT, ToolArgs};
use super::caller::Caller;
use super::refusal::ToolRefusal;
use crate::host::channel::{address, bare_chat, reply_address};
use crate::identity::Kind;
use crate::intents::conditions;
use crate::intents::ids::new_id;
use crate::intents::intent::{
    ACTION_TYPES, IntentAction, IntentTrigger, Loose, NOTIFY, NewIntent, Status,
};
use crate::intents::notify::{self, NotifyRoute};
use crate::intents::store::StoreFile;
use crate::util::text;
use crate::util::time::{Clock, iso};

pub const ARGUMENTS: &[&str] = &[
    "trigger_type",
    "description",
    "notify_agent",
    "trigger_data",
    "action_type",
    "action_message_template",
    "expires_at",
    "channel",
    "target",
];
const LIFETIME: SignedDuration = SignedDuration::from_hours(24);
const MAX_OPEN: usize = 50_000;
/// Of those in `pending.json`, finished or not, from one audience other than the operator.
const MAX_PER_CHAT: usize = 200;

pub fn run(caller: &Caller, args: &ToolArgs) -> Result<Value, ToolRefusal> {
    let agent = &caller.context.turn.agent;
    let clock = caller.context.clock;
    let kind = trigger_type(caller, args)?;
    let conditions = read_conditions(args)?;
    let action = action(caller, args)?;
    let expires_at = expiry(args, clock)?;
    let notify_agent = args.text("notify_agent", MAX_NAME)?.unwrap_or(agent);
    let action_warning = check_action(caller, &action, notify_agent)?;
    let warning = trigger_warning(caller, &kind, &conditions).or(action_warning);
    let id = new_id();
    let new = NewIntent {
        id: &id,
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
        expires_at,
    };
    add(caller, &new.text())?;

    let mut answer = json!({
        "ok": true,
        "id": id,
        "status": Status::Pending,
        "expires_at": iso(expires_at),
    });
    if let Some(warning) = warning {
        answer["warning"] = json!(warning);
    }
    Ok(answer)
}

/// Adds `record` to `pending.json`, unless the caller has too many there.
fn add(caller: &Caller, record: &str) -> Result<(), ToolRefusal> {
    let clock = caller.context.clock;
    let limit = if caller.is_operator() {
        MAX_OPEN
    } else {
        MAX_PER_CHAT
    };
    // A file that cannot be read is refused without waiting for the lock.
    caller.read(StoreFile::Pending)?;
    let added = caller.store.lock().and_then(|locked| {
        locked.change(StoreFile::Pending, clock, |old| {
            let own = old.intents().filter(|intent| caller.owns(intent));
            if own.count() < limit {
                (old.extended(&[record], clock), true)
            } else {
                (None, false)
            }
        })
    });
    if added.map_err(|error| caller.store_fault(error))? {
        return Ok(());
    }
    Err(ToolRefusal::TooMany(format!(
        "there are {limit} intents already; cancel some, which makes room a day later"
    )))
}

fn trigger_type(caller: &Caller, args: &ToolArgs) -> Result<String, ToolRefusal> {
    let kind = args.required("trigger_type", MAX_NAME)?.to_lowercase();
    if !caller.may_use(&kind) {
        return Err(ToolRefusal::Forbidden(
            "that event type is not shared with this chat; list_trigger_types shows those that are"
                .into(),
        ));
    }
    let types = &caller.settings.trigger_types;
    let known: Vec<_> = types.iter().map(|(name, _)| name.as_str()).collect();
    if known.is_empty() || known.contains(&kind.as_str()) {
        return Ok(kind);
    }
    Err(ToolRefusal::input(format_args!(
        "trigger_type must be one of: {}",
        known.join(", ")
    )))
}

fn read_conditions(args: &ToolArgs) -> Result<Value, ToolRefusal> {
    let given = args.object("trigger_data")?;
    let Some((key, needed)) = conditions::first_unusable(&given) else {
        return Ok(given);
    };
    let key = text::snippet(key, MAX_NAME);
    Err(ToolRefusal::input(format_args!(
        "the condition {key} in trigger_data must be {needed}; a nested field is written a.b"
    )))
}

fn expiry(args: &ToolArgs, clock: &Clock) -> Result<Timestamp, ToolRefusal> {
    let Some(given) = args.text("expires_at", MAX_NAME)? else {
        return Ok(clock.now + LIFETIME);
    };
    match clock.parse(given) {
        Some(end) if end > clock.now => Ok(end),
        _ => Err(ToolRefusal::input(format_args!(
            "expires_at must be an ISO 8601 time in the future; it is now {}",
            iso(clock.now)
        ))),
    }
}

fn action(caller: &Caller, args: &ToolArgs) -> Result<IntentAction, ToolRefusal> {
    let kind = args.choice("action_type", &ACTION_TYPES)?.unwrap_or(NOTIFY);
    let addressed = addressed_action(caller, args)?;
    let rest = if kind == NOTIFY {
        addressed
    } else {
        IntentAction::default()
    };
    Ok(IntentAction {
        kind: Loose::new(kind),
        message_template: Loose::new(args.text("action_message_template", MAX_TEXT)?),
        ..rest
    })
}

/// An action with only its channel, target and account. They are the caller's own chat, unless the
/// operator names another.
fn addressed_action(caller: &Caller, args: &ToolArgs) -> Result<IntentAction, ToolRefusal> {
    let mut channel = args.text("channel", MAX_NAME)?.map(str::to_lowercase);
    let target = args.text("target", 400)?;
    let own = own_route(caller).filter(|own| {
        channel
            .as_ref()
            .is_none_or(|channel| *channel == own.channel)
    });
    // The operator's target is kept as it is given, because it may name a topic.
    let means_own = |own: &NotifyRoute| match target {
        None => true,
        Some(target) => !caller.is_operator() && is_same_chat(own, target),
    };
    if let Some(own) = own.clone().filter(means_own) {
        return Ok(IntentAction {
            channel: Loose::new(own.channel),
            target: Loose::new(own.target),
            account: Loose::new(own.account),
            ..IntentAction::default()
        });
    }
    if !caller.is_operator() && (channel.is_some() || target.is_some()) {
        return Err(ToolRefusal::Forbidden(
            "only the operator may notify another chat; leave out channel and target".into(),
        ));
    }
    if channel.is_none() && target.and_then(notify::channel_in).is_none() {
        channel = own.map(|own| own.channel);
    }
    Ok(IntentAction {
        channel: Loose::new(channel),
        target: Loose::new(target),
        ..IntentAction::default()
    })
}

fn is_same_chat(route: &NotifyRoute, target: &str) -> bool {
    let other = NotifyRoute {
        target: target.to_owned(),
        ..route.clone()
    };
    other.chat() == route.chat()
}

/// The caller's own chat. The host's address has its topic and exact spelling, but can be left from
/// another chat.
fn own_route(caller: &Caller) -> Option<NotifyRoute> {
    let turn = caller.context.turn;
    let chat = turn.chat()?;
    let channel = chat.channel();
    let is_this_chat = |to: &str| {
        bare_chat(channel, to).is_some_and(|id| notify::is_chat(&format!("{channel}:{id}"), chat))
    };
    let target = match &caller.reply_to.to {
        Some(to) if is_this_chat(to) => reply_address(channel, to).to_owned(),
        _ if turn.room().is_some() => address(Kind::Room, chat),
        _ => address(Kind::Person, chat),
    };
    let account = caller.reply_to.account.clone();
    Some(NotifyRoute {
        channel: channel.to_owned(),
        target,
        account: account.filter(|account| account != "default"),
    })
}

/// Refuses an action that can never be carried out, and warns of one that cannot be yet.
fn check_action(
    caller: &Caller,
    action: &IntentAction,
    notify_agent: &str,
) -> Result<Option<String>, ToolRefusal> {
    let config = caller.context.config;
    if !action.notifies() {
        let has_actor = caller
            .settings
            .has_actor(&notify_agent.to_lowercase(), config);
        let warning =
            "no agent's actorFor setting has this notify_agent, so none will be shown the task";
        return Ok((!has_actor).then(|| warning.to_owned()));
    }
    match NotifyRoute::of(action, caller.settings, config) {
        Ok(_) => Ok(None),
        Err(why) if why.is_temporary() => Ok(Some(format!("it cannot be sent yet: {why}"))),
        Err(why) => Err(ToolRefusal::input(format_args!(
            "{why}; change channel or target, or leave both out"
        ))),
    }
}

/// Warns of an intent that nothing can trigger.
fn trigger_warning(caller: &Caller, kind: &str, conditions: &Value) -> Option<String> {
    let is_unwatched =
        conditions::has_free_text(conditions) && caller.settings.watchers(kind).is_empty();
    let warning =
        "no event matches a description, and no agent's watchedTriggerTypes setting has this type";
    is_unwatched.then(|| warning.to_owned())
}
