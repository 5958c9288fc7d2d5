//! No note panics, with its properties, links and callouts, and its passages lie within its text.
//! Only the operator's version holds a private section.
#![no_main]

use std::sync::LazyLock;

use clawbrief::host::{Config, HostPaths};
use clawbrief::{Note, Others};
use jiff::Timestamp;
use jiff::tz::TimeZone;

const CANARY: &str = "\u{E000}";

static CONFIG: LazyLock<Config> =
    LazyLock::new(|| Config::new(serde_json::json!({}), HostPaths::from_env(|_| None)));

libfuzzer_sys::fuzz_target!(|input: &str| {
    let text = format!("{}\n\n## Private\n{CANARY}\n", input.replace(CANARY, ""));
    for source in [input, &text] {
        let (path, modified) = ("note.md".into(), Timestamp::UNIX_EPOCH);
        let (versions, _) = Note::parse(
            path,
            source,
            modified,
            &TimeZone::UTC,
            &Others::All,
            &CONFIG,
        );
        for note in versions {
            for passage in &note.body.passages {
                note.body.of(passage);
                note.body.targets_of(passage).for_each(drop);
            }
            if source == text && note.visibility.others != Others::Nobody {
                let shown = [note.title, note.keywords, note.body.text];
                assert!(!shown.concat().contains(CANARY));
            }
        }
    }
});
