//! Who has lately asked to be forgotten, and may now confirm it.

use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;

use crate::identity::Identity;
use crate::turn::Context;
use crate::util::recent::Recent;

const LIFETIME: SignedDuration = SignedDuration::from_mins(10);

#[derive(Default)]
pub struct Confirmations(Mutex<Recent<String, Timestamp>>);

impl Confirmations {
    pub fn expect(&self, call: Context, person: &Identity) {
        self.0.lock().insert(key(call, person), call.clock.now);
    }

    /// Whether one was expected. It is used up.
    pub fn take(&self, call: Context, person: &Identity) -> bool {
        let asked = self.0.lock().remove(&key(call, person));
        asked.is_some_and(|at| call.clock.now.duration_since(at).abs() <= LIFETIME)
    }
}

fn key(call: Context, person: &Identity) -> String {
    format!("{person} at {}", call.config.places.state.display())
}
