//! Shared facts, which are dated lines under the heading `Remembered` of a profile, newest first.
//! No other line of the profile is ever changed.

use std::path::Path;

use super::fact::{Fact, is_heading};
use super::newest::{self, BUDGET_CHARS, OlderFacts};
use crate::disk;
use crate::frontmatter::Frontmatter;
use crate::hidden::{self, FileKind};
use crate::util::text::{self, Line};

pub const NO_PLACE: &str = "its markup leaves no place for a fact";
const TITLE: &str = "Remembered";
/// What the host allows a bootstrap file, less room for the line that counts the older facts.
const PROFILE_CHARS: usize = 19_800;

/// A profile with one more fact.
pub struct WithFact {
    pub text: String,
    /// False if the owner's own marks hide each place where it could stand.
    pub is_shown: bool,
}

pub fn facts(profile: &str) -> Vec<Fact> {
    Vec::from_iter(fact_lines(profile).into_iter().map(|(_, fact)| fact))
}

/// Those of `facts` in which a room is shown every word.
pub fn shown_facts(profile: &str) -> Vec<Fact> {
    let lines = shown_lines(profile);
    let shown = Vec::from_iter(lines.iter().filter_map(|line| Fact::of_dated_line(line)));
    let mut facts = facts(profile);
    facts.retain(|fact| shown.contains(fact));
    facts
}

pub fn without(profile: &str, is_unwanted: impl Fn(&Fact) -> bool) -> String {
    let lines = fact_lines(profile);
    let unwanted = lines.iter().filter(|(_, fact)| is_unwanted(fact));
    text::without_ranges(profile, unwanted.map(|(line, _)| line.start..line.next))
}

/// Takes the facts that its person gave out of the profile `file`. One that cannot be read as text
/// has been given none.
pub fn remove_own(file: &Path, max_bytes: u64) -> disk::Result<()> {
    let remove = |old: &str| {
        let text = without(old, |fact| !fact.is_from_owner);
        Ok::<_, &str>((text != old).then_some(text))
    };
    if disk::read(file, max_bytes).is_ok_and(|file| !facts(&file.text).is_empty()) {
        disk::edit(file, max_bytes, remove)?;
    }
    Ok(())
}

/// Whether `fact` would be hidden text in any profile, or would hide the lines around it.
pub fn reads_as_hidden(fact: &Fact) -> bool {
    let plain = "- 2000-01-01: One";
    let list = format!("{plain}\n{fact}\n{plain}\n{fact}\n");
    !hidden::hide(&list, FileKind::Note, &[]).hidden.is_empty()
}

/// `None` if the fact would change what a room sees of the rest, wherever it stood.
pub fn add(profile: &str, fact: &Fact) -> Option<WithFact> {
    let eol = text::line_ending(profile);
    let line = fact.to_string();
    let insert = |at: usize, lines: String| {
        let (before, after) = profile.split_at(at);
        let is_ended = before.is_empty() || before.ends_with(['\n', '\r']);
        [before, if is_ended { "" } else { eol }, &lines, eol, after].concat()
    };
    let in_section = tops_of_sections(profile).into_iter();
    let in_section = in_section.map(|at| insert(at, line.clone()));
    // The second heading ends a hidden section of the first level.
    let at_end = ["##", "#"].into_iter();
    let at_end =
        at_end.map(|level| insert(profile.len(), format!("{eol}{level} {TITLE}{eol}{line}")));

    let mut before = shown_lines(profile);
    before.retain(|old| *old != line && !is_title(old));
    let mut hidden = None;
    for text in in_section.chain(at_end) {
        let mut after = shown_lines(&text);
        let is_shown = after.contains(&line);
        after.retain(|new| *new != line && !is_title(new));
        if after != before || !facts(&text).contains(fact) {
            continue;
        }
        if is_shown {
            return Some(WithFact { text, is_shown });
        }
        hidden.get_or_insert(WithFact { text, is_shown });
    }
    hidden
}

/// `profile` with only as many facts as fit, and the others. `None` if all fit.
pub fn with_newest(profile: &str) -> Option<(String, OlderFacts)> {
    let lines = fact_lines(profile);
    lines.first()?;
    let of_facts: usize = lines.iter().map(|(line, _)| text::len(line.text)).sum();
    let room = PROFILE_CHARS.saturating_sub(text::len(profile) - of_facts);
    let skipped = newest::fitting(lines.iter().map(|(_, fact)| fact), room.min(BUDGET_CHARS));
    let older = &lines[skipped..];
    let (first, _) = older.first()?;
    let mut text =
        text::without_ranges(profile, older.iter().map(|(line, _)| line.start..line.next));
    let count = newest::left_out(older.len()) + text::line_ending(profile);
    text.insert_str(first.start, &count);
    let all = lines.into_iter().map(|(_, fact)| fact).collect();
    Some((text, OlderFacts { all, skipped }))
}

