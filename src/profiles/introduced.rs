//! The mark `introduced` in a profile that the gateway made for a fact or a link. It is `false`
//! until an owner has vouched for that person.

use super::facts::shared;
use crate::frontmatter::{Frontmatter, edit};
use crate::util::text;

const KEY: &str = "introduced";

/// `None` without the mark, as in a profile that an owner wrote.
pub fn read(profile: &str) -> Option<bool> {
    if !profile.contains(KEY) {
        return None;
    }
    Frontmatter::parse(profile).text(KEY)?.parse().ok()
}

pub fn set(profile: &str, is_introduced: bool) -> String {
    edit::set(profile, KEY, &is_introduced.to_string())
}

/// `profile` as it was before it was marked and given facts, if nothing else follows those.
pub fn as_first_made(profile: &str) -> String {
    let bare = shared::without_section(profile);
    let mark = format!("{KEY}: false");
    let marks = text::lines(&bare).filter(|line| line.text == mark);
    text::without_ranges(&bare, marks.map(|line| line.start..line.next))
}
