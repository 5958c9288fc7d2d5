//! The chat that a new intent will notify.

use crate::host::channel::{address, bare_chat, reply_address};
use crate::identity::Kind;
use crate::intents::intent::{IntentAction, Loose};
use crate::intents::notify::{self, NotifyRoute};
use crate::intents::tools::args::{MAX_NAME, ToolArgs};
use crate::intents::tools::caller::Caller;
use crate::intents::tools::refusal::ToolRefusal;

/// An action with only its channel, target and account. They are the caller's own chat, unless the
/// operator names another.
pub fn addressed_action(caller: &Caller, args: &ToolArgs) -> Result<IntentAction, ToolRefusal> {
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
