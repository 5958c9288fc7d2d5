//! YAML frontmatter as people write it. It is split into top-level entries first, so that invalid
//! YAML under one key costs only that key, and every value keeps its place in the file, so that an
//! edit changes no other byte.

pub mod edit;
mod ids;
mod list;
pub mod scalar;

use std::ops::Range;

use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};

pub use self::list::{Form, Item, List};
use crate::util::text::{self, Line};

/// The most that is handed to the YAML parser at once, whose time grows with the square of the
/// nesting.
const MAX_YAML_BYTES: usize = 4_096;
/// How far down a block of keys is still taken for frontmatter that slipped.
const TOP_LINES: usize = 10;

/// Something wrong at one line of a file. The cause never quotes the file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct Warning {
    pub line: usize,
    pub cause: String,
}

impl Warning {
    pub fn new(line: usize, cause: impl Into<String>) -> Self {
        Self {
            line,
            cause: cause.into(),
        }
    }
}

#[derive(Clone, Copy, Debug)]
enum Fences {
    Absent,
    Unclosed {
        line: usize,
    },
    /// Where each fence starts, and where the body does.
    Closed {
        open: usize,
        close: usize,
        body: usize,
    },
}

/// A top-level key and all the lines up to the next one.
#[derive(Clone, Debug)]
struct Entry<'a> {
    key: &'a str,
    line: Line<'a>,
    /// From just after the colon.
    value: Range<usize>,
}

#[derive(Debug)]
pub struct Frontmatter<'a> {
    text: &'a str,
    fences: Fences,
    entries: Vec<Entry<'a>>,
}

impl<'a> Frontmatter<'a> {
    pub fn parse(text: &'a str) -> Self {
        let without = |fences| Self {
            text,
            fences,
            entries: Vec::new(),
        };
        let mut in_comment = false;
        let mut lines = text::lines(text).skip_while(|line| {
            let is_comment = in_comment || line.text.trim_start().starts_with("<!--");
            in_comment = is_comment && !line.text.contains("-->");
            is_comment || line.text.trim().is_empty()
        });
        let Some(open) = lines.next().filter(|line| opens(line.text)) else {
            return without(Fences::Absent);
        };
        let mut inside = Vec::with_capacity(16);
        for (line, in_block) in mark_blocks(lines) {
            if !in_block && closes(line.text) {
                let fences = Fences::Closed {
                    open: open.start,
                    close: line.start,
                    body: line.next,
                };
                let entries = entries(text, &inside);
                if entries.is_empty() || !has_body(&inside) {
                    return Self {
                        text,
                        fences,
                        entries,
                    };
                }
                break;
            }
            inside.push(line);
        }
        without(Fences::Unclosed { line: open.number })
    }

    /// Where the text after the frontmatter starts. Rules with no key between them are text.
    pub fn body_start(&self) -> usize {
        match self.fences {
            Fences::Closed { body, .. } if !self.entries.is_empty() => body,
            _ => 0,
        }
    }

    /// The frontmatter with both of its fences, if any was read.
    pub fn block(&self) -> Option<Range<usize>> {
        match self.fences {
            Fences::Closed { open, body, .. } if !self.entries.is_empty() => Some(open..body),
            _ => None,
        }
    }

    /// Each top-level key, with its line and all the lines up to the next one.
    pub fn keys(&self) -> impl Iterator<Item = (&'a str, Range<usize>)> {
        self.entries
            .iter()
            .map(|entry| (entry.key, entry.line.start..entry.value.end))
    }

    pub fn has(&self, key: &str) -> bool {
        self.named(key).next().is_some()
    }

    /// The number of the line on which `key` stands.
    pub fn line(&self, key: &str) -> Option<usize> {
        self.named(key).next().map(|entry| entry.line.number)
    }

    /// The single value of `key`, as text whatever it looks like.
    pub fn text(&self, key: &str) -> Option<String> {
        let entry = self.named(key).next()?;
        let value = self.text[entry.value.clone()].trim();
        if value.starts_with(['|', '>']) {
            return yaml::<String>(value).map(|text| text.trim().to_owned());
        }
        scalar::read(text::lines(value).next()?.text, false)
            .ok()?
            .text
    }

    /// The values of `key`, whether it holds a list or a single value.
    pub fn list(&self, key: &str) -> List {
        let lists = self.named(key).map(|entry| List::read(self.text, entry));
        lists
            .reduce(List::followed_by)
            .unwrap_or_else(|| List::unread(self.misplaced(key).or_else(|| self.displaced(key))))
    }

    fn displaced(&self, key: &str) -> Option<Warning> {
        self.slipped(|name| name.eq_ignore_ascii_case(key))
    }

