//! What is remembered of one conversation for one party: its last messages, its running request,
//! and its recap. A reset or a crash is recorded once, elsewhere, and each conversation catches up
//! with it when it is next used.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::Settings;
use super::crash::Crash;
use super::event::ResetCause;
use super::state_dir::hash;
use crate::briefing;
use crate::disk::record_file;
use crate::host::Config;
use crate::host::prompt_wrappers::own_words;
use crate::identity::{Identity, Kind};
use crate::turn::{Audience, Turn};
use crate::util::text;

pub const KEEP: SignedDuration = SignedDuration::from_hours(7 * 24);
/// A request no older than this at an automatic reset is the one that caused it, and the agent
/// still has it.
const JUST_ASKED: SignedDuration = SignedDuration::from_mins(1);

/// Whose words a conversation holds, and who is told them again.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Party {
    Person(String),
    Room(String),
    /// Gateway clients and the host's own command line, which name no person.
    Operator,
    /// Nobody is proven, so no words are held.
    Anyone,
}

/// A session key has a conversation for each party that writes there.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ConversationId {
    pub key: String,
    pub party: Party,
}

impl Party {
    /// For an event that names its sender, if there is one.
    pub fn of(turn: &Turn, config: &Config) -> Self {
        match (&turn.audience, &turn.speaker) {
            _ if !turn.attended => Self::Anyone,
            (Audience::Room(Some(room)), _) => Self::Room(room.to_string()),
            (Audience::Room(None) | Audience::Unknown(_), _) => Self::Anyone,
            (_, Some(person)) => Self::person(person),
            (_, None) => turn
                .sole_owner(config)
                .map_or(Self::Operator, |owner| Self::person(&owner)),
        }
    }

    /// For an event or a message that may leave its sender out, who could then be any owner.
    pub fn proven(turn: &Turn, config: &Config) -> Self {
        match Self::of(turn, config) {
            Self::Operator if turn.among_owners => Self::Anyone,
            party => party,
        }
    }

    pub fn person(person: &Identity) -> Self {
        Self::Person(person.to_string())
    }

    /// How the names of this party's files start.
    pub fn file_prefix(&self) -> String {
        let name = match self {
            Self::Person(id) => format!("person {id}"),
            Self::Room(id) => format!("room {id}"),
            Self::Operator => "operator".into(),
            Self::Anyone => "anyone".into(),
        };
        format!("{:016x}-", hash(&name))
    }
}

/// The person or the room that had the conversation whose stored record is `json`.
pub fn party_of_recap(json: &str) -> Option<(Kind, Identity)> {
    let stored: Conversation = record_file::parse(Path::new(""), json).ok()?;
    let (kind, id) = match stored.id.party {
        Party::Room(id) => (Kind::Room, id),
        Party::Person(id) => (Kind::Person, id),
        Party::Operator | Party::Anyone => return None,
    };
    Some((kind, Identity::parse(kind, &id).ok()?))
}

impl ConversationId {
    pub fn new(turn: &Turn, party: Party) -> Self {
        Self {
            key: turn.key.clone(),
            party,
        }
    }

