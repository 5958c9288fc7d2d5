//! A turn: which agent, which conversation, who is speaking and who can read the reply.
//! The audience rule is decided here and nowhere else.

mod runs;

use std::fmt;
use std::path::PathBuf;

pub use self::runs::Runs;
use crate::channel::{self, bare_chat};
use crate::config::{Config, DEFAULT_AGENT, Heartbeat, Household};
use crate::identity::Identity;
use crate::session_key::{SessionKey, Shape};

/// The provider of gateway clients, whose "sender" is a kind of client and not a person.
pub const GATEWAY_CLIENT: &str = "webchat";
/// Channels whose direct keys hold something other than the sender's exact id.
const PEER_IS_NOT_SENDER: [&str; 5] = ["googlechat", "irc", "matrix", "voice", GATEWAY_CLIENT];
/// Channels on which a call or a visit has one authenticated person, whatever its key looks like.
const ONE_TO_ONE: [&str; 3] = ["facetime", "phone", "portal"];

/// Why hooks withhold what is personal, and what would change that.
pub const HOOKS_ALONE: &str = "hooks alone cannot tell who is speaking on a shared session; install the plugin \
    and set plugins.entries.intent-context.hooks.allowConversationAccess, or set session.dmScope to \"per-channel-peer\"";

/// What the host said about a turn or a tool call. None of it comes from the model.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub session_key: Option<String>,
    pub agent_id: Option<String>,
    pub workspace_dir: Option<String>,
    pub channel: Option<String>,
    pub sender_id: Option<String>,
    /// Whether they come with a command such as `/new`, for which the host respells the sender.
    pub is_command: bool,
    /// Whether a caller who is no admin named the session, which then says nothing of who reads the
    /// answer.
    pub chose_key: bool,
    pub sender_name: Option<String>,
    pub chat_id: Option<String>,
    /// `user`, `heartbeat`, `cron` and so on.
    pub trigger: Option<String>,
    /// `external_user`, or how the host itself came to start the run.
    pub provenance: Option<String>,
    pub run_id: Option<String>,
    /// A tool context's `senderIsOwner`.
    pub sender_is_owner: Option<bool>,
    /// Where a cron run's job delivers.
    pub delivery: Option<Delivery>,
}

#[derive(Clone, Debug, Default)]
pub struct Delivery {
    pub mode: Option<String>,
    pub channel: Option<String>,
    pub to: Option<String>,
}

/// Whoever can read the agent's reply.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Audience {
    Operator,
    Person(Identity),
    /// `None` where rooms share the main session and the host did not say which one this is.
    Room(Option<Identity>),
    Unknown(Doubt),
}

/// Why an audience is unknown, and what would change that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Doubt {
    #[error("the session key cannot be read (session.scope \"global\" hides it)")]
    Key,
    #[error("a subagent's reply can reach anybody")]
    Subagent,
    #[error("the run was started by another session, and its reply goes there")]
    Relayed,
    #[error(
        "the heartbeat may be delivered to somebody who is not an owner (see agents.defaults.heartbeat.target)"
    )]
    Heartbeat,
    #[error(
        "the cron job may be delivered to somebody who is not an owner (see the job's delivery)"
    )]
    Cron,
    #[error(
        "the host named no sender, and the key does not prove one (see session.dmScope and dmPolicy)"
    )]
    NoSender,
    #[error("neither the session key nor the chat shows whether this is a direct chat")]
    ChatKind,
    #[error("the gateway client may be a guest (gateway.roles has a role without operator.admin)")]
    Guest,
}

#[derive(Clone, Debug)]
pub struct Turn {
    pub agent: String,
    /// The conversation, which several people may share.
    pub key: String,
    pub workspace: PathBuf,
    pub audience: Audience,
    /// Who wrote the message, where the host or the key proves it.
    pub speaker: Option<Identity>,
    pub speaker_name: Option<String>,
    /// Whether the key itself names the room or the person, so that every turn of the conversation
    /// has them.
    pub keyed: bool,
    /// A turn on the main session of a closed household, without a sender: some owner is there.
    pub among_owners: bool,
    /// Whether a person started it, as far as the host says, and not a schedule, a subagent or
    /// another session.
    pub attended: bool,
    pub incognito: bool,
    pub run_id: Option<String>,
}

