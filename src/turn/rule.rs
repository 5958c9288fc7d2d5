//! The rule that gives a turn its audience and its authority. It is decided here and nowhere else.

use super::audience::{Audience, Authority, Doubt, Origin};
use super::host_facts::{GATEWAY_CLIENT, HostFacts, given};
use crate::host::channel::{self, IMESSAGE, ONE_TO_ONE, PEER_IS_NOT_SENDER, bare_chat};
use crate::host::session_key::{SessionKey, Shape};
use crate::host::{ChatKind, Config, Heartbeat, Household};
use crate::identity::Identity;

/// Sessions that only the host's command line and its own start-up make.
const LOCAL_SESSIONS: [&str; 2] = ["boot", "explicit"];
/// The source of the run with which the host takes up a subagent after a restart.
const SUBAGENT_RESUME: &str = "subagent_interrupted_resume";

/// The facts of a turn whose key parses, tidied.
pub(super) struct Scene<'a> {
    facts: &'a HostFacts,
    shape: Shape<'a>,
    agent: &'a str,
    config: &'a Config,
    household: &'a Household,
    channel: Option<String>,
    sender: Option<Identity>,
    chat: Option<&'a str>,
    /// What a check has shown of a chat that the host routes as a direct one.
    checked_chat: Option<(Identity, ChatKind)>,
}

impl<'a> Scene<'a> {
    pub fn new(facts: &'a HostFacts, shape: Shape<'a>, agent: &'a str, config: &'a Config) -> Self {
        let channel = match (given(&facts.channel).map(str::to_lowercase), shape) {
            (
                Some(channel),
                Shape::Other {
                    namespace: "facetime",
                },
            ) if channel == "voice" => Some("facetime".into()),
            (Some(channel), _) if channel == "discord-voice" => Some("discord".into()),
            (
                None,
                Shape::Room { channel, .. }
                | Shape::Direct {
                    channel: Some(channel),
                    ..
                },
            ) => Some(channel.into()),
            (channel, _) => channel,
        };
        // Caller ID, which is all that a voice call has, is not authentication.
        let authentic = channel
            .as_deref()
            .filter(|channel| !matches!(*channel, GATEWAY_CLIENT | "voice"));
        let chat = channel
            .as_deref()
            .zip(given(&facts.chat_id))
            .and_then(|(channel, id)| bare_chat(channel, id));
        let sender = authentic
            .zip(given(&facts.sender_id))
            .and_then(|(channel, id)| {
                if facts.is_command {
                    let is_sure = |who: &Identity| {
                        !channel::may_garble_commander(channel, chat) || config.names_person(who)
                    };
                    channel::commander(channel, id, chat).filter(is_sure)
                } else {
                    Identity::person(channel, id).ok()
                }
            });
        let checked_chat = checked_chat(facts, channel.as_deref(), chat, config);
        Self {
            facts,
            shape,
            agent,
            config,
            household: &config.household,
            channel,
            sender,
            chat,
            checked_chat,
        }
    }

    pub fn audience(&self) -> Audience {
        if self.facts.chose_key && self.household.has_guests {
            return Audience::Unknown(Doubt::Guest);
        }
        if let Some(origin) = &self.facts.origin {
            return self.inherited(origin);
        }
        match self.shape {
            Shape::Subagent => Audience::Unknown(Doubt::Subagent),
            Shape::Room { .. } => self.readers_of_session(),
            _ if self.facts.is_relayed() => Audience::Unknown(Doubt::Relayed),
            _ if self.is_attended() && self.is_gateway_caller() => {
                let is_admin = !self.household.has_guests || self.host_says_owner();
                self.operator_if(is_admin, Doubt::Guest)
            }
            _ => self.readers_of_session(),
        }
    }

    pub fn authority(&self, audience: &Audience) -> Authority {
        if let Some(origin) = &self.facts.origin {
            return origin.authority.clone();
        }
        // Whatever runs in a person's own session has their words before it, a heartbeat too.
        let is_cron = given(&self.facts.trigger) == Some("cron");
        match (audience, self.speaker()) {
            (Audience::Operator, _) => Authority::Owner,
            (_, Some(person)) if self.is_owner(&person) => Authority::Owner,
            (_, Some(person)) if !is_cron => Authority::Person(person),
            _ if self.facts.is_scheduled(Some(self.shape)) => Authority::Owner,
            _ if !self.is_attended() => Authority::Nobody,
            _ if self.host_says_owner() => Authority::Owner,
            _ if self.is_gateway_caller() && !self.household.has_guests => Authority::Owner,
            _ => Authority::Nobody,
        }
    }

