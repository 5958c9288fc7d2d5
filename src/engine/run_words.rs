//! The words that began each run. When the host tries a run again, its prompt is an instruction of
//! its own.

use parking_lot::Mutex;

use crate::host::prompt_wrappers::own_words;
use crate::turn::Turn;
use crate::util::recent::Recent;
use crate::util::text;

/// Of a longer message, the middle is neither searched with nor kept for a recap.
const MAX_END_CHARS: usize = 8_000;

/// The latest run of each session: its id and its words.
#[derive(Default)]
pub struct RunWords(Mutex<Recent<String, (String, String)>>);

impl RunWords {
    /// Those of the first `prompt` that the turn's run was given.
    pub fn of(&self, turn: &Turn, prompt: &str) -> String {
        let mut sessions = self.0.lock();
        if let Some((run_id, words)) = sessions.get(&turn.key)
            && Some(&*run_id) == turn.run_id.as_ref()
        {
            return words.clone();
        }
        let words = text::without_middle(&own_words(prompt), MAX_END_CHARS).into_owned();
        if let Some(run_id) = &turn.run_id {
            sessions.insert(turn.key.clone(), (run_id.clone(), words.clone()));
        }
        words
    }

    /// The turn's run has been answered, so a later one that has its id is a new request.
    pub fn forget(&self, turn: &Turn) {
        let mut sessions = self.0.lock();
        let latest = sessions.get(&turn.key);
        if latest.is_some_and(|(run_id, _)| Some(&*run_id) == turn.run_id.as_ref()) {
            sessions.remove(&turn.key);
        }
    }
}
