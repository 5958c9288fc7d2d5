//! One pattern of a folder's `exclude`.

use std::path::Path;

use glob::{MatchOptions, Pattern};
use unicode_normalization::UnicodeNormalization;

use crate::disk;

const STAR_STOPS_AT_SLASH: MatchOptions = MatchOptions {
    case_sensitive: true,
    require_literal_separator: true,
    require_literal_leading_dot: false,
};

/// With a `/` inside, it names a path from its folder. Without one, it names a file or a folder at
/// any depth.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exclusion(Pattern);

impl Exclusion {
    /// `None` for a pattern that could match nothing, and so would leave shared what was meant.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().trim_start_matches("./").trim_end_matches('/');
        let has_odd_part = text.split('/').any(|part| matches!(part, "" | "." | ".."));
        if has_odd_part || text.starts_with("~/") || text.starts_with('!') || text.contains('\\') {
            return None;
        }
        Pattern::new(&folded(text)).ok().map(Self)
    }

    /// `path` leads from the folder to a file or a folder. Doubt excludes, so case does not count,
    /// `.md` may be left off, and brackets may be part of a name.
    pub fn matches(&self, path: &str) -> bool {
        let path = folded(path);
        let name = match path.rsplit_once('/') {
            Some((_, last)) if !self.0.as_str().contains('/') => last,
            _ => &path,
        };
        [name, name.trim_end_matches(".md")]
            .into_iter()
            .any(|name| name == self.0.as_str() || self.0.matches_with(name, STAR_STOPS_AT_SLASH))
    }
}

/// Those of `patterns` that match nothing in `folder`, as after a slip or a renaming.
pub fn unmatched_patterns<'a>(folder: &Path, patterns: &'a [String]) -> Vec<&'a str> {
    let parsed = |text: &'a String| Some((text.as_str(), Exclusion::parse(text)?));
    let mut unmatched: Vec<_> = patterns.iter().filter_map(parsed).collect();
    let mut folders = vec![folder.to_owned()];
    while let Some(next) = folders.pop().filter(|_| !unmatched.is_empty()) {
        for entry in disk::list(&next).into_iter().flatten() {
            let name = disk::name_under(folder, &entry.path()).unwrap_or_default();
            unmatched.retain(|(_, pattern)| !pattern.matches(&name));
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push(entry.path());
            }
        }
    }
    unmatched.into_iter().map(|(text, _)| text).collect()
}

fn folded(text: &str) -> String {
    text.nfc().flat_map(char::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_matches_as_it_was_most_likely_meant() {
        for (pattern, path, expected) in [
            ("Private", "private", true),
            ("./Private/", "a/Private", true),
            ("Private", "Private eye.md", false),
            ("Diary", "a/Diary.md", true),
            ("*.draft.md", "a/b.draft.md", true),
            ("a/*.md", "a/b.md", true),
            ("a/*.md", "x/a/b.md", false),
            ("a/**", "a/b/c.md", true),
            ("**/b", "a/b", true),
            ("[old] tax", "[old] tax", true),
            ("Büro", "Bu\u{308}ro", true),
        ] {
            let matches = Exclusion::parse(pattern).unwrap().matches(path);
            assert_eq!(matches, expected, "{pattern} on {path}");
        }
    }

    #[test]
    fn a_pattern_that_could_match_nothing_is_refused() {
        for pattern in ["", "/home/a/x", "~/x", "../x", "a\\b", "!a", "a[", "a**"] {
            assert_eq!(Exclusion::parse(pattern), None, "{pattern}");
        }
    }
}
