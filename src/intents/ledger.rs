//! The records of one intents file. A record that cannot be understood is set aside, and written back as it was.

use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::intent::{Expiry, Intent};
use crate::text;
use crate::time::Clock;

const MAX_FAULTS: usize = 20;
const MAX_RECORDS: usize = 1_000_000;

#[derive(Debug, Default)]
pub struct Ledger {
    text: Box<str>,
    records: Vec<Result<Arc<Intent>, Box<str>>>,
    /// What is wrong with single records. None quotes the file.
    pub faults: Vec<String>,
    pub serial: u64,
}

/// What to do with a record.
pub enum Edit {
    Keep,
    Replace(String),
    Remove,
}

fn describe(error: serde_json::Error) -> String {
    let fault = match error.classify() {
        serde_json::error::Category::Eof => "is cut off",
        serde_json::error::Category::Data => "is not a JSON list",
        _ => "is not valid JSON",
    };
    format!("it {fault} at line {}, column {}; it is left as it is until it is repaired", error.line(), error.column())
}

impl Ledger {
    /// What `earlier` already has is not parsed again: the whole text, which is read several times around a write, or a record.
    pub fn parse(text: &str, earlier: &Arc<Self>, clock: &Clock) -> Result<Arc<Self>, String> {
        if *earlier.text == *text {
            return Ok(earlier.clone());
        }
        let mut ledger = Self { text: text.into(), serial: super::serial(), ..Self::default() };
        if text.trim().is_empty() {
            return Ok(Arc::new(ledger));
        }
        // Counting takes no memory, and only a file with that many commas needs it.
        let has_too_many = || serde_json::from_str::<Vec<IgnoredAny>>(text).map(|all| all.len() > MAX_RECORDS);
        let commas = memchr::memchr_iter(b',', text.as_bytes()).count();
        if commas >= MAX_RECORDS && has_too_many().map_err(describe)? {
            return Err(format!("it is over the limit of {MAX_RECORDS} records; it is left as it is"));
        }
        let raws: Vec<&RawValue> = serde_json::from_str(text).map_err(describe)?;
        let mut known = HashMap::with_capacity(earlier.records.len());
        known.extend(earlier.records.iter().flatten().map(|intent| (&*intent.raw, intent)));
        let mut faults = 0;
        for (index, raw) in raws.iter().map(|raw| raw.get()).enumerate() {
            let parsed =
                known.get(raw).map_or_else(|| Intent::parse(raw, clock).map(Arc::new), |&same| Ok(same.clone()));
            let fault = match &parsed {
                Err(cause) => Some(format!("record {} is skipped: {cause}", index + 1)),
                Ok(intent) if intent.expiry == Expiry::Unreadable && !intent.status.is_closed() => Some(format!(
                    "expires_at of {} is not a time such as 2026-07-26T18:00:00Z, so it neither expires nor matches events",
                    intent.label()
                )),
                Ok(_) => None,
            };
            faults += usize::from(fault.is_some());
            ledger.faults.extend(fault.filter(|_| faults <= MAX_FAULTS));
            ledger.records.push(parsed.map_err(|_| raw.into()));
        }
        if faults > MAX_FAULTS {
            ledger.faults.push(format!("{} more records have faults", faults - MAX_FAULTS));
        }
        Ok(Arc::new(ledger))
    }

    pub fn intents(&self) -> impl DoubleEndedIterator<Item = &Intent> {
        self.records.iter().flatten().map(Arc::as_ref)
    }

    /// The file's text with each record edited and `added` at its end, or `None` if that changes nothing.
    pub fn rewrite(&self, mut edit: impl FnMut(&Intent) -> Edit, added: &[&str]) -> Option<String> {
        let (mut text, mut changed) = (String::with_capacity(self.text.len()) + "[", !added.is_empty());
        let mut push = |record: &str| text.extend([if text.len() == 1 { "\n  " } else { ",\n  " }, record]);
        for record in &self.records {
            match record.as_ref().map(|intent| (edit(intent), intent)) {
                Err(raw) => push(raw),
                Ok((Edit::Keep, intent)) => push(&intent.raw),
                Ok((Edit::Replace(raw), _)) => {
                    push(&raw);
                    changed = true;
                }
                Ok((Edit::Remove, _)) => changed = true,
            }
        }
        added.iter().for_each(|record| push(record));
        changed.then(|| text + "\n]\n")
    }
}

/// `new` with the line endings of `old`. JSON has no raw line break inside a string, so no value changes.
pub fn in_style_of(old: &str, new: String) -> String {
    if text::line_ending(old) == "\r\n" { new.replace("\r\n", "\n").replace('\n', "\r\n") } else { new }
}
