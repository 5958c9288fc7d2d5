//! The marks that call a whole note private, and so keep its folder's audience from it.

use std::path::Path;

use super::{obsidian, properties};
use crate::frontmatter::Frontmatter;
use crate::hidden::marks::{holds_word, is_mark, is_marked};
use crate::util::text;

/// Whether a file or a folder has a name such as `Private` or `Tax (confidential).md`.
pub fn is_in_name(path: &Path) -> bool {
    let is_one = |name: &str| is_mark(name) || is_marked(name);
    let mut names = [path.file_name(), path.file_stem()].into_iter().flatten();
    names.any(|name| is_one(&name.to_string_lossy()))
}

/// The line of a tag such as `private`, or of a property such as `visibility: private`.
pub fn line_in(source: &str, frontmatter: &Frontmatter) -> Option<usize> {
    let has_tag = |key: &&str| frontmatter.list(key).texts().any(holds_word);
    let tags = ["tags", "tag"].into_iter().filter(has_tag);
    let values = properties::all(source, frontmatter);
    let marked = values.filter(|(_, value)| value.split(", ").any(is_mark));
    let mut keys = tags.chain(marked.map(|(key, _)| key));
    keys.find_map(|key| frontmatter.line(key)).or_else(|| {
        let is_tagged = |line: &str| obsidian::is_tags(line.trim()) && holds_word(line);
        let line = text::lines(source).find(|line| is_tagged(line.text))?;
        Some(line.number)
    })
}
