//! One line of the log, as it is read and as we write it.

use std::borrow::Cow;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::disk::Text;
use crate::intents::intent::{MAX_RECORD_BYTES, TOO_LARGE};
use crate::util::json::id_text;
use crate::util::time::Clock;

/// PowerShell and .NET write their keys with a capital.
#[derive(Deserialize)]
pub struct ActivityEntry<'a> {
    #[serde(default, alias = "Agent")]
    agent: Value,
    #[serde(borrow, alias = "Text")]
    pub text: Cow<'a, str>,
    #[serde(alias = "Timestamp")]
    timestamp: Value,
    /// The audience that logged it, unless that was the operator.
    pub origin: Option<String>,
}

#[derive(Serialize)]
pub struct NewActivity<'a> {
    pub agent: &'a str,
    pub text: &'a str,
    pub timestamp: String,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub kind: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<&'a str>,
    /// Who asked for it, where `origin` does not name them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub person: Option<&'a str>,
}

impl<'a> ActivityEntry<'a> {
    /// The entry and its time.
    pub fn parse(line: &'a str, clock: &Clock) -> Option<(Timestamp, Self)> {
        if line.len() > MAX_RECORD_BYTES {
            return None;
        }
        let entry: Self = serde_json::from_str(line.trim_start_matches('\u{FEFF}')).ok()?;
        Some((clock.parse_json(&entry.timestamp)?, entry))
    }

    /// Why `parse` refuses `line`.
    pub fn fault(line: &str) -> &'static str {
        if line.contains('\0') {
            Text::HAS_NUL
        } else if line.len() > MAX_RECORD_BYTES {
            TOO_LARGE
        } else {
            "it is not a JSON object with a text and a readable timestamp"
        }
    }

    pub fn agent(&self) -> &str {
        id_text(&self.agent).unwrap_or("unknown")
    }
}

impl NewActivity<'_> {
    /// The line, with its ending.
    pub fn line(&self) -> String {
        serde_json::to_string(self).expect("it holds only text") + "\n"
    }
}
