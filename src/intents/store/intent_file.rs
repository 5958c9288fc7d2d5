//! The records of `pending.json` or `archive.json`. A record that cannot be understood is set
//! aside, and written back as it was.

use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashMapExt};
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::waiting::WaitingIntents;
use crate::intents::ids::serial;
use crate::intents::intent::Intent;
use crate::util::time::Clock;
use crate::util::{text, threads};

/// A comma, a line ending and the indent.
const AROUND_A_RECORD: usize = 5;
const MAX_FAULTS: usize = 20;
const MAX_RECORDS: usize = 1_000_000;

#[derive(Debug, Default)]
pub struct IntentFile {
    pub text: String,
    is_crlf: bool,
    records: Vec<ListItem>,
    /// What is wrong with single records. None quotes the file.
    pub faults: Vec<String>,
    pub serial: u64,
    waiting: OnceLock<WaitingIntents>,
}

#[derive(Clone, Debug)]
enum ListItem {
    Intent(Arc<Intent>),
    Skipped { raw: Arc<str>, cause: &'static str },
}

/// What to do with a record.
pub enum IntentEdit {
    Keep,
    Replace(String),
    /// The second record goes to the end of the file.
    ReplaceAndAdd(String, String),
    Remove,
}

impl IntentFile {
    /// Whether the rest of its room is kept for the owners' intents.
    pub fn is_full_for_others(&self) -> bool {
        const MAX_FOR_OTHERS: usize = 16 << 20;
        self.text.len() > MAX_FOR_OTHERS
    }

    fn new(text: String, records: Vec<ListItem>) -> Self {
        let numbered = records.iter().zip(1..);
        let mut all_faults = numbered.filter_map(|(record, number)| record.fault(number));
        let mut faults: Vec<_> = all_faults.by_ref().take(MAX_FAULTS).collect();
        let more = all_faults.count();
        if more > 0 {
            faults.push(format!("{more} more records have faults"));
        }
        Self {
            is_crlf: text::line_ending(&text) == "\r\n",
            text,
            records,
            faults,
            serial: serial(),
            waiting: OnceLock::new(),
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
        check_count(text)?;
        let raws: Vec<&RawValue> = serde_json::from_str(text).map_err(describe)?;
        let mut known = HashMap::with_capacity(earlier.records.len());
        for intent in earlier.records.iter().filter_map(ListItem::intent) {
            known.insert(&*intent.raw, intent);
        }
        let records = threads::map(&raws, |raw| match known.get(raw.get()) {
            Some(&same) => ListItem::Intent(same.clone()),
            None => ListItem::parse(raw.get(), clock),
        });
        Ok(Arc::new(Self::new(text.into(), records)))
    }

    pub fn intents(&self) -> impl DoubleEndedIterator<Item = &Intent> {
        self.records
            .iter()
            .filter_map(ListItem::intent)
            .map(Arc::as_ref)
    }

    /// The pending intents, arranged for an event to find its own.
    pub fn waiting(&self) -> &WaitingIntents {
        let intents = self.records.iter().filter_map(ListItem::intent);
        self.waiting.get_or_init(|| WaitingIntents::new(intents))
    }

    fn ending(&self) -> &'static str {
        if self.is_crlf { "\r\n" } else { "\n" }
    }

    /// A record with this file's line endings. JSON has no raw line break inside a string, so no
    /// value changes.
    pub fn in_style(&self, raw: &str) -> String {
        raw.replace("\r\n", "\n").replace('\n', self.ending())
    }

    /// The file with each intent edited, or `None` if that changes nothing.
    pub fn edited(&self, clock: &Clock, edit: impl FnMut(&Intent) -> IntentEdit) -> Option<Self> {
        self.rewrite(edit, &[], clock)
    }

    /// The file with the records `added` at its end, or `None` if there are none.
    pub fn extended(&self, added: &[&str], clock: &Clock) -> Option<Self> {
        self.rewrite(|_| IntentEdit::Keep, added, clock)
    }

