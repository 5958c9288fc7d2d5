//! Lines for the gateway's log. They wait here until JavaScript collects them.
//! A line may name files, ids and settings, but never quotes what a file or a message says.

use std::fmt::Display;
use std::sync::Arc;

use foldhash::HashSet;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::{command_name, text};

const MAX_WAITING: usize = 200;
const MAX_REMEMBERED: usize = 10_000;
const MAX_LINE: usize = 1_000;

/// Who speaks. Each part logs under the name of the extension that it replaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Core,
    Profiles,
    Continuity,
    Intents,
    Guard,
}

impl Part {
    pub fn host_name(self) -> &'static str {
        match self {
            Self::Core | Self::Guard => "clawbrief",
            Self::Profiles => "profile-injector",
            Self::Continuity => "clawvault",
            Self::Intents => "intent-context",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    Info,
    /// Something is wrong.
    Problem,
    /// Something was withheld from a turn.
    LeftOut,
}

#[derive(Debug)]
pub struct Entry {
    pub part: Part,
    pub kind: EntryKind,
    /// The whole line, which starts with the part's name in brackets.
    pub text: String,
}

impl Entry {
    fn new(part: Part, kind: EntryKind, message: impl Display) -> Self {
        let line = format!("[{}] {message}", part.host_name());
        let text = text::snippet(&command_name::respell(&line), MAX_LINE);
        Self { part, kind, text }
    }

    pub fn is_warning(&self) -> bool {
        self.kind != EntryKind::Info
    }

    /// The line without the part's name.
    pub fn message(&self) -> &str {
        let start = self.part.host_name().len() + "[] ".len();
        self.text.get(start..).unwrap_or_default()
    }
}

#[derive(Default)]
struct Lines {
    waiting: Vec<Entry>,
    dropped: usize,
    said: HashSet<String>,
}

/// A cheap handle. All handles made from one `Log` share its lines.
#[derive(Clone)]
pub struct Log {
    part: Part,
    lines: Arc<Mutex<Lines>>,
}

impl Default for Log {
    fn default() -> Self {
        Self {
            part: Part::Core,
            lines: Arc::default(),
        }
    }
}

impl Log {
    pub fn of(&self, part: Part) -> Self {
        Self {
            part,
            lines: self.lines.clone(),
        }
    }

    pub fn info(&self, message: impl Display) {
        self.push(EntryKind::Info, message);
    }

    /// Says `message` the first time only, so a lasting fault costs one line.
    pub fn warn_once(&self, message: impl Display) {
        self.push_once(EntryKind::Problem, message.to_string());
    }

    /// Says that `what` was withheld from a turn, the first time only.
    pub fn left_out(&self, what: &str, reason: &str) {
        self.push_once(EntryKind::LeftOut, format!("left out {what}: {reason}"));
    }

    pub fn take(&self) -> Vec<Entry> {
        let mut lines = self.lines.lock();
        let mut entries = std::mem::take(&mut lines.waiting);
        let dropped = std::mem::take(&mut lines.dropped);
        if dropped > 0 {
            let count = format!("and {dropped} more lines; `clawbrief doctor` lists every problem");
            entries.push(Entry::new(Part::Core, EntryKind::Problem, count));
        }
        entries
    }

    fn push_once(&self, kind: EntryKind, message: String) {
        let mut lines = self.lines.lock();
        if lines.said.contains(&message) {
            return;
        }
        if lines.said.len() >= MAX_REMEMBERED {
            lines.said.clear();
        }
        // A line that finds no room is said when its cause next shows.
        if lines.waiting.len() < MAX_WAITING {
            lines.said.insert(message.clone());
        }
        drop(lines);
        self.push(kind, message);
    }

    fn push(&self, kind: EntryKind, message: impl Display) {
        let entry = Entry::new(self.part, kind, message);
        let mut lines = self.lines.lock();
        if lines.waiting.len() < MAX_WAITING {
            lines.waiting.push(entry);
        } else {
            lines.dropped += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_has_its_part_and_kind_whatever_its_words_are() {
        let log = Log::default().of(Part::Profiles);
        log.left_out("a profile", "it is private");
        log.warn_once("left out [x] is a file's name");
        let [withheld, problem] = log.take().try_into().unwrap();
        assert_eq!(withheld.kind, EntryKind::LeftOut);
        assert_eq!(
            withheld.text,
            "[profile-injector] left out a profile: it is private"
        );
        assert_eq!(
            (problem.part, problem.kind),
            (Part::Profiles, EntryKind::Problem)
        );
        assert_eq!(problem.message(), "left out [x] is a file's name");
    }
}
