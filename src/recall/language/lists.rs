//! The word lists in `lists/`. A line that starts with `#` is a comment.

use std::str::SplitWhitespace;

pub const CHAT: &str = include_str!("lists/chat.txt");
pub const CLASSES: &str = include_str!("lists/classes.txt");
pub const EVERYDAY: &str = include_str!("lists/everyday.txt");
pub const GRAMMAR: &str = include_str!("lists/grammar.txt");
pub const IRREGULAR: &str = include_str!("lists/irregular.txt");
pub const RELATED: &str = include_str!("lists/related.txt");
/// From the `stop-words` crate, by `build.rs`.
pub const STOP_WORDS: &str = include_str!(concat!(env!("OUT_DIR"), "/stop_words.txt"));

/// The words of each line.
pub fn rows(list: &'static str) -> impl Iterator<Item = SplitWhitespace<'static>> {
    list.lines()
        .filter(|line| !line.starts_with('#'))
        .map(str::split_whitespace)
}
