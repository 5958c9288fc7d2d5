//! Private sections. Whatever a person could have meant as such a heading starts one, and only a
//! heading that can be nothing else ends it.

use std::ops::Range;

use super::marks::{self, COLONS};
use super::outline::{Heading, MarkdownOutline};
use super::shape::{LineKind, LineShape};
use super::stretch::{Cut, Reason, around};
use crate::frontmatter::Warning;
use crate::util::text::{self, Line};

/// The level of a label such as `**Private**` or `Private:`, which any `#` heading ends.
const LABEL: usize = 7;
/// A marked line of no more than this may be a title.
const TITLE_WORDS: usize = 4;
const TITLE_CHARS: usize = 40;
const IN_CONFLICT: &str =
    "a heading inside a git conflict does not end a Private section; resolve the conflict";
const UNDERLINED: &str = "an underlined heading does not end this Private section; write it with #";

pub struct Document<'a> {
    pub lines: &'a [Line<'a>],
    /// For each line, whether it has a word that could hide something.
    pub suspects: &'a [bool],
    /// Where the text after the frontmatter starts.
    pub body: usize,
    pub outline: &'a MarkdownOutline,
    /// Comments and private tags, in which a heading ends nothing.
    pub markup: &'a [Range<usize>],
}

/// Adds each private line to `cuts`. Returns the first heading that may have been meant to end a
/// section, and does not.
pub fn find(document: &Document, cuts: &mut Vec<Cut>) -> Option<Warning> {
    let mut hiding: Option<Heading> = None;
    let mut in_conflict = false;
    let mut doubt = None;
    for (index, line) in document.lines.iter().enumerate() {
        in_conflict =
            line.text.starts_with("<<<<<<<") || (in_conflict && !line.text.starts_with(">>>>>>>"));
        let real = document.outline.heading_at(line.start);
        let is_in_markup = || around(document.markup, line.start).is_some();
        if let Some((open, next)) = hiding
            .zip(real)
            .filter(|(open, next)| next.level <= open.level && !next.accidental && !is_in_markup())
        {
            if in_conflict {
                // The other side, and what follows both, may still be private.
                doubt.get_or_insert_with(|| Warning::new(line.number, IN_CONFLICT));
            } else if open.underlined || !next.underlined {
                hiding = None;
            } else if next.level == 1 {
                // `---` under a line is nearly always meant as a rule, so only `===` is worth a
                // word.
                doubt.get_or_insert_with(|| Warning::new(line.number, UNDERLINED));
            }
        }
        let starts = document.start_at(index, real);
        hiding = [hiding, starts].into_iter().flatten().reduce(wider);
        cuts.extend(hiding.map(|_| Cut::new(line.start..line.next, Reason::Section)));
    }
    doubt
}

impl Document<'_> {
    /// The section that starts at this line. `real` is the heading that Markdown sees there.
    fn start_at(&self, index: usize, real: Option<Heading>) -> Option<Heading> {
        let line = &self.lines[index];
        if !self.suspects[index] || around(&self.outline.code, line.start).is_some() {
            return None;
        }
        let heading = private_heading(line.text, self.lines.get(index + 1), real)?;
        // A section in the frontmatter shows that its closing fence may only be a rule.
        let is_key = marks::starts_in_lower_case(line.text) && line.text.contains(':');
        let follows_text = index > 0 && !self.lines[index - 1].text.is_empty();
        let is_yaml = line.start < self.body
            && (is_key || follows_text)
            && (matches!(heading.level, 1 | LABEL) || heading.underlined);
        (!is_yaml).then_some(heading)
    }
}

/// A section that ends only where both would.
fn wider(one: Heading, other: Heading) -> Heading {
    Heading {
        level: one.level.min(other.level),
        underlined: one.underlined && other.underlined,
        ..one
    }
}