    /// The room that the reply goes to, even if only owners can read it.
    pub fn room(&self) -> Option<Identity> {
        if let Shape::Room { channel, id } = self.shape {
            return Identity::room(channel, id).ok();
        }
        if let Some(group) = self.checked(ChatKind::Group) {
            return Some(group.clone());
        }
        // Without a sender, the chat id is whichever one the session last used.
        let sender = self.sender.as_ref().filter(|_| self.may_be_in_room())?;
        Identity::room(sender.channel(), self.chat?).ok()
    }

    /// Whether a group has come into the session of a direct chat, which nobody has asked for.
    pub fn is_misrouted(&self) -> bool {
        self.checked(ChatKind::Group).is_some() && !self.shares_main_with_rooms()
    }

    /// The sender, if only the host's link to an administrator makes them an owner.
    pub fn administrator(&self) -> Option<&Identity> {
        self.sender.as_ref().filter(|sender| {
            let observed = &self.config.observed;
            observed.is_administrator(sender, self.facts.is_command)
                && self.is_attended()
                && !self.household.is_owner(sender)
        })
    }

    fn is_owner(&self, person: &Identity) -> bool {
        self.household.is_owner(person) || self.administrator() == Some(person)
    }

    fn checked(&self, wanted: ChatKind) -> Option<&Identity> {
        let (chat, kind) = self.checked_chat.as_ref()?;
        (*kind == wanted && !self.is_gateway_caller()).then_some(chat)
    }

    /// Whether the key itself names the room or the person.
    pub fn is_keyed(&self) -> bool {
        matches!(self.shape, Shape::Room { .. }) || (self.peer().is_some() && !self.chat_is_room())
    }

    /// Whether the run has a session of its own that nobody reads, as a subagent has.
    pub fn is_side_run(&self) -> bool {
        let key = given(&self.facts.session_key).unwrap_or_default();
        self.facts
            .origin
            .as_ref()
            .is_some_and(|origin| match key.strip_prefix(&origin.key) {
                Some("") => false,
                Some(suffix) if suffix.starts_with(":active-memory:") => true,
                _ => matches!(self.shape, Shape::Subagent | Shape::Other { .. }),
            })
    }

    /// In another chat's session, the reply reaches both that chat and the run's origin.
    fn inherited(&self, origin: &Origin) -> Audience {
        if self.is_side_run() || given(&self.facts.session_key) == Some(&origin.key) {
            return origin.audience.clone();
        }
        let own = self.readers_of_session();
        if origin.audience == Audience::Operator || origin.audience == own {
            return own;
        }
        Audience::Unknown(Doubt::Relayed)
    }

    fn readers_of_session(&self) -> Audience {
        let trigger = given(&self.facts.trigger).unwrap_or("user");
        if matches!(self.shape, Shape::Room { .. }) || self.may_be_in_room() {
            return self.readers_of_room(self.room());
        }
        if self.checked(ChatKind::Unproven).is_some() {
            return Audience::Unknown(Doubt::ChatKind);
        }
        if trigger == "cron" || matches!(self.shape, Shape::Cron { .. }) {
            return self.readers_of_job();
        }
        match self.speaker() {
            Some(_) if matches!(self.shape, Shape::Other { .. }) && !self.chat_is_direct() => {
                Audience::Unknown(Doubt::ChatKind)
            }
            Some(person) if !self.is_owner(&person) => Audience::Person(person),
            _ if trigger == "heartbeat" => {
                self.operator_if(self.heartbeat_is_private(), Doubt::Heartbeat)
            }
            Some(_) => Audience::Operator,
            None => self.operator_if(
                self.is_closed() || self.is_owners_session(),
                Doubt::NoSender,
            ),
        }
    }

    /// Somebody else who speaks in an owners' room shows that it is none.
    fn readers_of_room(&self, room: Option<Identity>) -> Audience {
        let owner_rooms = &self.config.sharing.owner_rooms;
        let is_owners = room.as_ref().is_some_and(|room| owner_rooms.contains(room));
        let is_outsider = given(&self.facts.sender_id).is_some()
            && !self.is_gateway_caller()
            && !self
                .sender
                .as_ref()
                .is_some_and(|sender| self.is_owner(sender));
        if is_owners && !is_outsider {
            return Audience::Operator;
        }
        Audience::Room(room)
    }

