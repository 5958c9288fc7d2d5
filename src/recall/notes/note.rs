//! One note as recall sees it: its title, date, visibility and text.

use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::access::NoteAccess;
use super::passages::Body;
use super::visibility::{Others, Visibility};
use super::{dreaming, properties, saved_chat};
use crate::frontmatter::{Frontmatter, Warning};
use crate::hidden::{Reason, Stretch};
use crate::host::Config;
use crate::recall::language::dates;
use crate::util::text;

const MAX_TITLE_CHARS: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// It is parsed under its name in its folder, and indexed under its whole path.
    pub path: Arc<str>,
    pub title: String,
    /// Its file name, aliases and tags.
    pub keywords: String,
    pub date: Date,
    pub visibility: Visibility,
    pub body: Body,
    /// What of the file's text the readers other than the operator do not get.
    pub hidden: Vec<Stretch>,
}

impl Note {
    /// The file's versions, of which no reader may see more than one. There are two where text is
    /// hidden, and none for a chat that is nobody's. `modified` dates a note that gives no date
    /// itself. The warnings say what of the file could not be used.
    pub fn parse(
        path: Arc<str>,
        source: &str,
        modified: Timestamp,
        zone: &TimeZone,
        folder_audience: &Others,
        config: &Config,
    ) -> (Vec<Self>, Vec<Warning>) {
        let frontmatter = Frontmatter::parse(source);
        let read = |source: &str, frontmatter: &Frontmatter| {
            Self::read(path.clone(), source, frontmatter, modified, zone)
        };
        let read_anew = |text: &str| read(text, &Frontmatter::parse(text)).0;
        match NoteAccess::of(source, &frontmatter, folder_audience, config) {
            NoteAccess::Operator(warning) => {
                let (whole, mut warnings) = read(source, &frontmatter);
                warnings.extend(warning);
                (vec![whole], warnings)
            }
            NoteAccess::Shared {
                others,
                text,
                mut hidden,
                doubt,
            } => {
                let (whole, mut warnings) = read(source, &frontmatter);
                warnings.extend(doubt);
                // Nobody is quoted a key such as `audience`, so nobody misses it.
                let quoted = properties::line_numbers(source, &frontmatter);
                hidden.retain(|stretch| {
                    let next = quoted.get(quoted.partition_point(|&at| at < stretch.first_line));
                    let holds_property = next.is_some_and(|&at| at <= stretch.last_line);
                    stretch.reason != Reason::Field || holds_property
                });
                (whole.beside(read_anew(&text), others, hidden), warnings)
            }
            NoteAccess::Chat { party, chat } => {
                let words = chat.words();
                if party == Visibility::NOBODY || words.trim().is_empty() {
                    return Default::default();
                }
                let (note, _) = read(&words, &Frontmatter::parse(""));
                let note = Self {
                    date: dates::written(chat.title).unwrap_or(note.date),
                    visibility: party,
                    ..note
                };
                (vec![note], Vec::new())
            }
        }
    }

    /// This whole note for the operator, and `shown` for `others`.
    fn beside(self, shown: Self, others: Others, hidden: Vec<Stretch>) -> Vec<Self> {
        let is_whole = shown == self;
        let visibility = Visibility {
            operator: is_whole,
            others,
        };
        let shown = Self {
            visibility,
            hidden,
            ..shown
        };
        if is_whole {
            vec![shown]
        } else {
            vec![self, shown]
        }
    }

    /// All of `source`, for the operator.
    fn read(
        path: Arc<str>,
        source: &str,
        frontmatter: &Frontmatter,
        modified: Timestamp,
        zone: &TimeZone,
    ) -> (Self, Vec<Warning>) {
        let file = path.rsplit('/').next().unwrap_or(&path);
        let name = file.rsplit_once('.').map_or(file, |(name, _)| name);

        let markdown = dreaming::without_reports(&source[frontmatter.body_start()..]);
        let body = Body::parse(&saved_chat::without_headers(&markdown));
        let given = frontmatter
            .text("title")
            .filter(|title| !title.trim().is_empty());
        let title = text::snippet(
            given.as_deref().or(body.opening_heading()).unwrap_or(name),
            MAX_TITLE_CHARS,
        );
        let repeats_title = body.opening_heading() == Some(&title);
        let mut body = Body::of_properties(properties::all(source, frontmatter))
            .followed_by(body, usize::from(repeats_title));
        if body.passages.is_empty() {
            body = Body::parse(&title);
        }

        let names = properties::names(frontmatter);
        let keywords = names.fold(name.to_owned(), |all, other| all + " " + &other) + &body.tags;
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
        (
            Self {
                path,
                title,
                keywords,
                date,
                visibility: Visibility::OPERATOR,
                body,
                hidden: Vec::new(),
            },
            warnings,
        )
    }
}

#[cfg(test)]
impl Note {
    pub fn versions(path: &str, source: &str) -> Vec<Self> {
        let config = Config::of(serde_json::json!({}));
        let modified = Timestamp::UNIX_EPOCH;
        Self::parse(
            path.into(),
            source,
            modified,
            &TimeZone::UTC,
            &Others::Nobody,
            &config,
        )
        .0
    }

    /// The operator's version.
    pub fn of(path: &str, source: &str) -> Self {
        Self::versions(path, source).swap_remove(0)
    }
}

#[cfg(test)]
mod markup_tests;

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
        assert_eq!(
            Note::of("a.md", clean).body.text,
            "bad: {{ @; One two. three; four; "
        );
        for ending in ["\r\n", "\r"] {
            assert_eq!(
                Note::of("a.md", &clean.replace('\n', ending)),
                Note::of("a.md", clean)
            );
        }
    }
}
