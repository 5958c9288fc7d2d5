//! Which of a file's frontmatter others may see.

use std::ops::Range;

use super::ids::{self, Spellings};
use super::marks;
use super::shape::{LineKind, LineShape};
use super::stretch::{Cut, Reason};
use super::words::{self, WordKind};
use crate::frontmatter::Frontmatter;
use crate::identity;
use crate::util::text::Line;

const PROFILE_FIELDS: [&str; 8] = [
    "name",
    "aliases",
    "pronouns",
    "language",
    "timezone",
    "role",
    "relationship",
    "trust",
];

pub struct Fields<'a> {
    pub is_note: bool,
    /// The keys that are shown whatever they hold, in lower case.
    pub chosen: &'a [&'a str],
    pub other_ids: &'a Spellings,
}

impl Fields<'_> {
    pub fn find(&self, text: &str, front: &Frontmatter, lines: &[Line], cuts: &mut Vec<Cut>) {
        let Some(block) = front.block() else {
            let first = front.unclosed().or_else(|| front.slipped(is_withheld));
            let unread = first.map_or(&[][..], |first| run_of_keys(&lines[first.line - 1..]));
            if unread.iter().any(|line| hides_file(line.text)) {
                cuts.push(Cut::new(0..text.len(), Reason::File));
            }
            let whole_line = |line: &Line| Cut::new(line.start..line.next, Reason::UnreadFields);
            return cuts.extend(unread.iter().map(whole_line));
        };
        let lines_of = |bytes: Range<usize>| {
            let index = |at| lines.partition_point(|line| line.start < at);
            &lines[index(bytes.start)..index(bytes.end)]
        };
        let whole = lines_of(block.clone());
        let inside = &whole[1..whole.len() - 1];
        if inside.iter().any(|line| hides_file(line.text)) {
            return cuts.push(Cut::new(0..text.len(), Reason::File));
        }
        // A comment such as `# private` may be meant for all the keys below it.
        let private_from = inside
            .iter()
            .find(|line| is_comment(line.text) && marks::holds_word(line.text))
            .map_or(block.end, |line| line.start);
        let mut done = inside[0].start;
        let mut shows_any = false;
        for (key, bytes) in front.keys().filter(|(_, bytes)| bytes.start < private_from) {
            for line in self.shown_lines(key, lines_of(bytes.start..bytes.end.min(private_from))) {
                cuts.push(Cut::new(done..line.start, Reason::Field));
                let comment = comment_start(line.text).map_or(line.end(), |at| line.start + at);
                cuts.push(Cut::new(comment..line.end(), Reason::Comment));
                done = line.next;
                shows_any = true;
            }
        }
        let rest = done..whole[whole.len() - 1].start;
        cuts.push(Cut::new(
            if shows_any { rest } else { block },
            Reason::Field,
        ));
    }

    /// A key inside the entry is judged as one at the top is, and hides the rest of the entry.
    fn shown_lines<'a>(&self, key: &str, lines: &'a [Line<'a>]) -> Vec<&'a Line<'a>> {
        let is_chosen = self.chosen.contains(&&*key.to_lowercase());
        if !is_chosen && !self.is_ordinary(key) {
            return Vec::new();
        }
        let hides_entry = |line: &Line| {
            let value = value_of(line, lines[0].start);
            let holds_id = self.other_ids.are_in(value) || (self.is_note && ids::holds_any(value));
            let comment = comment_start(value).map_or("", |at| &value[at..]);
            (holds_id && !is_chosen)
                || (words::is_suspect(value) && marks::is_marked(value))
                || marks::holds_word(comment)
        };
        let is_shown = |inner: &str| match is_chosen {
            true => !marks::holds_word(&spaced(inner)),
            false => self.is_ordinary(inner),
        };
        let has_only_shown_keys = |line: &&Line| {
            let value = value_of(line, lines[0].start);
            let is_first = line.start == lines[0].start;
            let pairs = value.split(['{', ',']);
            let is_plain = is_first && !value.trim_start().starts_with(['{', '[']);
            is_plain || pairs.filter_map(pair).all(|(inner, _)| is_shown(inner))
        };
        let filled = lines
            .iter()
            .filter(|line| !line.text.trim().is_empty() && !is_comment(line.text));
        let shown: Vec<_> = filled.take_while(has_only_shown_keys).collect();
        if shown.iter().copied().any(hides_entry) {
            return Vec::new();
        }
        shown
    }

    fn is_ordinary(&self, key: &str) -> bool {
        if self.is_note {
            !is_withheld(key)
        } else {
            PROFILE_FIELDS
                .iter()
                .any(|field| key.eq_ignore_ascii_case(field))
        }
    }
}

