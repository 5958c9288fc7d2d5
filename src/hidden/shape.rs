//! What one line is in Markdown, as far as the line alone shows.

const TAB_COLUMNS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    Blank,
    Item,
    Row,
    /// A heading, a rule or a code fence.
    Divider,
    Text,
}

#[derive(Clone, Copy, Debug)]
pub struct LineShape {
    pub form: LineKind,
    /// In columns. The marks of a quote count.
    pub indent: usize,
}

impl LineShape {
    pub fn of(line: &str) -> Self {
        let rest = line.trim_start_matches(|c: char| c.is_whitespace() || c == '>');
        let lead = &line[..line.len() - rest.len()];
        let width = |c| if c == '\t' { TAB_COLUMNS } else { 1 };
        Self {
            form: form(rest),
            indent: lead.chars().map(width).sum(),
        }
    }
}

pub fn is_fence(line: &str) -> bool {
    ["```", "~~~"]
        .iter()
        .any(|fence| line.trim_start().starts_with(fence))
}

fn form(rest: &str) -> LineKind {
    let is_spaced = |after: &str| after.starts_with(char::is_whitespace);
    let after_number = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let after_bullet = if after_number.len() < rest.len() {
        after_number.strip_prefix(['.', ')'])
    } else {
        rest.strip_prefix(['-', '*', '+', '•', '–'])
    };
    let is_rule = rest.trim_end().bytes().all(|byte| b"-=*_".contains(&byte));
    if rest.is_empty() {
        LineKind::Blank
    } else if is_rule || is_fence(rest) || is_spaced(rest.trim_start_matches('#')) {
        LineKind::Divider
    } else if after_bullet.is_some_and(is_spaced) {
        LineKind::Item
    } else if rest.starts_with('|') {
        LineKind::Row
    } else {
        LineKind::Text
    }
}
