//! Reads one entry as a list, in each way that people write one.

use std::ops::Range;

use serde::Deserialize;

use super::scalar::{self, Quote};
use super::{Entry, Warning, indent, split_pair, strict_yaml};
use crate::text::{self, Line};

/// What follows such a line may belong to another key, and so name somebody else.
const STRAY: &str = "from here on the lines belong to no key, and are not read; check their indents and dashes";

#[derive(Clone, Debug, Default)]
pub struct List {
    pub items: Vec<Item>,
    /// What could not be read. Such a list is not edited.
    pub warnings: Vec<Warning>,
    pub(super) style: Style,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) enum Style {
    #[default]
    Empty,
    /// One dash a line: what leads the last one's value, and where the line after the list starts.
    Dashes { lead: String, next: usize },
    /// `[a, b]`: where the brackets open, and where the last value ends.
    Brackets { open: usize, last: Option<usize> },
    /// `a` or `a, b`, on the key's own line.
    Bare,
    /// Readable, but with no safe place for one more.
    Loose,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub text: String,
    pub line: usize,
    pub form: Form,
    pub(super) quote: Quote,
    /// With dashes, its whole lines.
    pub(super) span: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Value,
    /// The `id` of an object.
    Object,
    /// `whatsapp: +1…`, which YAML takes for a key and a value. The text is `whatsapp:+1…`.
    Pair,
}

#[derive(Deserialize)]
struct Object {
    id: Option<String>,
    channel: Option<String>,
}

impl List {
    pub(super) fn read(text: &str, entry: &Entry) -> Self {
        let start = entry.value.start;
        let lines = text::lines(&text[entry.value.clone()]).map(|line| Line {
            start: start + line.start,
            next: start + line.next,
            number: entry.line.number + line.number - 1,
            ..line
        });
        let lines: Vec<_> = lines.filter(|line| !is_blank(line.text)).collect();
        let mut list = Self::default();
        let Some(first) = lines.first() else { return list };
        let inline = first.number == entry.line.number;
        match first.text.trim_start().chars().next() {
            Some('[') => list.read_brackets(&lines),
            Some('|' | '>') if inline => list.read_loose(&lines[1..]),
            _ if inline => {
                list.read_run(first, first.start);
                list.warnings.extend(lines.get(1).map(|line| Warning::new(line.number, STRAY)));
                list.style = if list.items.is_empty() { Style::Empty } else { Style::Bare };
            }
            _ if !inline && after_dash(first.text).is_some() => list.read_dashes(&lines),
            _ => list.read_loose(&lines),
        }
        list
    }

    pub(super) fn unread(why: Option<Warning>) -> Self {
        Self { warnings: Vec::from_iter(why), ..Self::default() }
    }

    /// A key that stands twice holds the values of both.
    pub(super) fn followed_by(mut self, next: Self) -> Self {
        self.items.extend(next.items);
        self.warnings.extend(next.warnings);
        Self { style: Style::Loose, ..self }
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.items.iter().map(|item| item.text.as_str())
    }

    fn read_brackets(&mut self, lines: &[Line]) {
        let open = lines[0].start + indent(lines[0].text);
        let mut last = None;
        for (index, line) in lines.iter().enumerate() {
            let (end, closed) = self.read_run(line, line.start.max(open + 1));
            last = end.or(last);
            if closed {
                self.style = Style::Brackets { open, last };
                let stray =
                    lines.get(index + 1).map(|line| Warning::new(line.number, "this follows the list's closing ]"));
                return self.warnings.extend(stray);
            }
        }
        self.warnings.push(Warning::new(lines[0].number, "the list's [ is not closed"));
    }

    /// Reads values between commas, from `at` to the line's end. Returns where the last one ends, and if `]` followed.
    fn read_run(&mut self, line: &Line, mut at: usize) -> (Option<usize>, bool) {
        let mut end = None;
        loop {
            let rest = line.text[at - line.start..].trim_start_matches(|c: char| c == ',' || c.is_whitespace());
            at = line.end() - rest.len();
            if is_blank(rest) || rest.starts_with(']') {
                return (end, rest.starts_with(']'));
            }
            match self.read_value(rest, line.number, at, true) {
                Some(length) => at += length,
                None => return (end, rest.contains(']')),
            }
            end = Some(at);
        }
    }

