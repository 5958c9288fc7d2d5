//! A limit on how often something happens for each name, with room for a burst.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::util::recent::Recent;

pub struct RateLimit {
    interval: Duration,
    burst: u32,
    /// When each name will have its whole burst again.
    rested_at: Mutex<Recent<String, Instant>>,
}

impl RateLimit {
    /// Allows `burst` at once, and then one in each `interval`.
    pub fn new(interval: Duration, burst: u32) -> Self {
        Self {
            interval,
            burst,
            rested_at: Mutex::default(),
        }
    }

    /// Counts one for `name`, unless it is over the limit.
    pub fn allows(&self, name: &str, now: Instant) -> bool {
        let mut rested_at = self.rested_at.lock();
        let from = rested_at.get(name).map_or(now, |at| now.max(*at));
        let until = from + self.interval;
        let is_allowed = until - now <= self.interval * self.burst;
        if is_allowed {
            rested_at.insert(name.to_owned(), until);
        }
        is_allowed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_is_allowed_and_then_a_steady_pace_for_each_name() {
        let limit = RateLimit::new(Duration::from_secs(6), 10);
        let start = Instant::now();
        let allowed = |name, seconds| {
            let now = start + Duration::from_secs(seconds);
            (0..100).filter(|_| limit.allows(name, now)).count()
        };
        assert_eq!(allowed("door", 0), 10);
        assert_eq!(allowed("door", 5), 0);
        assert_eq!(allowed("gate", 5), 10);
        assert_eq!(allowed("door", 12), 2);
        assert_eq!(allowed("door", 3600), 10);
    }
}
