//! What holds for any file, however its parts are mixed.

use proptest::prelude::*;

use crate::hidden::{FileKind, hide};
use crate::util::text;

const NOISE: &str = "(a|Bo |é|会|🔒|private|Secret|私密|name: |[-#*_>|:()\\[\\]<.=\"] ?|---|===|%%|\
    <!--|-->|</?private>|  |\t|\n|\n|\n\n|\r\n|\r){0,40}";
const PLAIN: &str = "((Keeps bees\\.|Private school is dear\\.|- Likes tea|## Secretary|会议|\
    \\| a \\| b \\||> Said so\\.|```\nx\n```)\n{1,2}){0,8}";
/// Each ends so that what follows is not part of it.
const HIDDEN: [&str; 7] = [
    "## Private\nHUSH\n# Next\n",
    "**Vertraulich:** HUSH\n# Next\n",
    "- HUSH, 40 #private\n  - HUSH\n# Next\n",
    "| Private | HUSH |\n# Next\n",
    "<!-- HUSH\n\nHUSH -->\n# Next\n",
    "%% HUSH\n\nHUSH %%\n# Next\n",
    "<private>HUSH\n\nHUSH</private>\n# Next\n",
];

fn kept(text: &str) -> String {
    hide(text, FileKind::Note, &[]).text.unwrap_or_default()
}

proptest! {
    #![proptest_config(crate::seeded())]
    #[test]
    fn nothing_around_hidden_text_exposes_it(
        before in NOISE,
        hidden in prop::sample::select(&HIDDEN[..]),
        after in NOISE,
    ) {
        // Two more marks could pair with those of the comment, as they would in Obsidian.
        prop_assume!(!(hidden.contains("%%") && before.contains("%%") && after.contains("%%")));
        let text = format!("{before}\n\n{hidden}{after}");
        prop_assert!(!kept(&text).contains("HUSH"), "{:?}", text);
    }

    #[test]
    fn plain_text_around_hidden_text_stays(
        before in PLAIN,
        hidden in prop::sample::select(&HIDDEN[..]),
        after in PLAIN,
    ) {
        let text = format!("{before}\n{hidden}{after}");
        prop_assert_eq!(kept(&text), format!("{before}\n# Next\n{after}"));
    }

    #[test]
    fn every_line_is_kept_or_named(text in NOISE) {
        let shown = hide(&text, FileKind::Note, &[]);
        let kept = shown.text.unwrap_or_default();
        prop_assert_eq!(kept == text, shown.hidden.is_empty());
        let mut rest = kept.as_str();
        for line in text::lines(&text) {
            let mut named = shown.hidden.iter().map(|one| one.first_line..=one.last_line);
            if !named.any(|lines| lines.contains(&line.number)) {
                let found = rest.split_once(line.text);
                prop_assert!(found.is_some(), "line {}", line.number);
                rest = found.unwrap().1;
            }
        }
    }
}
