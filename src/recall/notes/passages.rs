//! Turns a note's Markdown into one line of text, divided into passages: paragraphs, list items,
//! rows and headings.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::util::text;

/// A longer paragraph is divided, so that words far apart do not count as found together.
const MAX_PASSAGE_BYTES: usize = 480;
const MAX_LABEL_BYTES: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Passage {
    pub span: Range<u32>,
    pub heading: bool,
}

/// A note's body. The text is as the author typed it, inline markup included: a `*` may be part of
/// a password.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Body {
    pub text: String,
    pub passages: Vec<Passage>,
    /// Where the unfinished passage starts.
    open: usize,
}

impl Body {
    pub fn parse(markdown: &str) -> Self {
        if markdown.contains('\r') {
            return Self::parse(&markdown.replace("\r\n", "\n").replace('\r', "\n"));
        }
        let mut body = Self {
            text: String::with_capacity(markdown.len()),
            ..Self::default()
        };
        let mut line: Option<Range<usize>> = None;
        let mut verbatim = false;
        for (event, span) in Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter() {
            match event {
                Event::Text(_) | Event::Html(_) if verbatim => {
                    markdown[span].lines().for_each(|line| body.line(line))
                }
                // An inline tag's span runs over line breaks, so only its first and last bytes are
                // taken.
                Event::Start(
                    Tag::Emphasis
                    | Tag::Strong
                    | Tag::Link { .. }
                    | Tag::Image { .. }
                    | Tag::TableCell,
                ) => {
                    line.get_or_insert(span.start..span.start);
                }
                Event::End(
                    TagEnd::Emphasis
                    | TagEnd::Strong
                    | TagEnd::Link
                    | TagEnd::Image
                    | TagEnd::TableCell,
                ) => {
                    line.get_or_insert(span.end..span.end).end = span.end;
                }
                Event::Text(_) | Event::Code(_) | Event::InlineHtml(_) => {
                    line.get_or_insert(span.clone()).end = span.end;
                }
                _ => {
                    if let Some(line) = line.take() {
                        body.line(markdown.get(line).unwrap_or_default());
                    }
                    verbatim = matches!(event, Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock));
                    if !matches!(event, Event::SoftBreak) {
                        body.close(matches!(event, Event::End(TagEnd::Heading(_))));
                    }
                }
            }
        }
        body.close(false);
        body
    }

    pub fn of(&self, passage: &Passage) -> &str {
        &self.text[passage.span.start as usize..passage.span.end as usize]
    }

    pub fn opening_heading(&self) -> Option<&str> {
        self.passages
            .first()
            .filter(|first| first.heading)
            .map(|first| self.of(first).trim_end_matches([' ', ':']))
    }

    fn line(&mut self, line: &str) {
        // Most lines have nothing to flatten.
        let plain = line
            .bytes()
            .fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~'))
            && !line.contains("  ");
        let line = if plain {
            Cow::Borrowed(line.trim())
        } else {
            text::one_line(line).into()
        };
        if label(&line).is_some() {
            self.close(false);
        }
        if !line.is_empty() {
            self.text.push_str(&line);
            self.text.push(' ');
        }
    }

    fn close(&mut self, heading: bool) {
        if self.text.len() == self.open {
            return;
        }
        // On one line, two list items would otherwise read as one.
        self.text.pop();
        let ended = self
            .text
            .ends_with(|c| is_sentence_end(c) || matches!(c, ':' | ';' | ','));
        self.text.push_str(if ended {
            " "
        } else if heading {
            ": "
        } else {
            "; "
        });
        while self.open < self.text.len() {
            let end = self.open + first_piece(&self.text[self.open..]);
            self.passages.push(Passage {
                span: self.open as u32..end as u32,
                heading,
            });
            self.open = end;
        }
    }
}

fn first_piece(text: &str) -> usize {
    if text.len() <= MAX_PASSAGE_BYTES {
        return text.len();
    }
    // Pieces of even size leave no scrap at the end.
    let even = text.len() / text.len().div_ceil(MAX_PASSAGE_BYTES);
    let head = &text[..text.floor_char_boundary(MAX_PASSAGE_BYTES)];
    let sentence = sentence_starts(head)
        .filter(|&at| at > even / 2)
        .min_by_key(|at| at.abs_diff(even));
    sentence
        .or_else(|| head.rfind(' ').map(|at| at + 1))
        .unwrap_or(head.len())
}

pub fn is_sentence_end(c: char) -> bool {
    matches!(c, '.' | '!' | '?' | '。' | '！' | '？')
}

/// Where each sentence after the first starts.
pub fn sentence_starts(text: &str) -> impl Iterator<Item = usize> {
    text.match_indices(is_sentence_end)
        .filter_map(|(at, mark)| {
            let after = at + mark.len();
            let start = if text[after..].starts_with(' ') {
                after + 1
            } else {
                after
            };
            ((start > after || !mark.is_ascii()) && start < text.len()).then_some(start)
        })
}

/// The few words before a colon that say whose line this is, or what it records: "Ann: …",
/// "**Plumber:** …".
pub fn label(line: &str) -> Option<&str> {
    let head = &line[..line.floor_char_boundary(MAX_LABEL_BYTES)];
    let (at, colon) = head.match_indices([':', '：']).next()?;
    let spaced = !colon.is_ascii() || line[at + 1..].starts_with([' ', '*']);
    (spaced && line[..at].split(' ').count() <= 3).then(|| &line[..at])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passages(markdown: &str) -> Vec<String> {
        let body = Body::parse(markdown);
        body.passages
            .iter()
            .map(|passage| body.of(passage).trim_end().to_owned())
            .collect()
    }

    #[test]
    fn each_block_is_a_passage() {
        let markdown = "Top\n===\n> one *two\n> three*.\n\n- [x] a\n  - b\n\n\
            | k | v |\n|-|-|\n| c | d |\n\n```\n# e\n```";
        assert_eq!(
            passages(markdown),
            [
                "Top:",
                "one *two three*.",
                "[x] a;",
                "b;",
                "k | v;",
                "c | d;",
                "# e;"
            ]
        );
    }

    #[test]
    fn a_labelled_line_stands_alone_and_keeps_its_markup() {
        let markdown = "**Key:** a*b*c\nSite: [here](http://x.example/a_b)\nat 9:30";
        assert_eq!(
            passages(markdown),
            [
                "**Key:** a*b*c;",
                "Site: [here](http://x.example/a_b) at 9:30;"
            ]
        );
    }

    #[test]
    fn a_long_paragraph_is_divided_between_sentences() {
        for sentence in ["This is one sentence. ", "这是一个句子。"] {
            let pieces = passages(&sentence.repeat(100));
            assert!(
                pieces
                    .iter()
                    .all(|piece| piece.len() <= MAX_PASSAGE_BYTES
                        && piece.ends_with(sentence.trim()))
            );
        }
    }
}
