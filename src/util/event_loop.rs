//! Keeps slow work off the gateway's event loop. The binding first tries a call there, where it may
//! use memory, `stat` and `readlink`. A call that needs more answers `WouldBlock`, and is run again
//! on a worker. `disk` refuses a call that forgets to.

use std::cell::Cell;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use parking_lot::{Mutex, MutexGuard};

thread_local! {
    static IS_ON_LOOP: Cell<bool> = const { Cell::new(false) };
}

/// The work needs a thread that may wait. Nothing that matters has changed yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WouldBlock;

/// The work went on to block without asking `may_block`, and was stopped before it did.
#[derive(Debug, thiserror::Error)]
#[error("tried to {0} on the event loop")]
pub struct Forbidden(String);

/// Runs `work` as on the event loop. It panics if `work` tries to block.
pub fn attempt<T>(work: impl FnOnce() -> T) -> T {
    try_attempt(work).unwrap_or_else(|forbidden| {
        panic!("{forbidden}; `event_loop::may_block()?` must come first")
    })
}

/// As `attempt`, for a caller that must go on. Any other panic passes through.
pub fn try_attempt<T>(work: impl FnOnce() -> T) -> Result<T, Forbidden> {
    let was_on_loop = IS_ON_LOOP.replace(true);
    let result = catch_unwind(AssertUnwindSafe(work));
    IS_ON_LOOP.set(was_on_loop);
    result.map_err(|panic| match panic.downcast() {
        Ok(forbidden) => *forbidden,
        Err(other) => resume_unwind(other),
    })
}

/// Goes before a read, a write, a wait, or work that grows with the input.
pub fn may_block() -> Result<(), WouldBlock> {
    if IS_ON_LOOP.get() {
        Err(WouldBlock)
    } else {
        Ok(())
    }
}

/// Opens each function that blocks. On the event loop it ends the attempt.
pub fn forbid(action: impl Display) {
    if may_block().is_err() {
        // Unlike `panic!` this prints nothing, so a lasting fault does not flood the gateway's log.
        resume_unwind(Box::new(Forbidden(action.to_string())));
    }
}

/// On the event loop it does not wait for another thread.
pub fn lock<T>(mutex: &Mutex<T>) -> Result<MutexGuard<'_, T>, WouldBlock> {
    match may_block() {
        Ok(()) => Ok(mutex.lock()),
        Err(_) => mutex.try_lock().ok_or(WouldBlock),
    }
}

/// The result of `work`, for a caller that is never on the event loop.
pub fn never<T>(work: impl FnOnce() -> Result<T, WouldBlock>) -> T {
    forbid("do a worker's job");
    work().expect("only a call on the event loop can answer WouldBlock")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic(expected = "tried to wait on the event loop; `event_loop::may_block()?` must")]
    fn an_attempt_that_blocks_panics() {
        attempt(|| forbid("wait"));
    }

    #[test]
    fn the_thread_may_block_again_however_an_attempt_ends() {
        assert_eq!(attempt(may_block), Err(WouldBlock));
        assert!(try_attempt(|| never(|| Ok(()))).is_err());
        let other = catch_unwind(|| try_attempt(|| panic!("another fault"))).unwrap_err();
        assert_eq!(other.downcast_ref(), Some(&"another fault"));
        assert_eq!(may_block(), Ok(()));
    }
}
