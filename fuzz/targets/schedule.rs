//! No schedule panics, and its next deadline lies ahead. Each line of the input is one field.
#![no_main]

use clawbrief::intents::schedule::{Schedule, WrittenSchedule};
use clawbrief::util::time::Clock;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let mut lines = input.lines();
    let [if_not_by, between, days, repeat, cooldown, time_zone] =
        std::array::from_fn(|_| match lines.next().unwrap_or_default() {
            "" => Value::Null,
            line => serde_json::from_str(line).unwrap_or_else(|_| line.into()),
        });
    let written = WrittenSchedule {
        repeat: &repeat,
        cooldown: &cooldown,
        between: &between,
        days: &days,
        if_not_by: &if_not_by,
        time_zone: &time_zone,
    };
    let now = Timestamp::constant(1_800_000_000, 0);
    let Ok(schedule) = Schedule::parse(&written, &Clock::at(now)) else {
        return;
    };
    let zone = schedule.zone.clone().unwrap_or(TimeZone::UTC);
    for moment in [Timestamp::MIN, now, Timestamp::MAX] {
        schedule.admits(moment, &zone);
        if let Some(deadline) = schedule.deadline_after(moment, &zone) {
            assert!(deadline > moment);
            schedule.start_of_day(deadline, &zone);
        }
    }
});
