//! The records of one intents file. A record that cannot be understood is set aside, and written
//! back as it was.

use std::num::NonZero;
use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::intent::Intent;
use crate::util::text;
use crate::util::time::Clock;

const MAX_FAULTS: usize = 20;
const MAX_RECORDS: usize = 1_000_000;

/// An intent, or else the record's text and what is wrong with it.
type Record = Result<Arc<Intent>, (Arc<str>, &'static str)>;

#[derive(Debug, Default)]
pub struct Ledger {
    pub text: String,
    is_crlf: bool,
    records: Vec<Record>,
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
    format!(
        "it {fault} at line {}, column {}; it is left as it is until it is repaired",
        error.line(),
        error.column()
    )
}

fn record(raw: &str, clock: &Clock) -> Record {
    Intent::parse(raw, clock)
        .map(Arc::new)
        .map_err(|cause| (raw.into(), cause))
}

impl Ledger {
    fn new(text: String, records: Vec<Record>) -> Self {
        let mut all = records
            .iter()
            .zip(1..)
            .filter_map(|(record, number)| match record {
                Err((_, cause)) => Some(format!("record {number} is skipped: {cause}")),
                Ok(intent) => intent
                    .flaw
                    .map(|flaw| format!("in {}, {flaw}", intent.label())),
            });
        let mut faults: Vec<_> = all.by_ref().take(MAX_FAULTS).collect();
        faults.extend(
            NonZero::new(all.count()).map(|more| format!("{more} more records have faults")),
        );
        Self {
            is_crlf: text::line_ending(&text) == "\r\n",
            text,
            records,
            faults,
            serial: super::serial(),
        }
    }

    /// What `earlier` already has is not parsed again: the whole text, which is read several times
    /// around a write, or a record.
    pub fn parse(text: &str, earlier: &Arc<Self>, clock: &Clock) -> Result<Arc<Self>, String> {
        if earlier.text == text {
            return Ok(earlier.clone());
        }
        if text.trim().is_empty() {
            return Ok(Arc::default());
        }
        // Counting takes no memory, and only a file with that many commas needs it.
        let has_too_many =
            || serde_json::from_str::<Vec<IgnoredAny>>(text).map(|all| all.len() > MAX_RECORDS);
        let commas = memchr::memchr_iter(b',', text.as_bytes()).count();
        if commas >= MAX_RECORDS && has_too_many().map_err(describe)? {
            return Err(format!(
                "it is over the limit of {MAX_RECORDS} records; it is left as it is"
            ));
        }
        let raws: Vec<&RawValue> = serde_json::from_str(text).map_err(describe)?;
        let mut known = HashMap::with_capacity(earlier.records.len());
        known.extend(
            earlier
                .records
                .iter()
                .flatten()
                .map(|intent| (&*intent.raw, intent)),
        );
        let records = raws.iter().map(|raw| raw.get());
        let records = records.map(|raw| {
            known
                .get(raw)
                .map_or_else(|| record(raw, clock), |&same| Ok(same.clone()))
        });
        Ok(Arc::new(Self::new(text.into(), records.collect())))
    }

    pub fn intents(&self) -> impl DoubleEndedIterator<Item = &Intent> {
        self.records.iter().flatten().map(Arc::as_ref)
    }

    fn ending(&self) -> &'static str {
        if self.is_crlf { "\r\n" } else { "\n" }
    }

    /// A record with this file's line endings. JSON has no raw line break inside a string, so no
    /// value changes.
    pub fn in_style(&self, raw: &str) -> String {
        raw.replace("\r\n", "\n").replace('\n', self.ending())
    }

    /// The file with each record edited and `added` at its end, or `None` if that changes nothing.
    pub fn rewrite(
        &self,
        mut edit: impl FnMut(&Intent) -> Edit,
        added: &[&str],
        clock: &Clock,
    ) -> Option<Self> {
        let ending = self.ending();
        let mut changed = !added.is_empty();
        let new = |raw: &str| record(&self.in_style(raw), clock);
        let mut records = Vec::with_capacity(self.records.len() + added.len());
        for old in &self.records {
            let edit = old.as_deref().map_or(Edit::Keep, &mut edit);
            changed |= !matches!(edit, Edit::Keep);
            records.extend(match edit {
                Edit::Keep => Some(old.clone()),
                Edit::Replace(raw) => Some(new(&raw)),
                Edit::Remove => None,
            });
        }
        if !changed {
            return None;
        }
        records.extend(added.iter().copied().map(new));
        let mut text = String::with_capacity(self.text.len()) + "[";
        for (index, record) in records.iter().enumerate() {
            let raw = record
                .as_ref()
                .map_or_else(|(raw, _)| &**raw, |intent| &intent.raw);
            text.extend([if index == 0 { "" } else { "," }, ending, "  ", raw]);
        }
        text.extend([ending, "]", ending]);
        Some(Self::new(text, records))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const RECORDS: [&str; 4] = [
        "{\n    \"id\": \"a\",\n    \"status\": \"pending\"\n  }",
        r#"{"id":"b","status":"pending","expires_at":"soon"}"#,
        r#"{"id":"c"}"#,
        "7",
    ];

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn a_rewritten_ledger_is_what_its_text_parses_to(
            old in prop::collection::vec((0..4usize, 0..6usize), 0..60),
            added in prop::sample::subsequence(&RECORDS[..], 1..4),
            ending in prop::sample::select(&["\n", "\r\n"][..]),
        ) {
            let parse = |text: &str| Ledger::parse(text, &Arc::default(), &Clock::system()).unwrap();
            let raws: Vec<_> = old.iter().map(|(record, _)| RECORDS[*record]).collect();
            let before = parse(&format!("[\n{}]", raws.join(",\n")).replace('\n', ending));
            let mut edits = old.iter().map(|(_, edit)| match edit {
                4 => Edit::Keep,
                5 => Edit::Remove,
                other => Edit::Replace(RECORDS[*other].into()),
            });
            let after = before.rewrite(|_| edits.next().unwrap(), &added, &Clock::system()).unwrap();
            let contents = |ledger: &Ledger| format!("{:?} {:?}", ledger.records, ledger.faults);
            prop_assert_eq!(contents(&after), contents(&parse(&after.text)));
            prop_assert_eq!(after.text.matches('\n').count(), after.text.matches(ending).count());
        }
    }
}