    /// Set if a wanted key stands in what would be the frontmatter, but for a title above it or a
    /// missing first fence. Its line is where that starts.
    pub fn slipped(&self, is_wanted: impl Fn(&str) -> bool) -> Option<Warning> {
        if !self.entries.is_empty() || self.unclosed().is_some() {
            return None;
        }
        let holds_key = |from: usize| {
            let mut found = false;
            let closed = text::lines(&self.text[from..]).any(|line| {
                found |= split_key(line.text).is_some_and(|(name, _)| is_wanted(name));
                closes(line.text)
            });
            found && closed
        };
        let starts_with_key = |from: usize| {
            text::lines(&self.text[from..])
                .next()
                .is_some_and(|line| split_pair(line.text).is_some())
        };
        let mut only_titles = true;
        for line in text::lines(self.text)
            .take(TOP_LINES)
            .take_while(|line| !line.text.starts_with("```"))
        {
            // Below prose, rules with a blank line inside them are only rules.
            if opens(line.text)
                && (only_titles || starts_with_key(line.next))
                && holds_key(line.next)
            {
                return Some(Warning::new(
                    line.number,
                    "text stands above this frontmatter, so none of it is read",
                ));
            }
            only_titles &= line.text.trim().is_empty() || line.text.starts_with('#');
        }
        (starts_with_key(0) && holds_key(0)).then(|| {
            Warning::new(
                1,
                "the frontmatter has no opening --- line, so none of it is read",
            )
        })
    }

    /// Set if `key` stands indented under a single value, where no key can be.
    fn misplaced(&self, key: &str) -> Option<Warning> {
        self.entries
            .iter()
            .filter(|entry| entry.value.end > entry.line.next)
            .find_map(|entry| {
                let mut lines = text::lines(&self.text[entry.value.clone()]);
                let value = lines.next()?.text.trim_start();
                let is_it = |line: &Line| {
                    split_pair(line.text).is_some_and(|(name, _)| name.eq_ignore_ascii_case(key))
                };
                let line = lines.find(is_it).filter(|_| {
                    !value.is_empty() && !value.starts_with(['|', '>', '[', '{', '#'])
                })?;
                Some(Warning::new(
                    entry.line.number + line.number - 1,
                    format!("`{key}` is indented, so it is not read"),
                ))
            })
    }

    /// The values of `key` as prose, which may be folded over several lines and hold commas and
    /// colons.
    pub fn sentences(&self, key: &str) -> Vec<String> {
        let Some(entry) = self.named(key).next() else {
            return Vec::new();
        };
        let value = &self.text[entry.value.clone()].replace('\u{A0}', " ");
        let one_a_line = || {
            let List {
                mut items, nested, ..
            } = self.list(key);
            items.extend(nested);
            items.sort_by_key(|item| item.line);
            items.into_iter().map(|item| item.text).collect()
        };
        let mut sentences = yaml(value)
            .or_else(|| Some(vec![yaml(value)?]))
            .unwrap_or_else(one_a_line);
        sentences.retain(|sentence: &String| !sentence.trim().is_empty());
        sentences
    }

    /// Set if an opening fence is never closed, so that no key was read.
    pub fn unclosed(&self) -> Option<Warning> {
        let Fences::Unclosed { line } = self.fences else {
            return None;
        };
        Some(Warning::new(
            line,
            "the frontmatter has no closing --- line, so none of it is read",
        ))
    }

    /// Where other tools would stumble: each entry that is not valid YAML.
    pub fn invalid_yaml(&self) -> Vec<Warning> {
        let invalid = |entry: &&Entry| {
            let source = &self.text[entry.line.start..entry.value.end];
            source.len() <= MAX_YAML_BYTES && yaml::<IgnoredAny>(source).is_none()
        };
        let warn = |entry: &Entry| {
            Warning::new(
                entry.line.number,
                "this entry is not valid YAML; put its value in quotes",
            )
        };
        self.entries.iter().filter(invalid).map(warn).collect()
    }

    fn named(&self, key: &str) -> impl DoubleEndedIterator<Item = &Entry<'a>> {
        self.entries
            .iter()
            .filter(move |entry| entry.key.eq_ignore_ascii_case(key))
    }
}

fn yaml<T: DeserializeOwned>(source: &str) -> Option<T> {
    strict_yaml(source, "").ok()
}

/// Fails with `invalid`, or with the limit that `source` is over.
fn strict_yaml<T: DeserializeOwned>(
    source: &str,
    invalid: &'static str,
) -> Result<T, &'static str> {
    if source.len() > MAX_YAML_BYTES {
        return Err("a value with escapes, or an object in { }, is over the limit of 4 KiB");
    }
    serde_yaml::from_str(source).map_err(|_| invalid)
}

/// `---`, perhaps with a language or a comment after it.
fn opens(line: &str) -> bool {
    let rest = line
        .trim()
        .strip_prefix("---")
        .map(|rest| rest.trim_start_matches('-').trim_start());
    rest.is_some_and(|rest| {
        rest.starts_with('#') || matches!(rest, "" | "yaml" | "yml" | "js" | "javascript" | "json")
    })
}

fn closes(line: &str) -> bool {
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
fn has_body(lines: &[Line]) -> bool {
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

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// The key that `line` starts with, and the text after its colon.
fn split_key(line: &str) -> Option<(&str, &str)> {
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
fn split_pair(line: &str) -> Option<(&str, &str)> {
    split_key(line).filter(|(_, value)| value.is_empty() || value.starts_with(char::is_whitespace))
}

fn entries<'a>(text: &'a str, lines: &[Line<'a>]) -> Vec<Entry<'a>> {
    let top = lines
        .iter()
        .filter(|line| split_key(line.text).is_some())
        .map(|line| indent(line.text))
        .min();
    let mut entries: Vec<Entry> = Vec::with_capacity(lines.len());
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
                entries.push(Entry {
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

#[cfg(test)]
pub(crate) mod tests;
