//! Hiding only ever removes, and names the lines. No text before a private section exposes it.
#![no_main]

use clawbrief::hidden::{FileKind, hide};
use clawbrief::identity::Identity;

const CANARY: &str = "\u{E000}";

libfuzzer_sys::fuzz_target!(|input: &str| {
    let ids = ["1", "1234567"].map(|id| Identity::person("telegram", id).unwrap());
    let profile = FileKind::Profile {
        shown_id: Some(&ids[0]),
        ids: &ids,
    };
    let text = format!("{}\n\n## Private\n{CANARY}\n", input.replace(CANARY, ""));
    for file in [FileKind::Note, profile] {
        let shown = hide(input, file, &[]);
        let kept = shown.text.unwrap_or_default();
        let mut source = input.chars();
        assert!(kept.chars().all(|c| source.any(|other| other == c)));
        assert_eq!(kept == input, shown.hidden.is_empty());
        assert!(
            shown
                .hidden
                .iter()
                .all(|stretch| (1..=stretch.last_line).contains(&stretch.first_line))
        );
        let kept = hide(&text, file, &[]).text.unwrap_or_default();
        assert!(!kept.contains(CANARY));
    }
});
