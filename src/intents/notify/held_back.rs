//! The events that were held back and are not yet counted in their records. A flapping sensor
//! would otherwise have the whole file rewritten for each event.

use std::time::{Duration, Instant};

use foldhash::HashMap;

/// Counts are written at most this often.
const PAUSE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct HeldBack {
    by_intent: HashMap<String, u64>,
    written_at: Option<Instant>,
}

impl HeldBack {
    pub fn add(&mut self, id: &str) {
        *self.by_intent.entry(id.to_owned()).or_default() += 1;
    }

    pub fn of(&self, id: &str) -> u64 {
        self.by_intent.get(id).copied().unwrap_or(0)
    }

    pub fn is_empty(&self) -> bool {
        self.by_intent.is_empty()
    }

    /// How long counts stay in memory from now on. `None` if they are to be written at once.
    pub fn pause(&self) -> Option<Duration> {
        PAUSE.checked_sub(self.written_at?.elapsed())
    }

    /// Every count is on disk. `has_counted` says that this write raised one.
    pub fn note_written(&mut self, has_counted: bool) {
        if has_counted || !self.is_empty() {
            self.written_at = Some(Instant::now());
        }
        self.by_intent.clear();
    }
}