impl Turn {
    pub fn new(facts: &Facts, config: &Config) -> Self {
        let key_text = given(&facts.session_key).unwrap_or_default();
        let key = SessionKey::parse(key_text);
        let agent = key
            .as_ref()
            .map(|key| key.agent)
            .or(given(&facts.agent_id))
            .unwrap_or(DEFAULT_AGENT)
            .to_lowercase();
        let scene = key
            .as_ref()
            .map(|key| Scene::new(facts, key.shape, &agent, &config.household));
        let audience = scene
            .as_ref()
            .map_or(Audience::Unknown(Doubt::Key), Scene::audience);
        let scene = scene.filter(|_| !matches!(audience, Audience::Unknown(_)));
        let speaker = scene.as_ref().and_then(Scene::speaker);
        // The Control UI can start a session in a project, and the host then gives that folder as
        // the workspace.
        let may_be_in_project = key.as_ref().is_some_and(|key| {
            key.shape
                == Shape::Other {
                    namespace: "dashboard",
                }
        });
        Self {
            workspace: given(&facts.workspace_dir)
                .filter(|_| !may_be_in_project)
                .map_or_else(
                    || config.workspace(&agent),
                    |dir| config.places.resolve(dir),
                ),
            keyed: scene.as_ref().is_some_and(|scene| {
                matches!(scene.shape, Shape::Room { .. })
                    || (scene.peer().is_some() && !scene.chat_is_room())
            }),
            attended: is_attended(facts, key.as_ref().map(|key| key.shape)),
            among_owners: speaker.is_none()
                && audience == Audience::Operator
                && scene.is_some_and(|s| s.is_closed()),
            speaker_name: given(&facts.sender_name).map(str::to_owned),
            incognito: key.is_some_and(|key| key.incognito),
            run_id: facts.run_id.clone(),
            key: key_text.to_owned(),
            agent,
            audience,
            speaker,
        }
    }

    pub fn room(&self) -> Option<&Identity> {
        match &self.audience {
            Audience::Room(room) => room.as_ref(),
            _ => None,
        }
    }

    /// The chat that the reply goes to: the room, or the person who wrote.
    pub fn chat(&self) -> Option<&Identity> {
        match &self.audience {
            Audience::Room(room) => room.as_ref(),
            _ => self.speaker.as_ref(),
        }
    }
}

impl fmt::Display for Audience {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Operator => write!(formatter, "the operator"),
            Self::Person(person) => write!(formatter, "the person {person}"),
            Self::Room(Some(room)) => write!(formatter, "the room {room}"),
            Self::Room(None) => write!(
                formatter,
                "possibly a room (session.groupScope is \"main\")"
            ),
            Self::Unknown(doubt) => write!(formatter, "unknown: {doubt}"),
        }
    }
}

/// The facts of a turn whose key parses, tidied.
struct Scene<'a> {
    facts: &'a Facts,
    shape: Shape<'a>,
    agent: &'a str,
    household: &'a Household,
    channel: Option<String>,
    sender: Option<Identity>,
    chat: Option<&'a str>,
}