    pub fn path(&self, folder: &Path) -> PathBuf {
        folder.join(format!(
            "{}{:016x}.json",
            self.party.file_prefix(),
            hash(&self.key)
        ))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Request,
    /// A request that the gateway crashed on.
    CutOff,
    Reply,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoredMessage {
    pub at: Timestamp,
    pub role: Role,
    /// Who wrote it, or whom it answers.
    pub person: Option<String>,
    pub text: String,
}

impl StoredMessage {
    /// `None` if no words remain once our own blocks are taken out.
    pub fn new(
        at: Timestamp,
        role: Role,
        person: Option<&Identity>,
        words: &str,
        settings: &Settings,
    ) -> Option<Self> {
        let words = briefing::without_blocks(words);
        let words = match role {
            Role::Reply => Cow::Borrowed(&*words),
            Role::Request | Role::CutOff => own_words(&words),
        };
        let text = text::snippet_of_ends(&words, settings.snippet_chars);
        (!text.is_empty()).then(|| Self {
            at,
            role,
            person: person.map(Identity::to_string),
            text,
        })
    }

    pub fn is_same(&self, other: &Self) -> bool {
        (self.at, &self.text) == (other.at, &other.text)
    }
}

/// The request that has no answer yet.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pending {
    pub line: StoredMessage,
    pub run: Option<String>,
    /// Unset once its run has failed, and for what is said in a room until the agent takes it up.
    pub running: bool,
}

/// The latest reset of a session key.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reset {
    pub at: Timestamp,
    pub cause: ResetCause,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recap {
    pub reset: Reset,
    pub lines: Vec<StoredMessage>,
    /// How many turns have carried it.
    pub turns: usize,
    /// The host can build one run's prompt more than once.
    pub last_run: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conversation {
    #[serde(rename = "scope")]
    pub id: ConversationId,
    pub lines: Vec<StoredMessage>,
    pub pending: Option<Pending>,
    pub recap: Option<Recap>,
    pub crash_seen: Option<Timestamp>,
    /// The crash that a finished turn has told of.
    pub crash_told: Option<Timestamp>,
    /// When the ClawVault flag was raised that the agent already knows of here.
    pub flag_known: Option<Timestamp>,
}

impl Conversation {
    /// `stored` if it is the one with this id, and otherwise an empty one.
    pub fn of(id: &ConversationId, stored: Option<&Self>) -> Self {
        stored
            .filter(|stored| stored.id == *id)
            .cloned()
            .unwrap_or_else(|| Self {
                id: id.clone(),
                lines: Vec::new(),
                pending: None,
                recap: None,
                crash_seen: None,
                crash_told: None,
                flag_known: None,
            })
    }

    pub fn catch_up(&mut self, crash: Option<&Crash>, reset: Option<&Reset>) {
        if let Some(crash) = crash {
            self.note_crash(crash);
        }
        if let Some(reset) = reset {
            self.note_reset(reset);
        }
    }

    fn note_crash(&mut self, crash: &Crash) {
        if self.crash_seen == Some(crash.before) {
            return;
        }
        if let Some(Pending { line, .. }) = self.pending.take_if(|pending| pending.running) {
            self.lines.push(StoredMessage {
                role: Role::CutOff,
                ..line
            });
        }
        self.crash_seen = Some(crash.before);
        self.flag_known = None;
    }

    fn note_reset(&mut self, reset: &Reset) {
        if self
            .recap
            .as_ref()
            .is_some_and(|recap| recap.reset == *reset)
        {
            return;
        }
        let is_automatic = matches!(reset.cause, ResetCause::AutoReset | ResetCause::Compaction);
        let is_lost =
            |line: &&StoredMessage| !is_automatic || reset.at.duration_since(line.at) > JUST_ASKED;
        let mut lines = self.lines.clone();
        lines.extend(self.pending_line().filter(is_lost).cloned());
        self.recap = Some(Recap {
            reset: reset.clone(),
            lines,
            turns: 0,
            last_run: None,
        });
        self.flag_known = None;
    }

    pub fn pending_line(&self) -> Option<&StoredMessage> {
        self.pending.as_ref().map(|pending| &pending.line)
    }

    /// Notes a request. An earlier one that is still pending was never answered.
    pub fn ask(&mut self, line: StoredMessage, run: Option<&str>) {
        // The host is trying a run again that seemed to have ended.
        if let Some(first_try) = self.lines.iter().position(|old| old.is_same(&line)) {
            self.lines.truncate(first_try);
        }
        let is_same = |old: &Pending| match &old.run {
            Some(old_run) => Some(old_run.as_str()) == run,
            None => run.is_some() && old.line.text == line.text,
        };
        self.lines.extend(
            self.pending
                .take()
                .filter(|old| !is_same(old))
                .map(|old| old.line),
        );
        self.pending = Some(Pending {
            line,
            run: run.map(str::to_owned),
            running: true,
        });
    }

    pub fn set_running(&mut self, run: Option<&str>, running: bool) {
        if let Some(pending) = self
            .pending
            .as_mut()
            .filter(|pending| pending.run.as_deref() == run)
        {
            pending.running = running;
        }
    }

    /// Ends the request of `run`, unless it has been forgotten or overtaken meanwhile.
    pub fn answer(&mut self, run: Option<&str>, rest: Vec<StoredMessage>) {
        if let Some(pending) = self
            .pending
            .take_if(|pending| pending.run.as_deref() == run)
        {
            self.lines.extend([pending.line].into_iter().chain(rest));
        }
    }

    /// The recap's lines, if a turn of `run` should carry them.
    pub fn recap_for(&self, run: Option<&str>, settings: &Settings) -> Option<&Recap> {
        let recap = self
            .recap
            .as_ref()
            .filter(|recap| !recap.lines.is_empty())?;
        (recap.turns < settings.recap_turns || recap.has_counted(run)).then_some(recap)
    }

    pub fn count_turn(&mut self, run: Option<&str>, recap_turns: usize) {
        let Some(recap) = self
            .recap
            .as_mut()
            .filter(|recap| !recap.lines.is_empty() && !recap.has_counted(run))
        else {
            return;
        };
        if recap.turns < recap_turns {
            recap.turns += 1;
            recap.last_run = run.map(str::to_owned);
        } else {
            recap.lines.clear();
        }
    }

    /// Drops what has expired, and all but the last `max_messages`.
    pub fn trim(&mut self, now: Timestamp, max_messages: usize) {
        let most = if self.id.party == Party::Anyone {
            0
        } else {
            max_messages
        };
        self.retain(|line| most > 0 && now.duration_since(line.at) < KEEP);
        for lines in [&mut self.lines]
            .into_iter()
            .chain(self.recap.as_mut().map(|recap| &mut recap.lines))
        {
            lines.drain(..lines.len().saturating_sub(most));
        }
    }

    pub fn retain(&mut self, keep: impl Fn(&StoredMessage) -> bool) {
        self.lines.retain(&keep);
        self.pending.take_if(|pending| !keep(&pending.line));
        self.recap
            .iter_mut()
            .for_each(|recap| recap.lines.retain(&keep));
    }

    /// Every message that is held, each once.
    pub fn all_lines(&self) -> impl Iterator<Item = &StoredMessage> {
        let recent = || self.lines.iter().chain(self.pending_line());
        let recapped = self.recap.iter().flat_map(|recap| &recap.lines);
        recapped
            .filter(move |old| !recent().any(|line| line.is_same(old)))
            .chain(recent())
    }
}

impl Recap {
    fn has_counted(&self, run: Option<&str>) -> bool {
        run.is_some() && self.last_run.as_deref() == run
    }
}
