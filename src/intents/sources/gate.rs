//! Whether a request may post an event, judged before its body is read.

use std::time::{Duration, Instant};

use super::rate::RateLimit;
use super::refusal::EventRefusal;
use super::request::Head;
use super::source::{MAX_NAME, Source};
use crate::util::log::Log;
use crate::util::secret::Fingerprint;
use crate::util::text;

const EVENTS_A_SECOND: u32 = 600;
/// A busy gateway may take in the events of several seconds at once.
const EVENT_BURST: u32 = 5_000;
const WRONG_SECRET_INTERVAL: Duration = Duration::from_secs(6);
const WRONG_SECRET_BURST: u32 = 10;

/// The two limits are apart, so that nobody without the secret can shut a source out.
pub struct SourceGate {
    events: RateLimit,
    wrong_secrets: RateLimit,
}

impl Default for SourceGate {
    fn default() -> Self {
        Self {
            events: RateLimit::new(Duration::from_secs(1) / EVENTS_A_SECOND, EVENT_BURST),
            wrong_secrets: RateLimit::new(WRONG_SECRET_INTERVAL, WRONG_SECRET_BURST),
        }
    }
}

impl SourceGate {
    /// The source that `head` proves to come from. A refusal does not tell whether a source exists.
    pub fn admit<'a>(
        &self,
        head: &Head,
        sources: &'a [Source],
        now: Instant,
        log: &Log,
    ) -> Result<&'a Source, EventRefusal> {
        if head.method != "POST" {
            return Err(EventRefusal::Method);
        }
        let name = head.source_name();
        match holder(head, sources) {
            Some(source) if source.name != name => Err(EventRefusal::OtherSource(source.path())),
            Some(source) if self.events.allows(&name, now) => Ok(source),
            Some(_) => {
                let refusal = EventRefusal::TooFrequent(EVENTS_A_SECOND);
                log.warn_once(format_args!("refused an event from {name}: {refusal}"));
                Err(refusal)
            }
            None => Err(self.refuse_secret(&name, sources, now, log)),
        }
    }

    fn refuse_secret(
        &self,
        name: &str,
        sources: &[Source],
        now: Instant,
        log: &Log,
    ) -> EventRefusal {
        // Any other name could be a secret in the wrong place.
        if sources.iter().any(|source| source.name == name) {
            log.warn_once(format_args!(
                "refused an event for {name}: its secret is missing or wrong"
            ));
        }
        if self.wrong_secrets.allows(text::head(name, MAX_NAME), now) {
            EventRefusal::WrongSecret
        } else {
            EventRefusal::TooManyAttempts
        }
    }
}

/// The source whose secret `head` has. A wrong secret is compared with that of every source.
pub(super) fn holder<'a>(head: &Head, sources: &'a [Source]) -> Option<&'a Source> {
    let given = Fingerprint::of(&head.secret());
    sources
        .iter()
        .find(|source| source.secret_sha256.matches(&given))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admitted(gate: &SourceGate, secret: &str, now: Instant) -> Result<(), EventRefusal> {
        let door = Source {
            name: "door".into(),
            description: String::new(),
            audience: Vec::new(),
            created_at: jiff::Timestamp::UNIX_EPOCH,
            secret_sha256: Fingerprint::of("right"),
        };
        let head = Head {
            method: "POST".into(),
            url: door.path(),
            authorization: Some(format!("Bearer {secret}")),
            content_type: None,
            idempotency_key: None,
        };
        gate.admit(&head, &[door], now, &Log::default()).map(drop)
    }

    #[test]
    fn a_minute_of_500_events_a_second_passes_while_a_stranger_guesses() {
        let gate = SourceGate::default();
        let start = Instant::now();
        let mut unauthorized = 0;
        for number in 0..30_000 {
            let now = start + Duration::from_millis(2) * number;
            let guess = admitted(&gate, "wrong", now).unwrap_err();
            unauthorized += usize::from(guess == EventRefusal::WrongSecret);
            assert_eq!(admitted(&gate, "right", now), Ok(()));
        }
        assert_eq!(unauthorized, 10 + 9);
    }

    #[test]
    fn a_flood_is_cut_to_5000_at_once_and_600_a_second() {
        let gate = SourceGate::default();
        let start = Instant::now();
        let passing = |now| {
            (0..)
                .take_while(|_| admitted(&gate, "right", now).is_ok())
                .count()
        };
        assert_eq!(passing(start), 5_000);
        assert_eq!(passing(start + Duration::from_secs(1)), 600);
        assert_eq!(
            admitted(&gate, "right", start).unwrap_err().http_status(),
            429
        );
    }
}
