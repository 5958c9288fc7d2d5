//! The intents that concern one agent and chat, as lines. They are kept until a file, a setting or
//! the time changes them.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::Value;

use super::intent::{Expiry, Intent, Status, description};
use super::ledger::Ledger;
use super::list::List;
use super::notification::is_chat;
use super::settings::{Agent, Settings, origin};
use crate::identity::Identity;
use crate::turn::{Audience, Context};
use crate::util::event_loop::{self, WouldBlock};
use crate::util::recent::Recent;
use crate::util::text::snippet;
use crate::util::time::Clock;

/// More intents than this are not gone through on the event loop.
const QUICK_INTENTS: usize = 2_000;
const MAX_PHRASE: usize = 400;
const MAX_DATA: usize = 1_000;

pub struct Selection {
    pub actions: List,
    pub failures: List,
    pub sent: List,
    pub watches: List,
    /// Triggered intents that other agents act on.
    pub for_others: usize,
    pub unwatched: usize,
    pub expired: usize,
    serials: [u64; 3],
    valid: Range<Timestamp>,
}

/// The agent, whether the audience is the operator, and the chat.
type Key = (String, bool, Option<Identity>);

#[derive(Default)]
pub struct Selections(Mutex<Recent<Key, Arc<Selection>>>);

impl Selections {
    pub fn get(
        &self,
        call: Context,
        settings: &Settings,
        agent: &Agent,
        ledgers: [&Ledger; 2],
    ) -> Result<Arc<Selection>, WouldBlock> {
        let key = (
            call.turn.agent.clone(),
            call.turn.audience == Audience::Operator,
            call.turn.chat().cloned(),
        );
        let serials = [settings.serial, ledgers[0].serial, ledgers[1].serial];
        let is_current = |kept: &&mut Arc<Selection>| {
            kept.serials == serials && kept.valid.contains(&call.clock.now)
        };
        if let Some(kept) = self.0.lock().get(&key).filter(is_current) {
            return Ok(kept.clone());
        }
        if ledgers
            .iter()
            .flat_map(|ledger| ledger.intents())
            .nth(QUICK_INTENTS)
            .is_some()
        {
            event_loop::may_block()?;
        }
        let selection = Arc::new(select(call, settings, agent, ledgers, serials));
        self.0.lock().insert(key, selection.clone());
        Ok(selection)
    }
}

fn select(
    call: Context,
    settings: &Settings,
    agent: &Agent,
    ledgers: [&Ledger; 2],
    serials: [u64; 3],
) -> Selection {
    let clock = call.clock;
    let now = call.clock.now;
    let mut actions = Vec::new();
    let mut failures = Vec::new();
    let mut sent = Vec::new();
    let mut watches = Vec::new();
    let mut for_others = 0;
    let mut unwatched = 0;
    let mut expired = 0;
    let mut until = Timestamp::MAX;
    for intent in ledgers[0].intents() {
        match intent.status_at(now) {
            Status::Triggered | Status::Sending if agent.acts_for.contains(&intent.agent) => {
                actions.push(intent)
            }
            Status::Triggered if !intent.notifies => for_others += 1,
            Status::Pending if agent.watches.contains(&intent.kind) => {
                watches.push(intent);
                if let Expiry::At(end) = intent.expiry {
                    until = until.min(end);
                }
            }
            Status::Pending => unwatched += 1,
            Status::Expired => expired += 1,
            _ => {}
        }
    }
    // A busy chat has the same few ids over and over, and parsing each again would be most of the
    // work.
    let mut chats = HashMap::default();
    for intent in ledgers.iter().flat_map(|ledger| ledger.intents()) {
        let is_stuck = intent.status == Status::Failed
            || (intent.status == Status::Triggered && intent.has_error);
        if is_stuck && call.turn.audience == Audience::Operator {
            failures.push(intent);
        }
        let shown_until = intent
            .changed_at
            .and_then(|at| at.checked_add(settings.window).ok())
            .filter(|end| *end > now);
        if let (Status::Completed, Some(end), Some(to), Some(chat)) = (
            intent.status,
            shown_until,
            &intent.sent_to,
            call.turn.chat(),
        ) && *chats.entry(to).or_insert_with(|| is_chat(to, chat))
        {
            sent.push(intent);
            until = until.min(end);
        }
    }
    // The newest come first where a cut would otherwise hide what just happened.
    for list in [&mut failures, &mut sent] {
        list.sort_by_key(|intent| Reverse(intent.changed_at));
    }
    let list = |intents: &[&Intent], line: &dyn Fn(&Intent, &Value) -> String| {
        let lines = intents
            .iter()
            .map(|intent| format!("- [{}] {}", intent.label(), line(intent, &intent.json())));
        List::new(intents.len(), lines, settings.max_chars)
    };
    Selection {
        actions: list(&actions, &action),
        failures: list(&failures, &failure),
        sent: list(&sent, &|intent, json| sent_line(intent, json, call)),
        watches: list(&watches, &|intent, json| watch(intent, json, clock)),
        for_others,
        unwatched,
        expired,
        serials,
        valid: now..until,
    }
}

