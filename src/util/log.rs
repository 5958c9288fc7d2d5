//! Lines for the gateway's log. They wait here until JavaScript collects them.
//! A line may name files, ids and settings, but never quotes what a file or a message says.

use std::fmt::Display;
use std::sync::Arc;

use foldhash::HashSet;
use parking_lot::Mutex;
use serde::Serialize;

use super::text;

const MAX_WAITING: usize = 200;
const MAX_REMEMBERED: usize = 10_000;
const MAX_LINE: usize = 1_000;

/// Who speaks. Each part logs under the name of the extension that it replaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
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

#[derive(Debug)]
pub struct Entry {
    pub warning: bool,
    pub text: String,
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
        self.push(false, message);
    }

    /// Says `message` the first time only, so a lasting fault costs one line.
    pub fn warn_once(&self, message: impl Display) {
        let message = message.to_string();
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
        self.push(true, message);
    }

    pub fn take(&self) -> Vec<Entry> {
        let mut lines = self.lines.lock();
        let mut entries = std::mem::take(&mut lines.waiting);
        let dropped = std::mem::take(&mut lines.dropped);
        if dropped > 0 {
            let text = format!(
                "[clawbrief] and {dropped} more lines; `clawbrief doctor` lists every problem"
            );
            entries.push(Entry {
                warning: true,
                text,
            });
        }
        entries
    }

    fn push(&self, warning: bool, message: impl Display) {
        let text = text::snippet(&format!("[{}] {message}", self.part.host_name()), MAX_LINE);
        let mut lines = self.lines.lock();
        if lines.waiting.len() < MAX_WAITING {
            lines.waiting.push(Entry { warning, text });
        } else {
            lines.dropped += 1;
        }
    }
}
