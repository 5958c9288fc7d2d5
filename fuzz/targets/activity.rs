//! No line panics, and the time in one that parses can be shown and written.
#![no_main]

use clawbrief::intents::activity::ActivityEntry;
use clawbrief::util::time::{Clock, iso};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let clock = Clock::at(Default::default());
    let times = [
        ActivityEntry::parse(text, &clock).map(|(at, _)| at),
        clock.parse(text),
    ];
    for at in times.into_iter().flatten() {
        assert!(!clock.show(at).is_empty());
        let again = clock.parse(&iso(at)).expect("what we write, we read");
        assert!(again.duration_since(at).as_millis().abs() <= 1);
    }
});
