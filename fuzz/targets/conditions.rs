//! Conditions hold together only if each does, which is what `intents test` shows. The input is the
//! conditions, and an event's data on the lines after them.
#![no_main]

use clawbrief::intents::conditions::{all_hold, exact, first_unusable, results};
use serde_json::{Value, json};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (first, rest) = input.split_once('\n').unwrap_or((input, ""));
    // Text that is no JSON stands for one key and its value.
    let fields = |text: &str| match serde_json::from_str(text) {
        Ok(fields @ Value::Object(_)) => fields,
        _ => {
            let (key, value) = text.split_once(' ').unwrap_or(("k", text));
            json!({ key: value })
        }
    };
    let (conditions, data) = (fields(first), fields(rest));
    let each_holds = results(&conditions, &data).iter().all(|one| one.holds);
    assert_eq!(all_hold(&conditions, &data), each_holds);
    assert!(!each_holds || first_unusable(&conditions).is_none());
    exact(&conditions).for_each(drop);
});
