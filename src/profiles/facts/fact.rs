//! One fact, and the line of Markdown that holds it.

use std::fmt;

use jiff::civil::Date;
use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use crate::util::text;

pub const MAX_FACT_CHARS: usize = 500;
const FROM_OWNER: &str = " (from an owner)";
const DATE_BYTES: usize = "2027-01-04".len();

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FactVisibility {
    Private,
    Shared,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fact {
    /// One line.
    pub text: String,
    /// A line that was written by hand may have none.
    pub date: Option<Date>,
    /// Whether an owner said it about the person, who then cannot remove it.
    pub is_from_owner: bool,
}

impl Fact {
    pub fn new(said: &str, date: Date, is_from_owner: bool) -> Self {
        Self {
            text: text::one_line(said).nfc().collect(),
            date: Some(date),
            is_from_owner,
        }
    }

    /// A line as we write it: `- 2027-01-04: Is vegetarian.`
    pub(super) fn of_dated_line(line: &str) -> Option<Self> {
        let (date, rest) = item_of(line)?.split_at_checked(DATE_BYTES)?;
        let after_mark = rest.strip_prefix(FROM_OWNER);
        let said = after_mark.unwrap_or(rest).strip_prefix(':')?;
        if !said.starts_with(char::is_whitespace) {
            return None;
        }
        Some(Self {
            text: text::one_line(said),
            date: Some(date.parse().ok()?),
            is_from_owner: after_mark.is_some(),
        })
    }

    /// Any line that says something, in a file that holds nothing but facts.
    pub(super) fn of_any_line(line: &str) -> Option<Self> {
        Self::of_dated_line(line).or_else(|| {
            let text = text::one_line(item_of(line).unwrap_or(line));
            (!text.is_empty() && !is_heading(line)).then_some(Self {
                text,
                date: None,
                is_from_owner: false,
            })
        })
    }

    /// Case and a final stop make no other fact. Any other sign may: `A+` is not `A-`.
    pub fn says(&self, other: &str) -> bool {
        fn letters(text: &str) -> impl Iterator<Item = char> {
            let bare = text.trim_end_matches(['.', '!', '。', ' ']);
            bare.chars().flat_map(char::to_lowercase)
        }
        letters(&self.text).eq(letters(other))
    }
}

impl fmt::Display for Fact {
    /// What stands before the text keeps it from being a heading, a fence or frontmatter.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = if self.is_from_owner { FROM_OWNER } else { "" };
        match self.date {
            Some(date) => write!(formatter, "- {date}{mark}: {}", self.text),
            None => write!(formatter, "- {}", self.text),
        }
    }
}

pub(super) fn is_heading(line: &str) -> bool {
    line.starts_with('#') && line.trim_start_matches('#').starts_with([' ', '\t'])
}

/// Formatters respell a list's marks, and pad them.
fn item_of(line: &str) -> Option<&str> {
    let rest = line.trim_start().strip_prefix(['-', '*', '+'])?;
    rest.starts_with(char::is_whitespace).then(|| rest.trim())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_text_is_one_line_that_reads_back(
            said in "[-#:() a-zé\n\r\t\u{2028}\u{85}]{0,30}x",
            is_from_owner: bool,
        ) {
            let fact = Fact::new(&said, Date::constant(2027, 1, 4), is_from_owner);
            let line = fact.to_string();
            prop_assert_eq!(text::lines(&line).count(), 1);
            prop_assert_eq!(Fact::of_dated_line(&line), Some(fact));
        }
    }
}
