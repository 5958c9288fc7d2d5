use proptest::prelude::*;

use super::*;

fn file(entries: &str) -> String {
    format!("---\n{entries}\nvibe: loud\n---\nBody\n")
}

fn values(text: &str) -> Vec<String> {
    Frontmatter::parse(text).list("m").texts().map(str::to_owned).collect()
}

#[test]
fn reads_a_list_however_it_is_written() {
    for entries in [
        "m:\n  - +1202\n  - '@b:c'",
        "m:\n- \"+1202\" # one\n\n# two\n- @b:c",
        "M :\n\t- +1202\n\t-@b:c",
        "m: [+1202, \"@b:c\"] # both",
        "m: [\n  +1202, # one\n\"\\u0040b:c\",\n]",
        "m: +1202, @b:c",
        "m:\n  - “+1202”\n  * ‘@b:c’",
        "m:\n  - name: a: b\n    id: +1202\n    pets:\n      - id: 9\n  - name: Nobody\n    age: 3\n  - { id: \"@b:c\", x: \"}\" }",
        "bad: {{x}} : @\nm: +1202\nm: '@b:c'",
        "other:\n  m: 9\nm:\n  +1202\n  @b:c",
    ] {
        assert_eq!(values(&file(entries)), ["+1202", "@b:c"], "{entries}");
        assert_eq!(
            values(&format!("\n \n{}", file(entries).replace("---", " --- ").replace('\n', "\r\n"))),
            ["+1202", "@b:c"]
        );
    }
}

#[test]
fn another_keys_values_never_join_the_list() {
    for (rest, warnings) in [("👪 family:\n  - 2", 0), (" family:\n  - 2", 1), ("note: |\n  ---\n  m: 2", 0)] {
        for start in ["m: 1", "m:\n  - 1,"] {
            let list = Frontmatter::parse(&file(&format!("{start}\n{rest}"))).list("m");
            assert_eq!(
                (list.texts().collect::<Vec<_>>(), list.warnings.len()),
                (vec!["1"], warnings),
                "{start} {rest}"
            );
        }
    }
    assert_eq!(values(&file("m: 1\n# others:\n  - 2")), ["1"]);
}

#[test]
fn finds_the_fences_that_were_meant() {
    for text in ["----\nm: 1\n---\n", "<!-- a\nb -->\n---\nm: 1\n---\n", "---\nrules: |\n  ---\n  ...\nm: 1\n ---\n"] {
        assert_eq!(values(text), ["1"], "{text}");
    }
    assert!(Frontmatter::parse("---\nm:\n- 1\n\n# Ann\nBuy\n- milk\n\n---\n").unclosed().is_some());
}

#[test]
fn rules_in_the_body_are_not_fences() {
    assert!(values("# Title\n---\nm: 1\n---\n").is_empty());
    assert_eq!(Frontmatter::parse("---\nJust prose.\n---\n").body_start(), 0);
}

#[test]
fn reads_single_values_as_text() {
    let text = file("a: One, two # note\nb: >\n  folded\n  text\nc: 900000000000000019\nd:");
    let read = ["a", "b", "c", "d"].map(|key| Frontmatter::parse(&text).text(key));
    assert_eq!(
        read.each_ref().map(Option::as_deref),
        [Some("One, two"), Some("folded text"), Some("900000000000000019"), None]
    );
}

#[test]
fn a_value_that_needs_the_yaml_parser_is_read_up_to_its_limit() {
    for (start, end) in [("\"\\t", "\""), ("{ id: ", " }")] {
        let read = |bytes: usize| {
            let value = [start, &"a".repeat(bytes - start.len() - end.len()), end].concat();
            let list = Frontmatter::parse(&file(&format!("m:\n- 1\nm: [{value}]"))).list("m");
            (list.items.len(), list.warnings.iter().filter(|warning| warning.cause.contains("limit of 4 KiB")).count())
        };
        assert_eq!([read(4096), read(4097)], [(2, 0), (1, 1)], "{start}");
    }
}

