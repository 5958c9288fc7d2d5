//! Leaves out `Private` sections. Doubt falls on the side of hiding: whatever a person could have
//! meant as such a heading starts one, and only a heading that can be nothing else ends it.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use crate::frontmatter::{Frontmatter, Warning};
use crate::text::{self, Line};

/// The level of a label such as `**Private**` or `Private:`, which any `#` heading ends.
const LABEL: usize = 7;
/// After these, `Private` is still a label. After `school` or `lessons` it is prose.
const LABEL_WORDS: [&str; 8] = [
    "notes",
    "note",
    "info",
    "information",
    "details",
    "section",
    "stuff",
    "only",
];
const IN_CONFLICT: &str =
    "a heading inside a git conflict does not end a Private section; resolve the conflict";
const UNDERLINED: &str = "an underlined heading does not end this Private section; write it with #";

#[derive(Clone, Copy)]
struct Heading {
    level: usize,
    /// Written with a line under it, not with `#`.
    underlined: bool,
    /// Underlined, but more like a sum or a paragraph than a title.
    accidental: bool,
}

impl Heading {
    /// A section that ends only where both would.
    fn wider(self, other: Self) -> Self {
        Self {
            level: self.level.min(other.level),
            underlined: self.underlined && other.underlined,
            ..self
        }
    }
}

/// The first heading that may have been meant to end a private section, and does not.
pub fn doubt(text: &str) -> Option<Warning> {
    (text.contains('=') || text.contains("<<<<<<<")).then(|| without_private(text)?.1)?
}

/// `text` without its private sections, and its `doubt`. `None` if it has no such section.
pub fn without_private(text: &str) -> Option<(String, Option<Warning>)> {
    memchr::memchr2_iter(b'p', b'P', text.as_bytes())
        .find(|at| text::strip_prefix_any_case(&text[*at..], "private").is_some())?;
    let body = Frontmatter::parse(text).body_start();
    let (headings, code) = outline(text, body);
    let lines: Vec<_> = text::lines(text).collect();
    let mut kept = String::with_capacity(text.len());
    let mut hiding: Option<Heading> = None;
    let mut in_conflict = false;
    let mut doubt = None;
    for (index, line) in lines.iter().enumerate() {
        in_conflict =
            line.text.starts_with("<<<<<<<") || (in_conflict && !line.text.starts_with(">>>>>>>"));
        let real = headings
            .binary_search_by_key(&line.start, |(start, _)| *start)
            .ok()
            .map(|at| headings[at].1);
        if let Some((open, next)) = hiding
            .zip(real)
            .filter(|(open, next)| next.level <= open.level && !next.accidental)
        {
            if in_conflict {
                // The other side, and what follows both, may still be private.
                doubt.get_or_insert_with(|| Warning::new(line.number, IN_CONFLICT));
            } else if open.underlined || !next.underlined {
                hiding = None;
            } else if next.level == 1 {
                // `---` under a line is nearly always meant as a rule, so only `===` is worth a
                // word.
                doubt.get_or_insert_with(|| Warning::new(line.number, UNDERLINED));
            }
        }
        let in_code = code
            .get(code.partition_point(|block| block.end <= line.start))
            .is_some_and(|b| b.contains(&line.start));
        let is_comment = |heading: &Heading| {
            let is_key = line.text.trim_start().starts_with("private: ");
            line.start < body
                && (is_key
                    || lines[..index]
                        .last()
                        .is_some_and(|before| !before.text.is_empty()))
                && (matches!(heading.level, 1 | LABEL) || heading.underlined)
        };
        let starts = private_heading(line, lines.get(index + 1), real)
            .filter(|heading| !in_code && !is_comment(heading));
        hiding = [hiding, starts]
            .into_iter()
            .flatten()
            .reduce(Heading::wider);
        if hiding.is_none() {
            kept.push_str(&text[line.start..line.next]);
        }
    }
    (kept.len() < text.len()).then_some((kept, doubt))
}

