//! The chats that a new intent is for: the caller's own, or those that `target` names. Each gets a
//! record of its own, so that each message is sent, retried and given up by itself.

use crate::host::channel::{self, address, bare_chat, reply_address};
use crate::identity::{Identity, Kind};
use crate::intents::address_book::{Addressee, NotAddressed};
use crate::intents::chat_ids::ChatIds;
use crate::intents::ids::new_id;
use crate::intents::intent::{IntentAction, Loose, NewIntent};
use crate::intents::notify::{self, NotifyRoute};
use crate::intents::tools::args::{MAX_NAME, ToolArgs};
use crate::intents::tools::caller::Caller;
use crate::intents::tools::refusal::ToolRefusal;

const MAX_TARGET: usize = 400;

#[derive(Default)]
pub struct Recipient {
    /// Of its record.
    pub id: String,
    /// Set where `target` was looked up.
    pub name: Option<String>,
    channel: Option<String>,
    target: Option<String>,
    account: Option<String>,
    /// Set if that is not the chat that the record says it was made in.
    addressee: Option<ChatIds>,
    circle: Option<String>,
    circle_member: Option<String>,
}

/// There is at least one.
pub fn read(caller: &Caller, args: &ToolArgs) -> Result<Vec<Recipient>, ToolRefusal> {
    let channel = args.text("channel", MAX_NAME)?.map(str::to_lowercase);
    let channel = channel.as_deref();
    let own = own_route(caller).filter(|own| channel.is_none_or(|it| it == own.channel));
    let mut recipients = match (args.text("target", MAX_TARGET)?, own) {
        (None, Some(own)) => vec![own_chat(caller, own)],
        (None, None) if caller.is_operator() || channel.is_none() => {
            vec![as_given(caller, channel, None)]
        }
        (None, None) => vec![on_other_channel(caller, channel)?],
        // An owner's target is kept as it is given, because it may name a topic.
        (Some(target), Some(own)) if !caller.is_owner() && is_same_chat(&own, target) => {
            vec![own_chat(caller, own)]
        }
        (Some(target), _) => named(caller, channel, target)?,
    };
    for recipient in &mut recipients {
        recipient.id = new_id();
    }
    Ok(recipients)
}

/// The text of `new` for each of `recipients`.
pub fn records<'a>(
    caller: &Caller,
    mut new: NewIntent<'a>,
    recipients: &'a [Recipient],
) -> Vec<String> {
    new.parties.group = (recipients.len() > 1).then(|| recipients[0].id.clone());
    if recipients.iter().any(|it| it.addressee.is_some()) {
        new.parties.maker_name = Some(caller.name());
    }
    let mut records = Vec::new();
    for recipient in recipients {
        new.id = &recipient.id;
        if recipients.len() > 1 && new.action.notifies() {
            new.action = recipient.address(new.action);
        }
        let addressee = recipient.addressee.as_ref();
        new.parties.addressee = addressee.and_then(|chat| chat.names().next());
        new.parties.addressee_name = addressee.and(recipient.name.clone());
        new.parties.circle.clone_from(&recipient.circle);
        new.parties
            .circle_member
            .clone_from(&recipient.circle_member);
        records.push(new.text());
    }
    records
}

impl Recipient {
    /// Whether it is neither the caller's chat nor their own direct chat.
    pub fn is_somebody_else(&self, caller: &Caller) -> bool {
        let is_caller = |chat: &ChatIds| caller.asker().is_some_and(|id| chat.ids.contains(id));
        self.addressee.as_ref().is_some_and(|chat| !is_caller(chat))
    }

    /// `action`, on its way to this chat.
    pub fn address(&self, action: IntentAction) -> IntentAction {
        IntentAction {
            channel: Loose::new(self.channel.clone()),
            target: Loose::new(self.target.clone()),
            account: Loose::new(self.account.clone()),
            ..action
        }
    }

    fn at(route: NotifyRoute) -> Self {
        Self {
            channel: Some(route.channel),
            target: Some(route.target),
            account: route.account,
            ..Self::default()
        }
    }
}

fn own_chat(caller: &Caller, route: NotifyRoute) -> Recipient {
    // The operator's records name no room, so nothing else would show it to an owners' room.
    let is_owners_room = caller.is_operator() && caller.chat().kind == Kind::Room;
    Recipient {
        addressee: is_owners_room.then(|| caller.chat().clone()),
        ..Recipient::at(route)
    }
}

/// The caller's own person or room, under its id on `channel`.
fn on_other_channel(caller: &Caller, channel: Option<&str>) -> Result<Recipient, ToolRefusal> {
    let chat = caller.chat();
    match id_on(chat, channel) {
        Some(id) => Ok(Recipient::at(route_to(caller, chat.kind, id))),
        None => Err(ToolRefusal::Forbidden(
            "this chat has no id on that channel; leave out channel".into(),
        )),
    }
}

