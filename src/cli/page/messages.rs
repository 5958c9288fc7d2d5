//! The messages that were left, in the view "Intents".

use jiff::Timestamp;
use serde::Serialize;

use super::changes::Done;
use super::masks::Masks;
use super::paging::{Paged, Paging};
use super::waiting::{ById, shown};
use crate::cli::invocation::Invocation;
use crate::cli::names::NamedId;
use crate::cli::report::Failure;
use crate::intents::messages::LeftMessage;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MessageRow {
    id: String,
    from: Option<String>,
    to: NamedId,
    text: String,
    left_at: Timestamp,
    told_at: Option<Timestamp>,
}

pub fn list(invocation: &Invocation, paging: Paging) -> Result<Paged<MessageRow>, Failure> {
    let open = invocation.engine.intents.open(&invocation.setup()?.intents);
    let all = open.store.messages.read()?;
    let masks = Masks::new(invocation)?;
    let text_of = |message: &LeftMessage| {
        let mut mask = masks.of_maker(message.from.as_deref());
        mask.add(masks.of([message.to.as_str()]));
        shown(message.text.clone(), &mask)
    };
    let search = paging.search();
    // A search must not find a word of a private fact.
    let is_found = |it: &&LeftMessage| {
        let texts = [&text_of(it), &it.to, &it.to_name];
        search.finds(texts.into_iter().chain(&it.from_name).map(String::as_str))
    };
    let newest_first = all.iter().rev();
    let found = Vec::from_iter(newest_first.filter(|it| search.is_empty() || is_found(it)));
    Ok(paging.page(&found, |message| MessageRow {
        id: message.id.clone(),
        from: message.from_name.clone(),
        to: NamedId {
            id: message.to.clone(),
            name: Some(message.to_name.clone()),
        },
        text: text_of(message),
        left_at: message.left_at,
        told_at: message.told_at,
    }))
}

pub fn cancel(invocation: &Invocation, ById { id }: ById) -> Result<Done, Failure> {
    let open = invocation.engine.intents.open(&invocation.setup()?.intents);
    let is_it = |message: &LeftMessage| message.id == id && message.is_waiting();
    match open.store.messages.remove(is_it)? {
        0 => Err(Failure::Failed("that message no longer waits".to_owned())),
        _ => Ok(Done::saying("It will not be told.".to_owned())),
    }
}
