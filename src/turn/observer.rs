//! Checks a message's chat and sender before its turn is worked out. iMessage hands over some
//! groups as direct chats, and there and on Signal an owner can arrive under an unlisted id.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::host_facts::{HostFacts, given};
use super::learned::{KnownChat, Learned};
use crate::disk::{self, Stamp};
use crate::host::channel::{self, IMESSAGE};
use crate::host::session_key::{SessionKey, Shape};
use crate::host::{ChatKind, Config, DEFAULT_ACCOUNT};
use crate::identity::Identity;
use crate::util::event_loop::{self, WouldBlock};
use crate::util::log::Log;
use crate::util::recent::Recent;

/// Several hooks tell of one message, and each would wait for an `imsg` that is stuck.
const RETRY_AFTER: Duration = Duration::from_secs(30);

/// What is to be checked of a message.
pub struct Arrival {
    key: String,
    account: String,
    sender: Option<Identity>,
    /// A chat that may be a group, though its key is not a room's.
    chat: Option<Identity>,
}

pub struct Observer {
    state: Mutex<State>,
    log: Log,
}

#[derive(Default)]
struct State {
    /// The file that `learned` was read from, as it was then.
    read_from: Option<(PathBuf, Option<Stamp>)>,
    /// With what could not be saved.
    learned: Learned,
    /// By account and chat. A new process asks again, because a new Mac numbers its chats anew.
    asked: Recent<(String, Identity), Asked>,
}

#[derive(Clone, Copy)]
struct Asked {
    kind: ChatKind,
    at: Instant,
}

impl Arrival {
    /// Notes where the session's latest message is from. `None` if nothing is left to check.
    pub fn note(facts: &HostFacts, account: Option<&str>, config: &Config) -> Option<Self> {
        // A command's event has the session's last chat, which may be another sender's.
        let key = given(&facts.session_key).filter(|_| !facts.is_command)?;
        let name = given(&facts.channel)?;
        let shape = SessionKey::parse(key)?.shape;
        let chat = given(&facts.chat_id)
            .and_then(|address| channel::bare_chat(name, address))
            .and_then(|chat| channel::possible_group(name, chat))
            .filter(|_| matches!(shape, Shape::Main | Shape::Direct { .. }));
        // Some of iMessage's events name the sender in place of the chat.
        if chat.is_some() || name != IMESSAGE {
            config.observed.note_arrival(key, chat.as_ref());
        }
        channel::SEVERAL_IDS.contains(&name).then(|| Self {
            key: key.to_owned(),
            account: account.unwrap_or(DEFAULT_ACCOUNT).to_lowercase(),
            sender: facts.sender().filter(channel::is_native_sender),
            chat,
        })
    }
}

impl Observer {
    pub fn new(log: &Log) -> Self {
        Self {
            state: Mutex::default(),
            log: log.clone(),
        }
    }

    pub fn check(&self, arrival: &Arrival, config: &Config) -> Result<(), WouldBlock> {
        let state = &mut *event_loop::lock(&self.state)?;
        let loaded = state.refresh(config)?;
        if let Some(chat) = &arrival.chat {
            let kind = self.kind_of(state, chat, arrival, config)?;
            // A file that cannot be read may say that it is a group.
            let is_proven = loaded.is_ok() || kind == ChatKind::Group;
            let kind = if is_proven { kind } else { ChatKind::Unproven };
            config.observed.note_kind(&arrival.key, chat.clone(), kind);
        }
        if let Some(sender) = &arrival.sender
            && config.household.is_owner(sender)
            && !state.learned.has_heard(sender)
        {
            self.learn(state, config, |learned| learned.add_owner(sender))?;
        }
        if let Err(error) = loaded {
            self.log.warn_once(format_args!(
                "{error}; until it is moved away, no iMessage chat counts as a direct one"
            ));
        }
        Ok(())
    }

    fn kind_of(
        &self,
        state: &mut State,
        chat: &Identity,
        arrival: &Arrival,
        config: &Config,
    ) -> Result<ChatKind, WouldBlock> {
        let as_group = KnownChat::new(&arrival.account, chat, None);
        if let Some(sender) = &arrival.sender {
            let seen = KnownChat::new(&arrival.account, chat, Some(sender));
            if !state.learned.has(&seen) {
                self.learn(state, config, |learned| learned.add(seen.clone()))?;
            }
        }
        if state.learned.has(&as_group) {
            return Ok(ChatKind::Group);
        }
        let kind = self.ask_imsg(state, chat, &arrival.account, config)?;
        if kind == ChatKind::Group {
            self.learn(state, config, |learned| learned.add(as_group.clone()))?;
        }
        Ok(kind)
    }

    fn ask_imsg(
        &self,
        state: &mut State,
        chat: &Identity,
        account: &str,
        config: &Config,
    ) -> Result<ChatKind, WouldBlock> {
        let question = (account.to_owned(), chat.clone());
        if let Some(Asked { kind, at }) = state.asked.get(&question).copied()
            && (kind != ChatKind::Unproven || at.elapsed() < RETRY_AFTER)
        {
            return Ok(kind);
        }
        event_loop::may_block()?;
        let imsg = config.imsg(account);
        let kind = match imsg.map_or(Ok(false), |imsg| imsg.shows_group(chat.value())) {
            Ok(true) => ChatKind::Group,
            Ok(false) => ChatKind::Direct,
            Err(error) => {
                self.log.warn_once(format_args!(
                    "cannot tell whether {chat} is a group, so it gets nothing personal: {error}"
                ));
                ChatKind::Unproven
            }
        };
        let at = Instant::now();
        state.asked.insert(question, Asked { kind, at });
        Ok(kind)
    }

    fn learn(
        &self,
        state: &mut State,
        config: &Config,
        change: impl Fn(&mut Learned),
    ) -> Result<(), WouldBlock> {
        event_loop::may_block()?;
        change(&mut state.learned);
        if let Err(error) = Learned::change(&config.places, change) {
            self.log
                .warn_once(format_args!("cannot note a chat or an owner in {error}"));
        }
        Ok(())
    }
}

impl State {
    fn refresh(&mut self, config: &Config) -> Result<disk::Result<()>, WouldBlock> {
        let path = Learned::path(&config.places);
        let stamp = Stamp::of(&path);
        let file = Some((path, stamp));
        if self.read_from == file {
            return Ok(Ok(()));
        }
        event_loop::may_block()?;
        // Somebody who removes the file wants each chat checked again.
        if stamp.is_none() {
            self.asked = Recent::default();
        }
        Ok(Learned::load(&config.places).map(|learned| {
            self.learned = learned;
            self.read_from = file;
        }))
    }
}