fn named(
    caller: &Caller,
    channel: Option<&str>,
    target: &str,
) -> Result<Vec<Recipient>, ToolRefusal> {
    let is_no_name = !target.contains(char::is_alphabetic)
        || (target.contains(':') && !target.contains(char::is_whitespace));
    if caller.is_owner() && is_no_name {
        return Ok(vec![as_given(caller, channel, Some(target))]);
    }
    let found = match caller.address_book()?.find(target) {
        Ok(found) => found,
        Err(NotAddressed::Unknown(_)) if caller.is_owner() && may_be_address(target) => {
            return Ok(vec![as_given(caller, channel, Some(target))]);
        }
        Err(why) => return Err(caller.refusal_of(why)),
    };
    if let ([only], Some(channel)) = (found.members.as_slice(), channel)
        && id_on(&only.chat, Some(channel)).is_none()
    {
        return Err(ToolRefusal::input(format_args!(
            "{} cannot be reached on {channel}; leave out channel",
            only.name
        )));
    }
    let circle = found.circle;
    let recipient = |addressee: Addressee| {
        let id = addressee.chat.names().next();
        Recipient {
            circle: circle.clone(),
            circle_member: circle.as_ref().and(id),
            ..member(caller, channel, addressee)
        }
    };
    Ok(found.members.into_iter().map(recipient).collect())
}

/// A word such as "Jonas" is not one.
fn may_be_address(target: &str) -> bool {
    let is_sign = |c: char| c.is_ascii_digit() || "@#&!/=".contains(c);
    target.contains(is_sign) && !target.contains(char::is_whitespace)
}

fn member(caller: &Caller, channel: Option<&str>, addressee: Addressee) -> Recipient {
    let Addressee { name, chat } = addressee;
    let config = caller.context.config;
    let here = caller.context.turn.chat().map(Identity::channel);
    let id = id_on(&chat, channel)
        .or_else(|| id_on(&chat, here))
        .or_else(|| chat.ids.iter().find(|id| config.has_channel(id.channel())))
        .unwrap_or(&chat.ids[0]);
    let recipient = match own_route(caller) {
        Some(own) if chat.kind == caller.chat().kind && Some(id) == caller.chat().ids.first() => {
            own_chat(caller, own)
        }
        _ => Recipient {
            addressee: Some(ChatIds::one(chat.kind, id.clone())),
            ..Recipient::at(route_to(caller, chat.kind, id))
        },
    };
    Recipient {
        name: Some(name),
        ..recipient
    }
}

/// An owner's own spelling of an address.
fn as_given(caller: &Caller, channel: Option<&str>, target: Option<&str>) -> Recipient {
    let here = caller.context.turn.chat().map(Identity::channel);
    let in_target = target.and_then(notify::channel_in);
    let channel = channel.or(here.filter(|_| in_target.is_none()));
    let addressee = channel.or(in_target).zip(target);
    let addressee = addressee.and_then(|(channel, target)| chat_at(channel, target));
    // What a program says of its intent is not for the chat that it notifies.
    let is_from_chat = caller.context.turn.speaker.is_some();
    Recipient {
        channel: channel.map(str::to_owned),
        target: target.map(str::to_owned),
        addressee: addressee.filter(|chat| is_from_chat && !chat.is_same(caller.chat())),
        ..Recipient::default()
    }
}

fn chat_at(channel: &str, target: &str) -> Option<ChatIds> {
    let bare = bare_chat(channel, target)?;
    let is_room = channel::names_room(channel, target) || channel::is_room(channel, bare);
    let kind = if is_room { Kind::Room } else { Kind::Person };
    Some(ChatIds::one(kind, Identity::new(kind, channel, bare).ok()?))
}

fn id_on<'a>(chat: &'a ChatIds, channel: Option<&str>) -> Option<&'a Identity> {
    chat.ids.iter().find(|id| Some(id.channel()) == channel)
}

/// On the caller's channel, it goes from the login that the caller wrote to.
fn route_to(caller: &Caller, kind: Kind, id: &Identity) -> NotifyRoute {
    let here = caller.context.turn.chat().map(Identity::channel);
    let account = caller.reply_to.account.clone();
    NotifyRoute {
        channel: id.channel().to_owned(),
        target: address(kind, id),
        account: account.filter(|account| account != "default" && here == Some(id.channel())),
    }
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
    let chat = caller.context.turn.chat()?;
    let channel = chat.channel();
    let is_this_chat = |to: &&String| {
        bare_chat(channel, to).is_some_and(|id| notify::is_chat(&format!("{channel}:{id}"), chat))
    };
    let mut route = route_to(caller, caller.chat().kind, chat);
    if let Some(to) = caller.reply_to.to.as_ref().filter(is_this_chat) {
        route.target = reply_address(channel, to).to_owned();
    }
    Some(route)
}