    /// The host can bind a room to any session, whatever its key looks like.
    fn may_be_in_room(&self) -> bool {
        (self.sender.is_some() && self.chat_is_room())
            || self.checked(ChatKind::Group).is_some()
            || (self.shares_main_with_rooms() && !self.chat_is_direct())
    }

    fn shares_main_with_rooms(&self) -> bool {
        let channel = self.channel.as_deref();
        self.shape == Shape::Main && self.household.routes_rooms_to_main(self.agent, channel)
    }

    /// A run without a sender, in a session where only owners speak.
    fn is_owners_session(&self) -> bool {
        // A hook's event never has a sender, so only a run shows that nobody is speaking.
        let is_senderless = self.facts.run_id.is_some() && given(&self.facts.sender_id).is_none();
        // A subagent can have a session in the Control UI, and report to anybody's chat.
        let is_subagent = given(&self.facts.source_tool) == Some(SUBAGENT_RESUME);
        let is_owners = given(&self.facts.session_key).is_some_and(|key| self.is_for_owners(key));
        let has_no_chat = self
            .channel
            .as_deref()
            .is_none_or(|channel| channel == GATEWAY_CLIENT);
        let chat_is_owners = self
            .chat_as_person()
            .is_some_and(|chat| self.household.is_owner(&chat));
        is_senderless && !is_subagent && is_owners && (has_no_chat || chat_is_owners)
    }

    /// Whether only owners speak in the session that has `key`.
    fn is_for_owners(&self, key: &str) -> bool {
        SessionKey::parse(key).is_some_and(|parsed| match parsed.shape {
            Shape::Main => self.config.keeps_main_for_owners(parsed.agent),
            Shape::Other { namespace } if LOCAL_SESSIONS.contains(&namespace) => true,
            Shape::Other { namespace } => {
                // No channel makes a key of one word, so a gateway client has named it.
                let is_one_word = key.split(':').count() == 3;
                (namespace == "dashboard" || is_one_word) && !self.household.has_guests
            }
            _ => false,
        })
    }

    fn is_attended(&self) -> bool {
        self.facts.is_attended(Some(self.shape))
    }

    fn host_says_owner(&self) -> bool {
        self.facts.sender_is_owner == Some(true)
    }

    fn operator_if(&self, proven: bool, doubt: Doubt) -> Audience {
        if proven {
            Audience::Operator
        } else {
            Audience::Unknown(doubt)
        }
    }

    pub fn speaker(&self) -> Option<Identity> {
        // Neither a gateway client nor a sender that we cannot read is the key's peer.
        if given(&self.facts.sender_id).is_some() || self.is_gateway_caller() {
            self.sender.clone()
        } else {
            self.peer()
        }
    }

    /// The person that a direct key names.
    fn peer(&self) -> Option<Identity> {
        let Shape::Direct { channel, peer } = self.shape else {
            return None;
        };
        let only_channel = match self.household.channels.as_slice() {
            [only] => Some(only.as_str()),
            _ => None,
        };
        let channel = channel.or(self.channel.as_deref()).or(only_channel)?;
        let is_overheard = channel == "discord" && self.household.voice_on_direct;
        if is_overheard
            || PEER_IS_NOT_SENDER.contains(&channel)
            || self.household.is_link_label(peer)
        {
            return None;
        }
        Identity::person(channel, peer).ok()
    }

    /// A gateway client, or a tool called through `/tools/invoke`.
    fn is_gateway_caller(&self) -> bool {
        // The host starts one session's run from another's as a gateway client would.
        if self.facts.origin.is_some() {
            return false;
        }
        let from_no_chat = [
            &self.facts.channel,
            &self.facts.sender_id,
            &self.facts.chat_id,
        ]
        .iter()
        .all(|f| given(f).is_none());
        self.channel.as_deref() == Some(GATEWAY_CLIENT)
            || (from_no_chat && self.facts.sender_is_owner == Some(true))
    }

    fn chat_is_direct(&self) -> bool {
        let Some(sender) = &self.sender else {
            return false;
        };
        ONE_TO_ONE.contains(&sender.channel())
            || self
                .chat
                .is_some_and(|chat| channel::is_direct(sender, chat))
    }

    fn chat_is_room(&self) -> bool {
        // A command's address says what kind of chat it is, even where the id does not.
        let address = given(&self.facts.chat_id).filter(|_| self.facts.is_command);
        let is_room = |(channel, chat)| {
            channel::is_room(channel, chat)
                || address.is_some_and(|address| channel::names_room(channel, address))
        };
        self.channel.as_deref().zip(self.chat).is_some_and(is_room)
            || self.checked(ChatKind::Group).is_some()
    }

