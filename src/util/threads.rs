//! Brief help from a second thread. Where none can be started, the caller's does the work.

use std::thread::Builder;

/// Runs `other` on a second thread while `own` runs on this one.
pub fn beside<T>(mut other: impl FnMut() + Send, own: impl FnOnce() -> T) -> T {
    let (started, result) = std::thread::scope(|scope| {
        (
            Builder::new().spawn_scoped(scope, &mut other).is_ok(),
            own(),
        )
    });
    if !started {
        other();
    }
    result
}

/// Drops a cache elsewhere. Freeing a large one takes longer than the event loop may be held.
pub fn discard(cache: impl Send + 'static) {
    let _ = Builder::new()
        .name("clawbrief-free".into())
        .spawn(move || drop(cache));
}
