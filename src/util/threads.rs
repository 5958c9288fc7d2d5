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

/// What `work` gives for each of `items`, in their order. Up to `most_threads` take a `batch` at a
/// time.
pub fn filter_map<'a, T: Sync, U: Send>(
    items: &'a [T],
    batch: usize,
    most_threads: usize,
    work: impl Fn(&'a T) -> Option<U> + Sync,
) -> Vec<U> {
    let threads = (items.len() / batch).min(most_threads);
    if threads <= 1 {
        return items.iter().filter_map(work).collect();
    }
    let threads = threads.min(available_parallelism().map_or(1, usize::from));
    let next = AtomicUsize::new(0);
    let do_next_batch = || {
        let number = next.fetch_add(1, Ordering::Relaxed);
        let taken = items.chunks(batch).nth(number)?;
        Some((number, Vec::from_iter(taken.iter().filter_map(&work))))
    };
    let do_batches = || Vec::from_iter(std::iter::from_fn(do_next_batch));
    let mut batches = std::thread::scope(|scope| {
        let others: Vec<_> = (1..threads)
            .flat_map(|_| Builder::new().spawn_scoped(scope, do_batches))
            .collect();
        let mut batches = do_batches();
        for other in others {
            batches.extend(other.join().expect("a batch panicked"));
        }
        batches
    });
    batches.sort_unstable_by_key(|(number, _)| *number);
    batches.into_iter().flat_map(|(_, done)| done).collect()
}

/// As `filter_map`, for short work that only computes, such as parsing a record.
pub fn map<'a, T: Sync, U: Send>(items: &'a [T], work: impl Fn(&'a T) -> U + Sync) -> Vec<U> {
    const BATCH: usize = 128;
    const MOST_THREADS: usize = 4;
    filter_map(items, BATCH, MOST_THREADS, |item| Some(work(item)))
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

#[cfg(test)]
mod tests {
    #[test]
    fn results_keep_the_order_of_their_items() {
        let items = Vec::from_iter(0..1000);
        let evens = super::filter_map(&items, 7, 4, |item| {
            std::thread::yield_now();
            (item % 2 == 0).then_some(*item)
        });
        assert_eq!(evens, Vec::from_iter((0..1000).step_by(2)));
    }
}
