//! The reports that the host's nightly dreaming writes into a daily note. They repeat other notes
//! and chats, whoever those belong to.

use std::ops::Range;

use crate::util::text::{self, Line};

const MARKER: &str = "<!-- openclaw:dreaming:";
const TITLES: [&str; 4] = ["Light Sleep", "REM Sleep", "Deep Sleep", "Dream Diary"];

/// The bytes of each report, with its heading, in order.
pub fn reports(text: &str) -> Vec<Range<usize>> {
    let mut reports = Vec::new();
    if !text.contains(MARKER) {
        return reports;
    }
    let lines: Vec<Line> = text::lines(text).collect();
    let mut at = 0;
    while let Some(skipped) = lines[at..].iter().position(|line| is_marker(line, "start")) {
        let start = at + skipped;
        let above = lines[at..start].iter().rfind(|line| !line.text.is_empty());
        let first = above.filter(|line| is_title(line.text));
        at = start + length(&lines[start..]);
        reports.push(first.unwrap_or(&lines[start]).start..lines[at - 1].next);
    }
    reports
}

/// Whether `line` is the heading that the host gives a report.
pub fn is_title(line: &str) -> bool {
    line.starts_with('#') && TITLES.contains(&line.trim_start_matches('#').trim())
}

/// The lines of the report that `lines` starts with. One that lost its end stops at a heading.
fn length(lines: &[Line]) -> usize {
    let is_heading = |line: &Line| line.text.starts_with("# ") || line.text.starts_with("## ");
    let is_either = |line: &Line| is_marker(line, "start") || is_marker(line, "end");
    let next = (1..lines.len()).find(|&at| is_either(&lines[at]));
    match next {
        Some(end) if is_marker(&lines[end], "end") => end + 1,
        _ => {
            let open = &lines[..next.unwrap_or(lines.len())];
            open.iter().position(is_heading).unwrap_or(open.len())
        }
    }
}

fn is_marker(line: &Line, which: &str) -> bool {
    let inside = line.text.trim().strip_prefix(MARKER);
    let inside = inside.and_then(|rest| rest.strip_suffix(" -->"));
    inside.is_some_and(|inside| inside.rsplit(':').next() == Some(which))
}
