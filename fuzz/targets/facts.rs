//! A fact that is added to any profile reads back, and the others stay.
#![no_main]

use clawbrief::profiles::facts::{Fact, shared};
use clawbrief::profiles::introduced;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (said, profile) = input.split_once('\n').unwrap_or((input, ""));
    let before = shared::facts(profile);
    assert!(shared::shown_facts(profile).len() <= before.len());
    assert_eq!(shared::without(profile, |_| false), profile);
    shared::with_newest(profile);
    introduced::as_first_made(profile);

    let fact = Fact::new(said, jiff::civil::date(2027, 1, 4), false);
    if let Some(added) = shared::add(profile, &fact) {
        let after = shared::facts(&added.text);
        assert!(after.contains(&fact));
        assert!(before.iter().all(|old| after.contains(old)));
    }
});
