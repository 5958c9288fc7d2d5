//! Keeps private facts out of the page. A dry run leaves the facts themselves out, but a recap, a
//! note, an intent or a message can repeat one.

use std::ops::Range;

use foldhash::HashMap;

use crate::cli::invocation::Invocation;
use crate::cli::report::Failure;
use crate::engine::Request;
use crate::identity::{Identity, Kind};
use crate::util::event_loop;
use crate::util::time::Clock;

const MASK: &str = "[a private fact]";

/// Reads people's private facts with one agent.
pub struct Masks<'a> {
    invocation: &'a Invocation,
    request: Request,
}

/// Some private facts, folded.
#[derive(Default)]
pub struct Mask(Vec<String>);

impl<'a> Masks<'a> {
    /// Without `agent` it is the chosen one.
    pub fn new(invocation: &'a Invocation, agent: Option<&str>) -> Result<Self, Failure> {
        let setup = invocation.setup()?;
        let chosen = invocation.agents(&setup)?.swap_remove(0);
        Ok(Self {
            request: Request::operators_dry_run(setup, agent.unwrap_or(&chosen)),
            invocation,
        })
    }

    /// For the people who have these ids. What is no person's id is passed over.
    pub fn of<'b>(&self, ids: impl IntoIterator<Item = &'b str>) -> Mask {
        let fact_store = self.invocation.engine.fact_store(&self.request);
        let mut facts = Vec::new();
        for person in ids
            .into_iter()
            .flat_map(|id| Identity::parse(Kind::Person, id))
        {
            let kept = event_loop::never(|| fact_store.private_facts_in_profile(&person));
            facts.extend(kept.iter().map(|fact| folded(&fact.text)));
        }
        Mask(facts)
    }

    /// For a turn of `speaker`: their own facts, and those that anybody repeats in an intent or a
    /// left message, which the turn may be told. Others' facts would only mask chance matches, and
    /// so give themselves away.
    pub fn for_turn(&self, speaker: Option<&str>) -> Result<Mask, Failure> {
        let (setup, clock) = (self.invocation.setup()?, Clock::system());
        let admin = self.invocation.engine.intent_admin(&setup, &clock);
        let mut facts = self.of(speaker).0;
        let mut by_maker = HashMap::default();
        let files = admin.files();
        for listed in admin.newest_first(&files) {
            let Some(maker) = listed.maker() else {
                continue;
            };
            let mask = by_maker
                .entry(maker.to_owned())
                .or_insert_with(|| self.of([maker]));
            if mask.count() > 0 {
                let description = admin.summary_of(&listed).description;
                facts.extend(mask.repeated_in(&(description + listed.json())));
            }
        }
        let open = self.invocation.engine.intents.open(&setup.intents);
        // A file that cannot be read gives the turn no message either.
        for message in open.store.messages.read().unwrap_or_default().iter() {
            facts.extend(self.of(message.from.as_deref()).repeated_in(&message.text));
        }
        facts.sort_unstable();
        facts.dedup();
        Ok(Mask(facts))
    }
}

impl Mask {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    fn repeated_in(&self, text: &str) -> Vec<String> {
        let searched = folded(text);
        let is_repeated = |fact: &&String| places(fact, &searched).next().is_some();
        self.0.iter().filter(is_repeated).cloned().collect()
    }

    /// Replaces each fact that `text` repeats, in any case, with or without its full stop.
    pub fn apply(&self, text: &mut String) {
        if self.0.is_empty() {
            return;
        }
        let searched = folded(text);
        let mut found = Vec::from_iter(self.0.iter().flat_map(|fact| places(fact, &searched)));
        found.sort_by_key(|range| range.start);
        let mut masked = String::new();
        let mut done = 0;
        for range in found {
            if range.start >= done {
                masked.extend([&text[done..range.start], MASK]);
            }
            done = done.max(range.end);
        }
        *text = masked + &text[done..];
    }
}

/// Where `text` repeats `fact`. Both are folded.
fn places(fact: &str, text: &str) -> impl Iterator<Item = Range<usize>> {
    let fact = fact.trim_end_matches(['.', '!', '。']);
    let starts = (!fact.is_empty()).then(|| text.match_indices(fact));
    let ranges = starts.into_iter().flatten();
    let ranges = ranges.map(|(start, found)| start..start + found.len());
    ranges.filter(|range| !splits_a_word(text, range))
}

/// In lower case and on one line, with every character where it was.
fn folded(text: &str) -> String {
    let fold = |c: char| match c.to_lowercase().next() {
        _ if c.is_ascii_whitespace() => ' ',
        Some(lower) if lower.len_utf8() == c.len_utf8() => lower,
        _ => c,
    };
    text.chars().map(fold).collect()
}

fn splits_a_word(text: &str, range: &Range<usize>) -> bool {
    let is_letter = |c: char| c.is_ascii_alphanumeric();
    let is_inside =
        |at: usize| text[..at].ends_with(is_letter) && text[at..].starts_with(is_letter);
    is_inside(range.start) || is_inside(range.end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masks_whole_facts_in_any_case_and_joins_those_that_overlap() {
        let facts = ["Är gravid.", "has a cat", "a cat and a dog", "ill", "."];
        let mask = Mask(facts.map(folded).to_vec());
        let mut text = "İ är GRAVID! She has a\ncat and a dog, and will be ill.".to_owned();
        mask.apply(&mut text);
        let expected = "İ [a private fact]! She [a private fact], and will be [a private fact].";
        assert_eq!(text, expected);
    }
}
