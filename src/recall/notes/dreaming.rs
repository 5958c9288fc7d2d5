//! Keeps the reports of the host's nightly dreaming out of recall. They only repeat other notes.

use std::borrow::Cow;

use jiff::civil::Date;

use crate::hidden::dreaming::{is_title, reports};
use crate::util::text;

const PHASES: [&str; 3] = ["light", "rem", "deep"];

/// Whether a file is one night's report, in the host's folder or moved out of it.
pub fn is_report(path: &str, text: &str) -> bool {
    let mut parts = path.rsplit('/');
    let name = parts.next().and_then(|file| file.strip_suffix(".md"));
    let is_phase = parts.next().is_some_and(|part| PHASES.contains(&part));
    let is_in_folder = is_phase && parts.next() == Some("dreaming");
    // A daily note may open with an inline report, whose heading has two marks.
    let first = text::lines(text).next().map_or("", |line| line.text);
    let has_title = first.starts_with("# ") && is_title(first);
    // A copy, or a sync's conflict, has more after the date.
    let day = name.and_then(|name| name.get(.."YYYY-MM-DD".len()));
    (is_in_folder || has_title) && day.is_some_and(|day| day.parse::<Date>().is_ok())
}

pub fn without_reports(markdown: &str) -> Cow<'_, str> {
    let mut kept = String::new();
    let mut done = 0;
    for report in reports(markdown) {
        kept.extend([&markdown[done..report.start], "\n"]);
        done = report.end;
    }
    match done {
        0 => markdown.into(),
        _ => (kept + &markdown[done..]).into(),
    }
}
