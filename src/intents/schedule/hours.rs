//! Times on the wall clock, and the stretch between two of them.

use jiff::civil::{Date, DateTime, Time};

/// From `start` until just before `end`, which may be on the next day.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hours {
    pub start: Time,
    end: Time,
}

impl Hours {
    pub const ALL: Self = Self {
        start: Time::MIN,
        end: Time::MIN,
    };

    /// `22:00-06:00`
    pub fn parse(text: &str) -> Option<Self> {
        let (start, end) = text.split_once(['-', '–'])?;
        Some(Self {
            start: time_of_day(start)?,
            end: time_of_day(end)?,
        })
    }

    /// The day on which the stretch that holds `moment` began, if one holds it.
    pub fn first_day(self, moment: DateTime) -> Option<Date> {
        let passes_midnight = self.end <= self.start;
        let is_before_end = moment.time() < self.end;
        if moment.time() >= self.start {
            (passes_midnight || is_before_end).then(|| moment.date())
        } else if passes_midnight && is_before_end {
            moment.date().yesterday().ok()
        } else {
            None
        }
    }
}

/// `18:00`, `6:00` or `18:00:30`. `24:00` is midnight.
pub fn time_of_day(text: &str) -> Option<Time> {
    let parts = text.trim().split(':').map(|part| part.parse::<i8>().ok());
    match parts.collect::<Option<Vec<_>>>()?[..] {
        [24, 0] | [24, 0, 0] => Some(Time::MIN),
        [hour, minute] => Time::new(hour, minute, 0, 0).ok(),
        [hour, minute, second] => Time::new(hour, minute, second, 0).ok(),
        _ => None,
    }
}
