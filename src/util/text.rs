//! Measuring, cutting and flattening text. Lengths are UTF-16 code units, as in JavaScript.

use std::borrow::Cow;
use std::ops::Range;

pub const WORD_JOINER: char = '\u{2060}';
/// Stands for the middle of a text.
pub const CUT: &str = " … ";

pub fn len(text: &str) -> usize {
    if text.is_ascii() {
        return text.len();
    }
    // Each leading byte starts one unit, and a four-byte character takes a second.
    text.bytes()
        .map(|byte| usize::from(byte & 0xC0 != 0x80) + usize::from(byte >= 0xF0))
        .sum()
}

/// The longest start of `text` that fits `max` without splitting a character.
pub fn head(text: &str, max: usize) -> &str {
    if text.len() <= max {
        return text;
    }
    let mut used = 0;
    let over = text.char_indices().find(|(_, c)| {
        used += c.len_utf16();
        used > max
    });
    over.map_or(text, |(at, _)| &text[..at])
}

/// The longest end of `text` that fits `max` without splitting a character.
pub fn tail(text: &str, max: usize) -> &str {
    let mut used = 0;
    let over = text.char_indices().rev().find(|(_, c)| {
        used += c.len_utf16();
        used > max
    });
    over.map_or(text, |(at, c)| &text[at + c.len_utf8()..])
}

/// At most `each` of the start and of the end of `text`, with `CUT` between them.
pub fn without_middle(text: &str, each: usize) -> Cow<'_, str> {
    let start = head(text, each);
    let rest = &text[start.len()..];
    if head(rest, each + len(CUT)).len() == rest.len() {
        return text.into();
    }
    [start.trim_end(), CUT, tail(rest, each).trim_start()]
        .concat()
        .into()
}

/// Controls, and the marks that reorder text on screen.
pub fn is_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{FEFF}')
}

/// `text` as one line: each run of white space and controls becomes one space.
pub fn one_line(text: &str) -> String {
    flattened(text).into_owned()
}

fn flattened(text: &str) -> Cow<'_, str> {
    // Each gap but the space starts with one of these bytes. Without an early exit, the loops take
    // many bytes at once.
    let may_be_gap =
        |byte: u8| (byte < b' ') | (byte == 0x7F) | matches!(byte, 0xC2 | 0xE1..=0xE3 | 0xEF);
    let bytes = text.as_bytes();
    let has_gap = bytes
        .iter()
        .fold(false, |found, &byte| found | may_be_gap(byte));
    let has_run = bytes
        .iter()
        .zip(bytes.iter().skip(1))
        .fold(false, |found, (&a, &b)| found | ((a == b' ') & (b == b' ')));
    if !has_gap && !has_run {
        return text.trim_matches(' ').into();
    }
    text.split(is_gap)
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
        .into()
}

fn is_gap(c: char) -> bool {
    c.is_whitespace() || is_control(c)
}

/// One line of at most `max`, ending in `…` if it was cut.
pub fn snippet(text: &str, max: usize) -> String {
    borrowed_snippet(text, max).into_owned()
}

/// One line of at most `max` that keeps both ends of `text`, since a question comes last.
pub fn snippet_of_ends(text: &str, max: usize) -> String {
    // Flattening is not free, and white space alone cannot be sixteen times what is kept.
    let ends = without_middle(text.trim(), max * 16);
    let line = flattened(&ends);
    match max.saturating_sub(len(CUT)) / 2 {
        _ if len(&line) <= max => line.into_owned(),
        0 => snippet(&line, max),
        each => without_middle(&line, each).into_owned(),
    }
}

/// As `snippet`, with no copy of a text that is one already.
pub fn borrowed_snippet(text: &str, max: usize) -> Cow<'_, str> {
    let line = flattened(text);
    match max {
        _ if line.len() <= max || len(&line) <= max => line,
        0 => "".into(),
        _ => format!("{}…", head(&line, max - 1).trim_end()).into(),
    }
}

