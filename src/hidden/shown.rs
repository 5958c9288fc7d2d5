//! Joins what each rule cuts from a file, and gives the text that is left.

use std::fmt::Display;

use super::fields::Fields;
use super::ids::Spellings;
use super::markup::{self, Markup};
use super::outline::MarkdownOutline;
use super::sections::{self, Document};
use super::stretch::{self, Cut, Reason, Stretch};
use super::{dreaming, items, marks, words};
use crate::frontmatter::{Frontmatter, Warning};
use crate::identity::Identity;
use crate::util::text::{self, Line};

/// More stretches of one file than this are counted, and not named.
const MAX_NAMED: usize = 20;

#[derive(Clone, Copy, Debug)]
pub enum FileKind<'a> {
    Note,
    /// A contact or a room file.
    Profile {
        /// The one id that its readers may know.
        shown_id: Option<&'a Identity>,
        ids: &'a [Identity],
    },
}

/// What others may see of a file.
#[derive(Debug)]
pub struct Shown {
    /// `None` if the whole file is private.
    pub text: Option<String>,
    /// In the file's order.
    pub hidden: Vec<Stretch>,
    /// Why more may be hidden than was meant.
    pub doubt: Option<Warning>,
}

/// `text` without what is hidden. `shown_fields` are more frontmatter keys to show, in lower case.
pub fn hide(text: &str, file: FileKind, shown_fields: &[String]) -> Shown {
    let lines: Vec<_> = text::lines(text).collect();
    let front = Frontmatter::parse(text);
    let mut chosen: Vec<_> = shown_fields.iter().map(String::as_str).collect();
    let other_ids = match file {
        FileKind::Note => Spellings::default(),
        FileKind::Profile { shown_id, ids } => {
            chosen.extend(shown_id.filter(|id| is_only_id(&front, id)).map(|_| "id"));
            Spellings::of(ids, shown_id)
        }
    };
    let fields = Fields {
        is_note: matches!(file, FileKind::Note),
        chosen: &chosen,
        other_ids: &other_ids,
    };
    let mut cuts = Vec::new();
    fields.find(text, &front, &lines, &mut cuts);
    if let Some(whole) = cuts.iter().find(|cut| cut.reason == Reason::File) {
        return Shown {
            text: None,
            hidden: vec![stretch_of(whole, &lines)],
            doubt: None,
        };
    }
    let body = front.body_start();
    let doubt = find_in_text(text, body, &lines, &mut cuts);
    let naming = lines
        .iter()
        .filter(|line| line.start >= body && other_ids.are_in(line.text));
    cuts.extend(naming.map(|line| Cut::new(line.start..line.next, Reason::OtherId)));
    let reports = dreaming::reports(text).into_iter();
    cuts.extend(reports.map(|report| Cut::new(report, Reason::Dreaming)));

    cuts.retain(|cut| !text[cut.bytes.clone()].trim().is_empty());
    let cuts = stretch::merged(cuts);
    let mut kept = String::with_capacity(text.len());
    let mut done = 0;
    for cut in &cuts {
        kept.push_str(&text[done..cut.bytes.start]);
        done = cut.bytes.end;
    }
    Shown {
        text: Some(kept + &text[done..]),
        hidden: cuts.iter().map(|cut| stretch_of(cut, &lines)).collect(),
        doubt,
    }
}

/// The `doubt` that `hide` would give, which is quicker to rule out than to find.
pub fn doubt(text: &str) -> Option<Warning> {
    memchr::memchr3(b'=', b'<', b'%', text.as_bytes())?;
    hide(text, FileKind::Note, &[]).doubt
}

/// Whether `text` holds any of `ids` but `shown_id`.
pub fn holds_other_id(text: &str, shown_id: Option<&Identity>, ids: &[Identity]) -> bool {
    Spellings::of(ids, shown_id).are_in(text)
}

/// What is hidden of `file` and why, for `explain`. It never quotes the file.
pub fn describe(file: impl Display, hidden: &[Stretch]) -> Vec<(String, String)> {
    let name = |stretch: &Stretch| {
        let what = match (stretch.first_line, stretch.last_line) {
            (first, last) if first == last => format!("hidden text on line {first} of {file}"),
            (first, last) => format!("hidden text on lines {first}-{last} of {file}"),
        };
        (what, stretch.reason.to_string())
    };
    let rest = hidden.get(MAX_NAMED).map(|next| {
        let count = hidden.len() - MAX_NAMED;
        let what = format!("more hidden text from line {} of {file}", next.first_line);
        (what, format!("it is in {count} more places"))
    });
    hidden
        .iter()
        .take(MAX_NAMED)
        .map(name)
        .chain(rest)
        .collect()
}

/// Adds markup, sections and marked lines to `cuts`, and returns the first doubt about them.
fn find_in_text(text: &str, body: usize, lines: &[Line], cuts: &mut Vec<Cut>) -> Option<Warning> {
    let suspects: Vec<_> = lines
        .iter()
        .map(|line| words::is_suspect(line.text) && !marks::is_trait(line.text))
        .collect();
    let has_suspect = suspects.contains(&true);
    let outline = if has_suspect || markup::depends_on_code(text) {
        MarkdownOutline::read(text, body)
    } else {
        MarkdownOutline::default()
    };
    let markup = Markup::find(text, lines, &outline.code);
    let mut doubt = markup.warning(|at| line_at(lines, at));
    let markup = stretch::merged(markup.cuts);
    if has_suspect {
        let document = Document {
            lines,
            suspects: &suspects,
            body,
            outline: &outline,
            markup: &Vec::from_iter(markup.iter().map(|cut| cut.bytes.clone())),
        };
        let mut sections = Vec::new();
        doubt = sections::find(&document, &mut sections).or(doubt);
        cuts.extend(stretch::merged(sections));
        let first = lines.partition_point(|line| line.start < body);
        items::find(&lines[first..], &suspects[first..], cuts);
    }
    cuts.extend(markup);
    doubt
}

/// Whether the key `id` says `id`, and nothing else.
fn is_only_id(front: &Frontmatter, id: &Identity) -> bool {
    let list = front.list("id");
    let is_it = |text: &str| text.eq_ignore_ascii_case(id.as_str());
    list.warnings.is_empty() && list.items.len() == 1 && list.texts().all(is_it)
}

fn line_at(lines: &[Line], at: usize) -> usize {
    lines.partition_point(|line| line.start <= at)
}

fn stretch_of(cut: &Cut, lines: &[Line]) -> Stretch {
    Stretch {
        first_line: line_at(lines, cut.bytes.start),
        last_line: line_at(lines, cut.bytes.end - 1),
        reason: cut.reason,
    }
}
