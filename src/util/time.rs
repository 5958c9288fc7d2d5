//! Reading instants as people and programs spell them, and writing them for files and for the
//! model.

use std::time::Duration;

use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp, ZonedDateTime};
use serde_json::Value;

pub const WEEKDAYS: [&str; 7] = [
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
];

/// The present, and the zone in which a time without one is meant.
#[derive(Clone, Debug)]
pub struct Clock {
    pub now: Timestamp,
    /// `None` for the system's zone, which takes milliseconds to look up and which most calls never
    /// need.
    pub zone: Option<TimeZone>,
}

/// When something ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    At(Timestamp),
    Never,
}

/// The zones that RFC 2822 has names for. Its parser reads any other name as UTC.
const RFC_2822_ZONES: [&str; 12] = [
    "UT", "UTC", "GMT", "Z", "EST", "EDT", "CST", "CDT", "MST", "MDT", "PST", "PDT",
];
/// Programs write a day of this year for "never", and its last one is past what an instant holds.
const LAST_YEAR: &str = "9999-";
/// A number below this counts seconds since 1970; as milliseconds it would fall before March 1973.
const FIRST_MILLISECOND: f64 = 1e11;
/// A number below this is not a time, but a count or a year.
const FIRST_SECOND: f64 = 1e8;

impl Clock {
    pub fn system() -> Self {
        Self::at(Timestamp::now())
    }

    pub fn at(now: Timestamp) -> Self {
        Self { now, zone: None }
    }

    /// The same moment in `zone`, or in this clock's own if there is none.
    pub fn in_zone(&self, zone: Option<TimeZone>) -> Self {
        Self {
            now: self.now,
            zone: zone.or_else(|| self.zone.clone()),
        }
    }

    /// How long ago the clock was read.
    pub fn age(&self) -> Duration {
        Timestamp::now()
            .duration_since(self.now)
            .try_into()
            .unwrap_or_default()
    }

    pub fn zone(&self) -> TimeZone {
        self.zone.clone().unwrap_or_else(TimeZone::system)
    }

    /// ISO 8601 with or without a zone, RFC 2822, JavaScript's own form, or seconds or milliseconds
    /// since 1970. Day and month in an unknown order (`01/02/2026`) are not guessed.
    pub fn parse(&self, text: &str) -> Option<Timestamp> {
        let text = text.trim();
        if let Ok(instant) = text.parse() {
            return Some(instant);
        }
        if let Some(number) = text
            .parse::<f64>()
            .ok()
            .filter(|number| *number >= FIRST_SECOND)
        {
            let milliseconds = if number < FIRST_MILLISECOND {
                number * 1000.0
            } else {
                number
            };
            return Timestamp::from_millisecond(milliseconds as i64).ok();
        }
        if let Some(instant) = from_javascript(text) {
            return Some(instant);
        }
        // A time without an offset would parse without its `[Europe/Stockholm]`.
        if text.contains('[') {
            return Some(text.parse::<ZonedDateTime>().ok()?.timestamp());
        }
        let iso = text
            .replace('/', "-")
            .replace(" UTC", "Z")
            .replace(" GMT", "Z")
            .replace(" +", "+")
            .replace(" -", "-");
        let local = || self.zone().to_timestamp(iso.parse::<DateTime>().ok()?).ok();
        iso.parse()
            .ok()
            .or_else(local)
            .or_else(|| from_rfc_2822(text))
    }

    /// As `parse_json`, but a date alone lasts until that day is over.
    pub fn parse_end(&self, value: &Value) -> Option<End> {
        let text = value.as_str().unwrap_or_default().trim();
        if text.starts_with(LAST_YEAR) {
            return Some(End::Never);
        }
        let Ok(day) = Date::strptime("%Y-%m-%d", text.replace('/', "-")) else {
            return self.parse_json(value).map(End::At);
        };
        let next_day = day.tomorrow().ok()?.to_zoned_datetime(self.zone());
        Some(End::At(next_day.ok()?.timestamp()))
    }

    pub fn parse_json(&self, value: &Value) -> Option<Timestamp> {
        match value {
            Value::String(text) => self.parse(text),
            Value::Number(number) => self.parse(number.as_str()),
            _ => None,
        }
    }

    /// `2026-07-26 13:45 CEST`, for the model and for people.
    pub fn show(&self, instant: Timestamp) -> String {
        instant
            .to_zoned_datetime(self.zone())
            .strftime("%Y-%m-%d %H:%M %Z")
            .to_string()
    }

    pub fn today(&self) -> Date {
        self.now.to_zoned_datetime(self.zone()).date()
    }
}

/// What JavaScript makes of a `Date` that is put into text. The zone's name that follows adds
/// nothing to the offset.
fn from_javascript(text: &str) -> Option<Timestamp> {
    Timestamp::strptime("%a %b %d %Y %H:%M:%S GMT%z", text.split(" (").next()?).ok()
}

fn from_rfc_2822(text: &str) -> Option<Timestamp> {
    let zone = text.split(" (").next()?.split_whitespace().next_back()?;
    let is_known = |name: &&str| name.eq_ignore_ascii_case(zone);
    if !zone.starts_with(['+', '-']) && !RFC_2822_ZONES.iter().any(is_known) {
        return None;
    }
    Some(jiff::fmt::rfc2822::parse(text).ok()?.timestamp())
}

/// A length of time such as `10m`, `1 day` or `PT10M`. A day has 24 hours.
pub fn parse_length(text: &str) -> Option<SignedDuration> {
    let span: Span = text.parse().ok()?;
    span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()
}

/// As JavaScript's `toISOString` writes it, for files that other programs read.
pub fn iso(instant: Timestamp) -> String {
    format!("{instant:.3}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_spelling_as_the_same_instant() {
        let clock = Clock {
            now: Timestamp::UNIX_EPOCH,
            zone: Some(TimeZone::fixed(jiff::tz::offset(2))),
        };
        let spellings = [
            "2026-07-26T11:10:00Z",
            " 2026-07-26t19:10:00.000000+08:00",
            "2026-07-26 13:10",
            "2026/07/26 13:10:00",
            "2026-07-26 11:10:00 UTC",
            "2026-07-26 04:10:00 -0700",
            "Sun, 26 Jul 2026 11:10:00 GMT",
            "Sun Jul 26 2026 13:10:00 GMT+0200 (Central European Summer Time)",
            "2026-07-26T07:10[America/New_York]",
            "Sun, 26 Jul 2026 07:10:00 EDT",
            "1785064200000",
            "1785064200.0",
        ];
        for text in spellings {
            assert_eq!(
                clock.parse(text).map(iso).as_deref(),
                Some("2026-07-26T11:10:00.000Z"),
                "{text}"
            );
        }
        for text in [
            "next Friday",
            "01/02/2026",
            "24",
            "",
            "inf",
            "2030-01-05 09:00:00 JST",
            "Sat, 05 Jan 2030 09:00:00 JST",
            "2030-01-05T09:00[Mars/Olympus]",
        ] {
            assert_eq!(clock.parse(text), None, "{text}");
        }
    }
}