/// `text` without what could drive a terminal. Line feeds and tabs stay.
pub fn printable(text: &str) -> Cow<'_, str> {
    let unsafe_char = |c: char| is_control(c) && c != '\n' && c != '\t';
    if text.contains(unsafe_char) {
        text.replace("\r\n", "\n")
            .replace(unsafe_char, "\u{FFFD}")
            .into()
    } else {
        text.into()
    }
}

/// The host obeys `MEDIA:path`, `![](path)` and `[[tag]]` in what it sends. An invisible mark keeps
/// them text.
pub fn inert(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        let after_media = || {
            safe.get(safe.len().saturating_sub(5)..)
                .is_some_and(|end| end.eq_ignore_ascii_case("media"))
        };
        if (c == '[' && safe.ends_with(['[', '!'])) || (c == ':' && after_media()) {
            safe.push(WORD_JOINER);
        }
        safe.push(c);
    }
    safe
}

pub fn strip_prefix_any_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// One line and where it stands in its text.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    /// Without the line ending.
    pub text: &'a str,
    pub start: usize,
    /// Where the next line starts.
    pub next: usize,
    /// Counted from 1.
    pub number: usize,
}

impl Line<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

/// Lines ended by LF, CRLF or CR.
pub fn lines(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    let mut start = 0;
    let mut number = 0;
    std::iter::from_fn(move || {
        let rest = text.get(start..).filter(|rest| !rest.is_empty())?;
        let (length, ending) = match memchr::memchr2(b'\n', b'\r', rest.as_bytes()) {
            Some(at) => (at, if rest[at..].starts_with("\r\n") { 2 } else { 1 }),
            None => (rest.len(), 0),
        };
        number += 1;
        let line = Line {
            text: &rest[..length],
            start,
            next: start + length + ending,
            number,
        };
        start = line.next;
        Some(line)
    })
}

/// `ranges` are in order.
pub fn without_ranges(text: &str, ranges: impl Iterator<Item = Range<usize>>) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut done = 0;
    for range in ranges {
        kept.push_str(&text[done..range.start]);
        done = range.end;
    }
    kept + &text[done..]
}

/// The line ending that `text` uses.
pub fn line_ending(text: &str) -> &str {
    lines(text)
        .next()
        .map(|line| &text[line.end()..line.next])
        .filter(|ending| !ending.is_empty())
        .unwrap_or("\n")
}

/// For a `noun` whose plural adds an s.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn every_gap_is_flattened() {
        for gap in (char::MIN..=char::MAX).filter(|c| is_gap(*c)) {
            assert_eq!(one_line(&format!("{gap}a{gap}b{gap}")), "a b", "{gap:?}");
            assert_eq!(one_line(&format!("a{gap}{gap}b")), "a b", "{gap:?}");
        }
    }

    #[test]
    fn flattens_and_cuts() {
        assert_eq!(
            one_line(" a\r\n\tb\u{2028}c\u{1b}[0m\u{202e} "),
            "a b c [0m"
        );
        assert_eq!(snippet("one two three", 8), "one two…");
        assert_eq!(head("a🌱b", 2), "a");
        assert_eq!(printable("a\u{1b}[2J\r\nb\rc"), "a\u{FFFD}[2J\nb\u{FFFD}c");
    }

    #[test]
    fn splits_every_kind_of_line() {
        assert_eq!(
            lines("a\r\nb\rc\n\nd")
                .map(|line| line.text)
                .collect::<Vec<_>>(),
            ["a", "b", "c", "", "d"]
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn lengths_are_javascripts(text in any::<String>(), max in 0..40usize) {
            prop_assert_eq!(len(&text), text.encode_utf16().count());
            prop_assert!(len(head(&text, max)) <= max);
            prop_assert!(len(head(&text, max)) + 1 >= max.min(len(&text)));
            prop_assert!(len(&snippet(&text, max)) <= max);
        }
    }
}
