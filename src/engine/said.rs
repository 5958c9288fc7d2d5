//! What each session has been told on a runtime that keeps our text, so that none of it is said
//! twice. In doubt a session has been told nothing.

use foldhash::HashMap;
use parking_lot::Mutex;

use crate::briefing::{Escaped, Section};
use crate::host::Runtime;
use crate::turn::Turn;
use crate::util::recent::Recent;

/// Of a longer text, only the lines that have changed are said again.
const SHORT_CHARS: usize = 1_500;

/// What the host shows of a session before a turn.
#[derive(Clone, Copy, Default)]
pub struct History {
    /// It may count the message that is to be answered.
    pub messages: usize,
    /// The size of the model's last request.
    pub tokens: Option<u64>,
}

/// Each section's text, by its title.
#[derive(Clone, Default)]
pub struct Said(HashMap<String, Escaped>);

/// By session key.
#[derive(Default)]
pub struct Sessions(Mutex<Recent<String, Session>>);

struct Session {
    runtime: Runtime,
    tokens: Option<u64>,
    said: Said,
    /// What it will have been told once that run has ended well.
    pending: Option<(Option<String>, Said)>,
}

impl History {
    pub fn is_new(self) -> bool {
        self.messages <= 1
    }
}

impl Sessions {
    /// The host can build one run's prompt more than once, and gets the same answer each time.
    pub fn said_before(&self, turn: &Turn, history: History) -> Said {
        let mut sessions = self.0.lock();
        // Claude Code compacts without a word to the host, so only the size shows it.
        let has_shrunk = |before: Option<u64>| {
            let sizes = before.zip(history.tokens);
            sizes.is_some_and(|(before, now)| now < before / 2)
        };
        let known = sessions.remove(&turn.key).filter(|session| {
            session.runtime == turn.runtime && !history.is_new() && !has_shrunk(session.tokens)
        });
        let said = known.map(|session| session.said).unwrap_or_default();
        let session = Session {
            runtime: turn.runtime,
            tokens: history.tokens,
            said: said.clone(),
            pending: None,
        };
        sessions.insert(turn.key.clone(), session);
        said
    }

    pub fn note_prompt(&self, turn: &Turn, said: Said) {
        if let Some(session) = self.0.lock().get(&turn.key) {
            session.pending = Some((turn.run_id.clone(), said));
        }
    }

    /// The model has answered the turn's run.
    pub fn note_answer(&self, turn: &Turn) {
        if let Some(session) = self.0.lock().get(&turn.key)
            && let Some((_, said)) = session.pending.take_if(|(run, _)| *run == turn.run_id)
        {
            session.said = said;
        }
    }

    pub fn forget(&self, key: &str) {
        self.0.lock().remove(key);
    }
}

impl Said {
    pub fn note(&mut self, section: &Section) {
        self.0.insert(section.title.clone(), section.text.clone());
    }

    pub fn has(&self, section: &Section) -> bool {
        self.0.get(&section.title) == Some(&section.text)
    }

    /// `profile` as it is to be said, which is as a correction if it has been said before.
    pub fn corrected(&self, profile: &Section) -> Section {
        let Some(earlier) = self.0.get(&profile.title) else {
            return profile.clone();
        };
        let text = profile.text.as_str();
        let text = if profile.text.length() <= SHORT_CHARS {
            format!("This has changed, and now reads:\n{text}")
        } else {
            let lines = changed_lines(earlier.as_str(), text);
            format!("This has changed from the first of these lines to the last:\n{lines}")
        };
        Section {
            text: Escaped::new(&text),
            ..profile.clone()
        }
    }
}

/// The part of `new` that differs from `old`, with one more line at each end. It quotes nothing of
/// `old`, which may since have been hidden.
fn changed_lines(old: &str, new: &str) -> String {
    let old: Vec<_> = old.lines().collect();
    let new: Vec<_> = new.lines().collect();
    let is_same = |(one, other): &(&&str, &&str)| one == other;
    let start = old.iter().zip(&new).take_while(is_same).count();
    let from_end = old[start..].iter().rev().zip(new[start..].iter().rev());
    let end = new.len() - from_end.take_while(is_same).count();
    new[start.saturating_sub(1)..new.len().min(end + 1)].join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_comes_with_the_lines_around_it() {
        for (new, expected) in [
            ("a\nb\nX\nd\ne", "b\nX\nd"),
            ("a\nb\nd\ne", "b\nd"),
            ("a\nb\nc\nd\ne\nX", "e\nX"),
            ("X\nb\nc\nd\ne", "X\nb"),
            ("a", "a"),
        ] {
            assert_eq!(changed_lines("a\nb\nc\nd\ne", new), expected);
        }
    }
}
