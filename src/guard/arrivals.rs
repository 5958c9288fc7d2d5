//! Who gets a run: nobody else in an owner's conversation, and each sender one of their own.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::notices::{Notice, Notices};
use super::prompt;
use crate::host::session_key::{SessionKey, Shape};
use crate::host::{Config, Runtime};
use crate::identity::Identity;
use crate::turn::{Audience, Authority, Context, Turn};
use crate::util::recent::Recent;

/// How long the host may take from a message to its run's prompt. Some messages start no run.
const STARTING: Duration = Duration::from_secs(5);
/// A run that has shown no life for this long has ended without our hearing of it.
const SILENT: Duration = Duration::from_secs(600);

/// Why a turn gets no run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TurnedAway {
    #[error(
        "every direct chat shares the owner's conversation. Run `openclaw brief install` on the \
         gateway to give each person their own"
    )]
    SharedTranscript,
    #[error(
        "the room is listed in ownerRooms, but they are not an owner. If others can read it, send \
         `/brief room shared` and then `/new` there"
    )]
    OwnersRoom,
    #[error(
        "USER.md or MEMORY.md could not be kept out of their prompt. Run `openclaw brief doctor` \
         on the gateway"
    )]
    OwnersFiles,
    #[error(
        "the agent runs on {0}, where I cannot keep private files from being read or attached. \
         `openclaw brief doctor` shows how to change the runtime. To answer everybody anyway, send \
         `/brief allow {id} all`",
        id = .0.id()
    )]
    Runtime(Runtime),
    #[error(
        "OpenClaw takes that group for a direct chat, and would show it that chat's conversation. \
         Add its number to channels.imessage.groups, as `openclaw brief doctor` explains"
    )]
    MisroutedGroup,
}

impl TurnedAway {
    pub const REPLY: &str = "Sorry, I can't answer you here yet, because this chat is not set up \
        to keep people's conversations apart. My owner can change that in one step.";

    pub fn of(turn: &Turn, config: &Config) -> Option<Self> {
        if turn.is_misrouted && turn.attended && prompt::is_guarded(turn, config) {
            return Some(Self::MisroutedGroup);
        }
        let speaker = turn
            .speaker
            .as_ref()
            .filter(|_| prompt::is_guarded(turn, config))?;
        let is_main = SessionKey::parse(&turn.key).is_some_and(|key| key.shape == Shape::Main);
        match &turn.audience {
            Audience::Person(_) if is_main && config.shares_main_by_default(speaker) => {
                Some(Self::SharedTranscript)
            }
            Audience::Room(Some(room)) if config.sharing.owner_rooms.contains(room) => {
                Some(Self::OwnersRoom)
            }
            _ => None,
        }
    }

    pub fn notice(self, call: Context, notices: &Notices) -> Option<Notice> {
        notices.once(call, &call.gateway_key(self), &self.told_of(call.turn))
    }

    pub fn told_of(self, turn: &Turn) -> String {
        let who = turn.speaker.as_ref().map_or("somebody", Identity::as_str);
        let room = turn
            .room()
            .map(|room| format!(" in {room}"))
            .unwrap_or_default();
        format!("I did not answer {who}{room}, because {self}.")
    }
}

/// Who each session is busy with. The host lets a message join a running turn if both senders have
/// the same rights, and asks for no new briefing.
#[derive(Default)]
pub struct Arrivals(Mutex<Recent<String, Vec<Busy>>>);

struct Busy {
    speaker: Identity,
    is_owner: bool,
    /// `None` until their run begins.
    run_id: Option<String>,
    until: Instant,
}

impl Arrivals {
    /// Whether the turn's message may go on now. If so, it keeps other senders waiting in its turn.
    pub fn admit(&self, turn: &Turn, message: &str) -> bool {
        // The host never joins two senders' direct messages, and its own queue has no time limit.
        let Some(speaker) = turn.speaker.as_ref().filter(|_| !turn.is_direct()) else {
            return true;
        };
        let is_owner = turn.authority == Authority::Owner;
        let is_command = message.trim_start().starts_with('/');
        let mut sessions = self.0.lock();
        let mut busy = sessions.remove(&turn.key).unwrap_or_default();
        busy.retain(|busy| busy.until > Instant::now());
        let could_join = |busy: &Busy| busy.speaker != *speaker && busy.is_owner == is_owner;
        let is_admitted = (is_command && is_owner) || !busy.iter().any(could_join);
        if is_admitted && !is_command {
            busy.retain(|busy| busy.speaker != *speaker || busy.run_id.is_some());
            busy.push(Busy {
                speaker: speaker.clone(),
                is_owner,
                run_id: None,
                until: Instant::now() + STARTING,
            });
        }
        sessions.insert(turn.key.clone(), busy);
        is_admitted
    }

    /// The turn's run is building its prompt, or calling a tool.
    pub fn note_running(&self, turn: &Turn) {
        let Some(speaker) = turn.speaker.as_ref().filter(|_| turn.attended) else {
            return;
        };
        let mut sessions = self.0.lock();
        let mut busy = sessions.remove(&turn.key).unwrap_or_default();
        busy.retain(|busy| busy.speaker != *speaker && busy.run_id.is_none());
        busy.push(Busy {
            speaker: speaker.clone(),
            is_owner: turn.authority == Authority::Owner,
            run_id: turn.run_id.clone(),
            until: Instant::now() + SILENT,
        });
        sessions.insert(turn.key.clone(), busy);
    }

    /// After a failure the host may try the same run again.
    pub fn note_ended(&self, turn: &Turn, has_failed: bool) {
        let mut sessions = self.0.lock();
        let busy = sessions.get(&turn.key).into_iter().flatten();
        for busy in busy.filter(|busy| Some(&busy.speaker) == turn.speaker.as_ref()) {
            busy.until = Instant::now() + if has_failed { STARTING } else { Duration::ZERO };
        }
    }
}
