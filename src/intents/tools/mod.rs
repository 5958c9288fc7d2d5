//! The five tools. What a caller may do follows from its turn's audience, and never from its
//! arguments.

mod args;
mod create;
mod event;
mod list;

use serde_json::{Value, json};

use self::args::Args;
use super::intent::{Intent, Status};
use super::review::Declined;
use super::settings::{self, Agent, Settings};
use super::store::Store;
use crate::disk;
use crate::turn::{Audience, Context};
use crate::util::time::iso;

const MAX_NAME: usize = 100;
const MAX_TEXT: usize = 2_000;

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("{0}")]
    Input(String),
    #[error("{0}")]
    Forbidden(String),
    #[error("{0}")]
    TooMany(String),
    #[error("{0}")]
    Store(String),
}

impl Refusal {
    fn input(message: impl ToString) -> Self {
        Self::Input(message.to_string())
    }

    /// For `/tools/invoke`.
    pub fn http_status(&self) -> u32 {
        match self {
            Self::Input(_) => 400,
            Self::Forbidden(_) => 403,
            Self::TooMany(_) => 429,
            Self::Store(_) => 503,
        }
    }
}

/// The host's own address of the chat that a tool is called from.
#[derive(Clone, Debug, Default)]
pub struct ReplyTo {
    pub to: Option<String>,
    pub account: Option<String>,
}

pub struct Caller<'a> {
    store: &'a Store,
    call: Context<'a>,
    settings: &'a Settings,
    reply_to: &'a ReplyTo,
    agent: Agent,
    /// `None` for the operator.
    origin: Option<String>,
}

type Answer = Result<Value, Refusal>;
type Tool<'a> = fn(&Caller<'a>, &Args) -> Answer;

impl<'a> Caller<'a> {
    pub fn new(
        store: &'a Store,
        call: Context<'a>,
        settings: &'a Settings,
        reply_to: &'a ReplyTo,
    ) -> Self {
        let agent = settings
            .agent(&call.turn.agent)
            .unwrap_or_default()
            .into_owned();
        Self {
            store,
            call,
            settings,
            reply_to,
            agent,
            origin: settings::origin(&call.turn.audience),
        }
    }

    /// Runs the tool `name` with the arguments in `json`. It may wait.
    pub fn run(&self, name: &str, json: &str) -> Answer {
        let (tool, known): (Tool, &[&str]) = match name {
            "log_activity" => (Self::log_activity, &["text", "agent", "type", "data"]),
            "intent_create" => (Self::create, &create::ARGUMENTS),
            "intent_update" => (Self::update, &["id", "status", "message", "trigger_data"]),
            "intent_list" => (Self::list, &["status", "type"]),
            "list_trigger_types" => (Self::trigger_types, &[]),
            _ => return Err(Refusal::input("there is no such tool")),
        };
        if name != "log_activity" {
            self.admit()?;
        }
        if !name.contains("list") && !self.call.may_write() {
            return Err(Refusal::Forbidden(
                "an incognito conversation leaves nothing on disk; use an ordinary one".into(),
            ));
        }
        tool(self, &Args::parse(json, known)?)
    }

    fn admit(&self) -> Result<(), Refusal> {
        if self.agent.allows(self.origin.as_deref()) {
            return Ok(());
        }
        let setting = format!(
            "{}.agents.{}.audiences",
            crate::host::PLUGIN_SETTINGS.join("."),
            self.call.turn.agent
        );
        let who = match &self.call.turn.audience {
            Audience::Unknown(doubt) => format!("an unknown audience ({doubt})"),
            Audience::Room(_) => "a room".to_owned(),
            _ => "a person who is not an owner".to_owned(),
        };
        self.store.log.warn_once(format_args!(
            "refused a tool call for {who}; {setting} can allow it"
        ));
        Err(Refusal::Forbidden(format!(
            "intents are not available to {who}. Do not try again here: an owner can ask in a direct chat, or allow this chat in \
             {setting}. log_activity with only a text works anywhere"
        )))
    }

