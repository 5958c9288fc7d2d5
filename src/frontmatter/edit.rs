//! Edits one list in frontmatter, in that list's own style, and changes no other byte.
//! Each edit is read back before it is returned.

use std::ops::Range;

use super::lines::indent;
use super::list::{Item, ItemForm, ListStyle, ValueList};
use super::parsed::Fences;
use super::scalar::{self, QuoteStyle};
use super::{Frontmatter, Warning};
use crate::util::text;

/// `text` with `value` added to the list under `key`, which is made if it is missing.
pub fn add(text: &str, key: &str, value: &str) -> Result<String, Warning> {
    let front = Frontmatter::parse(text);
    let list = editable(&front, key)?;
    let eol = text::line_ending(text);
    let last = list.items.last();
    let written = scalar::write(value, last.map_or(QuoteStyle::Double, |item| item.quote));
    let as_object = list
        .items
        .iter()
        .rfind(|item| item.form != ItemForm::Pair)
        .is_some_and(|item| item.form == ItemForm::Object);
    let entry = front.named(key).next();
    let mut edited = text.to_owned();
    match (&list.style, entry, front.fences) {
        (_, None, Fences::Closed { close, .. }) if front.body_start() > 0 => {
            let lead = &front.entries[0].line.text[..indent(front.entries[0].line.text)];
            edited.insert_str(close, &format!("{lead}{key}:{eol}{lead}  - {written}{eol}"));
        }
        (_, None, _) => {
            edited.insert_str(0, &format!("---{eol}{key}:{eol}  - {written}{eol}---{eol}"))
        }
        (ListStyle::Empty, Some(entry), _) => {
            let lead = &entry.line.text[..indent(entry.line.text)];
            edited.insert_str(entry.line.next, &format!("{lead}  - {written}{eol}"));
            // A `null` or `~` gives way to the list.
            let null = scalar::read(&text[entry.value.start..entry.line.end()], false)
                .map_or(0, |null| null.length);
            edited.replace_range(entry.value.start..entry.value.start + null, "");
        }
        (ListStyle::Dashes { lead, next }, ..) => {
            let field = if as_object { "id: " } else { "" };
            edited.insert_str(*next, &format!("{lead}{field}{written}{eol}"));
        }
        (ListStyle::Brackets { open, last: None }, ..) => edited.insert_str(open + 1, &written),
        (
            ListStyle::Brackets {
                open,
                last: Some(end),
            },
            ..,
        ) => {
            let written = if as_object {
                format!("{{ id: {written} }}")
            } else {
                written
            };
            add_in_brackets(&mut edited, *open, *end, &written);
        }
        (ListStyle::Bare, ..) => {
            edited.insert_str(
                list.items[list.items.len() - 1].span.end,
                &format!(", {written}]"),
            );
            edited.insert(list.items[0].span.start, '[');
        }
        (ListStyle::Loose, Some(entry), _) => return Err(unsafe_edit(entry.line.number, key)),
    }
    checked(&front, edited, key, list.texts().chain([value]))
}

/// `text` without the values under `key` that `unwanted` picks.
pub fn remove(text: &str, key: &str, unwanted: impl Fn(&Item) -> bool) -> Result<String, Warning> {
    let front = Frontmatter::parse(text);
    let list = editable(&front, key)?;
    let mut edited = text.to_owned();
    for item in list.items.iter().rev().filter(|item| unwanted(item)) {
        let span = match list.style {
            ListStyle::Dashes { .. } => item.span.clone(),
            ListStyle::Loose => return Err(unsafe_edit(item.line, key)),
            _ => with_comma(&edited, item.span.clone()),
        };
        edited.replace_range(span, "");
    }
    let kept = list.items.iter().filter(|item| !unwanted(item));
    checked(&front, edited, key, kept.map(|item| item.text.as_str()))
}

/// `text` with `source`, which is YAML, as the whole value of `key`. For files that we are making.
pub fn set(text: &str, key: &str, source: &str) -> String {
    let front = Frontmatter::parse(text);
    let eol = text::line_ending(text);
    let entry = format!("{key}: {source}{eol}");
    let mut edited = text.to_owned();
    match (front.named(key).next(), front.fences) {
        (Some(old), _) => edited.replace_range(old.line.start..old.value.end, &entry),
        (None, Fences::Closed { close, .. }) if front.body_start() > 0 => {
            edited.insert_str(close, &entry)
        }
        (None, _) => edited.insert_str(0, &format!("---{eol}{entry}---{eol}")),
    }
    edited
}

fn editable(front: &Frontmatter, key: &str) -> Result<ValueList, Warning> {
    let list = front.list(key);
    // A new block on top would bury one that has slipped down.
    front
        .unclosed()
        .or_else(|| list.warnings.first().cloned())
        .or_else(|| front.displaced("id"))
        .map_or(Ok(list), Err)
}

fn unsafe_edit(line: usize, key: &str) -> Warning {
    Warning::new(
        line,
        format!("`{key}` cannot be edited safely; write it once, as a list with one dash a line"),
    )
}

/// Adds after the value that ends at `end`: on a line of its own if that value has one.
fn add_in_brackets(text: &mut String, open: usize, end: usize, written: &str) {
    let eol = text::line_ending(text).to_owned();
    let Some(line) = text::lines(text).find(|line| line.end() >= end) else {
        return;
    };
    let after = text[end..line.end()].trim_start();
    let comma = if after.starts_with(',') { "," } else { "" };
    if line.start <= open || after.trim_start_matches([',', ' ']).starts_with(']') {
        return text.insert_str(end, &format!(", {written}"));
    }
    let next = line.next;
    let added = format!("{}{written}{comma}{eol}", &line.text[..indent(line.text)]);
    text.insert_str(next, &added);
    if comma.is_empty() {
        text.insert(end, ',');
    }
}

/// `span` and the comma that parts it from a neighbour on its line.
fn with_comma(text: &str, span: Range<usize>) -> Range<usize> {
    let spaces = [' ', '\t'];
    if let Some(rest) = text[span.end..]
        .trim_start_matches(spaces)
        .strip_prefix(',')
    {
        return span.start..text.len() - rest.trim_start_matches(spaces).len();
    }
    text[..span.start]
        .trim_end_matches(spaces)
        .strip_suffix(',')
        .map_or(span.start, str::len)..span.end
}

/// `edited`, if it reads back as `expected` and is no worse YAML than before.
fn checked<'a>(
    before: &Frontmatter,
    edited: String,
    key: &str,
    expected: impl Iterator<Item = &'a str>,
) -> Result<String, Warning> {
    let after = Frontmatter::parse(&edited);
    let list = after.list(key);
    let broke_yaml = || after.invalid_yaml().len() > before.invalid_yaml().len();
    let expected: Vec<_> = expected.collect();
    if list.warnings.is_empty() && list.texts().eq(expected) && !broke_yaml() {
        return Ok(edited);
    }
    Err(unsafe_edit(before.line(key).unwrap_or(1), key))
}
