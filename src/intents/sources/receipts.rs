//! The events of one source that came with an `Idempotency-Key`, so that a retry is known as one.

use std::num::NonZeroUsize;

use jiff::{SignedDuration, Timestamp};
use lru::LruCache;

use super::event_log::{EventLog, Receipt};
use super::secret::Fingerprint;
use crate::disk::{self, Stamp};

const LIFETIME: SignedDuration = SignedDuration::from_hours(24);
const MAX_KEYS: NonZeroUsize = NonZeroUsize::new(10_000).unwrap();

type ByKey = LruCache<Fingerprint, (Timestamp, Receipt)>;

#[derive(Default)]
pub struct Receipts {
    /// `None` until a key has to be looked up.
    by_key: Option<ByKey>,
    /// The log as this process last left it.
    stamp: Option<Stamp>,
}

impl Receipts {
    /// Forgets all if another process has written or removed `log`.
    pub fn follow(&mut self, log: &EventLog) {
        if self.stamp != log.stamp() {
            self.by_key = None;
        }
    }

    /// This process has written to `log`.
    pub fn note_append(&mut self, log: &EventLog) {
        self.stamp = log.stamp();
    }

    pub fn find(
        &mut self,
        key: &Fingerprint,
        log: &EventLog,
        now: Timestamp,
    ) -> disk::Result<Option<&Receipt>> {
        let by_key = match &mut self.by_key {
            Some(by_key) => by_key,
            none => none.insert(read(log)?),
        };
        let found = by_key.peek(key).filter(|(at, _)| *at > now - LIFETIME);
        Ok(found.map(|(_, receipt)| receipt))
    }

    /// It must follow a `find` of the same key.
    pub fn add(&mut self, receipt: Receipt, now: Timestamp) {
        if let Some(by_key) = &mut self.by_key {
            by_key.put(receipt.key.clone(), (now, receipt));
        }
    }

    pub fn remove(&mut self, key: &Fingerprint) {
        if let Some(by_key) = &mut self.by_key {
            by_key.pop(key);
        }
    }
}

fn read(log: &EventLog) -> disk::Result<ByKey> {
    let mut by_key = LruCache::sparse(MAX_KEYS);
    for event in log.read()? {
        if let Some(receipt) = event.receipt {
            by_key.put(receipt.key.clone(), (event.at, receipt));
        }
    }
    Ok(by_key)
}
