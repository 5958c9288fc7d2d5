//! What the rest of the gateway tells the thread that makes vectors, and when that thread may go on.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::source::NoteSource;
use crate::util::event_loop::{self, WouldBlock};

/// Searches that never let up must not keep deleted text on the disk.
const LONGEST_YIELD: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Signals {
    state: Mutex<State>,
    changed: Condvar,
    /// Held for each write.
    writing: Mutex<()>,
}

#[derive(Default)]
struct State {
    news: News,
    searches: usize,
    is_paused: bool,
    has_ended: bool,
}

#[derive(Default)]
pub struct News {
    /// An index, the cache or the model may have changed.
    pub is_any: bool,
    pub opened: Vec<NoteSource>,
    /// The folders of the caches for which every index has now been opened.
    pub started: Vec<PathBuf>,
}

/// The thread puts off its next passage while this lives.
pub struct Searching<'a>(&'a Signals);

impl Signals {
    pub fn tell(&self, add: impl FnOnce(&mut News)) {
        self.change(|state| {
            state.news.is_any = true;
            add(&mut state.news);
        });
    }

    /// Nothing polls the model's file or the cache, so each search has them looked at.
    pub fn searching(&self) -> Searching<'_> {
        self.state.lock().searches += 1;
        Searching(self)
    }

    /// Once it has returned, nothing is written until `resume` or the next search.
    pub fn pause(&self) -> Result<(), WouldBlock> {
        self.state.lock().is_paused = true;
        event_loop::lock(&self.writing).map(drop)
    }

    pub fn resume(&self) {
        self.change(|state| state.is_paused = false);
    }

    pub fn end(&self) {
        self.change(|state| state.has_ended = true);
    }

    /// Does `write` once there is no pause. `None` if the thread must end instead.
    pub fn write<T>(&self, write: impl FnOnce() -> T) -> Option<T> {
        let mut state = self.state.lock();
        self.changed.wait_while(&mut state, State::must_wait);
        if state.has_ended {
            return None;
        }
        let _writing = self.writing.lock();
        drop(state);
        Some(write())
    }

    /// Sleeps until there is news or `due` has come, and then until the thread may go on. `None`
    /// once it must end.
    pub fn next(&self, due: Option<Instant>) -> Option<News> {
        let mut state = self.state.lock();
        let is_idle = |state: &mut State| !state.news.is_any && !state.has_ended;
        match due {
            Some(due) => drop(self.changed.wait_while_until(&mut state, is_idle, due)),
            None => self.changed.wait_while(&mut state, is_idle),
        }
        let is_searching = |state: &mut State| state.searches > 0;
        self.changed
            .wait_while_for(&mut state, is_searching, LONGEST_YIELD);
        self.changed.wait_while(&mut state, State::must_wait);
        (!state.has_ended).then(|| std::mem::take(&mut state.news))
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.state.lock());
        self.changed.notify_all();
    }
}

impl State {
    fn must_wait(&mut self) -> bool {
        self.is_paused && !self.has_ended
    }
}

impl Drop for Searching<'_> {
    fn drop(&mut self) {
        self.0.change(|state| {
            state.searches -= 1;
            state.is_paused = false;
            state.news.is_any = true;
        });
    }
}
