//! Brief help from other threads. Where none can be started, the caller's does the work.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{Builder, available_parallelism};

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

/// What `work` gives for each of `items`, in no order. Up to `most_threads` take a `batch` at a
/// time.
pub fn filter_map<T: Sync, U: Send>(
    items: &[T],
    batch: usize,
    most_threads: usize,
    work: impl Fn(&T) -> Option<U> + Sync,
) -> Vec<U> {
    let next = AtomicUsize::new(0);
    let next_batch = || {
        items
            .chunks(batch)
            .nth(next.fetch_add(1, Ordering::Relaxed))
    };
    let take_batches = || {
        let taken = std::iter::from_fn(next_batch).flatten();
        taken.filter_map(&work).collect::<Vec<_>>()
    };
    let threads = (items.len() / batch).min(most_threads);
    if threads <= 1 {
        return take_batches();
    }
    let threads = threads.min(available_parallelism().map_or(1, usize::from));
    std::thread::scope(|scope| {
        let others: Vec<_> = (1..threads)
            .flat_map(|_| Builder::new().spawn_scoped(scope, take_batches))
            .collect();
        let mut results = take_batches();
        for other in others {
            results.extend(other.join().expect("a batch panicked"));
        }
        results
    })
}

/// Has the system put other work before this thread's.
pub fn lower_priority() {
    // SAFETY: it takes a number. On Linux it changes only the calling thread.
    #[cfg(target_os = "linux")]
    unsafe {
        libc::nice(10);
    }
    // SAFETY: it takes two numbers.
    #[cfg(target_os = "macos")]
    unsafe {
        libc::pthread_set_qos_class_self_np(libc::qos_class_t::QOS_CLASS_UTILITY, 0);
    }
}

/// Drops a cache elsewhere. Freeing a large one takes longer than the event loop may be held.
pub fn discard(cache: impl Send + 'static) {
    let _ = Builder::new()
        .name("clawbrief-free".into())
        .spawn(move || drop(cache));
}
