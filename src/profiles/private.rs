//! Leaves out `Private` sections. Doubt falls on the side of hiding: whatever a person could have meant as such a
//! heading starts one, and only what Markdown itself calls a heading ends it.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use crate::frontmatter::Frontmatter;
use crate::text::{self, Line};

/// The level of a line that is only `**Private**` or `Private:`, which any heading ends.
const LABEL: usize = 7;

#[derive(Clone, Copy)]
struct Heading {
    level: usize,
    /// Written with a line under it, not with `#`.
    underlined: bool,
}

/// `text` without its private sections, or `None` if it has none.
pub fn without_private(text: &str) -> Option<String> {
    memchr::memchr2_iter(b'p', b'P', text.as_bytes())
        .find(|at| text::strip_prefix_any_case(&text[*at..], "private").is_some())?;
    let body = Frontmatter::parse(text).body_start();
    let (headings, code) = outline(text, body);
    let lines: Vec<_> = text::lines(text).collect();
    let mut kept = String::with_capacity(text.len());
    let mut hiding: Option<Heading> = None;
    for (index, line) in lines.iter().enumerate() {
        let real = headings.binary_search_by_key(&line.start, |(start, _)| *start).ok().map(|at| headings[at].1);
        // People put `---` under a line as a rule, not knowing that it makes that line a heading.
        let ends = |open: &mut Heading| {
            real.is_some_and(|h| h.level <= open.level && (open.underlined || !h.underlined || h.level == 1))
        };
        hiding.take_if(ends);
        let in_code =
            code.get(code.partition_point(|block| block.end <= line.start)).is_some_and(|b| b.contains(&line.start));
        let is_comment = |heading: &Heading| {
            line.start < body
                && lines[..index].last().is_some_and(|before| !before.text.is_empty())
                && (matches!(heading.level, 1 | LABEL) || heading.underlined)
        };
        let starts =
            private_heading(line, lines.get(index + 1), real).filter(|heading| !in_code && !is_comment(heading));
        hiding = [hiding, starts].into_iter().flatten().min_by_key(|heading| heading.level);
        if hiding.is_none() {
            kept.push_str(&text[line.start..line.next]);
        }
    }
    (kept.len() < text.len()).then_some(kept)
}

/// The top-level headings of the body by where their lines start, and the code fences that are closed.
fn outline(text: &str, body: usize) -> (Vec<(usize, Heading)>, Vec<Range<usize>>) {
    let (mut headings, mut code, mut depth) = (Vec::new(), Vec::new(), 0);
    // The parser does not end every block at a lone CR. Each ending keeps its length, and so each heading its place.
    let markdown = text[body..].replace("\r\n", " \n").replace('\r', "\n");
    for (event, span) in Parser::new(&markdown).into_offset_iter() {
        let span = body + span.start..body + span.end;
        let source = text[span.clone()].trim_end();
        match &event {
            Event::Start(Tag::Heading { level, .. }) if depth == 0 && !source.trim_matches(['#', ' ']).is_empty() => {
                let start = text[..span.start].trim_end_matches(' ').len();
                headings.push((start, Heading { level: *level as usize, underlined: source.contains(['\n', '\r']) }));
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_)))
                if source.ends_with("```") || source.ends_with("~~~") =>
            {
                code.push(span);
            }
            _ => {}
        }
        depth += i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)));
    }
    // A fence that was left open pairs with a later block's, and so makes code of the text between them.
    let is_fence = |line: &Line| ["```", "~~~"].iter().any(|fence| line.text.trim_start().starts_with(fence));
    if text::lines(text).filter(is_fence).count() != 2 * code.len() {
        code.clear();
    }
    (headings, code)
}

/// `real` is the heading that Markdown sees at this line.
fn private_heading(line: &Line, next: Option<&Line>, real: Option<Heading>) -> Option<Heading> {
    let is_marker = |c: char| c.is_whitespace() || c.is_ascii_digit() || ">-+*_.)\u{FEFF}\u{200B}".contains(c);
    let title = line.text.trim_start_matches(is_marker);
    let mut words = words(title);
    words.next().filter(|first| first.eq_ignore_ascii_case("private"))?;
    let hashes = title.len() - title.trim_start_matches('#').len();
    let html = text::strip_prefix_any_case(title, "<h").and_then(|rest| rest.get(..1)?.parse().ok());
    let under = next.map(|next| next.text.trim()).filter(|under| !under.is_empty());
    let underline = |mark| under.is_some_and(|under| under.bytes().all(|byte| byte == mark));
    let is_label = title.trim_end().ends_with([':', '*', '_', '>']) && words.next().is_none();
    let (level, underlined) = match html {
        _ if hashes > 0 => (hashes, false),
        Some(level) => (level, false),
        None if underline(b'=') => (1, true),
        None if underline(b'-') => (2, true),
        None if is_label => (LABEL, false),
        None => return real,
    };
    Some(Heading { level, underlined })
}

/// The words that a reader sees: not tags, emoji, `:shortcodes:` or the letter in `a)`.
fn words(title: &str) -> impl Iterator<Item = &str> {
    let outside_tags = title
        .split('<')
        .enumerate()
        .map(|(at, piece)| piece.split_once('>').filter(|_| at > 0).map_or(piece, |(_, after)| after));
    let is_decoration = |token: &&str| {
        let is_shortcode = token.len() > 2 && token.starts_with(':') && token.ends_with(':');
        is_shortcode || (token.len() == 2 && token.ends_with([')', '.']))
    };
    let tokens = outside_tags.flat_map(str::split_whitespace).filter(move |token| !is_decoration(token));
    tokens
        .flat_map(|token| token.split(|c: char| !c.is_alphabetic()))
        .filter(|word| !word.is_empty() && word.is_ascii())
}

#[cfg(test)]
mod tests {
    use super::*;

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
            "+ ## Private",
            "1. ## Private",
            "## Private -> mine",
            "Private notes\nfor me\n---",
            "Private\n-------",
        ] {
            for eol in ["\n", "\r\n", "\r"] {
                let text =
                    format!("# Ann\n\n{heading}\nsecret\n### Deeper\nsecret\n\n## Hobbies\nbees\n").replace('\n', eol);
                assert_eq!(without_private(&text), Some("# Ann\n\n## Hobbies\nbees\n".replace('\n', eol)), "{heading}");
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
            assert_eq!(without_private(&format!("{before}## Private\nsecret\n---\nsecret\n")).unwrap(), before);
        }
    }

    #[test]
    fn a_label_hides_up_to_the_next_heading() {
        for label in ["**Private**", "Private:", "__private:__", "<details><summary>Private</summary>"] {
            assert_eq!(
                without_private(&format!("a\n\n{label}\nsecret\n\n#### End\n")).unwrap(),
                "a\n\n#### End\n",
                "{label}"
            );
        }
    }

    #[test]
    fn a_fence_left_open_does_not_make_it_code() {
        assert_eq!(without_private("```\na\n## Private\nsecret\n```sh\nb\n```\n").unwrap(), "```\na\n");
    }

    #[test]
    fn keeps_what_is_not_such_a_heading() {
        for text in [
            "## Privateers\na\n",
            "## Not private\na\n",
            "Private lessons:\n- private\n",
            "---\nprivate:\n  - a\n---\na\n",
            "```\n# private\n```\n",
            "---\n# private\nprivate: no\n---\na\n",
        ] {
            assert_eq!(without_private(text), None, "{text}");
        }
    }
}