#[test]
fn adds_in_the_lists_own_style() {
    for (before, after) in [
        ("m:\n- 1 # one\n# end", "m:\n- 1 # one\n- 7\n# end"),
        ("m:\n    - '1'", "m:\n    - '1'\n    - '7'"),
        ("m:\n  - id: \"1\"\n    role: admin", "m:\n  - id: \"1\"\n    role: admin\n  - id: \"7\""),
        ("m: [] # none", "m: [\"7\"] # none"),
        ("m: [1, 2]", "m: [1, 2, 7]"),
        ("m: [\n  1 # one\n]", "m: [\n  1, # one\n  7\n]"),
        ("m: [\n  1,\n]", "m: [\n  1,\n  7,\n]"),
        ("m: 1 # one", "m: [1, 7] # one"),
        ("m: # none", "m: # none\n  - \"7\""),
        ("m: ~", "m:\n  - \"7\""),
    ] {
        for eol in ["\n", "\r\n"] {
            assert_eq!(edit::add(&file(before).replace('\n', eol), "m", "7"), Ok(file(after).replace('\n', eol)));
        }
    }
    assert_eq!(edit::add("---\na: 1\n---\n", "m", "7").unwrap(), "---\na: 1\nm:\n  - \"7\"\n---\n");
    assert_eq!(edit::add("Body", "m", "7").unwrap(), "---\nm:\n  - \"7\"\n---\nBody");
}

#[test]
fn quotes_what_other_readers_would_change() {
    for id in ["+12025550101", "900000000000000019", "007", "true", "1e5", "a: b"] {
        assert_eq!(edit::add(&file("m: [1]"), "m", id), Ok(file(&format!("m: [1, \"{id}\"]"))));
    }
}

#[test]
fn removes_only_what_is_picked() {
    for (before, after) in [
        ("m:\n  - 7 # gone\n  # stays\n  - 1", "m:\n  # stays\n  - 1"),
        ("m:\n  - id: 7\n    role: x\n  - id: 1", "m:\n  - id: 1"),
        ("m: [7, 1, \"7\"]", "m: [1]"),
        ("m: [7]", "m: []"),
    ] {
        assert_eq!(edit::remove(&file(before), "m", |item| item.text == "7"), Ok(file(after)));
    }
}

#[test]
fn leaves_alone_what_it_cannot_edit_safely() {
    for entries in [
        "m: [1, 2",
        "m:\n  - \"1",
        "m: *all",
        "m:\n  count: 3",
        "m: 1\nm: 2",
        "a: 1\n m: [1]",
        "m:\n- \"1\", \"2\"",
        "m: |\n  1",
    ] {
        assert!(edit::add(&file(entries), "m", "7").is_err(), "{entries}");
    }
    assert_eq!(edit::add("---\nm: [1]\n", "m", "7").unwrap_err().line, 1);
}

proptest! {
    #![proptest_config(crate::seeded())]
    #[test]
    fn an_edit_reads_back_as_the_old_list_and_the_new_entry(
        entries in "m:( |\n|\n  - |\n- |\t|\\[|\\]|,|\"|'|#|id: |\\{|\\}|\\\\|“|é|[a-c1-3]{1,3}){0,12}",
        value in "[ -~é会]{1,12}",
    ) {
        let before = file(&entries);
        if let Ok(after) = edit::add(&before, "m", &value) {
            prop_assert_eq!(values(&after), [values(&before), vec![value]].concat());
            prop_assert!(after.ends_with("vibe: loud\n---\nBody\n"));
        }
    }

    #[test]
    fn a_yaml_parser_agrees_with_every_edit_of_a_clean_list(
        start in prop::sample::select(vec!["m: []", "m:", "m:\n- a1", "m: ['a1']", "m: a1"]),
        added in prop::collection::vec("[ -~é会]{1,12}", 1..4),
    ) {
        let text = added.iter().fold(file(start), |text, value| edit::add(&text, "m", value).unwrap());
        let source = &text[4..text.rfind("vibe: loud").unwrap()];
        let parsed: std::collections::HashMap<String, Vec<String>> = serde_yaml::from_str(source).unwrap();
        prop_assert!(parsed["m"].ends_with(&added));
    }
}

#[test]
fn reads_sentences_however_they_are_listed() {
    for value in [
        "\n  - Ring, twice\n  - >-\n    Sign\n    it",
        "\n\u{A0} -\u{A0}Ring, twice\n  - Sign it",
        " ['Ring, twice', Sign it]",
    ] {
        let text = format!("---\nnext:{value}\n---\n");
        assert_eq!(Frontmatter::parse(&text).sentences("next"), ["Ring, twice", "Sign it"], "{value}");
    }
}
