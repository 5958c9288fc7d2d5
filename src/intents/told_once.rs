//! Follows what is told once, by its id, from the turn that is given it until that has finished.
//! After a failed run or a crash it is told again.

use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;

use crate::turn::{Context, Turn};

/// A run whose end we never hear of keeps what it was given from other sessions for this long.
const LONGEST_RUN: SignedDuration = SignedDuration::from_mins(15);

#[derive(Default)]
pub struct ToldOnce(Mutex<State>);

#[derive(Default)]
struct State {
    /// The latest run of each session that was given any.
    runs: Vec<TellingRun>,
    /// The ids of those that have been told, until the file says so.
    told: Vec<String>,
}

struct TellingRun {
    key: String,
    run_id: Option<String>,
    began: Timestamp,
    ids: Vec<String>,
}

impl ToldOnce {
    /// Those that are told already, or that a run of another session is telling.
    pub fn taken(&self, context: Context) -> Vec<String> {
        let state = self.0.lock();
        let is_elsewhere = |run: &&TellingRun| {
            run.key != context.turn.key && context.clock.now.duration_since(run.began) < LONGEST_RUN
        };
        let elsewhere = state.runs.iter().filter(is_elsewhere);
        let ids = elsewhere.flat_map(|run| &run.ids).chain(&state.told);
        ids.cloned().collect()
    }

    /// The turn has been given those with these `ids`.
    pub fn note_given(&self, context: Context, ids: Vec<String>) {
        if ids.is_empty() || !context.may_write() {
            return;
        }
        let turn = context.turn;
        let mut state = self.0.lock();
        state.runs.retain(|run| run.key != turn.key);
        state.runs.push(TellingRun {
            key: turn.key.clone(),
            run_id: turn.run_id.clone(),
            began: context.clock.now,
            ids,
        });
    }

    /// The turn's run has ended. Returns whether there is anything for `save`.
    pub fn note_end(&self, turn: &Turn, has_replied: bool) -> bool {
        let State { runs, told } = &mut *self.0.lock();
        let is_this_run = |run: &mut TellingRun| run.key == turn.key && run.run_id == turn.run_id;
        for run in runs.extract_if(.., is_this_run) {
            told.extend(run.ids.into_iter().filter(|_| has_replied));
        }
        !told.is_empty()
    }

    /// Has `write` put on disk which ones are told. What it refuses is kept for the next call.
    pub fn save<E>(&self, write: impl FnOnce(&[String]) -> Result<(), E>) -> Result<(), E> {
        let told = self.0.lock().told.clone();
        if !told.is_empty() {
            write(&told)?;
            self.0.lock().told.retain(|id| !told.contains(id));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::turn::call_at;

    #[test]
    fn a_run_that_never_ends_keeps_its_ids_from_other_sessions_for_15_minutes() {
        let once = ToldOnce::default();
        call_at(0, "one", |call| once.note_given(call, vec!["a".into()]));
        let taken = |seconds, key| call_at(seconds, key, |call| once.taken(call).len());
        assert_eq!(
            [taken(0, "one"), taken(899, "two"), taken(900, "two")],
            [0, 1, 0]
        );
    }
}
