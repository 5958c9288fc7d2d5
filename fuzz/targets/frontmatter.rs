//! An edit reads back as exactly the old list and the new entry, and only ever inserts.
#![no_main]

use clawbrief::frontmatter::{Frontmatter, edit};

fn values(text: &str, key: &str) -> Vec<String> {
    Frontmatter::parse(text)
        .list(key)
        .texts()
        .map(str::to_owned)
        .collect()
}

fn body(text: &str) -> &str {
    &text[Frontmatter::parse(text).body_start()..]
}

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (value, before) = input.split_once('\n').unwrap_or(("7", input));
    let _ = Frontmatter::parse(before).text("m");
    if let Ok(after) = edit::add(before, "m", value) {
        assert_eq!(
            values(&after, "m"),
            [values(before, "m"), vec![value.to_owned()]].concat()
        );
        assert_eq!(
            (values(&after, "id"), body(&after)),
            (values(before, "id"), body(before))
        );
    }
    if let Ok(after) = edit::remove(before, "m", |item| item.text == value) {
        assert_eq!(
            values(&after, "m"),
            values(before, "m")
                .into_iter()
                .filter(|text| text != value)
                .collect::<Vec<_>>()
        );
        assert_eq!(
            (values(&after, "id"), body(&after)),
            (values(before, "id"), body(before))
        );
    }
});