/// Whether a key is marked as private, or names an id, a way to reach somebody or a password.
fn is_withheld(key: &str) -> bool {
    let spaced = spaced(key);
    identity::is_known_channel(key)
        || marks::holds_word(&spaced)
        || words::read(&spaced).any(|word| word == WordKind::Detail)
}

/// `private: true` and its like, or a title that is marked as private.
fn hides_file(line: &str) -> bool {
    let Some((key, value)) = pair(line).filter(|_| words::is_suspect(&spaced(line))) else {
        return false;
    };
    if key.eq_ignore_ascii_case("title") {
        return marks::is_mark(value) || marks::is_marked(value);
    }
    let value = &value[..comment_start(value).unwrap_or(value.len())];
    let value = value.trim().trim_matches(['"', '\'']);
    let key = spaced(key).to_lowercase();
    let is_yes = value == "1" || words::read(value).next() == Some(WordKind::Yes);
    let is_no = matches!(value, "" | "0" | "~" | "[]") || words::read(value).eq([WordKind::No]);
    // `secret: hunter2` is a secret of its own, but `private: ture` is a typo.
    let may_be_yes = key == "private" && !is_no && !value.contains([' ', '|', '>', '[']);
    may_be_yes || (is_yes && marks::is_mark(key.strip_prefix("is").unwrap_or(&key)))
}

/// The lines at the start of `lines` that may have been meant as frontmatter.
fn run_of_keys<'a>(lines: &'a [Line<'a>]) -> &'a [Line<'a>] {
    let mut end = 0;
    for (index, line) in lines.iter().enumerate() {
        let shape = LineShape::of(line.text);
        let is_fence = line.text.trim_start().starts_with("---");
        let is_value = end > 0 && (shape.form == LineKind::Item || shape.indent > 0);
        if is_fence && index > 0 {
            return &lines[..if end > 0 { index + 1 } else { 0 }];
        } else if is_fence || shape.form == LineKind::Blank || is_comment(line.text) {
            continue;
        } else if !is_value && pair(line.text).is_none() {
            break;
        }
        end = index + 1;
    }
    &lines[..end]
}

/// A key, perhaps after a dash or in quotes, and what follows its colon.
fn pair(text: &str) -> Option<(&str, &str)> {
    let (key, value) = text.split_once(':')?;
    let key = key.trim_matches(|c: char| c.is_whitespace() || "-[\"'".contains(c));
    let is_key = !key.starts_with(|c: char| c.is_ascii() && !c.is_alphabetic() && c != '_');
    (is_key && !key.is_empty() && !value.starts_with("//")).then_some((key, value))
}

/// `line` without its key, if it is the first of the entry at `entry_start`.
fn value_of<'a>(line: &Line<'a>, entry_start: usize) -> &'a str {
    line.text
        .split_once(':')
        .filter(|_| line.start == entry_start)
        .map_or(line.text, |(_, value)| value)
}

/// `privateNotes` as `private Notes`.
fn spaced(key: &str) -> String {
    let mut spaced = String::with_capacity(key.len());
    for c in key.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(c);
    }
    spaced
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with('#')
}

/// Where the spaces before a YAML comment start.
fn comment_start(line: &str) -> Option<usize> {
    let mut quote = None;
    // The last character that is not white space, and where it ends.
    let mut last = (':', 0);
    for (at, c) in line.char_indices().filter(|(_, c)| !c.is_whitespace()) {
        match (quote, c) {
            (None, '#') if at > last.1 => return Some(last.1),
            (None, '"' | '\'') if ":[{,-".contains(last.0) => quote = Some(c),
            (Some(open), _) if c == open => quote = None,
            _ => {}
        }
        last = (c, at + c.len_utf8());
    }
    None
}
