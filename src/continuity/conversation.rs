//! What is remembered of one conversation for one party: its last messages, its running request,
//! and its recap. A reset or a crash is recorded once, elsewhere, and each conversation catches up
//! with it when it is next used.

use std::hash::Hasher;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::Settings;
use super::crash::Crash;
use super::event::Cause;
use crate::briefing;
use crate::disk::write_behind::Versioned;
use crate::host::Config;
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

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Scope {
    pub key: String,
    pub party: Party,
}

/// Whether the event behind a turn would have named its sender, had there been one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sight {
    Full,
    Blind,
}

impl Party {
    pub fn of(turn: &Turn, config: &Config, sight: Sight) -> Self {
        match (&turn.audience, &turn.speaker) {
            _ if !turn.attended => Self::Anyone,
            (Audience::Room(Some(room)), _) => Self::Room(room.to_string()),
            (Audience::Room(None) | Audience::Unknown(_), _) => Self::Anyone,
            (_, Some(person)) => Self::person(person),
            (_, None) => match config.household.owners().concat().as_slice() {
                [owner] if turn.among_owners => Self::person(owner),
                _ if sight == Sight::Full || !turn.among_owners => Self::Operator,
                _ => Self::Anyone,
            },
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
    let stored: Versioned<Conversation> = serde_json::from_str(json).ok()?;
    let (kind, id) = match stored.record.scope.party {
        Party::Room(id) => (Kind::Room, id),
        Party::Person(id) => (Kind::Person, id),
        Party::Operator | Party::Anyone => return None,
    };
    Some((kind, Identity::parse(kind, &id).ok()?))
}

impl Scope {
    pub fn path(&self, folder: &Path) -> PathBuf {
        folder.join(format!(
            "{}{:016x}.json",
            self.party.file_prefix(),
            hash(&self.key)
        ))
    }
}

/// Keys and ids hold what file names cannot, and differ in case. A record repeats its scope, in
/// case two hashes meet.
pub fn hash(name: &str) -> u64 {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(name.as_bytes());
    hasher.finish()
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
pub struct Line {
    pub at: Timestamp,
    pub role: Role,
    /// Who wrote it, or whom it answers.
    pub person: Option<String>,
    pub text: String,
}

impl Line {
    /// `None` if no words remain once our own blocks are taken out.
    pub fn new(
        at: Timestamp,
        role: Role,
        person: Option<&Identity>,
        words: &str,
        settings: &Settings,
    ) -> Option<Self> {
        let words = briefing::without_blocks(words);
        // Flattening is not free, and white space alone cannot be sixteen times what is kept.
        let text = text::snippet(
            text::head(words.trim_start(), settings.snippet_chars * 16),
            settings.snippet_chars,
        );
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
    pub line: Line,
    pub run: Option<String>,
    /// Unset once its run has failed, and for what is said in a room until the agent takes it up.
    pub running: bool,
}

/// The latest reset of a session key.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reset {
    pub at: Timestamp,
    pub cause: Cause,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recap {
    pub reset: Reset,
    pub lines: Vec<Line>,
    /// How many turns have carried it.
    pub turns: usize,
    /// The host can build one run's prompt more than once.
    pub last_run: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conversation {
    pub scope: Scope,
    pub lines: Vec<Line>,
    pub pending: Option<Pending>,
    pub recap: Option<Recap>,
    pub crash_seen: Option<Timestamp>,
    /// The crash that a finished turn has told of.
    pub crash_told: Option<Timestamp>,
    /// When the ClawVault flag was raised that the agent already knows of here.
    pub flag_known: Option<Timestamp>,
}

impl Conversation {
    /// `stored` if it is this scope's, and otherwise an empty one.
    pub fn of(scope: &Scope, stored: Option<&Self>) -> Self {
        stored
            .filter(|stored| stored.scope == *scope)
            .cloned()
            .unwrap_or_else(|| Self {
                scope: scope.clone(),
                lines: Vec::new(),
                pending: None,
                recap: None,
                crash_seen: None,
                crash_told: None,
                flag_known: None,
            })
    }

    pub fn catch_up(&mut self, crash: Option<&Crash>, reset: Option<&Reset>) {
        if let Some(crash) = crash.filter(|crash| self.crash_seen != Some(crash.before)) {
            let running = self.pending.take_if(|pending| pending.running);
            self.lines.extend(running.map(|pending| Line {
                role: Role::CutOff,
                ..pending.line
            }));
            (self.crash_seen, self.flag_known) = (Some(crash.before), None);
        }
        if let Some(reset) = reset.filter(|reset| {
            self.recap
                .as_ref()
                .is_none_or(|recap| recap.reset != **reset)
        }) {
            let is_lost = |line: &&Line| {
                !matches!(reset.cause, Cause::AutoReset | Cause::Compaction)
                    || reset.at.duration_since(line.at) > JUST_ASKED
            };
            let lines = self
                .lines
                .iter()
                .chain(self.pending_line().filter(is_lost))
                .cloned()
                .collect();
            self.recap = Some(Recap {
                reset: reset.clone(),
                lines,
                turns: 0,
                last_run: None,
            });
            self.flag_known = None;
        }
    }

    pub fn pending_line(&self) -> Option<&Line> {
        self.pending.as_ref().map(|pending| &pending.line)
    }

    /// Notes a request. An earlier one that is still pending was never answered.
    pub fn ask(&mut self, line: Line, run: Option<&str>) {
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
    pub fn answer(&mut self, run: Option<&str>, rest: Vec<Line>) {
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

    pub fn count_turn(&mut self, run: Option<&str>, settings: &Settings) {
        let Some(recap) = self
            .recap
            .as_mut()
            .filter(|recap| !recap.lines.is_empty() && !recap.has_counted(run))
        else {
            return;
        };
        if recap.turns < settings.recap_turns {
            (recap.turns, recap.last_run) = (recap.turns + 1, run.map(str::to_owned));
        } else {
            recap.lines.clear();
        }
    }

    /// Drops what has expired, and what the settings leave no room for.
    pub fn trim(&mut self, now: Timestamp, settings: &Settings) {
        let most = if self.scope.party == Party::Anyone {
            0
        } else {
            settings.max_messages
        };
        self.retain(|line| most > 0 && now.duration_since(line.at) < KEEP);
        for lines in [&mut self.lines]
            .into_iter()
            .chain(self.recap.as_mut().map(|recap| &mut recap.lines))
        {
            lines.drain(..lines.len().saturating_sub(most));
        }
    }

    pub fn retain(&mut self, keep: impl Fn(&Line) -> bool) {
        self.lines.retain(&keep);
        self.pending.take_if(|pending| !keep(&pending.line));
        self.recap
            .iter_mut()
            .for_each(|recap| recap.lines.retain(&keep));
    }

    /// Every message that is held, each once.
    pub fn all_lines(&self) -> impl Iterator<Item = &Line> {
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