/// The top-level headings of the body by where their lines start, and the code fences that are
/// closed.
fn outline(text: &str, body: usize) -> (Vec<(usize, Heading)>, Vec<Range<usize>>) {
    let mut headings = Vec::new();
    let mut code = Vec::new();
    let mut depth = 0;
    let last_marker = text.rfind(">>>>>>>");
    // The parser does not end every block at a lone CR. Each ending keeps its length, and so each
    // heading its place.
    let markdown = text[body..].replace("\r\n", " \n").replace('\r', "\n");
    for (event, span) in Parser::new(&markdown).into_offset_iter() {
        let span = body + span.start..body + span.end;
        let source = text[span.clone()].trim_end();
        match &event {
            Event::Start(Tag::Heading { level, .. })
                if depth == 0 && !source.trim_matches(['#', ' ']).is_empty() =>
            {
                let start = text[..span.start].trim_end_matches(' ').len();
                let lines = text::lines(source).count();
                let is_title = source.contains(char::is_alphabetic)
                    && !source.contains(|c: char| c.is_ascii_digit());
                // Half of a conflict's markers may have been removed.
                let is_marker = source.ends_with("=======")
                    && !source.ends_with("========")
                    && last_marker > Some(span.end);
                let accidental = lines > 2 || (lines == 2 && (!is_title || is_marker));
                headings.push((
                    start,
                    Heading {
                        level: *level as usize,
                        underlined: lines > 1,
                        accidental,
                    },
                ));
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_)))
                if source.ends_with("```") || source.ends_with("~~~") =>
            {
                code.push(span);
            }
            _ => {}
        }
        depth +=
            i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)));
    }
    // A fence that was left open pairs with a later block's, and so makes code of the text between
    // them.
    let is_fence = |line: &Line| {
        ["```", "~~~"]
            .iter()
            .any(|fence| line.text.trim_start().starts_with(fence))
    };
    if text::lines(text).filter(is_fence).count() != 2 * code.len() {
        code.clear();
    }
    (headings, code)
}

/// `real` is the heading that Markdown sees at this line.
fn private_heading(line: &Line, next: Option<&Line>, real: Option<Heading>) -> Option<Heading> {
    // Outside ASCII, that is emoji, bullets and the invisible marks that come with pasted text.
    let is_marker = |c: char| {
        c.is_whitespace()
            || c.is_ascii_digit()
            || ">-+*_.)".contains(c)
            || !(c.is_ascii() || c.is_alphabetic())
    };
    let title = line.text.trim_start_matches(is_marker);
    let is_private = |text| {
        words(text)
            .next()
            .is_some_and(|first| first.eq_ignore_ascii_case("private"))
    };
    let callout = title
        .strip_prefix("[!")
        .and_then(|rest| rest.split_once(']'));
    let is_callout = callout.is_some_and(|(kind, title)| is_private(kind) || is_private(title));
    if !is_callout && !is_private(title) {
        return None;
    }
    let hashes = title.len() - title.trim_start_matches('#').len();
    let html =
        text::strip_prefix_any_case(title, "<h").and_then(|rest| rest.get(..1)?.parse().ok());
    let under = next
        .map(|next| next.text.trim())
        .filter(|under| !under.is_empty());
    let underline = |mark| under.is_some_and(|under| under.bytes().all(|byte| byte == mark));
    let is_label = is_callout || is_label(line.text);
    let (level, underlined) = match html {
        _ if hashes > 0 => (hashes, false),
        Some(level) => (level, false),
        None if underline(b'=') => (1, true),
        None if underline(b'-') => (2, true),
        None if is_label => (real.map_or(LABEL, |real| real.level), false),
        None => return real,
    };
    Some(Heading {
        level,
        underlined,
        accidental: false,
    })
}

/// Whether a line whose first word is `Private` labels what follows, and is not the start of a
/// sentence.
fn is_label(line: &str) -> bool {
    let Some(at) = line.to_ascii_lowercase().find("private") else {
        return false;
    };
    let before = &line[..at];
    let after = &line[at + "private".len()..];
    let is_wordless = |text: &str| words(text).next().is_none();
    let is_bold = before.ends_with(['*', '_', '>']);
    if let Some((inside, rest)) = after.split_once(['*', '_', '<']).filter(|_| is_bold) {
        let has_colon = inside.trim_end().ends_with(':')
            || rest.trim_start_matches(['*', '_']).starts_with(':');
        if has_colon || is_wordless(&after[inside.len()..]) {
            return true;
        }
    }
    let end = [":", "(", " - ", "–", "—"]
        .iter()
        .filter_map(|mark| after.find(mark))
        .min();
    let is_label_word = |word: &str| {
        LABEL_WORDS
            .iter()
            .any(|known| word.eq_ignore_ascii_case(known))
    };
    // A small `private` alone is an item in a list, or the end of a wrapped sentence.
    let stands_out = line[at..].starts_with('P') || after.contains(':') || before.ends_with('[');
    stands_out && words(&after[..end.unwrap_or(after.len())]).all(is_label_word)
}

