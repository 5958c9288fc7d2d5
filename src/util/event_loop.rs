//! Keeps slow work off the gateway's event loop. The binding first tries a call there, inside
//! `attempt`. A call that needs more than memory answers `WouldBlock`, and is run again on a
//! worker.

use std::cell::Cell;

use parking_lot::{Mutex, MutexGuard};

thread_local! {
    static IS_ON_LOOP: Cell<bool> = const { Cell::new(false) };
}

/// The work needs a thread that may wait. Nothing that matters has changed yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WouldBlock;

/// Runs `work` as on the event loop.
pub fn attempt<T>(work: impl FnOnce() -> T) -> T {
    /// Puts the mark back after a panic too.
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            IS_ON_LOOP.set(self.0);
        }
    }
    let _restore = Restore(IS_ON_LOOP.replace(true));
    work()
}

/// Goes before a read, a write, a wait, or work that grows with the input.
pub fn may_block() -> Result<(), WouldBlock> {
    if IS_ON_LOOP.get() {
        Err(WouldBlock)
    } else {
        Ok(())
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
    work().expect("only a call on the event loop can answer WouldBlock")
}
