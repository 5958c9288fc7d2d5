//! An intent's schedule: how it is read, and what it says of a moment. Hours and daily deadlines
//! follow the wall clock of a zone, so they keep their time when that clock is changed.

use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::days::Days;
use super::hours::{Hours, time_of_day};
use crate::util::json::id_text;
use crate::util::time::{Clock, End, parse_length};

/// For a daily deadline after midnight and before this hour, events count from the noon before.
const MORNING: Time = Time::constant(5, 0, 0, 0);
const NOON: Time = Time::constant(12, 0, 0, 0);
const MAX_COOLDOWN: SignedDuration = SignedDuration::from_hours(366 * 24);

/// The fields of a record, or the arguments of `intent_create`.
pub struct WrittenSchedule<'a> {
    pub repeat: &'a Value,
    pub cooldown: &'a Value,
    pub between: &'a Value,
    pub days: &'a Value,
    pub if_not_by: &'a Value,
    pub time_zone: &'a Value,
}

/// The default fires once, on the first event.
#[derive(Debug, Default)]
pub struct Schedule {
    pub repeats: bool,
    pub cooldown: Option<SignedDuration>,
    pub hours: Option<Hours>,
    pub days: Option<Days>,
    pub deadline: Option<Deadline>,
    /// `None` for the gateway's.
    pub zone: Option<TimeZone>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deadline {
    At(Timestamp),
    TimeOfDay(Time),
}

impl WrittenSchedule<'_> {
    /// The fields that say when it fires, by name.
    pub fn named(&self) -> [(&'static str, &Value); 6] {
        [
            ("repeat", self.repeat),
            ("cooldown", self.cooldown),
            ("between", self.between),
            ("days", self.days),
            ("if_not_by", self.if_not_by),
            ("time_zone", self.time_zone),
        ]
    }
}

impl Schedule {
    /// The error says how to write what is wrong, and quotes nothing.
    pub fn parse(written: &WrittenSchedule, clock: &Clock) -> Result<Self, &'static str> {
        let zone = read(
            written.time_zone,
            |zone| TimeZone::get(zone.as_str()?.trim()).ok(),
            "time_zone must be a name such as Europe/Stockholm",
        )?;
        let clock = clock.in_zone(zone.clone());
        let repeats = read(written.repeat, flag, "repeat must be true or false")?;
        let cooldown = read(
            written.cooldown,
            duration,
            "cooldown must be a length of time up to a year, such as 30s, 10m, 2h or 1d",
        )?;
        let schedule = Self {
            repeats: repeats.unwrap_or(false),
            cooldown: cooldown.filter(|cooldown| !cooldown.is_zero()),
            hours: read(
                written.between,
                |hours| Hours::parse(hours.as_str()?),
                "between must be two times of day, such as 22:00-06:00",
            )?,
            days: read(
                written.days,
                Days::parse,
                "days must be a list of mon, tue, wed, thu, fri, sat and sun",
            )?,
            deadline: read(
                written.if_not_by,
                |deadline| Deadline::parse(deadline, &clock),
                "if_not_by must be a time of day, such as 18:00, or an ISO 8601 time",
            )?,
            zone,
        };
        match (schedule.repeats, schedule.cooldown, schedule.deadline) {
            (false, Some(_), _) => Err("cooldown needs repeat: true"),
            (true, Some(_), Some(_)) => {
                Err("if_not_by sends once a day at most, so it takes no cooldown")
            }
            (true, _, Some(Deadline::At(_))) => {
                Err("with repeat, if_not_by must be a time of day, such as 18:00")
            }
            _ => Ok(schedule),
        }
    }

    /// Whether it fires once, on the first event.
    pub fn is_plain(&self) -> bool {
        !self.repeats && self.hours.is_none() && self.days.is_none() && self.deadline.is_none()
    }

    /// Whether an event at `moment` counts. Hours that pass midnight belong to the day on which
    /// they begin. With a deadline, `days` are the days that have one.
    pub fn admits(&self, moment: Timestamp, zone: &TimeZone) -> bool {
        let days = self.days.filter(|_| self.deadline.is_none());
        let hours = self.hours.unwrap_or(Hours::ALL);
        let first_day = hours.first_day(zone.to_datetime(moment));
        first_day.is_some_and(|day| days.unwrap_or(Days::ALL).has(day))
    }

    /// The first deadline that is later than `moment`. A time that the clock skips is met as much
    /// later, and one that comes twice is met the first time.
    pub fn deadline_after(&self, moment: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
        let time = match self.deadline? {
            Deadline::At(deadline) => return Some(deadline).filter(|at| *at > moment),
            Deadline::TimeOfDay(time) => time,
        };
        let days = self.days.unwrap_or(Days::ALL);
        // "By midnight on Friday" means as Friday ends.
        let has_deadline = |day: &Date| match time {
            Time::MIN => day.yesterday().is_ok_and(|ended| days.has(ended)),
            _ => days.has(*day),
        };
        let today = zone.to_datetime(moment).date();
        std::iter::successors(Some(today), |day| day.tomorrow().ok())
            .filter(has_deadline)
            .filter_map(|day| zone.to_timestamp(day.to_datetime(time)).ok())
            .find(|deadline| *deadline > moment)
    }

    /// From when events count for the daily `deadline`. What was done late yesterday must not
    /// stand for today.
    pub fn start_of_day(&self, deadline: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
        let end = zone.to_datetime(deadline);
        let start = match self.hours {
            Some(hours) => hours.start,
            None if Time::MIN < end.time() && end.time() < MORNING => NOON,
            None => Time::MIN,
        };
        let day = if start < end.time() {
            end.date()
        } else {
            end.date().yesterday().ok()?
        };
        zone.to_timestamp(day.to_datetime(start)).ok()
    }
}

impl Deadline {
    fn parse(written: &Value, clock: &Clock) -> Option<Self> {
        if let Some(time) = written.as_str().and_then(time_of_day) {
            return Some(Self::TimeOfDay(time));
        }
        match clock.parse_end(written)? {
            End::At(deadline) => Some(Self::At(deadline)),
            End::Never => None,
        }
    }
}

/// What is empty counts as absent, because models fill in what they do not mean to give.
fn read<T>(
    written: &Value,
    parse: impl FnOnce(&Value) -> Option<T>,
    rule: &'static str,
) -> Result<Option<T>, &'static str> {
    match written {
        Value::Null => Ok(None),
        Value::String(text) if text.trim().is_empty() => Ok(None),
        Value::Array(items) if items.is_empty() => Ok(None),
        _ => parse(written).map(Some).ok_or(rule),
    }
}

fn flag(written: &Value) -> Option<bool> {
    written.as_bool().or_else(|| written.as_str()?.parse().ok())
}

/// `10m`, `1 day`, `PT10M`, or a number of seconds.
fn duration(written: &Value) -> Option<SignedDuration> {
    let text = id_text(written)?;
    let length = match text.parse() {
        Ok(seconds) => SignedDuration::try_from_secs_f64(seconds).ok()?,
        Err(_) => parse_length(text)?,
    };
    (!length.is_negative() && length <= MAX_COOLDOWN).then_some(length)
}
