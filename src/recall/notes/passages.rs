//! Turns a note's Markdown into one line of text, divided into passages: paragraphs, list items,
//! rows and headings.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::obsidian;
use crate::util::text;

/// A longer paragraph is divided, so that words far apart do not count as found together.
const MAX_PASSAGE_BYTES: usize = 480;
/// What a line holds by default.
const QUOTED_CHARS: usize = 220;
const MAX_LABEL_BYTES: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Passage {
    pub span: Range<u32>,
    pub heading: bool,
}

/// A note's body. Emphasis stays as the author typed it: a `*` may be part of a password.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Body {
    pub text: String,
    pub passages: Vec<Passage>,
    /// The notes that are linked under another name, which are searched but not shown. Each comes
    /// with a place in the text of its passage, and they are in that order.
    pub link_targets: Vec<(u32, String)>,
    /// The lines that hold only tags.
    pub tags: String,
    /// Where the unfinished passage starts.
    open: usize,
}

impl Body {
    pub fn parse(markdown: &str) -> Self {
        if markdown.contains('\r') {
            return Self::parse(&markdown.replace("\r\n", "\n").replace('\r', "\n"));
        }
        let markdown = &*obsidian::without_scripts(markdown);
        let mut body = Self {
            text: String::with_capacity(markdown.len()),
            ..Self::default()
        };
        let mut line: Option<Range<usize>> = None;
        let mut verbatim = false;
        let mut in_query = false;
        for (event, span) in Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter() {
            match event {
                Event::Text(_) if in_query => {}
                Event::Text(_) | Event::Html(_) if verbatim => markdown[span]
                    .lines()
                    .for_each(|line| body.push(&flat(line))),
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
                    in_query = matches!(&event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info)))
                        if obsidian::is_query_block(info));
                    if !matches!(event, Event::SoftBreak) {
                        body.close(matches!(event, Event::End(TagEnd::Heading(_))));
                    }
                }
            }
        }
        body.close(false);
        body
    }

    /// Plain text, in which no sign is markup.
    pub fn of_line(text: &str) -> Self {
        let mut body = Self::default();
        body.push(&flat(text));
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

    /// A passage for each key that has a value.
    pub fn of_properties<'a>(properties: impl Iterator<Item = (&'a str, String)>) -> Self {
        let mut body = Self::default();
        for (key, value) in properties {
            let value = flat(&value);
            let value = body.cleaned(&value);
            if !value.is_empty() {
                body.push(&format!("{}: {value}", flat(key)));
                body.close(false);
            }
        }
        body
    }

    /// This body, and then `next` without its first `skipped` passages.
    pub fn followed_by(mut self, next: Self, skipped: usize) -> Self {
        let kept = &next.passages[skipped..];
        let from = kept
            .first()
            .map_or(next.text.len() as u32, |first| first.span.start);
        let to = self.text.len() as u32;
        let moved = |at: u32| at - from + to;
        self.text.push_str(&next.text[from as usize..]);
        self.passages.extend(kept.iter().map(|passage| Passage {
            span: moved(passage.span.start)..moved(passage.span.end),
            heading: passage.heading,
        }));
        let links = next.link_targets.into_iter().filter(|(at, _)| *at >= from);
        self.link_targets
            .extend(links.map(|(at, target)| (moved(at), target)));
        self.tags.push_str(&next.tags);
        self.open = self.text.len();
        self
    }

    /// What `passage` links to under another name.
    pub fn targets_of(&self, passage: &Passage) -> impl Iterator<Item = &str> {
        let before = |end| self.link_targets.partition_point(|(at, _)| *at < end);
        let own = &self.link_targets[before(passage.span.start)..before(passage.span.end)];
        own.iter().map(|(_, target)| target.as_str())
    }

    /// Adds a line of prose.
    fn line(&mut self, line: &str) {
        let line = flat(line);
        let callout = obsidian::callout_title(&line);
        let line = self.cleaned(callout.unwrap_or(&line));
        if obsidian::is_tags(&line) {
            self.tags.extend([" ", &line]);
        }
        self.push(&line);
        if callout.is_some() {
            self.close(false);
        }
    }

    /// The line that is added next, without its markup.
    fn cleaned<'a>(&mut self, line: &'a str) -> Cow<'a, str> {
        let mut targets = Vec::new();
        let line = obsidian::clean(line, &mut targets);
        if !line.is_empty() {
            // Closing the passage before it may move the line by one byte.
            let at = self.text.len() as u32 + 1;
            self.link_targets
                .extend(targets.into_iter().map(|target| (at, target)));
        }
        line
    }

    fn push(&mut self, line: &str) {
        if label(line).is_some() {
            self.close(false);
        }
        if !line.is_empty() {
            self.text.push_str(line);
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
        // A label belongs to all of its paragraph.
        let is_labelled = label(&self.text[self.open..]).is_some();
        while self.open < self.text.len() {
            let rest = &self.text[self.open..];
            let sentences = if is_labelled {
                None
            } else {
                first_sentences(rest)
            };
            let end = self.open + sentences.unwrap_or_else(|| first_piece(rest));
            self.passages.push(Passage {
                span: self.open as u32..end as u32,
                heading,
            });
            self.open = end;
        }
    }
}

fn flat(line: &str) -> Cow<'_, str> {
    // Most lines have nothing to flatten.
    let is_plain = line
        .bytes()
        .fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~'));
    if is_plain && !line.contains("  ") {
        line.trim().into()
    } else {
        text::one_line(line).into()
    }
}

/// The length of the first few sentences of `text`, if it has more than a line can quote. A passage
/// that is found by its meaning does not tell which of its sentences was meant.
fn first_sentences(text: &str) -> Option<usize> {
    if text.len() <= QUOTED_CHARS {
        return None;
    }
    let most = text::head(text, QUOTED_CHARS).len();
    let even = text.len() / text.len().div_ceil(most);
    let near = &text[..text.floor_char_boundary(MAX_PASSAGE_BYTES)];
    let starts = sentence_starts(near).filter(|_| most < text.len());
    starts.min_by_key(|&at| (at > most, at.abs_diff(even)))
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
    fn a_labelled_line_stands_alone_and_keeps_its_emphasis() {
        let markdown = "**Key:** a*b*c\nSite: [here](http://x.example/a_b)\nat 9:30";
        assert_eq!(
            passages(markdown),
            [
                "**Key:** a*b*c;",
                "Site: here (http://x.example/a_b) at 9:30;"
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