fn private_heading(line: &str, next: Option<&Line>, real: Option<Heading>) -> Option<Heading> {
    // Outside ASCII, that is emoji, bullets and the invisible marks that come with pasted text.
    let is_marker = |c: char| {
        c.is_whitespace()
            || c.is_ascii_digit()
            || ">-+*_.)".contains(c)
            || !(c.is_ascii() || c.is_alphabetic())
    };
    let title = line.trim_start_matches(is_marker);
    let form = LineShape::of(line).form;
    let is_first = marks::starts_with_word(title);
    let is_marked = marks::is_marked(line);
    let holds_word = is_marked || marks::holds_word(line);

    let hashes = title.len() - title.trim_start_matches('#').len();
    let is_tag = hashes == 1 && !title[1..].starts_with(char::is_whitespace);
    let html =
        text::strip_prefix_any_case(title, "<h").and_then(|rest| rest.get(..1)?.parse().ok());
    let under = next.map_or("", |next| next.text.trim());
    let may_be_title =
        is_first || (holds_word && form == LineKind::Text && !marks::ends_sentence(line));
    let is_over = |mark| may_be_title && !under.is_empty() && under.bytes().all(|b| b == mark);
    let callout = title.strip_prefix("[!");
    let is_label = || {
        callout.is_some_and(|rest| rest.split(']').any(marks::holds_word))
            || is_bold_label(line, title, is_first)
            || is_plain_label(line, title)
            || (is_marked && form == LineKind::Text && is_marked_label(line))
    };
    let (level, underlined) = match html {
        _ if hashes > 0 && (is_first || (holds_word && !is_tag)) => (hashes, false),
        Some(level) if holds_word => (level, false),
        _ if is_over(b'=') => (1, true),
        _ if is_over(b'-') => (2, true),
        _ if form != LineKind::Row && is_label() => (real.map_or(LABEL, |real| real.level), false),
        _ => return real.filter(|_| is_first),
    };
    Some(Heading {
        level,
        underlined,
        accidental: false,
    })
}

/// `**Private money**: 40`, `**My secret plans**` and `<summary>Private</summary>`.
fn is_bold_label(line: &str, title: &str, is_first: bool) -> bool {
    let lead = &line[..line.len() - title.len()];
    let end = if title.starts_with('<') {
        title.find("</")
    } else if lead.ends_with(['*', '_']) || lead.contains("**") {
        title.find(['*', '_'])
    } else {
        None
    };
    let Some((inside, rest)) = end.map(|end| line.split_at(lead.len() + end)) else {
        return false;
    };
    let has_colon = inside.trim_end().ends_with(COLONS)
        || rest.trim_start_matches(['*', '_']).starts_with(COLONS)
        || rest.contains(">:");
    let is_alone = !marks::has_words(rest);
    let is_title = marks::shows_word(inside)
        && !marks::ends_sentence(inside)
        && !rest.contains(char::is_numeric);
    (is_first && has_colon) || (is_alone && (is_first || is_title))
}

/// `Private`, `My private notes:` and `Private (do not share)`, but not the start of a sentence.
fn is_plain_label(line: &str, title: &str) -> bool {
    let Some(start) = line.find(char::is_alphabetic) else {
        return false;
    };
    let end = [":", "：", "(", "（", " - ", "–", "—"]
        .iter()
        .filter_map(|mark| line[start..].find(mark))
        .min()
        .map_or(line.len(), |at| start + at);
    // A small `private` alone is an item in a list, or the end of a wrapped sentence.
    let stands_out = !marks::starts_in_lower_case(&marks::without_tags(line))
        || line.contains(COLONS)
        || title.starts_with('[');
    stands_out && marks::is_mark(&line[..end])
}

/// `🔒 Health`, `Health (private):` and a mark on a line of its own.
fn is_marked_label(line: &str) -> bool {
    let line = line.trim();
    let is_title = line.split_whitespace().count() <= TITLE_WORDS
        && text::len(line) <= TITLE_CHARS
        && !line.contains(|c: char| c.is_numeric() || COLONS.contains(&c))
        && !marks::starts_in_lower_case(line)
        && !marks::ends_sentence(line);
    is_title || line.ends_with(COLONS) || marks::is_mark(line.trim_matches(['<', '>']))
}