    fn rewrite(
        &self,
        mut edit: impl FnMut(&Intent) -> IntentEdit,
        added: &[&str],
        clock: &Clock,
    ) -> Option<Self> {
        let new = |raw: &str| ListItem::parse(&self.in_style(raw), clock);
        let mut is_changed = !added.is_empty();
        let mut records = Vec::with_capacity(self.records.len() + added.len());
        let mut at_the_end = Vec::new();
        for old in &self.records {
            let edit = old.intent().map_or(IntentEdit::Keep, |intent| edit(intent));
            is_changed |= !matches!(edit, IntentEdit::Keep);
            match edit {
                IntentEdit::Keep => records.push(old.clone()),
                IntentEdit::Replace(raw) => records.push(new(&raw)),
                IntentEdit::ReplaceAndAdd(raw, further) => {
                    records.push(new(&raw));
                    at_the_end.push(new(&further));
                }
                IntentEdit::Remove => {}
            }
        }
        records.append(&mut at_the_end);
        records.extend(added.iter().copied().map(new));
        is_changed.then(|| Self::new(self.text_of(&records), records))
    }

    fn text_of(&self, records: &[ListItem]) -> String {
        let ending = self.ending();
        let lengths = records
            .iter()
            .map(|record| record.raw().len() + AROUND_A_RECORD);
        let length: usize = lengths.sum();
        let mut text = String::with_capacity(length + 2 * AROUND_A_RECORD) + "[";
        for (index, record) in records.iter().enumerate() {
            let comma = if index == 0 { "" } else { "," };
            text.extend([comma, ending, "  ", record.raw()]);
        }
        text.extend([ending, "]", ending]);
        text
    }
}

impl ListItem {
    fn parse(raw: &str, clock: &Clock) -> Self {
        match Intent::parse(raw, clock) {
            Ok(intent) => Self::Intent(Arc::new(intent)),
            Err(cause) => Self::Skipped {
                raw: raw.into(),
                cause,
            },
        }
    }

    fn intent(&self) -> Option<&Arc<Intent>> {
        match self {
            Self::Intent(intent) => Some(intent),
            Self::Skipped { .. } => None,
        }
    }

    fn raw(&self) -> &str {
        match self {
            Self::Intent(intent) => &intent.raw,
            Self::Skipped { raw, .. } => raw,
        }
    }

    fn fault(&self, number: usize) -> Option<String> {
        match self {
            Self::Intent(intent) => intent
                .flaw
                .map(|flaw| format!("in {}, {flaw}", intent.label())),
            Self::Skipped { cause, .. } => Some(format!("record {number} is skipped: {cause}")),
        }
    }
}

/// Counting takes no memory, and only a file with that many commas needs it.
fn check_count(text: &str) -> Result<(), String> {
    if memchr::memchr_iter(b',', text.as_bytes()).count() < MAX_RECORDS {
        return Ok(());
    }
    let records: Vec<IgnoredAny> = serde_json::from_str(text).map_err(describe)?;
    if records.len() > MAX_RECORDS {
        return Err(format!(
            "it is over the limit of {MAX_RECORDS} records; it is left as it is"
        ));
    }
    Ok(())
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
        fn a_rewritten_file_is_what_its_text_parses_to(
            old in prop::collection::vec((0..4usize, 0..6usize), 0..60),
            added in prop::sample::subsequence(&RECORDS[..], 1..4),
            ending in prop::sample::select(&["\n", "\r\n"][..]),
        ) {
            let clock = Clock::system();
            let parse = |text: &str| IntentFile::parse(text, &Arc::default(), &clock).unwrap();
            let raws: Vec<_> = old.iter().map(|(record, _)| RECORDS[*record]).collect();
            let before = parse(&format!("[\n{}]", raws.join(",\n")).replace('\n', ending));
            let mut edits = old.iter().map(|(_, edit)| match edit {
                4 => IntentEdit::Keep,
                5 => IntentEdit::Remove,
                other => IntentEdit::Replace(RECORDS[*other].into()),
            });
            let after = before.rewrite(|_| edits.next().unwrap(), &added, &clock).unwrap();
            let contents = |file: &IntentFile| format!("{:?} {:?}", file.records, file.faults);
            prop_assert_eq!(contents(&after), contents(&parse(&after.text)));
            prop_assert_eq!(after.text.matches('\n').count(), after.text.matches(ending).count());
        }
    }
}