    fn is_own(&self, intent: &Intent) -> bool {
        self.origin.is_none() || intent.origin == self.origin
    }

    /// Anybody but the operator knows only the intents that they made, and those that their
    /// briefing shows.
    fn sees(&self, intent: &Intent) -> bool {
        self.is_own(intent)
            || match intent.status_at(self.call.clock.now) {
                Status::Pending => self.agent.watches.contains(&intent.kind),
                Status::Triggered | Status::Sending => self.agent.acts_for.contains(&intent.agent),
                _ => false,
            }
    }

    /// A chat that has lost its place in `audiences` is told of no more events.
    fn may_fire(&self, intent: &Intent, json: &Value) -> bool {
        let maker = || self.settings.agent(json["created_by"].as_str()?);
        intent.origin.is_none()
            || maker().is_some_and(|agent| agent.allows(intent.origin.as_deref()))
    }

    /// The fields of an intent that this caller triggers in the name of `agent`.
    fn fired(&self, agent: &str, message: Option<&str>, data: Option<&Value>) -> Value {
        json!({
            "status": Status::Triggered,
            "trigger_data": data.unwrap_or(&json!({})),
            "trigger_message": message,
            "triggered_at": iso(self.call.clock.now),
            "triggered_by": agent,
            "triggered_from": self.origin,
        })
    }

    /// Only the operator is told where the store is and what is wrong with it.
    fn fault(&self, error: disk::Error) -> Refusal {
        self.store
            .log
            .warn_once(format_args!("a tool call failed: {error}"));
        Refusal::Store(match self.origin {
            None => format!("the intents store cannot be used: {error}"),
            Some(_) => {
                "the intents store cannot be used just now; an owner can see why with `clawbrief doctor`".to_owned()
            }
        })
    }

    fn update(&self, args: &Args) -> Answer {
        let id = args.required("id", 200)?;
        let wanted = args
            .choice("status", &["triggered", "completed", "cancelled"])?
            .and_then(Status::parse);
        let wanted = wanted.ok_or_else(|| {
            Refusal::input("status is required: triggered, completed or cancelled")
        })?;
        let message = args.text("message", MAX_TEXT)?;
        let data = args.object("trigger_data")?;
        let agent = &self.call.turn.agent;
        let clock = self.call.clock;
        let change = |intent: &Intent, json: &Value| match (intent.status_at(clock.now), wanted) {
            (Status::Pending, Status::Triggered) if self.may_fire(intent, json) => {
                Ok(self.fired(agent, message, data))
            }
            (Status::Pending, Status::Triggered) => {
                Err("the chat that made it may no longer use intents; cancel it")
            }
            (_, Status::Triggered) => {
                Err("only a pending intent can be triggered; create a new one")
            }
            (Status::Sending, _) => Err("its outcome will be recorded; leave it"),
            (status, _) if status.is_closed() => Err("cannot change any more"),
            (Status::Failed, Status::Completed) => {
                Err("was not sent; use the status cancelled to dismiss it")
            }
            (Status::Triggered, Status::Completed) if intent.notifies && self.is_own(intent) => {
                Err(
                    "its message has yet to be sent; leave it, or use the status cancelled to stop it",
                )
            }
            (status, _)
                if !self.is_own(intent)
                    && (status, wanted, intent.notifies)
                        != (Status::Triggered, Status::Completed, false) =>
            {
                Err("only an owner or the chat that made it may close it")
            }
            _ => Ok(
                json!({ "status": wanted, "completed_at": iso(clock.now), "completed_by": agent, "completion_result": message }),
            ),
        };
        match self
            .store
            .update(id, clock, |intent| self.sees(intent), change)
        {
            Ok(()) => Ok(json!({ "ok": true, "id": id, "status": wanted })),
            Err(Declined::Disk(error)) => Err(self.fault(error)),
            Err(missing @ Declined::NotFound(_)) => Err(Refusal::input(format_args!(
                "{missing}; intent_list shows the ids"
            ))),
            Err(declined) => Err(Refusal::input(declined)),
        }
    }
}
