//! The headings and code blocks that Markdown sees in a file.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use super::shape::is_fence;
use crate::util::text;

#[derive(Clone, Copy)]
pub struct Heading {
    pub level: usize,
    /// Written with a line under it, not with `#`.
    pub underlined: bool,
    /// Underlined, but more like a sum or a paragraph than a title.
    pub accidental: bool,
}

#[derive(Default)]
pub struct MarkdownOutline {
    /// The top-level headings, by where their lines start.
    headings: Vec<(usize, Heading)>,
    /// The code fences that are closed.
    pub code: Vec<Range<usize>>,
}

impl MarkdownOutline {
    /// Reads `text` from `body` on.
    pub fn read(text: &str, body: usize) -> Self {
        let mut outline = Self::default();
        let mut depth = 0;
        let last_marker = text.rfind(">>>>>>>");
        // The parser does not end every block at a lone CR. Each ending keeps its length, and so
        // each heading its place.
        let markdown = text[body..].replace("\r\n", " \n").replace('\r', "\n");
        for (event, span) in Parser::new(&markdown).into_offset_iter() {
            let span = body + span.start..body + span.end;
            let source = || text[span.clone()].trim_end();
            match &event {
                Event::Start(Tag::Heading { level, .. })
                    if depth == 0 && !source().trim_matches(['#', ' ']).is_empty() =>
                {
                    let start = text[..span.start].trim_end_matches(' ').len();
                    let in_conflict = last_marker > Some(span.end);
                    let heading = heading(source(), *level as usize, in_conflict);
                    outline.headings.push((start, heading));
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_)))
                    if source().ends_with("```") || source().ends_with("~~~") =>
                {
                    outline.code.push(span);
                }
                _ => {}
            }
            depth += i32::from(matches!(event, Event::Start(_)));
            depth -= i32::from(matches!(event, Event::End(_)));
        }
        // A fence that was left open pairs with a later block's, and so makes code of the text
        // between them.
        let fences = text::lines(text).filter(|line| is_fence(line.text));
        if fences.count() != 2 * outline.code.len() {
            outline.code.clear();
        }
        outline
    }

    pub fn heading_at(&self, line_start: usize) -> Option<Heading> {
        let found = self
            .headings
            .binary_search_by_key(&line_start, |(start, _)| *start);
        found.ok().map(|at| self.headings[at].1)
    }
}

fn heading(source: &str, level: usize, in_conflict: bool) -> Heading {
    let lines = text::lines(source).count();
    let is_title =
        source.contains(char::is_alphabetic) && !source.contains(|c: char| c.is_ascii_digit());
    // Half of a conflict's markers may have been removed.
    let is_marker = in_conflict && source.ends_with("=======") && !source.ends_with("========");
    Heading {
        level,
        underlined: lines > 1,
        accidental: lines > 2 || (lines == 2 && (!is_title || is_marker)),
    }
}
