//! The tickets of the pages that are open. Only their hashes are kept, and only in memory.

use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;

use crate::util::recent::Recent;
use crate::util::secret::{Fingerprint, Secret};

const PREFIX: &str = "cbt_";
/// As long as the host's cookie lasts.
const MAX_IDLE: SignedDuration = SignedDuration::from_mins(5);
/// Then the page loads again, so that the host looks at its user again.
const MAX_AGE: SignedDuration = SignedDuration::from_mins(30);

#[derive(Default)]
pub struct Tickets(Mutex<Recent<Fingerprint, Ticket>>);

/// Its times are the wall clock's, which goes on while a laptop sleeps.
struct Ticket {
    /// Of `gateway.auth`, so that a new token or password ends every ticket.
    auth: Fingerprint,
    issued_at: Timestamp,
    used_at: Timestamp,
}

impl Tickets {
    pub fn issue(&self, auth: Fingerprint, now: Timestamp) -> Result<Secret, getrandom::Error> {
        let secret = Secret::random(PREFIX)?;
        let ticket = Ticket {
            auth,
            issued_at: now,
            used_at: now,
        };
        let key = Fingerprint::of(secret.expose());
        self.0.lock().insert(key, ticket);
        Ok(secret)
    }

    /// Whether `given` is good, which counts as a use. One that has ended never comes back.
    pub fn accept(&self, given: &str, auth: &Fingerprint, now: Timestamp) -> bool {
        let key = Fingerprint::of(given);
        let mut tickets = self.0.lock();
        match tickets.get(&key) {
            Some(ticket) if ticket.is_good(auth, now) => {
                ticket.used_at = now;
                true
            }
            _ => {
                tickets.remove(&key);
                false
            }
        }
    }
}

impl Ticket {
    fn is_good(&self, auth: &Fingerprint, now: Timestamp) -> bool {
        // A clock that is set back must not make a ticket last longer.
        let is_within = |then, limit| now.duration_since(then).abs() < limit;
        self.auth.matches(auth)
            && is_within(self.used_at, MAX_IDLE)
            && is_within(self.issued_at, MAX_AGE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether one ticket is accepted at each of these minutes after it was issued.
    fn accepted_at(minutes: &[i64]) -> Vec<bool> {
        let tickets = Tickets::default();
        let auth = Fingerprint::of("auth");
        let start = Timestamp::UNIX_EPOCH;
        let ticket = tickets.issue(auth.clone(), start).unwrap();
        let at = |minute| start + SignedDuration::from_mins(minute);
        let accepted = |&minute| tickets.accept(ticket.expose(), &auth, at(minute));
        minutes.iter().map(accepted).collect()
    }

    #[test]
    fn a_ticket_ends_five_minutes_after_its_last_use_and_stays_ended() {
        assert_eq!(accepted_at(&[4, 8, 13, 9]), [true, true, false, false]);
        assert_eq!(accepted_at(&[-5]), [false]);
    }

    #[test]
    fn no_use_keeps_it_past_half_an_hour() {
        let minutes: Vec<_> = (0..=30).collect();
        let first_refusal = accepted_at(&minutes).iter().position(|good| !good);
        assert_eq!(first_refusal, Some(30));
    }
}
