//! The events of one source that came with an `Idempotency-Key`, so that a retry is known as one.

use std::num::NonZeroUsize;

use foldhash::HashMap;
use jiff::{SignedDuration, Timestamp};
use lru::LruCache;
use serde::Deserialize;

use super::event_log::{EventLog, Receipt};
use super::source::Source;
use crate::disk::{self, Stamp};
use crate::intents::store::IntentFile;
use crate::util::secret::Fingerprint;

const LIFETIME: SignedDuration = SignedDuration::from_hours(24);
const MAX_KEYS: NonZeroUsize = NonZeroUsize::new(10_000).unwrap();

type ByKey = LruCache<Fingerprint, (Timestamp, Receipt)>;

#[derive(Deserialize)]
struct FiredRecord {
    triggered_at: Timestamp,
    trigger_receipt: Receipt,
}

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

    /// `read` gives those on the disk.
    pub fn find(
        &mut self,
        key: &Fingerprint,
        now: Timestamp,
        read: impl FnOnce() -> disk::Result<Vec<(Timestamp, Receipt)>>,
    ) -> disk::Result<Option<&Receipt>> {
        let known = match &mut self.by_key {
            Some(known) => known,
            none => none.insert(by_key(read()?)),
        };
        let found = known.peek(key).filter(|(at, _)| *at > now - LIFETIME);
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

fn by_key(receipts: Vec<(Timestamp, Receipt)>) -> ByKey {
    let mut by_key = LruCache::sparse(MAX_KEYS);
    for (at, receipt) in receipts {
        by_key.put(receipt.key.clone(), (at, receipt));
    }
    by_key
}

/// The receipts of `source` on the disk. A crash can come between a firing and its line in `log`,
/// so those in the fired records count too.
pub fn on_disk(
    source: &Source,
    log: &EventLog,
    pending: &IntentFile,
) -> disk::Result<Vec<(Timestamp, Receipt)>> {
    let fired = pending
        .intents()
        .filter(|intent| intent.kind == source.name && intent.raw.contains("trigger_receipt"))
        .filter_map(|intent| serde_json::from_str::<FiredRecord>(&intent.raw).ok())
        .filter(|record| record.triggered_at >= source.created_at);
    let mut of_fired = HashMap::<_, (Timestamp, Receipt)>::default();
    for record in fired {
        let entry = of_fired.entry(record.trigger_receipt.key.clone());
        let (_, receipt) = entry.or_insert((record.triggered_at, record.trigger_receipt));
        receipt.triggered += 1;
    }
    let logged = log.read()?.into_iter();
    let logged = logged.filter_map(|event| Some((event.at, event.receipt?)));
    let mut all: Vec<_> = of_fired.into_values().chain(logged).collect();
    all.sort_by_key(|(at, _)| *at);
    Ok(all)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_latest_10000_keys_are_known() {
        let now = Timestamp::UNIX_EPOCH;
        let key = |number: usize| Fingerprint::of(&number.to_string());
        let receipt = |number| Receipt {
            key: key(number),
            data: key(0),
            triggered: 0,
        };
        let on_disk = || Ok(Vec::from_iter((0..10_000).map(|it| (now, receipt(it)))));
        let knows = |receipts: &mut Receipts, number| {
            receipts.find(&key(number), now, on_disk).unwrap().is_some()
        };
        let mut receipts = Receipts::default();
        assert!(knows(&mut receipts, 0));
        receipts.add(receipt(10_000), now);
        let known = [0, 1, 10_000].map(|number| knows(&mut receipts, number));
        assert_eq!(known, [false, true, true]);
    }
}