impl<'a> Scene<'a> {
    fn new(facts: &'a Facts, shape: Shape<'a>, agent: &'a str, household: &'a Household) -> Self {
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
                    channel::commander(channel, id, chat)
                } else {
                    Identity::person(channel, id).ok()
                }
            });
        Self {
            facts,
            shape,
            agent,
            household,
            channel,
            sender,
            chat,
        }
    }

    fn audience(&self) -> Audience {
        let trigger = given(&self.facts.trigger).unwrap_or("user");
        match self.shape {
            _ if self.facts.chose_key && self.household.has_guests => {
                return Audience::Unknown(Doubt::Guest);
            }
            Shape::Subagent => return Audience::Unknown(Doubt::Subagent),
            Shape::Room { channel, id } => return Audience::Room(Identity::room(channel, id).ok()),
            _ => {}
        }
        if given(&self.facts.provenance) == Some("inter_session") {
            return Audience::Unknown(Doubt::Relayed);
        }
        let is_cron = trigger == "cron" || matches!(self.shape, Shape::Cron { .. });
        if is_attended(self.facts, Some(self.shape)) && self.is_gateway_caller() {
            return self.operator_if(
                !self.household.has_guests || self.facts.sender_is_owner == Some(true),
                Doubt::Guest,
            );
        }
        let shares_with_rooms = self
            .household
            .routes_rooms_to_main(self.agent, self.channel.as_deref());
        // The host can bind a room to any session, whatever its key looks like.
        let is_bound_room = self.sender.is_some() && self.chat_is_room();
        if is_bound_room
            || (self.shape == Shape::Main && shares_with_rooms && !self.chat_is_direct())
        {
            // Without a sender, the chat id is whichever one the session last used.
            let room = self
                .sender
                .as_ref()
                .zip(self.chat)
                .map(|(sender, id)| Identity::room(sender.channel(), id));
            return Audience::Room(room.and_then(Result::ok));
        }
        if is_cron {
            return self.operator_if(self.cron_is_private(), Doubt::Cron);
        }
        match self.speaker() {
            Some(_) if matches!(self.shape, Shape::Other { .. }) && !self.chat_is_direct() => {
                Audience::Unknown(Doubt::ChatKind)
            }
            Some(person) if !self.household.is_owner(&person) => Audience::Person(person),
            _ if trigger == "heartbeat" => {
                self.operator_if(self.heartbeat_is_private(), Doubt::Heartbeat)
            }
            Some(_) => Audience::Operator,
            None => self.operator_if(self.is_closed(), Doubt::NoSender),
        }
    }

    fn operator_if(&self, proven: bool, doubt: Doubt) -> Audience {
        if proven {
            Audience::Operator
        } else {
            Audience::Unknown(doubt)
        }
    }

    fn speaker(&self) -> Option<Identity> {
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
        self.channel
            .as_deref()
            .zip(self.chat)
            .is_some_and(|(channel, chat)| channel::is_room(channel, chat))
    }

    fn chat_as_person(&self) -> Option<Identity> {
        channel::person(self.channel.as_deref()?, self.chat?)
    }

    fn is_closed(&self) -> bool {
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

    fn cron_is_private(&self) -> bool {
        let Some(delivery) = &self.facts.delivery else {
            return self.is_closed();
        };
        let recipient = || {
            // An isolated run's chat is where the host has resolved that it will deliver.
            let Some(to) = given(&delivery.to) else {
                return self
                    .chat_as_person()
                    .filter(|_| matches!(self.shape, Shape::Cron { .. }));
            };
            let channel = given(&delivery.channel)
                .filter(|name| *name != "last")
                .or(self.channel.as_deref())?;
            channel::person(channel, bare_chat(channel, to)?)
        };
        match given(&delivery.mode) {
            // A job that runs inside somebody's conversation leaves its reply in their transcript.
            Some("none") => matches!(self.shape, Shape::Cron { .. }) || self.is_closed(),
            Some("announce") => recipient().is_some_and(|person| self.household.is_owner(&person)),
            _ => false,
        }
    }
}

fn is_attended(facts: &Facts, shape: Option<Shape>) -> bool {
    given(&facts.trigger).is_none_or(|trigger| trigger == "user")
        && !matches!(
            given(&facts.provenance),
            Some("internal_system" | "inter_session")
        )
        && !matches!(shape, Some(Shape::Cron { .. } | Shape::Subagent))
}

fn given(fact: &Option<String>) -> Option<&str> {
    fact.as_deref()
        .map(str::trim)
        .filter(|text| !text.is_empty())
}

#[cfg(test)]
mod tests;
