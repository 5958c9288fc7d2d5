//! Who can read a run's reply, and whose wish the run carries out.

use std::fmt;

use crate::identity::Identity;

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
    #[error("the host started the run in a way that this version of clawbrief does not know")]
    Unfamiliar,
    #[error("it is not known which conversation started this subagent")]
    Subagent,
    #[error("the run was started by another session, and its reply goes there")]
    Relayed,
    #[error(
        "the heartbeat may be delivered to somebody who is not an owner \
         (see agents.defaults.heartbeat.target)"
    )]
    Heartbeat,
    #[error(
        "the cron job may be delivered to somebody who is not an owner (see the job's delivery)"
    )]
    Cron,
    #[error(
        "the host named no sender, and the key does not prove one \
         (see session.dmScope and dmPolicy)"
    )]
    NoSender,
    #[error("neither the session key nor the chat shows whether this is a direct chat")]
    ChatKind,
    #[error("the gateway client may be a guest (gateway.roles has a role without operator.admin)")]
    Guest,
    #[error(
        "others can speak in this session, and its runtime would repeat the text to them \
         (`openclaw brief doctor` has the fix)"
    )]
    KeptTranscript,
}

/// Whose wish a run carries out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Authority {
    /// An owner's message in any chat, a schedule, the command line or an admin's gateway client.
    Owner,
    Person(Identity),
    /// The run cannot be traced to anybody.
    Nobody,
}

/// What a run passes on to the runs that it starts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    pub audience: Audience,
    pub authority: Authority,
    /// The key of the conversation in which it all began.
    pub key: String,
}

impl Audience {
    /// Its kind, for programs.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Operator => "operator",
            Self::Person(_) => "person",
            Self::Room(_) => "room",
            Self::Unknown(_) => "unknown",
        }
    }
}

impl Authority {
    /// Its kind, for programs.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Owner => "owner",
            Self::Person(_) => "person",
            Self::Nobody => "nobody",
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

impl fmt::Display for Authority {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Owner => write!(formatter, "an owner's"),
            Self::Person(person) => write!(formatter, "that of {person}, who is not an owner"),
            Self::Nobody => write!(formatter, "nobody's"),
        }
    }
}
