//! Which tasks have yet to end, so that a stop can wait for those that came before it.

use std::collections::BTreeSet;

use parking_lot::{Condvar, Mutex};

use super::event_loop::{self, WouldBlock};

#[derive(Default)]
pub struct Tasks {
    numbers: Mutex<TaskNumbers>,
    ended: Condvar,
}

#[derive(Default)]
struct TaskNumbers {
    next: u64,
    unfinished: BTreeSet<u64>,
}

/// Its task is unfinished until this is dropped.
pub struct TaskTicket<'a> {
    tasks: &'a Tasks,
    number: u64,
}

/// The tasks that had begun at some moment.
pub struct EarlierTasks<'a> {
    tasks: &'a Tasks,
    next: u64,
}

impl Tasks {
    pub fn begin(&self) -> TaskTicket<'_> {
        let mut numbers = self.numbers.lock();
        let number = numbers.next;
        numbers.next += 1;
        numbers.unfinished.insert(number);
        TaskTicket {
            tasks: self,
            number,
        }
    }

    pub fn so_far(&self) -> EarlierTasks<'_> {
        let next = self.numbers.lock().next;
        EarlierTasks { tasks: self, next }
    }
}

impl Drop for TaskTicket<'_> {
    fn drop(&mut self) {
        self.tasks.numbers.lock().unfinished.remove(&self.number);
        self.tasks.ended.notify_all();
    }
}

impl EarlierTasks<'_> {
    /// Returns once they have all ended.
    pub fn wait(&self) -> Result<(), WouldBlock> {
        let mut numbers = self.tasks.numbers.lock();
        while numbers
            .unfinished
            .first()
            .is_some_and(|oldest| *oldest < self.next)
        {
            event_loop::may_block()?;
            self.tasks.ended.wait(&mut numbers);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_for_earlier_tasks_and_not_for_later_ones() {
        let tasks = Tasks::default();
        let [first, second] = [tasks.begin(), tasks.begin()];
        let earlier = tasks.so_far();
        let _later = tasks.begin();
        drop(second);
        assert_eq!(event_loop::attempt(|| earlier.wait()), Err(WouldBlock));
        std::thread::scope(|scope| {
            scope.spawn(|| drop(first));
            assert_eq!(earlier.wait(), Ok(()));
            assert_eq!(event_loop::attempt(|| earlier.wait()), Ok(()));
        });
    }
}
