//! Comments and `<private>` tags. One that is not closed hides all that follows it.

use std::ops::Range;

use memchr::memmem;

use super::stretch::{Cut, Reason, around};
use super::words::{self, WordKind};
use crate::frontmatter::Warning;
use crate::util::text::Line;

/// A phone or a word processor turns `--` into one of the others.
const DASHES: [&str; 3] = ["--", "—", "–"];
const UNCLOSED: &str = "a comment or a private tag starts here and may not be closed, so others \
    see nothing after it; close it";
const UNOPENED: &str = "this private tag was never opened, so others do not see what is before it";

#[derive(Default)]
pub struct Markup {
    pub cuts: Vec<Cut>,
    /// The first mark without its other half.
    pub doubt: Option<(usize, &'static str)>,
}

/// Whether `find` needs to be told where the code is.
pub fn depends_on_code(text: &str) -> bool {
    memmem::find(text.as_bytes(), b"%%").is_some()
}

impl Markup {
    pub fn find(text: &str, lines: &[Line], code: &[Range<usize>]) -> Self {
        let mut markup = Self::default();
        markup.html_comments(text);
        markup.private_tags(text);
        if depends_on_code(text) {
            markup.obsidian_comments(text, lines, code);
        }
        for line in lines.iter().filter(|line| is_link_comment(line.text)) {
            markup.add(text, line.start..line.end(), Reason::Comment);
        }
        markup
    }

    pub fn warning(&self, line_of: impl Fn(usize) -> usize) -> Option<Warning> {
        self.doubt
            .map(|(at, cause)| Warning::new(line_of(at), cause))
    }

    /// What has its lines to itself leaves no blank line behind.
    fn add(&mut self, text: &str, mut bytes: Range<usize>, reason: Reason) {
        if bytes.start == 0 || text[..bytes.start].ends_with(['\n', '\r']) {
            let ending = ["\r\n", "\n", "\r"]
                .into_iter()
                .find(|ending| text[bytes.end..].starts_with(ending));
            bytes.end += ending.map_or(0, str::len);
        }
        self.cuts.push(Cut::new(bytes, reason));
    }

    fn add_unclosed(&mut self, text: &str, start: usize, reason: Reason) {
        self.doubt.get_or_insert((start, UNCLOSED));
        self.add(text, start..text.len(), reason);
    }

    fn html_comments(&mut self, text: &str) {
        let mut done = 0;
        for start in memmem::find_iter(text.as_bytes(), b"<!") {
            let rest = &text[start + "<!".len()..];
            let dash = DASHES.into_iter().find(|dash| rest.starts_with(dash));
            let Some(dash) = dash.filter(|_| start >= done) else {
                continue;
            };
            let Some((_, after)) = rest[dash.len()..].split_once(&[dash, ">"].concat()) else {
                return self.add_unclosed(text, start, Reason::Comment);
            };
            done = text.len() - after.len();
            self.add(text, start..done, Reason::Comment);
        }
    }

    fn private_tags(&mut self, text: &str) {
        let mut depth = 0_usize;
        // Where the outermost open tag starts or, with none open, where the last one ended.
        let mut from = 0;
        for start in memchr::memchr_iter(b'<', text.as_bytes()) {
            let Some((closes, length)) = private_tag(&text[start..]) else {
                continue;
            };
            if !closes {
                from = if depth == 0 { start } else { from };
                depth += 1;
                continue;
            }
            if depth == 0 {
                self.doubt.get_or_insert((start, UNOPENED));
            }
            depth = depth.saturating_sub(1);
            if depth == 0 {
                self.add(text, from..start + length, Reason::Tag);
                from = start + length;
            }
        }
        if depth > 0 {
            self.add_unclosed(text, from, Reason::Tag);
        }
    }

    /// Both ends are `%%`, so a stray one would turn each later comment inside out. A line with an
    /// even number keeps them to itself, and if the others do not pair, none of them is trusted.
    fn obsidian_comments(&mut self, text: &str, lines: &[Line], code: &[Range<usize>]) {
        let mut unpaired = Vec::new();
        for line in lines {
            let marks = line.text.match_indices("%%");
            let marks: Vec<_> = marks.map(|(at, _)| line.start + at).collect();
            if marks.len() % 2 == 0 {
                for pair in marks.chunks(2) {
                    self.add(text, pair[0]..pair[1] + "%%".len(), Reason::Comment);
                }
            } else if around(code, line.start).is_some() {
                self.add(text, marks[0]..line.end(), Reason::Comment);
            } else {
                unpaired.push(marks[0]..marks[marks.len() - 1] + "%%".len());
            }
        }
        if unpaired.len() % 2 == 1 {
            return self.add_unclosed(text, unpaired[0].start, Reason::Comment);
        }
        for pair in unpaired.chunks(2) {
            self.add(text, pair[0].start..pair[1].end, Reason::Comment);
        }
    }
}

/// Whether the private tag that `text` starts with is a closing one, and its length.
fn private_tag(text: &str) -> Option<(bool, usize)> {
    let inside = text[1..].trim_start_matches(' ');
    let closes = inside.starts_with('/');
    let inside = inside.trim_start_matches(['/', ' ']);
    let end = inside.find(|c: char| c.is_whitespace() || "<>/".contains(c))?;
    let (name, rest) = inside.split_at(end);
    let end = rest.find(['<', '>']).unwrap_or(rest.len());
    let is_whole = rest[end..].starts_with('>');
    // `< private school` is a comparison, and `<private school` may be a tag that lacks its `>`.
    let is_tag = is_whole || !text[1..].starts_with(' ');
    let is_private = words::read(name).eq([WordKind::Private]) && !name.contains(char::is_numeric);
    let length = text.len() - rest.len() + if is_whole { end + 1 } else { 0 };
    (is_tag && is_private).then_some((closes, length))
}

/// `[//]: # (text)` and `[comment]: <> (text)`.
fn is_link_comment(line: &str) -> bool {
    let target = line
        .trim_start()
        .strip_prefix('[')
        .and_then(|rest| rest.split_once("]:"));
    let first = target.and_then(|(_, target)| target.split_whitespace().next());
    matches!(first, Some("#" | "<>"))
}
