//! What a running gateway has shown of its senders and chats, and its config does not say. It is in
//! memory, so that a turn can be worked out without waiting.

use std::time::{Duration, Instant};

use foldhash::HashMap;
use parking_lot::Mutex;

use crate::identity::Identity;
use crate::util::recent::Recent;

/// How long the host may take from a message to the command in it.
const COMMAND_DELAY: Duration = Duration::from_secs(10);

/// What a chat is that the host has routed as a direct one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChatKind {
    Direct,
    Group,
    /// It has not been checked yet, or the check has failed.
    Unproven,
}

#[derive(Default)]
pub struct Observed {
    /// When the host last said of each that they are an owner.
    administrators: Mutex<Recent<Identity, Instant>>,
    sessions: Mutex<Recent<String, SessionChats>>,
}

#[derive(Default)]
struct SessionChats {
    kinds: HashMap<Identity, ChatKind>,
    /// Where the session's latest message came from, if it is one of those.
    latest: Option<Identity>,
}

impl Observed {
    pub fn note_administrator(&self, person: Identity, is_one: bool) {
        let mut administrators = self.administrators.lock();
        if is_one {
            administrators.insert(person, Instant::now());
        } else {
            administrators.remove(&person);
        }
    }

    /// The host confirms its word before a run asks the model. It does not for a command, which can
    /// also come without a message, so there only a fresh word counts.
    pub fn is_administrator(&self, person: &Identity, is_command: bool) -> bool {
        let said_at = self.administrators.lock().get(person).copied();
        said_at.is_some_and(|at| !is_command || at.elapsed() < COMMAND_DELAY)
    }

    /// The session `key` has a message from `chat`, or from somewhere that needs no check.
    pub fn note_arrival(&self, key: &str, chat: Option<&Identity>) {
        let mut sessions = self.sessions.lock();
        let known = sessions.remove(key);
        let Some(mut session) = known.or_else(|| chat.map(|_| SessionChats::default())) else {
            return;
        };
        if let Some(chat) = chat {
            let kind = session.kinds.entry(chat.clone());
            kind.or_insert(ChatKind::Unproven);
        }
        session.latest = chat.cloned();
        sessions.insert(key.to_owned(), session);
    }

    pub fn note_kind(&self, key: &str, chat: Identity, kind: ChatKind) {
        if let Some(session) = self.sessions.lock().get(key) {
            session.kinds.insert(chat, kind);
        }
    }

    /// `chat` and its kind or, without `chat`, those of the session's latest message.
    pub fn chat_of(&self, key: &str, chat: Option<Identity>) -> Option<(Identity, ChatKind)> {
        let mut sessions = self.sessions.lock();
        let session = sessions.get(key)?;
        let chat = chat.or_else(|| session.latest.clone())?;
        let kind = *session.kinds.get(&chat)?;
        Some((chat, kind))
    }
}