    fn chat_as_person(&self) -> Option<Identity> {
        channel::person(self.channel.as_deref()?, self.chat?)
    }

    pub fn is_closed(&self) -> bool {
        let configured = |channel: &String| {
            channel == GATEWAY_CLIENT || self.household.channels.contains(channel)
        };
        self.shape == Shape::Main
            && self.household.is_closed(self.agent)
            && !self.chat_is_room()
            && self.channel.as_ref().is_none_or(configured)
    }

    /// A wake-up that carries a chat is delivered there, whatever the heartbeat's own target.
    /// The host merges wake-ups into scheduled heartbeats, so even one that it calls scheduled
    /// proves nothing.
    fn heartbeat_is_private(&self) -> bool {
        match (self.chat, self.household.heartbeat(self.agent)) {
            (Some(_), _)
                if !self
                    .chat_as_person()
                    .is_some_and(|chat| self.household.is_owner(&chat)) =>
            {
                false
            }
            (_, Heartbeat::OwnerOrNobody) => {
                !matches!(self.shape, Shape::Direct { .. }) || self.peer().is_some()
            }
            (chat, Heartbeat::LastChat) => {
                (chat.is_some() && self.shape == Shape::Main) || self.is_closed()
            }
            (_, Heartbeat::Elsewhere) => false,
        }
    }

    fn readers_of_job(&self) -> Audience {
        // A webhook's run is a cron run without a job.
        let is_webhook = self.shape == Shape::Other { namespace: "hook" };
        let is_isolated = is_webhook || matches!(self.shape, Shape::Cron { .. });
        // A job that runs inside somebody's conversation leaves its reply in their transcript.
        let is_private = is_isolated
            || self.is_closed()
            || self.is_owners_session()
            || self
                .peer()
                .is_some_and(|peer| self.household.is_owner(&peer));
        let delivery = self.facts.delivery.as_ref();
        let recipient = match delivery.map(|delivery| given(&delivery.mode)) {
            None if is_webhook && self.chat.is_some() => self.recipient(),
            None => return self.operator_if(is_webhook || self.is_closed(), Doubt::Cron),
            Some(Some("none")) => return self.operator_if(is_private, Doubt::Cron),
            Some(Some("announce")) => self.recipient(),
            Some(_) => None,
        };
        match recipient {
            Some(Audience::Operator) if self.peer().is_none() || is_private => Audience::Operator,
            Some(other) if is_isolated => other,
            _ => Audience::Unknown(Doubt::Cron),
        }
    }

    /// Who reads the chat to which a job announces.
    fn recipient(&self) -> Option<Audience> {
        let delivery = self.facts.delivery.as_ref();
        let (channel, chat) = match delivery.and_then(|delivery| given(&delivery.to)) {
            Some(to) => {
                let named = delivery.and_then(|delivery| given(&delivery.channel));
                let channel = named
                    .filter(|name| *name != "last")
                    .or(self.channel.as_deref())?;
                if channel::names_room(channel, to) {
                    let room = Identity::room(channel, bare_chat(channel, to)?).ok()?;
                    return Some(self.readers_of_room(Some(room)));
                }
                (channel, bare_chat(channel, to)?)
            }
            // An isolated run's chat is where the host has resolved that it will deliver.
            None if matches!(self.shape, Shape::Main | Shape::Direct { .. }) => return None,
            None if self.channel.is_none() => {
                let is_private = self.is_for_owners(given(&delivery?.session)?);
                return is_private.then_some(Audience::Operator);
            }
            None => (self.channel.as_deref()?, self.chat?),
        };
        if channel::is_room(channel, chat) {
            return Some(self.readers_of_room(Identity::room(channel, chat).ok()));
        }
        let person = channel::person(channel, chat)?;
        if self.household.is_owner(&person) {
            return Some(Audience::Operator);
        }
        Some(Audience::Person(person))
    }
}

fn checked_chat(
    facts: &HostFacts,
    channel: Option<&str>,
    chat: Option<&str>,
    config: &Config,
) -> Option<(Identity, ChatKind)> {
    if channel.is_some_and(|channel| channel != IMESSAGE) {
        return None;
    }
    let named = chat.and_then(|chat| channel::possible_group(IMESSAGE, chat));
    // A bootstrap names no chat, and a command names its sender, so both are the latest message's.
    if named.is_none() && chat.is_some() && !facts.is_command {
        return None;
    }
    config.observed.chat_of(given(&facts.session_key)?, named)
}
