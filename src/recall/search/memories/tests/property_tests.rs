//! What holds for any notes and any message.

use proptest::collection::vec;
use proptest::prelude::*;

use super::*;

/// Words that are near each other, so that a topic has several terms.
const KAYAKS: &str = "((kayak|kayaker|kayakist|kayakmen|kaya|shed|sheddy|kayka|boat)(\n\n| )){1,5}";

const PROSE: &str = "(kayak |shed |%%|Ann: |会议|ﾊﾟ|é|🌱|[.?。*_`|>#\\[\\]<&\\\\] ?|- |\
    \n|\n\n|\r|\t|\u{1b}|\u{2028}|[a-z]{1,30} ){0,150}";

fn found(index: &Vault, message: &str, reader: Reader) -> Vec<Memory> {
    index.search(message, reader, LIMITS)
}

fn for_all(text: &str) -> String {
    format!("---\naudience: all\n---\n{text}")
}

proptest! {
    #![proptest_config(crate::seeded())]
    #[test]
    fn every_memory_is_one_bounded_line(
        a in PROSE,
        b in PROSE,
        message in PROSE,
        results in 0..6usize,
        snippet_chars in 0..260usize,
    ) {
        let limits = Limits { results, snippet_chars };
        let breaks_line = |c: char| c.is_control() || c == '\u{2028}';
        let index = index(&[("a.md", &a), ("b\nc.md", &b)]);
        for message in [&message, "Where is my kayak?", "会议"] {
            let found = index.search(message, Reader::Operator, limits);
            prop_assert!(found.len() <= results);
            for memory in found {
                prop_assert!(text::len(&memory.passage) <= snippet_chars);
                prop_assert!(!memory.line().contains(breaks_line), "{:?}", memory);
            }
        }
    }

    #[test]
    fn an_edited_index_answers_as_a_fresh_one(
        edits in vec((0..4usize, any::<bool>(), prop::option::of(PROSE)), 1..12),
    ) {
        let mut edited = Vault::default();
        let mut files = std::collections::BTreeMap::new();
        for (at, shared, text) in edits {
            let path = ["a.md", "b.md", "c.md", "d.md"][at];
            edited.index.remove([path]);
            files.remove(path);
            if let Some(text) = text.map(|text| if shared { for_all(&text) } else { text }) {
                edited.add(path, &text);
                files.insert(path, text);
            }
        }
        let files: Vec<_> = files.iter().map(|(path, text)| (*path, text.as_str())).collect();
        let fresh = index(&files);
        for reader in [Reader::Operator, Reader::Room(&[])] {
            let message = "my kayak shed?";
            prop_assert_eq!(found(&edited, message, reader), found(&fresh, message, reader));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, ..crate::seeded() })]
    #[test]
    fn hidden_notes_move_no_score_and_break_no_tie(
        hidden in vec((KAYAKS, any::<bool>(), any::<bool>()), 1..30),
        shown in vec(KAYAKS, 1..4),
    ) {
        let mut alone = Vault::default();
        let mut among = Vault::default();
        let mut deleted = Vec::new();
        for (n, (text, is_shared, is_deleted)) in hidden.into_iter().enumerate() {
            let name = format!("hidden-{n}/2024-03-12.md");
            let audience = if is_shared { "---\naudience: telegram:2\n---\n" } else { "" };
            among.add(&name, &format!("{audience}{text}"));
            deleted.extend(is_deleted.then_some(name));
        }
        among.index.remove(deleted.iter().map(String::as_str));
        // More equals than the shortlist holds.
        for (n, text) in shown.iter().cycle().take(40).enumerate() {
            let path = format!("{n}/2024-03-1{}.md", n % 2 * 2);
            alone.add(&path, &for_all(text));
            among.add(&path, &for_all(text));
        }
        let room = Reader::Room(&[]);
        for message in [
            "my kayak shed?",
            "where is our kayaak",
            "What did I do yesterday?",
            "my boat yesterday?",
        ] {
            prop_assert_eq!(found(&alone, message, room), found(&among, message, room));
        }
    }
}
