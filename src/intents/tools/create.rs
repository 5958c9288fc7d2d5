//! `intent_create`.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{Answer, Args, Caller, MAX_NAME, MAX_TEXT, Refusal};
use crate::host::channel::{address, bare_chat, reply_address};
use crate::identity::Kind;
use crate::intents::intent::{ACTION_TYPES, Status, record};
use crate::intents::ledger::Edit;
use crate::intents::notification::{self, Route};
use crate::intents::store::File;
use crate::intents::{conditions, new_id};
use crate::util::text;
use crate::util::time::iso;

pub const ARGUMENTS: [&str; 9] = [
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

impl Caller<'_> {
    pub(super) fn create(&self, args: &Args) -> Answer {
        let agent = &self.call.turn.agent;
        let clock = self.call.clock;
        let id = new_id();
        let kind = self.trigger_type(args)?;
        let conditions = read_conditions(args)?;
        let action = self.action(args)?;
        let expires_at = iso(self.expiry(args)?);
        let notify_agent = args.text("notify_agent", MAX_NAME)?.unwrap_or(agent);
        let mut answer =
            json!({ "ok": true, "id": id, "status": Status::Pending, "expires_at": expires_at });
        if action["type"] == "notify" {
            match Route::of(&action, self.settings, self.call.config) {
                Err(why) if !why.may_pass() => {
                    return Err(Refusal::input(format_args!(
                        "{why}; change channel or target, or leave both out"
                    )));
                }
                Err(why) => answer["warning"] = json!(format!("it cannot be sent yet: {why}")),
                Ok(_) => {}
            }
        } else if !self
            .settings
            .has_actor(&notify_agent.to_lowercase(), self.call.config)
        {
            answer["warning"] = json!(
                "no agent's actorFor setting has this notify_agent, so none will be shown the task"
            );
        }
        if conditions.get(conditions::FREE_TEXT).is_some()
            && self.settings.watchers(&kind).is_empty()
        {
            answer["warning"] = json!(
                "no event matches a description, and no agent's watchedTriggerTypes setting has this type"
            );
        }
        let fields = json!({
            "id": id,
            "status": Status::Pending,
            "description": args.required("description", MAX_TEXT)?,
            "trigger": { "type": kind, "conditions": conditions },
            "notify_agent": notify_agent,
            "action": action,
            "created_at": iso(clock.now),
            "created_by": agent,
            "created_from": self.origin,
            "expires_at": expires_at,
        });
        let new = record(json!({}), fields);
        let limit = if self.origin.is_some() {
            MAX_PER_CHAT
        } else {
            MAX_OPEN
        };
        let add = || {
            self.store.read(File::Pending, clock)?;
            self.store.writer()?.change(File::Pending, clock, |ledger| {
                let has_room = ledger
                    .intents()
                    .filter(|intent| self.is_own(intent))
                    .count()
                    < limit;
                (
                    has_room
                        .then(|| ledger.rewrite(|_| Edit::Keep, &[&new], clock))
                        .flatten(),
                    has_room,
                )
            })
        };
        match add().map_err(|error| self.fault(error))? {
            true => Ok(answer),
            false => Err(Refusal::TooMany(format!(
                "there are {limit} intents already; cancel some, which makes room a day later"
            ))),
        }
    }

    fn trigger_type(&self, args: &Args) -> Result<String, Refusal> {
        let kind = args.required("trigger_type", MAX_NAME)?.to_lowercase();
        let known: Vec<_> = self
            .settings
            .trigger_types
            .iter()
            .map(|(name, _)| name.as_str())
            .collect();
        if known.is_empty() || known.contains(&kind.as_str()) {
            return Ok(kind);
        }
        Err(Refusal::input(format_args!(
            "trigger_type must be one of: {}",
            known.join(", ")
        )))
    }

    fn expiry(&self, args: &Args) -> Result<Timestamp, Refusal> {
        let clock = self.call.clock;
        let Some(given) = args.text("expires_at", MAX_NAME)? else {
            return Ok(clock.now + LIFETIME);
        };
        clock
            .parse(given)
            .filter(|end| *end > clock.now)
            .ok_or_else(|| {
                Refusal::input(format_args!(
                    "expires_at must be an ISO 8601 time in the future; it is now {}",
                    iso(clock.now)
                ))
            })
    }

    fn action(&self, args: &Args) -> Result<Value, Refusal> {
        let kind = args
            .choice("action_type", &ACTION_TYPES)?
            .unwrap_or("notify");
        let channel = args.text("channel", MAX_NAME)?.map(str::to_lowercase);
        let target = args.text("target", 400)?;
        let own = self.own_route().filter(|own| {
            channel
                .as_ref()
                .is_none_or(|channel| *channel == own.channel)
        });
        let is_own = |own: &Route| {
            target.is_none_or(|target| {
                Route {
                    target: target.to_owned(),
                    ..own.clone()
                }
                .chat()
                    == own.chat()
            })
        };
        let route = match own {
            Some(own) if is_own(&own) && (target.is_none() || self.origin.is_some()) => json!(own),
            _ if self.origin.is_some() && (channel.is_some() || target.is_some()) => {
                return Err(Refusal::Forbidden(
                    "only the operator may notify another chat; leave out channel and target"
                        .into(),
                ));
            }
            own => {
                let names_channel =
                    target.is_some_and(|target| notification::channel_in(target).is_some());
                json!({ "channel": channel.or(own.filter(|_| !names_channel).map(|own| own.channel)), "target": target })
            }
        };
        let mut action = json!({ "type": kind, "message_template": args.text("action_message_template", MAX_TEXT)? });
        if let (Value::Object(action), Value::Object(route)) = (&mut action, route) {
            action.extend(route.into_iter().filter(|_| kind == "notify"));
            action.retain(|_, value| !value.is_null());
        }
        Ok(action)
    }

    /// The caller's own chat. The host's address has its topic and exact spelling, but can be left
    /// from another chat.
    fn own_route(&self) -> Option<Route> {
        let turn = self.call.turn;
        let chat = turn.chat()?;
        let kind = if turn.room().is_some() {
            Kind::Room
        } else {
            Kind::Person
        };
        let channel = chat.channel();
        let is_this_chat = |to: &&str| {
            bare_chat(channel, to)
                .is_some_and(|id| notification::is_chat(&format!("{channel}:{id}"), chat))
        };
        let exact = self.reply_to.to.as_deref().filter(is_this_chat);
        Some(Route {
            channel: channel.to_owned(),
            target: exact.map_or_else(
                || address(kind, chat),
                |to| reply_address(channel, to).to_owned(),
            ),
            account: self
                .reply_to
                .account
                .clone()
                .filter(|account| account != "default"),
        })
    }
}

fn read_conditions(args: &Args) -> Result<Value, Refusal> {
    let given = args
        .object("trigger_data")?
        .cloned()
        .unwrap_or_else(|| json!({}));
    for (key, wanted) in given.as_object().into_iter().flatten() {
        if let Some(needed) = conditions::needs(key, wanted) {
            let key = text::snippet(key, MAX_NAME);
            return Err(Refusal::input(format_args!(
                "the condition {key} in trigger_data must be {needed}; a nested field is written a.b"
            )));
        }
    }
    Ok(given)
}
