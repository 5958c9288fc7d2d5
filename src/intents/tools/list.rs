//! `intent_list`: the intents that the caller may see and the messages that they have left, newest
//! first.

use serde_json::{Map, Value, json};

use super::args::{MAX_NAME, ToolArgs};
use super::caller::Caller;
use super::refusal::ToolRefusal;
use crate::intents::intent::{Intent, Status};
use crate::intents::messages::LeftMessage;
use crate::intents::store::StoreFile;
use crate::util::text;
use crate::util::time::iso;

pub const ARGUMENTS: &[&str] = &["status", "type"];
const MAX_LISTED: usize = 100;
const MAX_CHARS: usize = 30_000;
const MAX_FIELD: usize = 1_000;

pub fn run(caller: &Caller, args: &ToolArgs) -> Result<Value, ToolRefusal> {
    let status = args
        .choice("status", &Status::ALL.map(Status::name))?
        .and_then(Status::parse);
    let kind = args.text("type", MAX_NAME)?.map(str::to_lowercase);
    let is_wanted = |intent: &&Intent| {
        let own = intent.status_at(caller.context.clock.now);
        status.map_or(!own.is_closed(), |status| status == own)
            && kind.as_ref().is_none_or(|kind| *kind == intent.kind)
            && caller.sees(intent)
    };

    let mut answer = json!({ "ok": true });
    let mut files = vec![caller.read(StoreFile::Pending)?];
    match caller.read(StoreFile::Archive) {
        Ok(archive) => files.push(archive),
        Err(why) => {
            answer["warning"] = json!(format!("archived intents are missing, because {why}"))
        }
    }
    let newest_first = files.iter().flat_map(|file| file.intents().rev());
    let found: Vec<_> = newest_first.filter(is_wanted).collect();
    let shown = entries_that_fit(caller, &found);
    if shown.len() < found.len() {
        answer["more"] = json!(found.len() - shown.len());
    }
    answer["intents"] = Value::Array(shown);
    match caller.store.messages.read() {
        Ok(messages) => add_messages(caller, &messages, &mut answer),
        Err(error) => {
            let why = caller.store_fault(error);
            answer["warning"] = json!(format!("messages are missing, because {why}"));
        }
    }
    Ok(answer)
}

fn add_messages(caller: &Caller, all: &[LeftMessage], answer: &mut Value) {
    let entry = |message: &LeftMessage| {
        let status = if message.is_waiting() {
            "waiting"
        } else {
            "told"
        };
        json!({
            "id": message.id,
            "to": message.to_name,
            "text": message.start(),
            "status": status,
            "left_at": iso(message.left_at),
            "told_at": message.told_at.map(iso),
        })
    };
    let own = Vec::from_iter(all.iter().rev().filter(|it| caller.has_left(it)));
    if !own.is_empty() {
        answer["messages"] = own.iter().take(MAX_LISTED).map(|it| entry(it)).collect();
    }
    if own.len() > MAX_LISTED {
        answer["more_messages"] = json!(own.len() - MAX_LISTED);
    }
}

fn entries_that_fit(caller: &Caller, intents: &[&Intent]) -> Vec<Value> {
    let mut entries = Vec::new();
    let mut length = 0;
    for intent in intents.iter().take(MAX_LISTED) {
        let entry = entry(caller, intent);
        length += entry.to_string().len();
        if length > MAX_CHARS {
            break;
        }
        entries.push(entry);
    }
    entries
}

/// A route is somebody's id, and an error can hold anything, so neither is for everybody.
fn entry(caller: &Caller, intent: &Intent) -> Value {
    let fields = intent.fields();
    let action = &fields.action;
    let mut entry = Map::new();
    let mut show = |key: &str, value: &Value| {
        if !value.is_null() {
            entry.insert(key.to_owned(), bounded(value));
        }
    };
    show("id", fields.id.value());
    show("status", &json!(intent.status_at(caller.context.clock.now)));
    show("description", &json!(fields.description()));
    show("trigger_type", fields.trigger.kind.value());
    show("conditions", &fields.trigger.conditions);
    show("notify_agent", fields.notify_agent.value());
    show("action_type", action.kind.value());
    for (key, value) in fields.schedule().named() {
        show(key, value);
    }
    show("next_deadline", fields.next_deadline.value());
    show("held_back", fields.held_back.value());
    show("firing_of", fields.firing_of.value());
    show("firing_note", fields.firing_note.value());
    show("expires_at", fields.expires_at.value());
    // An addressee gets what the maker chose to say of an event, and not the rest of its data.
    if caller.owns(intent) || !caller.reader.is_addressee(intent) || !intent.notifies {
        let event = caller.reader.known_event(intent, &fields);
        show("trigger_message", &event.message);
        show("trigger_data", &event.data);
    }
    show(
        "cannot_fire",
        &json!(
            caller
                .access()
                .why_stopped(intent, caller.context.clock.now)
        ),
    );
    show("from", fields.maker_name.value());
    show("for", fields.addressee_name.value());
    if caller.owns(intent) {
        show("action_message_template", action.message_template.value());
    }
    if caller.is_operator() || (caller.owns(intent) && intent.parties.addressee.is_none()) {
        show("channel", action.channel.value());
        show("target", action.target.value());
    }
    if caller.is_operator() {
        show("maker", fields.maker.value());
        show("created_from", fields.created_from.value());
        show("triggered_from", fields.triggered_from.value());
        show("completion_result", fields.completion_result.value());
        show("last_error", fields.last_error.value());
    }
    if caller.owns(intent) {
        show("doubtful", fields.doubtful.value());
    }
    Value::Object(entry)
}

/// The value itself, or the start of its text if that is long.
fn bounded(value: &Value) -> Value {
    let text = value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned);
    if text.len() > MAX_FIELD {
        json!(text::snippet(&text, MAX_FIELD / 2))
    } else {
        value.clone()
    }
}
