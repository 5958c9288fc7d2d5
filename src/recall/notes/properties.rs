//! The frontmatter that says something about a note's subject, as lines of text.

use std::ops::Range;

use crate::frontmatter::{Frontmatter, scalar};
use crate::util::text;

const MAX_PROPERTIES: usize = 256;
/// The keys that are shown or searched in another way, and those that programs keep for
/// themselves. Case, `-` and `_` do not count.
const NOT_FACTS: &str = "title date created tag tags audience except exclude private \
    id ids uid uuid guid identities sessionid sessionkey \
    modified updated datecreated datemodified createdat updatedat lastmodified lastupdated \
    cssclass cssclasses publish permalink slug layout template icon cover position \
    obsidianuimode obsidianeditingmode";
/// How the keys of Obsidian's plugins start.
const PLUGIN_PREFIXES: [&str; 5] = ["banner", "dg-", "excalidraw-", "kanban-", "sr-"];

/// Each property's key and value. `source` is what `frontmatter` was read from.
pub fn all<'a>(
    source: &str,
    frontmatter: &Frontmatter<'a>,
) -> impl Iterator<Item = (&'a str, String)> {
    facts(frontmatter).map(|(key, bytes)| (key, value(key, &source[bytes])))
}

/// The other names of a note, and its tags.
pub fn names(frontmatter: &Frontmatter) -> impl Iterator<Item = String> {
    let keys = ["aliases", "alias", "tags", "tag"].into_iter();
    let given = keys.filter(|key| frontmatter.has(key));
    given.flat_map(|key| {
        frontmatter
            .list(key)
            .items
            .into_iter()
            .map(|item| item.text)
    })
}

/// The numbers of the lines on which properties stand.
pub fn line_numbers(source: &str, frontmatter: &Frontmatter) -> Vec<usize> {
    let facts: Vec<_> = facts(frontmatter).map(|(_, bytes)| bytes).collect();
    let is_fact = |at: usize| {
        let next = facts.get(facts.partition_point(|bytes| bytes.end <= at));
        next.is_some_and(|bytes| bytes.contains(&at))
    };
    text::lines(&source[..frontmatter.body_start()])
        .filter(|line| is_fact(line.start) && !line.text.trim().is_empty())
        .map(|line| line.number)
        .collect()
}

fn facts<'a>(frontmatter: &Frontmatter<'a>) -> impl Iterator<Item = (&'a str, Range<usize>)> {
    let facts = frontmatter.keys().filter(|(key, _)| is_fact(key));
    facts.take(MAX_PROPERTIES)
}

fn is_fact(key: &str) -> bool {
    let mut key = key.to_ascii_lowercase();
    let is_plugins = PLUGIN_PREFIXES.iter().any(|start| key.starts_with(start));
    key.retain(|c| !matches!(c, '-' | '_' | ' '));
    !is_plugins && !NOT_FACTS.split(' ').any(|listed| listed == key)
}

/// All that stands under `key`, on one line. `entry` starts with the key.
fn value(key: &str, entry: &str) -> String {
    let written = entry.split_once(':').map_or("", |(_, value)| value.trim());
    if written.starts_with(['|', '>'])
        && let Some((_, block)) = written.split_once(['\n', '\r'])
    {
        return block.to_owned();
    }
    if written.starts_with('[') && !written.starts_with("[[") {
        // Alone, or each repeat of a key would read all the others.
        let alone = format!("---\n{}\n---\n", entry.trim_end());
        let list = Frontmatter::parse(&alone).list(key);
        if list.warnings.is_empty() && !written.contains('{') {
            return list.texts().collect::<Vec<_>>().join(", ");
        }
    }
    let mut all = String::new();
    for line in text::lines(written).map(|line| line.text.trim()) {
        let item = line.strip_prefix("- ");
        let text = item.unwrap_or(line).trim_start();
        let is_nested = text.len() < written.len() && !text.starts_with(['"', '\'', '#']);
        let pair = text.split_once(": ").filter(|_| is_nested);
        let Some(said) = unquoted(pair.map_or(text, |(_, value)| value)) else {
            continue;
        };
        if !all.is_empty() {
            let is_next = (item.is_some() || pair.is_some()) && !all.ends_with(':');
            all.push_str(if is_next { ", " } else { " " });
        }
        if let Some((inner, _)) = pair {
            all.extend([inner, ": "]);
        }
        all.push_str(&said);
    }
    all
}

/// What is no valid YAML stays as it was typed: a password may start with `*`.
fn unquoted(written: &str) -> Option<String> {
    let is_all = |value: &scalar::Scalar| {
        let rest = written[value.length..].trim_start();
        rest.is_empty() || rest.starts_with('#')
    };
    match scalar::read(written, false).ok().filter(is_all) {
        Some(value) => value.text,
        None => Some(written.to_owned()),
    }
    .filter(|text| !matches!(text.as_str(), "" | "-"))
}
