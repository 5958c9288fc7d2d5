//! Counts what each of many people has done lately, in memory.

use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;

use super::recent::Recent;

#[derive(Clone, Copy)]
pub struct Rate {
    pub most: usize,
    pub within: SignedDuration,
}

#[derive(Default)]
pub struct RateCounts(Mutex<Recent<String, Vec<Timestamp>>>);

impl RateCounts {
    /// Counts one more for `key`, unless that would pass `rate`.
    pub fn admit(&self, key: String, rate: Rate, now: Timestamp) -> bool {
        let mut counts = self.0.lock();
        let mut times = counts.remove(&key).unwrap_or_default();
        times.retain(|at| now.duration_since(*at).abs() < rate.within);
        let has_room = times.len() < rate.most;
        times.extend(has_room.then_some(now));
        counts.insert(key, times);
        has_room
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn room_comes_back_as_the_oldest_leave_the_period() {
        let rate = Rate {
            most: 2,
            within: SignedDuration::from_secs(10),
        };
        let counts = RateCounts::default();
        let admit = |second| counts.admit("ann".into(), rate, Timestamp::constant(second, 0));
        assert_eq!(
            [0, 5, 9, 10, 14].map(admit),
            [true, true, false, true, false]
        );
    }
}
