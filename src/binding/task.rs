//! Runs engine calls without holding up the event loop, and turns a panic on a worker into a rejected promise.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;

use napi::bindgen_prelude::*;
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use crate::disk::{self, Pace, Slow};

/// A value now, or a promise of it.
pub type Answer<'env, T> = Either<T, Object<'env>>;

/// Writers can wait seconds for another process's lock. On Node's own four workers that would stall its file I/O.
static WRITERS: LazyLock<std::result::Result<ThreadPool, ThreadPoolBuildError>> =
    LazyLock::new(|| ThreadPoolBuilder::new().num_threads(4).thread_name(|n| format!("clawbrief-{n}")).build());

pub trait Output: ToNapiValue + TypeName + Send + 'static {}
impl<T: ToNapiValue + TypeName + Send + 'static> Output for T {}

pub trait Work<T>: FnMut(Pace) -> std::result::Result<T, Slow> + Send + 'static {}
impl<T, F: FnMut(Pace) -> std::result::Result<T, Slow> + Send + 'static> Work<T> for F {}

/// Answers at once if `work` can, and otherwise from one of Node's workers.
pub fn read<T: Output>(env: &Env, mut work: impl Work<T>) -> Result<Answer<'_, T>> {
    if let Ok(value) = work(Pace::Quick) {
        return Ok(Either::A(value));
    }
    let promise = env.spawn(Reading(Box::new(work)))?.promise_object();
    Ok(Either::B(Object::from_raw(env.raw(), promise.raw())))
}

/// Answers at once if `work` finds nothing to write, and otherwise once it is on disk.
pub fn write<T: Output>(env: &Env, mut work: impl Work<T>) -> Result<Answer<'_, T>> {
    match work(Pace::Quick) {
        Ok(value) => Ok(Either::A(value)),
        Err(Slow) => spawn_write(env, move || Ok(disk::patiently(work))).map(Either::B),
    }
}

/// A promise of what `work` returns on a writer's thread.
pub fn spawn_write<T: Output>(env: &Env, work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<Object<'_>> {
    let writers = WRITERS.as_ref().map_err(super::failure)?;
    let (deferred, promise) = env.create_deferred()?;
    writers.spawn_fifo(move || {
        let result = guarded(work);
        deferred.resolve(move |_| result);
    });
    Ok(promise)
}

struct Reading<T>(Box<dyn Work<T>>);

impl<T: Output> Task for Reading<T> {
    type Output = T;
    type JsValue = T;

    fn compute(&mut self) -> Result<T> {
        guarded(|| Ok(disk::patiently(&mut self.0)))
    }

    fn resolve(&mut self, _: Env, output: T) -> Result<T> {
        Ok(output)
    }
}

fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message =
            panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
        Err(super::failure(format_args!("internal error: {}", message.unwrap_or("a panic"))))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_becomes_an_error() {
        let error = super::guarded::<()>(|| panic!("row {}", 7)).unwrap_err();
        assert_eq!(error.reason, "internal error: row 7");
    }
}
