//! What the lines of frontmatter are: fences, keys and blocks of text.

use std::ops::Range;

use crate::util::text::Line;

/// A top-level key and all the lines up to the next one.
#[derive(Clone, Debug)]
pub struct KeyEntry<'a> {
    pub key: &'a str,
    pub line: Line<'a>,
    /// From just after the colon.
    pub value: Range<usize>,
}

/// `---`, perhaps with a language or a comment after it.
pub fn opens(line: &str) -> bool {
    let rest = line
        .trim()
        .strip_prefix("---")
        .map(|rest| rest.trim_start_matches('-').trim_start());
    rest.is_some_and(|rest| {
        rest.starts_with('#') || matches!(rest, "" | "yaml" | "yml" | "js" | "javascript" | "json")
    })
}

pub fn closes(line: &str) -> bool {
    let line = line.trim();
    let rest = line
        .strip_prefix("---")
        .map(|rest| rest.trim_start_matches('-').trim_start());
    line == "..." || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('#'))
}

/// Each line, and whether it is indented under a `key: |` or `key: >`, where anything is text.
pub fn mark_blocks<'a>(
    lines: impl Iterator<Item = Line<'a>>,
) -> impl Iterator<Item = (Line<'a>, bool)> {
    let starts_block = |line| {
        split_pair(line).is_some_and(|(_, value)| value.trim_start().starts_with(['|', '>']))
    };
    let mut key_indent = None;
    lines.map(move |line| {
        let in_block =
            key_indent.is_some_and(|key| line.text.trim().is_empty() || indent(line.text) > key);
        if !in_block {
            key_indent = starts_block(line.text).then(|| indent(line.text));
        }
        (line, in_block)
    })
}

/// Whether a heading with prose under it stands among `lines`: the closing fence was forgotten, and
/// a rule taken for it.
pub fn has_body(lines: &[Line]) -> bool {
    let is_prose = |line: &str| line.starts_with(char::is_alphabetic) && !line.contains(':');
    let filled = || {
        lines
            .iter()
            .map(|line| line.text)
            .filter(|line| !line.trim().is_empty())
    };
    filled()
        .zip(filled().skip(1))
        .any(|(one, next)| one.starts_with('#') && is_prose(next))
}

pub fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// The key that `line` starts with, and the text after its colon.
pub fn split_key(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(':')?;
    if key
        .match_indices('#')
        .any(|(at, _)| key[..at].ends_with(char::is_whitespace))
    {
        return None;
    }
    let key = key.trim();
    // After an escaped quote, the colon is still inside a quoted value.
    let unquoted = |quote| {
        key.strip_prefix(quote)?
            .strip_suffix(quote)
            .filter(|key| !key.contains([quote, '\\']))
    };
    let key = ['"', '\''].into_iter().find_map(unquoted).unwrap_or(key);
    key.starts_with(|c: char| !"-#[]{*@+\"'“”„‘’".contains(c))
        .then_some((key, value))
}

/// As `split_key`, but as YAML has it: the colon ends the line or a space follows it.
pub fn split_pair(line: &str) -> Option<(&str, &str)> {
    split_key(line).filter(|(_, value)| value.is_empty() || value.starts_with(char::is_whitespace))
}

pub fn entries<'a>(text: &'a str, lines: &[Line<'a>]) -> Vec<KeyEntry<'a>> {
    let top = lines
        .iter()
        .filter(|line| split_key(line.text).is_some())
        .map(|line| indent(line.text))
        .min();
    let mut entries: Vec<KeyEntry> = Vec::with_capacity(lines.len());
    let mut in_brackets = false;
    for line in lines {
        // `id:telegram:1` is a key with its space forgotten, unless it stands inside an open `[`.
        let key = if in_brackets {
            split_pair(line.text)
        } else {
            split_key(line.text)
        };
        match (
            key.filter(|_| Some(indent(line.text)) == top),
            entries.last_mut(),
        ) {
            (Some((key, value)), _) => {
                entries.push(KeyEntry {
                    key,
                    line: *line,
                    value: line.end() - value.len()..line.next,
                });
                in_brackets = value.trim_start().starts_with('[');
            }
            (None, Some(entry)) => entry.value.end = line.next,
            (None, None) => {}
        }
        in_brackets &= !text[line.start..line.end()].contains(']');
    }
    entries
}
