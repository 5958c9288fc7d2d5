//! Marked lines, list items and table rows, each with the lines that belong to it.

use super::marks;
use super::shape::{LineKind, LineShape};
use super::stretch::{Cut, Reason};
use crate::util::text::{self, Line};

/// A line as long as this may have been wrapped by an editor.
const WRAPPED_CHARS: usize = 60;

/// `suspects` says for each line whether it has a word that could hide something.
pub fn find(lines: &[Line], suspects: &[bool], cuts: &mut Vec<Cut>) {
    // No line before this is looked at again, which keeps the time linear.
    let mut done = 0;
    for index in (0..lines.len()).filter(|index| suspects[*index]) {
        if index < done || !is_marked(&lines[index], lines.get(index + 1)) {
            continue;
        }
        let first = done + first_line(&lines[done..=index]);
        done = index + 1 + following(shape(&lines[first]), &lines[index..]);
        let bytes = lines[first].start..lines[done - 1].next;
        cuts.push(Cut::new(bytes, Reason::Marked));
    }
}

fn shape(line: &Line) -> LineShape {
    LineShape::of(line.text)
}

fn is_marked(line: &Line, next: Option<&Line>) -> bool {
    let own = shape(line);
    let has_children = own.form == LineKind::Item
        && next
            .map(shape)
            .is_some_and(|next| next.form != LineKind::Blank && next.indent > own.indent);
    marks::is_marked(line.text) || (has_children && marks::is_mark(line.text))
}

/// Where the item or the sentence begins that the last of `lines` is part of.
fn first_line(lines: &[Line]) -> usize {
    let last = lines.len() - 1;
    let before_text = lines
        .iter()
        .rposition(|line| shape(line).form != LineKind::Text);
    match before_text {
        Some(at) if at == last || shape(&lines[at]).form == LineKind::Item => at,
        _ => {
            let paragraph = &lines[before_text.map_or(0, |at| at + 1)..];
            let pairs = paragraph.windows(2).rev();
            last - pairs.take_while(|pair| wraps(&pair[0], &pair[1])).count()
        }
    }
}

/// How many lines after the first of `lines`, which is marked, belong to it. Its item or sentence
/// starts as `head`.
fn following(head: LineShape, lines: &[Line]) -> usize {
    // A marked header may name a column.
    if lines.get(1).is_some_and(|line| is_under_header(line.text)) {
        let rows = lines[1..].iter().take_while(|line| line.text.contains('|'));
        return rows.count();
    }
    if !matches!(head.form, LineKind::Item | LineKind::Text) {
        return 0;
    }
    let mut last = 0;
    let mut in_list = head.form == LineKind::Item;
    for (index, line) in lines.iter().enumerate().skip(1) {
        let own = shape(line);
        let is_next = index == last + 1;
        let belongs = match own.form {
            LineKind::Blank => continue,
            _ if own.indent > head.indent => true,
            LineKind::Item | LineKind::Row => is_next && head.form == LineKind::Text,
            LineKind::Text => is_next && (in_list || wraps(&lines[last], line)),
            LineKind::Divider => false,
        };
        if !belongs {
            break;
        }
        in_list |= own.form == LineKind::Item;
        last = index;
    }
    last
}

/// Whether a sentence may run on from one line to the next.
fn wraps(line: &Line, next: &Line) -> bool {
    !marks::ends_sentence(line.text)
        && (marks::starts_in_lower_case(next.text) || text::len(line.text) >= WRAPPED_CHARS)
}

fn is_under_header(line: &str) -> bool {
    line.contains('|') && line.contains('-') && line.chars().all(|c| "|-:> \t".contains(c))
}