    /// Reads one value or one `{…}` from the start of `source`, and returns its length.
    fn read_value(&mut self, source: &str, line: usize, at: usize, in_brackets: bool) -> Option<usize> {
        let read = match source.chars().next() {
            Some('{') => inline_object(source).map(|(text, length)| (text, length, Form::Object, Quote::Double)),
            Some('[' | '}') => Err("a list inside a list is not read"),
            _ => scalar::read(source, in_brackets).map(|value| (value.text, value.length, Form::Value, value.quote)),
        };
        let (text, length, form, quote) = read.map_err(|cause| self.warnings.push(Warning::new(line, cause))).ok()?;
        self.items.extend(text.map(|text| Item { text, line, form, quote, span: at..at + length }));
        Some(length)
    }

    fn read_dashes(&mut self, mut lines: &[Line]) {
        while let Some(first) = lines.first() {
            let Some(value) = after_dash(first.text) else {
                return self.warnings.push(Warning::new(first.number, STRAY));
            };
            let is_object = is_blank(value) || split_pair(value).is_some();
            let belongs = |line: &&Line| is_object && indent(line.text) > indent(first.text);
            let (own, rest) = lines.split_at(1 + lines[1..].iter().take_while(belongs).count());
            let before = self.items.len();
            if is_object {
                self.read_object(value, own);
            } else {
                let value = value.trim_end().trim_end_matches(',');
                let length = self.read_value(value, first.number, first.start, false);
                if length.is_some_and(|length| !is_blank(value[length..].trim_start_matches(','))) {
                    self.warnings.push(Warning::new(first.number, "more follows the value; write one a line"));
                }
            }
            let next = own[own.len() - 1].next;
            self.items[before..].iter_mut().for_each(|item| item.span = first.start..next);
            let bullet = indent(first.text) + 1;
            let gap = &first.text[bullet..first.text.len() - value.len()];
            let lead = format!("{}{}", &first.text[..bullet], if gap.is_empty() { " " } else { gap });
            (self.style, lines) = (Style::Dashes { lead, next }, rest);
        }
    }

    /// An object with an `id`, or one `channel: id` pair. Any other object names nobody.
    fn read_object(&mut self, first: &str, lines: &[Line]) {
        let column = lines[1..].iter().map(|line| indent(line.text)).min();
        let others = lines[1..].iter().filter(|line| Some(indent(line.text)) == column).map(|line| line.text);
        let pairs: Vec<_> = [first].into_iter().chain(others).filter_map(split_pair).collect();
        let field = |name: &str| pairs.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
        let (prefix, value, form) = match (field("id"), pairs.as_slice()) {
            (Some((_, id)), _) => {
                let channel =
                    field("channel").and_then(|(_, value)| scalar::read(value.trim_start(), false).ok()?.text);
                (channel, id, Form::Object)
            }
            (None, [(key, value)]) => (Some((*key).to_owned()), value, Form::Pair),
            _ => return,
        };
        let before = self.items.len();
        self.read_value(value.trim_start(), lines[0].number, lines[0].start, false);
        if let Some(item) = self.items.get_mut(before) {
            (item.form, item.text) = (form, qualified(prefix, &item.text));
        }
    }

    /// Values or pairs, one or more a line, without dashes.
    fn read_loose(&mut self, lines: &[Line]) {
        for line in lines {
            let value = after_dash(line.text).unwrap_or(line.text);
            match split_pair(value) {
                Some(_) => self.read_object(value, std::slice::from_ref(line)),
                None => drop(self.read_run(line, line.end() - value.len())),
            }
        }
        self.style = Style::Loose;
    }
}

fn is_blank(source: &str) -> bool {
    matches!(source.trim_start().chars().next(), None | Some('#'))
}

fn after_dash(line: &str) -> Option<&str> {
    let line = line.trim_start();
    line.strip_prefix('-').or_else(|| line.strip_prefix("* ")).map(str::trim_start)
}

fn qualified(channel: Option<String>, id: &str) -> String {
    channel.map_or_else(|| id.to_owned(), |channel| format!("{channel}:{id}"))
}

/// The id in `{ id: … }`, and that object's length.
fn inline_object(source: &str) -> Result<(Option<String>, usize), &'static str> {
    const INVALID: &str = "an object in { } must be valid YAML on one line";
    // A brace may stand inside quotes, so the object ends at the first one that YAML accepts.
    let ends = source.match_indices('}').map(|(at, _)| at + 1).take(4);
    let read = |end| strict_yaml::<Object>(&source[..end], INVALID).map(|object| (object, end));
    let mut found = Err(INVALID);
    for end in ends {
        found = found.or_else(|_| read(end));
    }
    let (object, length) = found?;
    Ok((object.id.map(|id| qualified(object.channel, &id)), length))
}
