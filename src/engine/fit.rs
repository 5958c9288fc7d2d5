//! Fits the sections before a message into what a runtime takes there.

use crate::briefing::{Briefing, Escaped, Section};
use crate::util::text;

/// What each section gets before any gets more, so that one long file cannot push out the rest.
const FIRST_SHARE: usize = 1_500;
/// Less than this of a section is of no use.
const LEAST: usize = 300;
/// A block's start and end lines, without its title.
const FRAME: usize = "<clawbrief section=\"\">\n\n</clawbrief>\n".len();
/// Room for the line that counts what is cut.
const NOTE: usize = 60;

/// Cuts `briefing` to `max` characters. Its sections stand in the order of need.
pub fn fit(briefing: &mut Briefing, max: usize) {
    let sections = std::mem::take(&mut briefing.sections);
    let shares = shares(&sections, max);
    let reason = format!("the runtime takes {max} characters before a message");
    for (mut section, share) in sections.into_iter().zip(shares) {
        let Some(share) = share else {
            briefing.withhold(section.part, &section.title, &reason);
            continue;
        };
        if share < section.text.length() {
            let what = format_args!("the middle of {}", section.title);
            briefing.withhold(section.part, what, &reason);
            section.text = Escaped::new(&without_middle(section.text.as_str(), share));
        }
        briefing.add(section);
    }
}

fn shares(sections: &[Section], max: usize) -> Vec<Option<usize>> {
    let mut left = max;
    let mut shares = Vec::new();
    for section in sections {
        let length = section.text.length();
        let room = left.checked_sub(FRAME + text::len(&section.title));
        let room = room.filter(|room| *room >= length.min(LEAST));
        let share = room.map(|room| room.min(length).min(FIRST_SHARE));
        left = room.zip(share).map_or(left, |(room, share)| room - share);
        shares.push(share);
    }
    for (section, share) in sections.iter().zip(&mut shares) {
        if let Some(share) = share {
            let more = left.min(section.text.length() - *share);
            *share += more;
            left -= more;
        }
    }
    shares
}

/// A recap's last lines matter most, and so do a profile's first.
fn without_middle(whole: &str, max: usize) -> String {
    let half = (max - NOTE) / 2;
    let start = text::head(whole, half);
    let start = start.rsplit_once('\n').map_or(start, |(lines, _)| lines);
    let end = &whole[text::head(whole, text::len(whole) - half).len()..];
    let end = end.split_once('\n').filter(|(_, lines)| !lines.is_empty());
    let end = end.map_or("", |(_, lines)| lines);
    let left_out = text::len(whole) - text::len(start) - text::len(end);
    format!("{start}\n({left_out} characters are left out here.)\n{end}")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::util::log::Part;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 200, ..crate::seeded() })]

        #[test]
        fn never_passes_the_limit_and_cuts_nothing_that_fits(
            texts in prop::collection::vec(("[a😀\n]{1,9}b", 1..600_usize), 1..12),
        ) {
            let mut briefing = Briefing::default();
            for (line, times) in texts {
                briefing.add(Section::block(Part::Profiles, "a", &line.repeat(times), None));
            }
            let whole = briefing.prompt().unwrap();
            fit(&mut briefing, 7_500);
            let fitted = briefing.prompt().unwrap();
            prop_assert!(text::len(&fitted) <= 7_500);
            prop_assert_eq!(briefing.omissions.is_empty(), fitted == whole);
            prop_assert!(fitted == whole || text::len(&whole) >= 7_500);
        }
    }
}
