//! Reads one entry as a list, in each way that people write one.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Warning;
use super::lines::{KeyEntry, indent, split_pair};
use super::scalar::{self, QuoteStyle};
use super::yaml::{strict_yaml, yaml};
use crate::identity::is_known_channel;
use crate::util::text::{self, Line};

/// What follows such a line may belong to another key, and so name somebody else.
const STRAY: &str =
    "from here on the lines belong to no key, and are not read; check their indents and dashes";
/// Such a key may be `except` or `spouse`, so what it holds is no part of the list.
const NESTED: &str =
    "what stands under a key inside the list is not read; write a flat list, one id a line";
const NAMELESS: &str = "this entry has no id, so it names nobody";
const AFTER_BRACKET: &str = "text follows the list's closing ]";
const MORE: &str = "more follows the value; write one a line";

#[derive(Clone, Debug, Default)]
pub struct ValueList {
    pub items: Vec<Item>,
    /// What could not be read. Such a list is not edited.
    pub warnings: Vec<Warning>,
    /// Entries that were read but hold no value, such as an object without an `id`.
    pub nameless: Vec<Warning>,
    /// The values under keys inside the list.
    pub(super) nested: Vec<Item>,
    /// Whether the reader is now under such a key.
    pub(super) under_key: bool,
    pub(super) style: ListStyle,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) enum ListStyle {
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
    pub form: ItemForm,
    /// Whether it is an object with other fields than `id`, `channel` and `name`.
    pub says_more: bool,
    /// An object's `name`.
    pub name: Option<String>,
    pub(super) quote: QuoteStyle,
    /// With dashes, its whole lines.
    pub(super) span: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemForm {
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

#[derive(Deserialize)]
struct ObjectName {
    name: String,
}

impl ValueList {
    pub(super) fn read(text: &str, entry: &KeyEntry) -> Self {
        let start = entry.value.start;
        let lines = text::lines(&text[entry.value.clone()]).map(|line| Line {
            start: start + line.start,
            next: start + line.next,
            number: entry.line.number + line.number - 1,
            ..line
        });
        let lines: Vec<_> = lines.filter(|line| !is_blank(line.text)).collect();
        let mut list = Self::default();
        let Some(first) = lines.first() else {
            return list;
        };
        let inline = first.number == entry.line.number;
        match first.text.trim_start().chars().next() {
            Some('[') => list.read_brackets(&lines),
            Some('|' | '>') if inline => list.read_loose(&lines[1..]),
            _ if inline => {
                list.read_run(first, first.start);
                list.warnings
                    .extend(lines.get(1).map(|line| Warning::new(line.number, STRAY)));
                list.style = if list.items.is_empty() {
                    ListStyle::Empty
                } else {
                    ListStyle::Bare
                };
            }
            _ if !inline && after_dash(first.text).is_some() => list.read_dashes(&lines),
            _ => list.read_loose(&lines),
        }
        list
    }

    pub(super) fn unread(why: Option<Warning>) -> Self {
        Self {
            warnings: Vec::from_iter(why),
            ..Self::default()
        }
    }

    /// A key that stands twice holds the values of both.
    pub(super) fn followed_by(mut self, next: Self) -> Self {
        self.items.extend(next.items);
        self.warnings.extend(next.warnings);
        self.nameless.extend(next.nameless);
        self.nested.extend(next.nested);
        Self {
            style: ListStyle::Loose,
            ..self
        }
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.items.iter().map(|item| item.text.as_str())
    }

    fn enter_key(&mut self, line: usize) {
        if !std::mem::replace(&mut self.under_key, true) {
            self.warnings.push(Warning::new(line, NESTED));
        }
    }

    fn read_brackets(&mut self, lines: &[Line]) {
        let open = lines[0].start + indent(lines[0].text);
        let mut last = None;
        for (index, line) in lines.iter().enumerate() {
            let (end, closed) = self.read_run(line, line.start.max(open + 1));
            last = end.or(last);
            if closed {
                self.style = ListStyle::Brackets { open, last };
                let stray = lines
                    .get(index + 1)
                    .map(|line| Warning::new(line.number, AFTER_BRACKET));
                return self.warnings.extend(stray);
            }
        }
        self.warnings
            .push(Warning::new(lines[0].number, "the list's [ is not closed"));
    }

    /// Reads values between commas, from `at` to the line's end. Returns where the last one ends,
    /// and if `]` followed.
    fn read_run(&mut self, line: &Line, mut at: usize) -> (Option<usize>, bool) {
        let mut end = None;
        loop {
            let rest = line.text[at - line.start..]
                .trim_start_matches(|c: char| c == ',' || c.is_whitespace());
            at = line.end() - rest.len();
            if is_blank(rest) || rest.starts_with(']') {
                if rest
                    .strip_prefix(']')
                    .is_some_and(|after| !is_blank(after.trim_start_matches(',')))
                {
                    self.warnings.push(Warning::new(line.number, AFTER_BRACKET));
                }
                return (end, rest.starts_with(']'));
            }
            if holds_ids(rest) {
                self.enter_key(line.number);
            }
            match self.read_value(rest, line.number, at, true) {
                Some(length) => at += length,
                None => return (end, rest.contains(']')),
            }
            end = Some(at);
        }
    }

    /// Reads one value or one `{…}` from the start of `source`, and returns its length.
    fn read_value(
        &mut self,
        source: &str,
        line: usize,
        at: usize,
        in_brackets: bool,
    ) -> Option<usize> {
        let mut says_more = false;
        let mut name = None;
        let read = match source.chars().next() {
            Some('{') => inline_object(source).map(|(text, length)| {
                let fields = strict_yaml::<BTreeMap<String, IgnoredAny>>(&source[..length], "");
                says_more = !fields.is_ok_and(|fields| fields.keys().all(|key| only_names(key)));
                name = yaml::<ObjectName>(&source[..length]).map(|object| object.name);
                self.nameless
                    .extend(text.is_none().then(|| Warning::new(line, NAMELESS)));
                (text, length, ItemForm::Object, QuoteStyle::Double)
            }),
            Some('[' | '}') => Err("a list inside a list is not read"),
            _ => scalar::read(source, in_brackets)
                .map(|value| (value.text, value.length, ItemForm::Value, value.quote)),
        };
        let (text, length, form, quote) = read
            .map_err(|cause| self.warnings.push(Warning::new(line, cause)))
            .ok()?;
        let item = text.map(|text| Item {
            text,
            line,
            form,
            says_more,
            name,
            quote,
            span: at..at + length,
        });
        if self.under_key {
            self.nested.extend(item);
        } else {
            self.items.extend(item);
        }
        Some(length)
    }

    /// Reads a value that has the rest of its line to itself.
    fn read_only_value(&mut self, source: &str, line: &Line) {
        let length = self.read_value(source, line.number, line.start, false);
        if length.is_some_and(|length| !is_blank(source[length..].trim_start_matches(','))) {
            self.warnings.push(Warning::new(line.number, MORE));
        }
    }

    fn read_dashes(&mut self, mut lines: &[Line]) {
        while let Some(first) = lines.first() {
            let Some(value) = after_dash(first.text) else {
                return self.warnings.push(Warning::new(first.number, STRAY));
            };
            let is_object = is_blank(value) || split_pair(value).is_some();
            let belongs = |line: &&Line| {
                (is_object || heads(value, line)) && indent(line.text) > indent(first.text)
            };
            let (own, rest) = lines.split_at(1 + lines[1..].iter().take_while(belongs).count());
            let before = self.items.len();
            let is_under = |line: &Line| {
                indent(line.text) > first.text.len() - value.len()
                    || after_dash(line.text).is_some()
            };
            if own
                .get(1)
                .is_some_and(|second| !is_object || (is_bare_key(value) && is_under(second)))
            {
                self.read_nested(value, own);
            } else if own.len() == 1 && holds_ids(value) && !(is_bare_key(value) && rest.is_empty())
            {
                // With nothing after its colon, it may be meant for all the dashes that follow.
                if is_bare_key(value) {
                    self.enter_key(first.number)
                } else {
                    self.read_nested(value, own)
                }
            } else if is_object {
                self.read_object(value, own);
            } else {
                self.read_only_value(value.trim_end().trim_end_matches(','), first);
            }
            let next = own[own.len() - 1].next;
            self.items[before..]
                .iter_mut()
                .for_each(|item| item.span = first.start..next);
            self.style = ListStyle::Dashes {
                lead: dash_lead(first.text, value),
                next,
            };
            lines = rest;
        }
    }

    /// Sets aside a key inside the list, which `first` starts with, and the lines under it.
    fn read_nested(&mut self, first: &str, lines: &[Line]) {
        let was_under_key = self.under_key;
        self.enter_key(lines[0].number);
        let values = lines[1..]
            .iter()
            .map(|line| after_dash(line.text).unwrap_or(line.text.trim_start()));
        for (value, line) in [first]
            .into_iter()
            .chain(values)
            .zip(lines)
            .filter(|(value, _)| !is_bare_key(value))
        {
            self.read_value(value, line.number, line.start, false);
        }
        self.under_key = was_under_key;
    }

    /// An object with an `id`, or one `channel: id` pair. Any other object names nobody.
    fn read_object(&mut self, first: &str, lines: &[Line]) {
        let column = lines[1..].iter().map(|line| indent(line.text)).min();
        let others = lines[1..]
            .iter()
            .filter(|line| Some(indent(line.text)) == column)
            .map(|line| line.text);
        let pairs: Vec<_> = [first]
            .into_iter()
            .chain(others)
            .filter_map(split_pair)
            .collect();
        let field = |name: &str| pairs.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
        let text_of = |name| scalar::read(field(name)?.1.trim_start(), false).ok()?.text;
        let (prefix, value, form) = match (field("id"), pairs.as_slice()) {
            (Some((_, id)), _) => (text_of("channel"), id, ItemForm::Object),
            (None, [(key, value)]) => (Some((*key).to_owned()), value, ItemForm::Pair),
            (None, []) if lines.len() == 1 => return,
            _ => return self.nameless.push(Warning::new(lines[0].number, NAMELESS)),
        };
        let before = self.items.len();
        self.read_only_value(value.trim_start(), &lines[0]);
        let known = if form == ItemForm::Pair {
            1
        } else {
            pairs.iter().filter(|(key, _)| only_names(key)).count()
        };
        match self.items.get_mut(before) {
            Some(item) => {
                item.says_more |= lines.len() > known + usize::from(is_blank(first));
                item.name = text_of("name");
                item.form = form;
                item.text = qualified(prefix, &item.text);
            }
            // `telegram:` alone is a form that was not filled in.
            None if lines.len() == 1 && prefix.as_deref().is_some_and(is_known_channel) => {}
            None => self.nameless.push(Warning::new(lines[0].number, NAMELESS)),
        }
    }

    /// Values or pairs, one or more a line, without dashes.
    fn read_loose(&mut self, mut lines: &[Line]) {
        while let Some(first) = lines.first() {
            let value = after_dash(first.text).unwrap_or(first.text.trim_start());
            let is_key = is_bare_key(value);
            let is_under = |line: &&Line| {
                indent(line.text) > indent(first.text)
                    || (is_key && split_pair(line.text).is_none())
                    || (after_dash(first.text).is_none() && heads(value, line))
            };
            let (own, rest) = lines.split_at(1 + lines[1..].iter().take_while(is_under).count());
            if own.len() > 1 || (holds_ids(value) && !is_key) {
                self.read_nested(value, own);
            } else if split_pair(value).is_some() {
                self.read_object(value, own);
            } else {
                self.read_run(first, first.end() - value.len());
            }
            lines = rest;
        }
        self.style = ListStyle::Loose;
    }
}

fn is_blank(source: &str) -> bool {
    matches!(source.trim_start().chars().next(), None | Some('#'))
}

/// A word with dashes under it is a key without its colon. Under an id, they are only badly
/// indented.
fn heads(value: &str, line: &Line) -> bool {
    after_dash(line.text).is_some()
        && !text::head(value, 100).contains(|c: char| c.is_ascii_digit() || c == ':')
}

fn is_bare_key(source: &str) -> bool {
    split_pair(source).is_some_and(|(_, value)| is_blank(value))
}

/// Whether `source` starts with a key that is no channel, and that has a whole id, a list or
/// nothing after it.
fn holds_ids(source: &str) -> bool {
    // Looking no further than one value keeps a long line of them linear.
    let end = source.find([',', '#']).unwrap_or(source.len());
    split_pair(&source[..end]).is_some_and(|(key, value)| {
        let value = value.trim_start().trim_start_matches(['"', '\'']);
        let is_id = value
            .split_once(':')
            .is_some_and(|(channel, _)| is_known_channel(channel));
        !is_known_channel(key)
            && !only_names(key)
            && (is_id || value.is_empty() || value.starts_with(['[', '{']))
    })
}

fn only_names(key: &str) -> bool {
    ["id", "channel", "name"]
        .iter()
        .any(|field| key.eq_ignore_ascii_case(field))
}

fn after_dash(line: &str) -> Option<&str> {
    let line = line.trim_start();
    line.strip_prefix('-')
        .or_else(|| line.strip_prefix("* "))
        .map(str::trim_start)
}

/// What stands before `value` on its `line`, with a space after the dash where that is missing.
fn dash_lead(line: &str, value: &str) -> String {
    let (dash, gap) = line[..line.len() - value.len()].split_at(indent(line) + 1);
    [dash, if gap.is_empty() { " " } else { gap }].concat()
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
