use proptest::prelude::*;

use super::*;

fn file(entries: &str) -> String {
    format!("---\n{entries}\nvibe: loud\n---\nBody\n")
}

fn values(text: &str) -> Vec<String> {
    Frontmatter::parse(text)
        .list("m")
        .texts()
        .map(str::to_owned)
        .collect()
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
        "m:\n  - name: a: b\n    id: +1202\n    pets:\n      - id: 9\n  \
         - name: Nobody\n    age: 3\n  - { id: \"@b:c\", x: \"}\" }",
        "bad: {{x}} : @\nm: +1202\nm: '@b:c'",
        "other:\n  m: 9\nm:\n  +1202\n  @b:c",
    ] {
        assert_eq!(values(&file(entries)), ["+1202", "@b:c"], "{entries}");
        assert_eq!(
            values(&format!(
                "\n \n{}",
                file(entries).replace("---", " --- ").replace('\n', "\r\n")
            )),
            ["+1202", "@b:c"]
        );
    }
}

#[test]
fn another_keys_values_never_join_the_list() {
    for (rest, warnings) in [
        ("👪 family:\n  - 2", 0),
        (" family:\n  - 2", 1),
        ("note: |\n  ---\n  m: 2", 0),
    ] {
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
fn a_colon_in_a_comment_or_in_quotes_makes_no_key() {
    assert_eq!(
        values(&file("m:\n- 1 # wife: Ann\n- \"a\\\": b\"\n- 'a'': b'")),
        ["1", "a\": b", "a': b"]
    );
}

#[test]
fn finds_the_fences_that_were_meant() {
    for text in [
        "----\nm: 1\n---\n",
        "<!-- a\nb -->\n---\nm: 1\n---\n",
        "---\nrules: |\n  ---\n  ...\nm: 1\n ---\n",
    ] {
        assert_eq!(values(text), ["1"], "{text}");
    }
    assert!(
        Frontmatter::parse("---\nm:\n- 1\n\n# Ann\nBuy\n- milk\n\n---\n")
            .unclosed()
            .is_some()
    );
}

#[test]
fn rules_in_the_body_are_not_fences() {
    assert!(values("# Title\n---\nm: 1\n---\n").is_empty());
    assert_eq!(
        Frontmatter::parse("---\nJust prose.\n---\n").body_start(),
        0
    );
}

#[test]
fn reads_single_values_as_text() {
    let text = file("a: One, two # note\nb: >\n  folded\n  text\nc: 900000000000000019\nd:");
    let read = ["a", "b", "c", "d"].map(|key| Frontmatter::parse(&text).text(key));
    assert_eq!(
        read.each_ref().map(Option::as_deref),
        [
            Some("One, two"),
            Some("folded text"),
            Some("900000000000000019"),
            None
        ]
    );
}

#[test]
fn a_value_that_needs_the_yaml_parser_is_read_up_to_its_limit() {
    for (start, end) in [("\"\\t", "\""), ("{ id: ", " }")] {
        let read = |bytes: usize| {
            let value = [start, &"a".repeat(bytes - start.len() - end.len()), end].concat();
            let list = Frontmatter::parse(&file(&format!("m:\n- 1\nm: [{value}]"))).list("m");
            (
                list.items.len(),
                list.warnings
                    .iter()
                    .filter(|warning| warning.cause.contains("limit of 4 KiB"))
                    .count(),
            )
        };
        assert_eq!([read(4096), read(4097)], [(2, 0), (1, 1)], "{start}");
    }
}

#[test]
fn adds_in_the_lists_own_style() {
    for (before, after) in [
        ("m:\n- 1 # one\n# end", "m:\n- 1 # one\n- 7\n# end"),
        ("m:\n    - '1'", "m:\n    - '1'\n    - '7'"),
        (
            "m:\n  - id: \"1\"\n    role: admin",
            "m:\n  - id: \"1\"\n    role: admin\n  - id: \"7\"",
        ),
        ("m: [] # none", "m: [\"7\"] # none"),
        ("m: [1, 2]", "m: [1, 2, 7]"),
        ("m: [\n  1 # one\n]", "m: [\n  1, # one\n  7\n]"),
        ("m: [\n  1,\n]", "m: [\n  1,\n  7,\n]"),
        ("m: 1 # one", "m: [1, 7] # one"),
        ("m: # none", "m: # none\n  - \"7\""),
        ("m: ~", "m:\n  - \"7\""),
    ] {
        for eol in ["\n", "\r\n"] {
            assert_eq!(
                edit::add(&file(before).replace('\n', eol), "m", "7"),
                Ok(file(after).replace('\n', eol))
            );
        }
    }
    assert_eq!(
        edit::add("---\na: 1\n---\n", "m", "7").unwrap(),
        "---\na: 1\nm:\n  - \"7\"\n---\n"
    );
    assert_eq!(
        edit::add("Body", "m", "7").unwrap(),
        "---\nm:\n  - \"7\"\n---\nBody"
    );
}

#[test]
fn quotes_what_other_readers_would_change() {
    for id in [
        "+12025550101",
        "900000000000000019",
        "007",
        "true",
        "1e5",
        "a: b",
    ] {
        assert_eq!(
            edit::add(&file("m: [1]"), "m", id),
            Ok(file(&format!("m: [1, \"{id}\"]")))
        );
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
        assert_eq!(
            edit::remove(&file(before), "m", |item| item.text == "7"),
            Ok(file(after))
        );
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

#[test]
fn what_stands_under_a_key_inside_the_list_is_not_in_it() {
    for (entries, line) in [
        ("m:\n  sms:1\n  spouse:\n    - telegram:7", 4),
        ("m:\n  spouse:\n  - telegram:7\n  sms: 1", 3),
        ("m:\n  spouse: Bob\n    telegram: 7\n  sms: 1", 3),
        ("m:\n  sms: 1\n  spouse: telegram:7", 4),
        ("m:\n  sms: 1\n  Spouse\n  - telegram:7", 4),
        ("m:\n  - spouse:\n      - telegram:7\n  - sms:1", 3),
        ("m:\n  - spouse:\n      id: telegram:7\n  - sms:1", 3),
        ("m:\n  - spouse\n    - telegram:7\n  - sms:1", 3),
        ("m:\n  - spouse: 'telegram:7'\n  - sms:1", 3),
        ("m:\n  - sms:1\n  - spouse:\n  - telegram:7", 4),
        ("m: [sms:1, spouse: [slack:U7,\n  telegram:7]]", 2),
        ("m: sms:1, spouse: slack:U7, telegram:7", 2),
    ] {
        let list = Frontmatter::parse(&file(entries)).list("m");
        assert_eq!(
            (list.texts().collect::<Vec<_>>(), list.warnings[0].line),
            (vec!["sms:1"], line),
            "{entries}"
        );
    }
    for entries in [
        "m:\n  slack:\n  sms: 1",
        "m:\n- slack:\n- sms: 1",
        "m:\n- name:\n  id: sms:1",
        "m:\n-\n  id: sms:1",
    ] {
        let list = Frontmatter::parse(&file(entries)).list("m");
        assert_eq!(
            (
                list.texts().collect(),
                list.warnings.len(),
                list.nameless.len()
            ),
            (vec!["sms:1"], 0, 0),
            "{entries}"
        );
    }
    assert_eq!(
        Frontmatter::parse(&file("m:\n  Today:\n    - Ring\n    - Sign")).sentences("m"),
        ["Ring", "Sign"]
    );
}

#[test]
fn frontmatter_that_slipped_is_reported_and_not_buried() {
    for (text, line) in [
        ("# Kitchen\n---\nm: [1]\n---\n", 2),
        ("# Kitchen\n\n---\n\nm: [1]\n---\n", 3),
        ("Kitchen\n\n---\nid: x:1\n---\n", 3),
        ("m: [1]\n---\n", 1),
    ] {
        assert_eq!(
            edit::add(text, "m", "7").map_err(|why| why.line),
            Err(line),
            "{text}"
        );
    }
    for text in [
        "# Ann\nProse\n\n---\n\nm: 1\n\n---\n",
        "# Ann\n---\nNote: a\n---\n",
        "```\n---\nm: 1\n---\n```\n",
    ] {
        assert_eq!(
            edit::add(text, "m", "7"),
            Ok(format!("---\nm:\n  - \"7\"\n---\n{text}"))
        );
    }
}

/// An id, and one way to write it. This does not use the product's own quoting.
fn written_id() -> impl Strategy<Value = (String, String)> {
    let plain =
        "[1-9][0-9]{0,18}|\\+[0-9]{7,12}|U[A-Z0-9]{3}|slack:U[0-9]".prop_map(|id| (id.clone(), id));
    let single =
        "[ -~é会]{1,12}".prop_map(|id| (id.clone(), format!("'{}'", id.replace('\'', "''"))));
    let double = "[ -~é会]{1,12}".prop_map(|id| {
        (
            id.clone(),
            format!("\"{}\"", id.replace('\\', "\\\\").replace('"', "\\\"")),
        )
    });
    prop_oneof![plain, single, double]
}

/// `ids` as the value of a key, in one of nine styles.
fn styled(ids: &[&str], style: usize, pad: &str, comment: &str) -> String {
    let each = |line: &dyn Fn(&str) -> String| ids.iter().map(|id| line(id)).collect::<String>();
    match style {
        0 => each(&|id| format!("\n{pad}- {id}{comment}")),
        1 => each(&|id| format!("\n\n# next\n{pad}-   {id}")),
        2 => each(&|id| format!("\n{pad}- id: {id}{comment}\n{pad}  role: admin")),
        3 => each(&|id| format!("\n{pad}- name: Ann\n{pad}  id: {id}")),
        4 => format!(" [{}]{comment}", ids.join(", ")),
        5 => format!(" [ {} ]", ids.join(" ,")),
        6 => format!(" [{}\n ]", each(&|id| format!("\n {pad}{id},{comment}"))),
        7 => format!(" [\n {pad}{}{comment}\n ]", ids.join(&format!(",\n {pad}"))),
        _ => format!(" {}{comment}", ids.join(", ")),
    }
}

/// Pieces of frontmatter, and any other character, in any order.
pub const ANY_TEXT: &str = "\
    (---\n|\n|\r|\n  |\n  - |\n- |m:|id: |members:|identities:|<Name>|<user_id>|\
    telegram:|[ \t\\[\\]{},:\"'#|>\\\\“”]|[a-c1-3]|(?s:.)){0,30}";

proptest! {
    #![proptest_config(crate::seeded())]
    #[test]
    fn an_edit_succeeds_and_reads_back_as_the_old_list_and_the_new_entry(
        old in prop::collection::vec(written_id(), 0..5),
        style in 0..9usize,
        pad in "|  |    |\t",
        comment in "| # a, b: c",
        eol in "\n|\r\n",
        value in "[ -~é会]{1,12}|[0-9]{1,19}",
    ) {
        let (mut expected, written): (Vec<_>, Vec<_>) =
            old.iter().map(|(id, written)| (id.clone(), &**written)).unzip();
        let list = styled(&written, style, &pad, &comment);
        let before = file(&format!("id: x:1\nm:{list}")).replace('\n', &eol);
        prop_assert_eq!(&values(&before), &expected);
        let after = edit::add(&before, "m", &value).unwrap();
        expected.push(value);
        prop_assert_eq!(&values(&after), &expected);
        let mut rest = after.chars();
        let only_inserts = before.chars().all(|old| rest.any(|new| new == old));
        prop_assert!(only_inserts, "it only inserts: {after}");

        // A YAML parser is the second witness, wherever the list was YAML: tabs and bare commas are
        // not.
        #[derive(serde::Deserialize)]
        struct Parsed<T> { m: Vec<T> }
        #[derive(serde::Deserialize)]
        struct Member { id: String }
        let source = &after[3..after.rfind("---").unwrap()];
        if pad != "\t" {
            let parsed = match style {
                2 | 3 if !old.is_empty() => {
                    let members = serde_yaml::from_str::<Parsed<Member>>(source).unwrap().m;
                    members.into_iter().map(|member| member.id).collect()
                }
                _ => serde_yaml::from_str::<Parsed<String>>(source).unwrap().m,
            };
            prop_assert_eq!(parsed, expected);
        }
    }

    #[test]
    fn no_text_makes_the_reader_or_the_editor_panic(text in ANY_TEXT, value in "(?s).{0,6}") {
        for text in [file(&format!("m:{text}")), text] {
            let front = Frontmatter::parse(&text);
            let _ = (front.text("m"), front.sentences("m"), front.invalid_yaml());
            let _ = edit::remove(&text, "m", |_| true);
            prop_assert!(front.list("m").items.iter().all(|item| item.ids().count() > 0));
            if let Ok(after) = edit::add(&text, "m", &value) {
                prop_assert!(after.ends_with(&text[front.body_start()..]));
            }
        }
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
        assert_eq!(
            Frontmatter::parse(&text).sentences("next"),
            ["Ring, twice", "Sign it"],
            "{value}"
        );
    }
}
