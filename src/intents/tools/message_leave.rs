//! `message_leave`: words for a person's next direct turn.

use serde_json::{Value, json};

use super::args::ToolArgs;
use super::caller::Caller;
use super::refusal::ToolRefusal;
use crate::identity::Kind;
use crate::intents::address_book::Addressee;
use crate::intents::ids::new_id;
use crate::intents::messages::{LeftMessage, MAX_TEXT, NotLeft};

pub const ARGUMENTS: &[&str] = &["to", "text"];
const MAX_TO: usize = 400;

pub fn run(caller: &Caller, args: &ToolArgs) -> Result<Value, ToolRefusal> {
    let text = args.required("text", MAX_TEXT)?;
    let people = people(caller, args.required("to", MAX_TO)?)?;
    let author = caller.name();
    let message = |person: &Addressee| LeftMessage {
        id: new_id(),
        to: person.chat.ids[0].to_string(),
        to_name: person.name.clone(),
        text: text.to_owned(),
        from: caller.asker().map(ToString::to_string),
        from_name: Some(author.clone()),
        left_in: caller.origin.clone(),
        agent: caller.context.turn.agent.clone(),
        standing: caller.standing(),
        left_at: caller.context.clock.now,
        told_at: None,
    };
    let mut messages = Vec::from_iter(people.iter().map(message));
    match caller.store.messages.leave(&mut messages) {
        Ok(()) => {}
        Err(NotLeft::Disk(error)) => return Err(caller.store_fault(error)),
        Err(full) => return Err(ToolRefusal::TooMany(full.to_string())),
    }
    let entry = |message: &LeftMessage| json!({ "id": message.id, "to": message.to_name });
    Ok(json!({
        "ok": true,
        "status": "waiting",
        "messages": Vec::from_iter(messages.iter().map(entry)),
        "note": "Nothing is sent now. It is told when they next write to you directly.",
    }))
}

/// Of a circle, everybody but the caller.
fn people(caller: &Caller, to: &str) -> Result<Vec<Addressee>, ToolRefusal> {
    let found = caller.address_book()?.find(to);
    let found = found.map_err(|why| caller.refusal_of(why))?;
    let is_caller = |it: &Addressee| caller.asker().is_some_and(|id| it.chat.ids.contains(id));
    let mut people = found.members;
    people.retain(|it| it.chat.kind == Kind::Person && !(found.circle.is_some() && is_caller(it)));
    if people.is_empty() {
        return Err(ToolRefusal::input(
            "a message is told in a direct chat, so name a person, or a circle with other people",
        ));
    }
    Ok(people)
}
