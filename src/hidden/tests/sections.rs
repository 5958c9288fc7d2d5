//! Where a private section starts and ends.

use crate::hidden::{FileKind, doubt, hide};

/// `None` if nothing is hidden.
fn without_private(text: &str) -> Option<String> {
    hide(text, FileKind::Note, &[])
        .text
        .filter(|kept| kept != text)
}

#[test]
fn a_conflict_does_not_end_it() {
    for start in ["## Private", "**Private**", "Private\n---"] {
        for (ours, theirs) in [
            ("hush", "hush"),
            ("\n## Bees\n", "hush"),
            ("hush", "## Bees"),
            ("\nA\n===\n", ""),
        ] {
            let conflict = format!("<<<<<<< HEAD\n{ours}\n=======\n{theirs}\n>>>>>>> main\nhush");
            assert_eq!(
                without_private(&format!("{start}\n\n{conflict}\n## End\n")).unwrap(),
                "## End\n",
                "{start} {conflict}"
            );
        }
    }
    let text = "<<<<<<< HEAD\n## Private\nhush\n=======\n## Bees\n>>>>>>> main\nhush\n## End\n";
    assert_eq!(without_private(text).unwrap(), "<<<<<<< HEAD\n## End\n");
    assert_eq!(doubt(text).unwrap().line, 5);
}

#[test]
fn an_underlined_title_ends_only_an_underlined_section() {
    let rest = "\nRent 500\n====\nhush\n\nBees\n====\nhoney\n";
    assert_eq!(
        without_private(&format!("Private\n===\n{rest}")).unwrap(),
        "Bees\n====\nhoney\n"
    );
    for start in ["# Private\n", "## Private\n", "Private:\n"] {
        let text = format!("{start}{rest}");
        assert_eq!(without_private(&text).unwrap(), "", "{start}");
        assert_eq!(doubt(&text).unwrap().line, 7, "{start}");
    }
}

#[test]
fn hides_under_any_spelling_of_the_heading() {
    for heading in [
        "## Private",
        "## PRIVATE notes ##",
        "##Private",
        "  ## **Private:** money",
        "## 🔒 private",
        "\t## 2. Private",
        "> ## Private",
        "<h2>Private</h2>",
        "## :lock: Private",
        "## <b>Private</b>",
        "## a) Private",
        "\u{200E}## Private",
        "\u{2066}🔒 ## \u{200F}Private",
        "+ ## Private",
        "1. ## Private",
        "## Private -> mine",
        "Private notes\nfor me\n---",
        "Private\n-------",
    ] {
        for eol in ["\n", "\r\n", "\r"] {
            let text = format!("# Ann\n\n{heading}\nhush\n### Deeper\nhush\n\n## Hobbies\nbees\n")
                .replace('\n', eol);
            assert_eq!(
                without_private(&text),
                Some("# Ann\n\n## Hobbies\nbees\n".replace('\n', eol)),
                "{heading}"
            );
        }
    }
}

#[test]
fn only_a_real_heading_ends_it() {
    for inside in [
        "```\n## hush\n```",
        "hush\n---",
        "#hush",
        "#",
        "## ",
        "> ## hush",
        "<!--\n## hush\n-->",
        "### Private\n### hush",
    ] {
        assert_eq!(
            without_private(&format!("a\n## Private\n{inside}\nhush\n# End\n")).unwrap(),
            "a\n# End\n",
            "{inside}"
        );
    }
}

#[test]
fn broken_markup_before_it_does_not_expose_it() {
    for (before, kept) in [
        ("```\n", "```\n"),
        ("<details>\n", "<details>\n"),
        ("---\nid: x\n", ""),
        ("<!-- note\n", ""),
    ] {
        assert_eq!(
            without_private(&format!("{before}## Private\nhush\n---\nhush\n")).unwrap(),
            kept
        );
    }
}

#[test]
fn a_label_hides_up_to_the_next_heading() {
    for label in [
        "**Private**",
        "Private:",
        "__private:__",
        "<details><summary>Private</summary>",
        "**Private notes:**",
        "**Private thoughts**",
        "**Private:** hush",
        "- **Private money**: hush",
        "**Private** 🔒",
        "🔒 Private",
        "PRIVATE",
        "Private: hush",
        "Private notes:",
        "Private (do not share)",
        "[private]",
        "> [!private]",
        "> [!PRIVATE]- Money",
        "> [!note] Private",
    ] {
        assert_eq!(
            without_private(&format!("a\n\n{label}\nhush\n\n#### End\n")).unwrap(),
            "a\n\n#### End\n",
            "{label}"
        );
    }
}

#[test]
fn a_fence_left_open_does_not_make_it_code() {
    assert_eq!(
        without_private("```\na\n## Private\nhush\n```sh\nb\n```\n").unwrap(),
        "```\na\n"
    );
}

#[test]
fn keeps_what_is_not_such_a_heading() {
    for text in [
        "## Privateers\na\n",
        "## Not private\na\n",
        "Private school fees are due\na\n",
        "**Private** school fees are due: May\na\n",
        "Private, but warm\na\n",
        "She keeps that\nprivate.\na\n",
        "Private lessons:\n- private\n",
        "```\n# private\n```\n",
    ] {
        assert_eq!(without_private(text), None, "{text}");
    }
}

#[test]
fn a_key_or_a_comment_in_the_frontmatter_starts_no_section() {
    for front in [
        "id: x\n\nprivate: no",
        "private:\n  - a",
        "# private\nprivate: no",
        "id: x\n\nsecret_notes:\n- a",
    ] {
        assert_eq!(
            without_private(&format!("---\n{front}\n---\na\n")).unwrap(),
            "a\n",
            "{front}"
        );
    }
}