/// The words that a reader sees: not tags, emoji, `:shortcodes:` or the letter in `a)`.
fn words(title: &str) -> impl Iterator<Item = &str> {
    let outside_tags = title.split('<').enumerate().map(|(at, piece)| {
        piece
            .split_once('>')
            .filter(|_| at > 0)
            .map_or(piece, |(_, after)| after)
    });
    let is_decoration = |token: &&str| {
        let is_shortcode = token.len() > 2 && token.starts_with(':') && token.ends_with(':');
        is_shortcode || (token.len() == 2 && token.ends_with([')', '.']))
    };
    let tokens = outside_tags
        .flat_map(str::split_whitespace)
        .filter(move |token| !is_decoration(token));
    tokens
        .flat_map(|token| token.split(|c: char| !c.is_alphabetic()))
        .filter(|word| !word.is_empty() && word.is_ascii())
}

#[cfg(test)]
mod tests {
    fn without_private(text: &str) -> Option<String> {
        super::without_private(text).map(|(text, _)| text)
    }

    #[test]
    fn a_conflict_does_not_end_it() {
        for start in ["## Private", "**Private**", "Private\n---"] {
            for (ours, theirs) in [
                ("secret", "secret"),
                ("\n## Bees\n", "secret"),
                ("secret", "## Bees"),
                ("\nA\n===\n", ""),
            ] {
                let conflict =
                    format!("<<<<<<< HEAD\n{ours}\n=======\n{theirs}\n>>>>>>> main\nsecret");
                assert_eq!(
                    without_private(&format!("{start}\n\n{conflict}\n## End\n")).unwrap(),
                    "## End\n",
                    "{start} {conflict}"
                );
            }
        }
        let text =
            "<<<<<<< HEAD\n## Private\nsecret\n=======\n## Bees\n>>>>>>> main\nsecret\n## End\n";
        assert_eq!(without_private(text).unwrap(), "<<<<<<< HEAD\n## End\n");
        assert_eq!(super::doubt(text).unwrap().line, 5);
    }

    #[test]
    fn an_underlined_title_ends_only_an_underlined_section() {
        let rest = "\nRent 500\n====\nsecret\n\nBees\n====\nhoney\n";
        assert_eq!(
            without_private(&format!("Private\n===\n{rest}")).unwrap(),
            "Bees\n====\nhoney\n"
        );
        for start in ["# Private\n", "## Private\n", "Private:\n"] {
            let (kept, doubt) = super::without_private(&format!("{start}{rest}")).unwrap();
            assert_eq!((&*kept, doubt.unwrap().line), ("", 7), "{start}");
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
                let text =
                    format!("# Ann\n\n{heading}\nsecret\n### Deeper\nsecret\n\n## Hobbies\nbees\n")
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
            "```\n## secret\n```",
            "secret\n---",
            "#secret",
            "#",
            "## ",
            "> ## secret",
            "<!--\n## secret\n-->",
            "### Private\n### secret",
        ] {
            assert_eq!(
                without_private(&format!("a\n## Private\n{inside}\nsecret\n# End\n")).unwrap(),
                "a\n# End\n",
                "{inside}"
            );
        }
    }

    #[test]
    fn broken_markup_before_it_does_not_expose_it() {
        for before in ["```\n", "<details>\n", "---\nid: x\n", "<!-- note\n"] {
            assert_eq!(
                without_private(&format!("{before}## Private\nsecret\n---\nsecret\n")).unwrap(),
                before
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
            "**Private:** secret",
            "- **Private money**: secret",
            "**Private** 🔒",
            "🔒 Private",
            "PRIVATE",
            "Private: secret",
            "Private notes:",
            "Private (do not share)",
            "[private]",
            "> [!private]",
            "> [!PRIVATE]- Money",
            "> [!note] Private",
        ] {
            assert_eq!(
                without_private(&format!("a\n\n{label}\nsecret\n\n#### End\n")).unwrap(),
                "a\n\n#### End\n",
                "{label}"
            );
        }
    }

    #[test]
    fn a_fence_left_open_does_not_make_it_code() {
        assert_eq!(
            without_private("```\na\n## Private\nsecret\n```sh\nb\n```\n").unwrap(),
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
            "---\nid: x\n\nprivate: no\n---\na\n",
            "Private lessons:\n- private\n",
            "---\nprivate:\n  - a\n---\na\n",
            "```\n# private\n```\n",
            "---\n# private\nprivate: no\n---\na\n",
        ] {
            assert_eq!(without_private(text), None, "{text}");
        }
    }
}
