//! One file's frontmatter: where it stands, and the value of each key.

use std::ops::Range;

use serde::de::IgnoredAny;

use super::lines::{
    KeyEntry, closes, entries, has_body, mark_blocks, opens, split_key, split_pair,
};
use super::list::ValueList;
use super::yaml::{MAX_YAML_BYTES, yaml};
use super::{Warning, scalar};
use crate::util::text::{self, Line};

/// How far down a block of keys is still taken for frontmatter that slipped.
const TOP_LINES: usize = 10;

#[derive(Clone, Copy, Debug)]
pub(super) enum Fences {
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

#[derive(Debug)]
pub struct Frontmatter<'a> {
    text: &'a str,
    pub(super) fences: Fences,
    pub(super) entries: Vec<KeyEntry<'a>>,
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
    pub fn list(&self, key: &str) -> ValueList {
        let lists = self
            .named(key)
            .map(|entry| ValueList::read(self.text, entry));
        lists.reduce(ValueList::followed_by).unwrap_or_else(|| {
            ValueList::unread(self.misplaced(key).or_else(|| self.displaced(key)))
        })
    }

    pub(super) fn displaced(&self, key: &str) -> Option<Warning> {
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
        let is_key = |line: &Line| {
            split_pair(line.text).is_some_and(|(name, _)| name.eq_ignore_ascii_case(key))
        };
        let under = |entry: &KeyEntry| {
            let mut lines = text::lines(&self.text[entry.value.clone()]);
            let value = lines.next()?.text.trim_start();
            if value.is_empty() || value.starts_with(['|', '>', '[', '{', '#']) {
                return None;
            }
            let number = entry.line.number + lines.find(is_key)?.number - 1;
            Some(Warning::new(
                number,
                format!("`{key}` is indented, so it is not read"),
            ))
        };
        let has_more_lines = |entry: &&KeyEntry| entry.value.end > entry.line.next;
        self.entries.iter().filter(has_more_lines).find_map(under)
    }

    /// The values of `key` as prose, which may be folded over several lines and hold commas and
    /// colons.
    pub fn sentences(&self, key: &str) -> Vec<String> {
        let Some(entry) = self.named(key).next() else {
            return Vec::new();
        };
        let value = &self.text[entry.value.clone()].replace('\u{A0}', " ");
        let one_a_line = || {
            let ValueList {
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
        let invalid = |entry: &&KeyEntry| {
            let source = &self.text[entry.line.start..entry.value.end];
            source.len() <= MAX_YAML_BYTES && yaml::<IgnoredAny>(source).is_none()
        };
        let warn = |entry: &KeyEntry| {
            Warning::new(
                entry.line.number,
                "this entry is not valid YAML; put its value in quotes",
            )
        };
        self.entries.iter().filter(invalid).map(warn).collect()
    }

    pub(super) fn named(&self, key: &str) -> impl DoubleEndedIterator<Item = &KeyEntry<'a>> {
        self.entries
            .iter()
            .filter(move |entry| entry.key.eq_ignore_ascii_case(key))
    }
}
