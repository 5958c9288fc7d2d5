//! One note as recall sees it: its title, date, audience and text.

use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::audience::Audience;
use super::dates;
use super::passages::Body;
use crate::frontmatter::{Frontmatter, Warning};
use crate::text;

const MAX_TITLE_CHARS: usize = 200;

#[derive(Debug, PartialEq, Eq)]
pub struct Note {
    /// From the vault, with `/` between its parts.
    pub path: Arc<str>,
    pub title: String,
    /// Its tags and file name.
    pub keywords: String,
    pub date: Date,
    pub audience: Audience,
    pub body: Body,
}

impl Note {
    /// `modified` dates a note that gives no date itself. The warnings say what of its frontmatter
    /// could not be used.
    pub fn parse(
        path: Arc<str>,
        source: &str,
        modified: Timestamp,
        zone: &TimeZone,
    ) -> (Self, Vec<Warning>) {
        let frontmatter = Frontmatter::parse(source);
        let file = path.rsplit('/').next().unwrap_or(&path);
        let name = file.rsplit_once('.').map_or(file, |(name, _)| name);

        let mut body = Body::parse(&source[frontmatter.body_start()..]);
        let given = frontmatter
            .text("title")
            .filter(|title| !title.trim().is_empty());
        let title = text::snippet(
            given.as_deref().or(body.opening_heading()).unwrap_or(name),
            MAX_TITLE_CHARS,
        );
        if body.opening_heading() == Some(&title) && body.passages.len() > 1 {
            body.passages.remove(0);
        } else if body.passages.is_empty() {
            body = Body::parse(&title);
        }

        let keywords = frontmatter
            .list("tags")
            .texts()
            .fold(name.to_owned(), |all, tag| all + " " + tag);
        let mut warnings = Vec::new();
        let written = ["date", "created"].into_iter().find_map(|key| {
            let value = frontmatter.text(key)?;
            let date = dates::written(&value);
            if date.is_none() && value.contains(|c: char| c.is_ascii_digit()) {
                let cause = format!(
                    "{key}: it does not name one day, so it is not used; write it as YYYY-MM-DD"
                );
                warnings.push(Warning::new(frontmatter.line(key)?, cause));
            }
            date
        });
        let date = written
            .or_else(|| dates::written(&path))
            .unwrap_or_else(|| modified.to_zoned_datetime(zone.clone()).date());
        let audience =
            Audience::read(&frontmatter, source).unwrap_or_else(|Warning { line, cause }| {
                warnings.push(Warning::new(
                    line,
                    format!("audience: {cause}; the note is recalled for the operator only"),
                ));
                Audience::Operator
            });
        (
            Self {
                path,
                title,
                keywords,
                date,
                audience,
                body,
            },
            warnings,
        )
    }
}

#[cfg(test)]
impl Note {
    pub fn of(path: &str, source: &str) -> Self {
        Self::parse(path.into(), source, Timestamp::UNIX_EPOCH, &TimeZone::UTC).0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_title_is_the_frontmatters_or_the_first_heading_or_the_file_name() {
        let titles = [
            "---\ntitle: A\n---\n# B\nText",
            "# B\nText",
            "Text\n# B",
            "",
        ]
        .map(|text| Note::of("x/c.md", text).title);
        assert_eq!(titles, ["A", "B", "c", "c"]);
    }

    #[test]
    fn the_date_is_the_frontmatters_or_the_paths_or_the_files() {
        for spelling in [
            "2023-05-07",
            "2023-05-07T23:30:00-08:00",
            "2023/5/7",
            "'7 May 2023'",
            "May 7th, 2023",
            "2023年5月7日",
        ] {
            let note = Note::of("2020-01-01.md", &format!("---\nDate: {spelling}\n---\n"));
            assert_eq!(note.date.to_string(), "2023-05-07", "{spelling}");
        }
        assert_eq!(
            Note::of("handoff-2026-07-26-1345.md", "---\ndate: 01/02/2026\n---\n")
                .date
                .to_string(),
            "2026-07-26"
        );
        assert_eq!(Note::of("2026/07/26.md", "").date.to_string(), "2026-07-26");
        assert_eq!(Note::of("a.md", "").date.to_string(), "1970-01-01");
    }

    #[test]
    fn bad_yaml_and_line_endings_cost_nothing() {
        let clean =
            "---\ntitle: Keys\nbad: {{ @\ntags: [shed]\n---\n\nOne\ntwo.\n\n- three\n- four\n";
        assert_eq!(Note::of("a.md", clean).keywords, "a shed");
        assert_eq!(Note::of("a.md", clean).body.text, "One two. three; four; ");
        for ending in ["\r\n", "\r"] {
            assert_eq!(
                Note::of("a.md", &clean.replace('\n', ending)),
                Note::of("a.md", clean)
            );
        }
    }
}
