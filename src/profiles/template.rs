//! Renders a new contact or room file from a template. Names and ids stay text wherever they land.

use super::claims::Claims;
use super::roster::Roster;
use crate::frontmatter::scalar::{self, QuoteStyle};
use crate::frontmatter::{self, Frontmatter, Warning, edit};
use crate::identity::{Identity, Invalid, Kind};
use crate::util::text;

pub const MINIMAL: &str =
    "---\nid: \"<channel>:<user_id>\"\nname: \"<Name>\"\ncreated: YYYY-MM-DD\n---\n# <Name>\n";
const MAX_NAME: usize = 200;

pub struct Values<'a> {
    pub identity: &'a Identity,
    pub kind: Kind,
    pub name: Option<&'a str>,
    /// `2026-07-26`
    pub date: &'a str,
}

/// The result claims `values.identity` and nothing else, and a room's has `members`.
pub fn render(template: &str, values: &Values) -> Result<String, Warning> {
    // An example alias would make each new file collide with the last. An example member is nobody.
    let template = edit::remove(template, "identities", |_| true)?;
    let is_example = |id: &str| Identity::person("example", id) == Err(Invalid::Placeholder);
    let template = edit::remove(&template, Roster::KEY, |item| is_example(&item.text))?;
    let (front, body) = template.split_at(Frontmatter::parse(&template).body_start());
    let fill = |(line, in_block): (text::Line, bool)| {
        let filled = if in_block {
            values.fill(line.text)
        } else {
            values.fill_yaml(line.text)
        };
        filled + &front[line.end()..line.next]
    };
    let front: String = frontmatter::mark_blocks(text::lines(front))
        .map(fill)
        .collect();
    // The id goes in before the body does, so that a name at the body's start cannot pass for a
    // fence.
    let eol = text::line_ending(&template);
    let front = if front.is_empty() {
        format!("---{eol}id:{eol}---{eol}")
    } else {
        front
    };
    let claims = |text: &str| Claims::read(&Frontmatter::parse(text), values.kind).ids;
    let only_own = |text: &str| claims(text) == std::slice::from_ref(values.identity);
    let id = scalar::write(values.identity.as_str(), QuoteStyle::Double);
    let mut front = if only_own(&front) {
        front
    } else {
        edit::set(&front, "id", &id)
    };
    if values.kind == Kind::Room && !Frontmatter::parse(&front).has(Roster::KEY) {
        front = edit::set(&front, Roster::KEY, "[]");
    }
    let rendered = front + &values.fill(body);
    if only_own(&rendered) {
        Ok(rendered)
    } else {
        Err(Warning::new(1, "its frontmatter would claim another id"))
    }
}

/// Whether `render` gives `text` for `person`, with the name and the date that stand in `text`.
pub fn could_render(
    text: &str,
    person: &Identity,
    render: impl Fn(&Values) -> Option<String>,
) -> bool {
    const MARK: &str = "\u{E000}";
    let with = |name, date| {
        render(&Values {
            identity: person,
            kind: Kind::Person,
            name,
            date,
        })
    };
    let marked = with(Some(MARK), "2000-01-01").unwrap_or_default();
    let is_date =
        |part: &&str| part.parse::<jiff::civil::Date>().is_ok() && part.matches('-').count() == 2;
    let mut dates: Vec<_> = (0..text.len())
        .filter_map(|at| text.get(at..at + 10))
        .filter(is_date)
        .collect();
    dates.push("2000-01-01");
    let name_in = |(pattern, line): (&str, &str)| {
        let (before, after) = pattern.split_once(MARK)?;
        let name = line.get(before.len()..line.len().checked_sub(after.len())?)?;
        Some([
            name.to_owned(),
            serde_json::from_str(&format!("\"{name}\"")).unwrap_or_default(),
        ])
    };
    let names: Vec<_> = marked
        .lines()
        .zip(text.lines())
        .filter_map(name_in)
        .flatten()
        .chain([String::new()])
        .collect();
    // An edited file may hold any number of dates, but a stub's own is among its first.
    names.iter().any(|name| {
        dates
            .iter()
            .take(20)
            .any(|date| with(Some(name), date).as_deref() == Some(text))
    })
}