/// The description, and where it came from if that was not the operator.
fn about(intent: &Intent, json: &Value) -> String {
    let origin = intent
        .origin
        .as_ref()
        .map(|origin| format!("(from {}, not the operator) ", snippet(origin, MAX_PHRASE)));
    origin.unwrap_or_default() + &snippet(description(json), MAX_PHRASE)
}

/// ` | label: value`, or nothing for a value that is missing or empty.
fn detail(label: &str, value: &Value, max: usize) -> String {
    match value {
        Value::Null => String::new(),
        Value::Object(fields) if fields.is_empty() => String::new(),
        Value::String(text) => format!(" | {label}: {}", snippet(text, max)),
        other => format!(" | {label}: {}", snippet(&other.to_string(), max)),
    }
}

fn action(intent: &Intent, json: &Value) -> String {
    let action = match intent.notifies {
        true => " | action: notify (clawbrief sends it; do not send it yourself)".to_owned(),
        false => {
            detail("action", &json["action"]["type"], MAX_PHRASE)
                + &detail(
                    "instruction",
                    &json["action"]["message_template"],
                    MAX_PHRASE,
                )
        }
    };
    let details = [
        detail(
            "triggered, not by the operator, from",
            &json["triggered_from"],
            MAX_PHRASE,
        ),
        detail("message", &json["trigger_message"], MAX_PHRASE),
        detail("data", &json["trigger_data"], MAX_DATA),
    ];
    about(intent, json) + &action + &details.concat()
}

fn watch(intent: &Intent, json: &Value, clock: &Clock) -> String {
    let expiry = match intent.expiry {
        Expiry::Never => String::new(),
        Expiry::At(end) => format!(" | until {}", clock.show(end)),
        Expiry::Unreadable => detail("unreadable expiry", &json["expires_at"], 60),
    };
    let trigger = &json["trigger"];
    about(intent, json)
        + &detail("type", &trigger["type"], MAX_PHRASE)
        + &detail("conditions", &trigger["conditions"], MAX_DATA)
        + &expiry
}

fn failure(intent: &Intent, json: &Value) -> String {
    let state = match intent.status {
        Status::Failed if json["doubtful"] == true => "in doubt, it may have arrived",
        Status::Failed => "failed",
        _ => "not sent yet",
    };
    format!(
        "{} | {state}{}",
        about(intent, json),
        detail("reason", &json["last_error"], MAX_PHRASE)
    )
}

/// The chat has read the text. Why it was sent is for whoever made the intent.
fn sent_line(intent: &Intent, json: &Value, call: Context) -> String {
    let time = intent
        .changed_at
        .map(|at| call.clock.show(at))
        .unwrap_or_default();
    let is_own = origin(&call.turn.audience).is_none_or(|origin| intent.origin == Some(origin));
    let about = if is_own {
        format!(" {}", about(intent, json))
    } else {
        String::new()
    };
    format!(
        "{time}{about}{}",
        detail("text", &json["sent_text"], MAX_PHRASE)
    )
}