/// `profile` without its facts, and without their heading if nothing else follows that.
pub fn without_section(profile: &str) -> String {
    let mut bare = without(profile, |_| true);
    if let [.., blank, last] = Vec::from_iter(text::lines(&bare))[..]
        && blank.text.is_empty()
        && is_title(last.text)
    {
        bare.truncate(blank.start);
    }
    bare
}

fn is_title(line: &str) -> bool {
    is_heading(line) && line.trim_start_matches('#').trim() == TITLE
}

/// The lines of each section, its heading first.
fn sections(profile: &str) -> Vec<Vec<Line<'_>>> {
    if !profile.contains(TITLE) {
        return Vec::new();
    }
    let body = Frontmatter::parse(profile).body_start();
    let lines: Vec<_> = text::lines(profile).filter(|it| it.start >= body).collect();
    let all = lines.chunk_by(|_, next| !is_heading(next.text));
    let ours = all.filter(|section| is_title(section[0].text));
    ours.map(<[_]>::to_vec).collect()
}

fn fact_lines(profile: &str) -> Vec<(Line<'_>, Fact)> {
    let lines = sections(profile).into_iter().flatten();
    let with_fact = lines.filter_map(|line| Some((line, Fact::of_dated_line(line.text)?)));
    with_fact.collect()
}

/// Where the newest fact goes, in each section.
fn tops_of_sections(profile: &str) -> Vec<usize> {
    let top = |section: &Vec<Line>| {
        let is_fact = |line: &&Line| Fact::of_dated_line(line.text).is_some();
        let first = section.iter().find(is_fact);
        first.map_or(section[0].next, |line| line.start)
    };
    sections(profile).iter().map(top).collect()
}

fn shown_lines(profile: &str) -> Vec<String> {
    let shown = hidden::hide(profile, FileKind::Note, &[]).text;
    let shown = shown.unwrap_or_default();
    let lines = text::lines(&shown).filter(|line| !line.text.trim().is_empty());
    lines.map(|line| line.text.to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use jiff::civil::Date;
    use proptest::prelude::*;

    use super::*;

    fn fact(said: &str) -> Fact {
        Fact::new(said, Date::constant(2027, 1, 4), false)
    }

    #[test]
    fn a_fact_stands_where_a_room_sees_it() {
        let line = "- 2027-01-04: Rows";
        for (profile, expected) in [
            ("# Bo", format!("# Bo\n\n## Remembered\n{line}\n")),
            (
                "## Private\r\nOwes\r\n",
                format!("\r\n## Remembered\r\n{line}\r\n"),
            ),
            (
                "# Private\nOwes\n",
                format!("Owes\n\n# Remembered\n{line}\n"),
            ),
            (
                "## Remembered\n\n- 2026-01-01: Old",
                format!("\n\n{line}\n- 2026-01-01: Old"),
            ),
        ] {
            let added = add(profile, &fact("Rows")).unwrap();
            assert!(
                added.is_shown && added.text.ends_with(&expected),
                "{}",
                added.text
            );
        }
        assert!(
            !add("---\nprivate: true\n---\n", &fact("Rows"))
                .unwrap()
                .is_shown
        );
    }

    #[test]
    fn a_fact_cannot_end_the_comment_that_it_stands_in() {
        let profile = "<!--\n## Remembered\nThe code is 7731.\n-->\n";
        let added = add(profile, &fact("Likes --> arrows")).unwrap();
        assert!(added.text.starts_with(profile) && added.is_shown);
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 500, ..crate::seeded() })]

        #[test]
        fn what_the_owner_wrote_stays_and_is_shown_as_before(
            profile in "((---|# Private|## Remembered|## Food|<!--|-->|%%|```|Owes|- a|)\n){0,8}",
            said in "(<!--|-->|%%|# |---|`|\n|private|tea){0,4}x",
        ) {
            let Some(added) = add(&profile, &fact(&said)) else { return Ok(()) };
            let rest = without(&added.text, |_| true);
            prop_assert!(rest.starts_with(&profile), "{rest:?}");
            prop_assert_eq!(facts(&added.text), [fact(&said)]);
            let owes = |text: &str| shown_lines(text).iter().filter(|it| *it == "Owes").count();
            prop_assert_eq!(owes(&added.text), owes(&profile));
        }
    }
}