impl Values<'_> {
    /// Replaces placeholders in one pass, so that a value is never read as one.
    fn fill(&self, mut text: &str) -> String {
        let id = self.identity.value();
        let name = self
            .name
            .map(|name| text::snippet(name, MAX_NAME))
            .filter(|name| !name.is_empty());
        let placeholders = [
            // Another tool's, which is left for it.
            ("{{YYYY-MM-DD}}", "{{YYYY-MM-DD}}"),
            ("YYYY-MM-DD", self.date),
            ("<channel>", self.identity.channel()),
            ("<user_id>", id),
            ("<group_id>", id),
            ("<Name>", name.as_deref().unwrap_or(id)),
        ];
        let mut filled = String::with_capacity(text.len());
        while let Some(next) = text.chars().next() {
            let found = placeholders
                .iter()
                .find(|(placeholder, _)| text.starts_with(placeholder));
            let (length, value) = found
                .map_or((next.len_utf8(), &text[..next.len_utf8()]), |(old, new)| {
                    (old.len(), *new)
                });
            filled.push_str(value);
            text = &text[length..];
        }
        filled
    }

    /// Fills one line of frontmatter value by value, quoting each that took a name or an id.
    fn fill_yaml(&self, line: &str) -> String {
        let line = &line.replacen("<channel>: ", &format!("{}: ", self.identity.channel()), 1);
        let after_dash = line
            .trim_start()
            .strip_prefix("- ")
            .unwrap_or(line)
            .trim_start();
        let is_key = |key: &str| {
            key.chars()
                .all(|c| c.is_alphanumeric() || "_- ".contains(c))
        };
        let mut rest = after_dash
            .split_once(": ")
            .filter(|(key, _)| is_key(key))
            .map_or(after_dash, |(_, value)| value.trim_start());
        let in_brackets = rest.starts_with('[');
        let mut filled = line[..line.len() - rest.len()].to_owned();
        loop {
            let value = rest.trim_start_matches(|c: char| {
                c.is_whitespace() || (in_brackets && "[],".contains(c))
            });
            filled.push_str(&rest[..rest.len() - value.len()]);
            let Ok(scalar::Scalar {
                text: Some(text),
                length,
                ..
            }) = scalar::read(value, in_brackets)
            else {
                return filled + value;
            };
            let (source, after) = value.split_at(length);
            let takes_text = source.contains('<') && self.fill(&text) != text;
            filled += &if takes_text {
                scalar::write(&self.fill(&text), QuoteStyle::Double)
            } else {
                self.fill(source)
            };
            rest = after;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn rendered(template: &str, kind: Kind, name: &str) -> String {
        let identity = Identity::new(kind, "telegram", "7").unwrap();
        render(
            template,
            &Values {
                identity: &identity,
                kind,
                name: Some(name),
                date: "2026-07-26",
            },
        )
        .unwrap()
    }

    #[test]
    fn example_aliases_and_members_are_dropped() {
        let template = "---\nid: <channel>:<group_id>\nidentities: [\"slack:C1\"]\n\
                        members:\n  - <user_id>\n  - 5\n---\n";
        assert_eq!(
            rendered(template, Kind::Room, ""),
            "---\nid: \"telegram:7\"\nidentities: []\nmembers:\n  - 5\n---\n"
        );
    }

    #[test]
    fn keys_and_blocks_of_text_are_not_quoted() {
        let text = rendered(
            "---\nnote: |\n  Met <Name>\n<channel>: <user_id>\n---\n",
            Kind::Person,
            "Ann",
        );
        assert_eq!(
            text,
            "---\nnote: |\n  Met Ann\ntelegram: \"7\"\nid: \"telegram:7\"\n---\n"
        );
    }

    #[test]
    fn a_template_without_frontmatter_gains_what_it_needs() {
        let expected = "---\r\nid: \"telegram:7\"\r\nmembers: []\r\n---\r\n7 since 2026-07-26\r\n";
        assert_eq!(
            rendered("<Name> since YYYY-MM-DD\r\n", Kind::Room, " "),
            expected
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn any_template_and_name_give_an_error_or_a_file_with_only_its_own_id(
            text in frontmatter::tests::ANY_TEXT,
            name in frontmatter::tests::ANY_TEXT,
            kind in prop::sample::select(vec![Kind::Person, Kind::Room]),
        ) {
            let identity = Identity::new(kind, "telegram", "7").unwrap();
            let name = Some(name.as_str());
            let values = Values { identity: &identity, kind, name, date: "2026-07-26" };
            let claims = |text: String| Claims::read(&Frontmatter::parse(&text), kind).ids;
            prop_assert_eq!(render(MINIMAL, &values).map(claims), Ok(vec![identity.clone()]));
            for template in [format!("---\n{text}\n---\n{text}"), text] {
                let ids = render(&template, &values).map(claims).ok();
                prop_assert!(ids.is_none_or(|ids| ids == [identity.clone()]));
            }
        }

        #[test]
        fn a_name_is_only_ever_text(
            name in "(\n|---|identities: |\\[slack:U1\\]|\"|'|#|<user_id>|\\\\|, |é|[a-z]){1,8}",
            slot in prop::sample::select(
                vec!["<Name>", "\"<Name>\"", "'<Name>' # who", "[<Name>]"],
            ),
        ) {
            let text = rendered(&format!("---\nname: {slot}\n---\n<Name>\n"), Kind::Person, &name);
            let front = Frontmatter::parse(&text);
            let line = text::one_line(&name);
            let shown = if line.is_empty() { "7" } else { &line };
            let names = front.list("name");
            prop_assert_eq!(names.texts().collect::<Vec<_>>(), [shown]);
            prop_assert_eq!(front.invalid_yaml(), []);
            prop_assert!(!front.has("identities"));
        }
    }
}
