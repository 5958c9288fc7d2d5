//! Runs engine calls without holding up the event loop, and turns a panic on a worker into a
//! rejected promise.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;

use napi::bindgen_prelude::*;
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use crate::util::event_loop::{self, WouldBlock};
use crate::util::log::Log;
use crate::util::tasks::Tasks;

/// A value now, or a promise of it.
pub type Answer<'env, T> = Either<T, Object<'env>>;

type Pool = LazyLock<std::result::Result<ThreadPool, ThreadPoolBuildError>>;

/// A reader can wait for an index and a writer for another process's lock. On Node's own four
/// workers either would stall the host's file I/O, and in one pool a held lock would stall turns.
static READERS: Pool = LazyLock::new(|| pool("read"));
static WRITERS: Pool = LazyLock::new(|| pool("write"));
/// A look at every profile must not keep a turn waiting for a thread.
static PAGE: Pool = LazyLock::new(|| pool("page"));

/// All that has been handed to a pool for a caller. Each can write.
pub static TASKS: LazyLock<Tasks> = LazyLock::new(Tasks::default);
/// Faults that are found here, where no engine is at hand.
pub static LOG: LazyLock<Log> = LazyLock::new(Log::default);

fn pool(name: &'static str) -> std::result::Result<ThreadPool, ThreadPoolBuildError> {
    // Without a handler, rayon aborts the process on a panic that `guarded` does not cover.
    ThreadPoolBuilder::new()
        .num_threads(4)
        .thread_name(move |_| format!("clawbrief-{name}"))
        .panic_handler(drop)
        .build()
}

pub trait TaskOutput: ToNapiValue + TypeName + Send + 'static {}
impl<T: ToNapiValue + TypeName + Send + 'static> TaskOutput for T {}

pub trait Work<T>: FnMut() -> std::result::Result<T, WouldBlock> + Send + 'static {}
impl<T, F: FnMut() -> std::result::Result<T, WouldBlock> + Send + 'static> Work<T> for F {}

/// Answers at once if `work` can, and otherwise from a reader's thread.
pub fn read<T: TaskOutput>(env: &Env, work: impl Work<T>) -> Result<Answer<'_, T>> {
    answer(env, &READERS, work)
}

/// Answers at once if `work` finds nothing to write, and otherwise once it is on disk.
pub fn write<T: TaskOutput>(env: &Env, work: impl Work<T>) -> Result<Answer<'_, T>> {
    answer(env, &WRITERS, work)
}

/// Does `work` on a reader's thread, to spare a later call. Nobody waits for it.
pub fn read_ahead(work: impl FnOnce() + Send + 'static) {
    if let Ok(pool) = &*READERS {
        pool.spawn_fifo(work);
    }
}

/// A promise of what `work` returns on a writer's thread.
pub fn spawn_write<T: TaskOutput>(
    env: &Env,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<Object<'_>> {
    spawn(env, &WRITERS, work)
}

/// A promise of what `work` returns on a thread that serves the page.
pub fn spawn_for_page<T: TaskOutput>(
    env: &Env,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<Object<'_>> {
    spawn(env, &PAGE, work)
}

/// Tries `work` on the event loop. If it goes on to block there, that is a fault of ours, which
/// costs a log line and sends it to a worker.
pub fn on_loop<T>(
    work: impl FnOnce() -> std::result::Result<T, WouldBlock>,
) -> std::result::Result<T, WouldBlock> {
    event_loop::try_attempt(work).unwrap_or_else(|forbidden| {
        LOG.warn_once(format_args!(
            "internal error: {forbidden}; a worker did it instead"
        ));
        Err(WouldBlock)
    })
}

pub fn failure(error: impl ToString) -> Error {
    Error::from_reason(error.to_string())
}

fn answer<'env, T: TaskOutput>(
    env: &'env Env,
    pool: &Pool,
    mut work: impl Work<T>,
) -> Result<Answer<'env, T>> {
    match on_loop(&mut work) {
        Ok(value) => Ok(Either::A(value)),
        Err(WouldBlock) => spawn(env, pool, move || Ok(event_loop::never(work))).map(Either::B),
    }
}

fn spawn<'env, T: TaskOutput>(
    env: &'env Env,
    pool: &Pool,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<Object<'env>> {
    let pool = pool.as_ref().map_err(failure)?;
    let (deferred, promise) = env.create_deferred()?;
    let ticket = TASKS.begin();
    pool.spawn_fifo(move || {
        let result = guarded(work);
        drop(ticket);
        deferred.resolve(move |_| result);
    });
    Ok(promise)
}

fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or_else(|| panic.downcast_ref::<&str>().copied());
        Err(failure(format_args!(
            "internal error: {}",
            message.unwrap_or("a panic")
        )))
    })
}

#[cfg(test)]
mod tests {
    use super::{LOG, WouldBlock, event_loop, on_loop};
    use crate::disk;

    #[test]
    fn a_read_on_the_event_loop_costs_one_log_line_and_goes_to_a_worker() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("ann.md");
        std::fs::write(&path, "Ann").unwrap();
        let careless = || Ok(disk::read(&path, 9).unwrap().text);
        for _ in 0..3 {
            assert_eq!(on_loop(careless), Err(WouldBlock));
            assert_eq!(event_loop::never(careless), "Ann");
        }
        let [line] = LOG.take().try_into().unwrap();
        let expected = format!("tried to open {} on the event loop", path.display());
        assert!(
            line.is_warning() && line.text.contains(&expected),
            "{}",
            line.text
        );
    }

    #[test]
    fn a_panic_becomes_an_error() {
        let error = super::guarded::<()>(|| panic!("row {}", 7)).unwrap_err();
        assert_eq!(error.reason, "internal error: row 7");
    }

    #[test]
    fn a_pool_outlives_a_panic() {
        let pool = super::pool("test").unwrap();
        pool.spawn_broadcast(|_| panic!("outside the guard"));
        assert_eq!(pool.broadcast(|_| ()).len(), 4);
    }
}
