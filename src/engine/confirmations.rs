//! Who has lately asked to be forgotten, and may now confirm it.

use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;

use crate::identity::Identity;
use crate::turn::Context;
use crate::util::rate::{Rate, RateCounts};
use crate::util::recent::Recent;

const LIFETIME: SignedDuration = SignedDuration::from_mins(10);
/// Each `forget` reads every note, and anybody can ask for one.
const RATE: Rate = Rate {
    most: 3,
    within: SignedDuration::from_hours(1),
};

#[derive(Default)]
pub struct Confirmations {
    asked: Mutex<Recent<String, Timestamp>>,
    confirmed: RateCounts,
}

impl Confirmations {
    pub fn expect(&self, call: Context, person: &Identity) {
        self.asked
            .lock()
            .insert(call.gateway_key(person), call.clock.now);
    }

    /// Whether one was expected. It is used up.
    pub fn take(&self, call: Context, person: &Identity) -> bool {
        let asked = self.asked.lock().remove(&call.gateway_key(person));
        asked.is_some_and(|at| call.clock.now.duration_since(at).abs() <= LIFETIME)
    }

    /// Counts one that is about to be carried out, unless there have been too many.
    pub fn admit(&self, call: Context, person: &Identity) -> bool {
        self.confirmed
            .admit(call.gateway_key(person), RATE, call.clock.now)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::turn::call_at;

    #[test]
    fn a_confirmation_counts_once_and_for_ten_minutes() {
        let ann = Identity::person("telegram", "1").unwrap();
        for (seconds, is_in_time) in [(600, true), (601, false)] {
            let confirmations = Confirmations::default();
            call_at(0, "", |call| confirmations.expect(call, &ann));
            let take = || call_at(seconds, "", |call| confirmations.take(call, &ann));
            assert_eq!([take(), take()], [is_in_time, false]);
        }
    }
}
