//! Divides facts into the newest, which every turn is told, and the older ones, which are searched.

use std::sync::Arc;

use super::fact::Fact;
use crate::util::text;

/// What a person's private facts may take of a turn, and their shared ones of their profile.
pub const BUDGET_CHARS: usize = 4_000;
/// What stands before a fact on its line, and the line's end.
const FRAME_CHARS: usize = "- 2027-01-04: \n".len();

/// The end of one file's facts, which are newest first.
#[derive(Clone, Debug)]
pub struct OlderFacts {
    pub(super) all: Arc<[Fact]>,
    pub(super) skipped: usize,
}

impl OlderFacts {
    pub fn facts(&self) -> &[Fact] {
        &self.all[self.skipped..]
    }

    /// Whether both come from one reading of one file.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.all, &other.all) && self.skipped == other.skipped
    }
}

/// How many of the first `facts` fit into `budget`.
pub fn fitting<'a>(facts: impl IntoIterator<Item = &'a Fact>, budget: usize) -> usize {
    let mut used = 0;
    let fits = |fact: &&Fact| {
        used += FRAME_CHARS + text::len(&fact.text);
        used <= budget
    };
    facts.into_iter().take_while(fits).count()
}

/// The newest of all `files` that fit, and what is left of each file.
pub fn divide(files: &[Arc<[Fact]>]) -> (Vec<&Fact>, Vec<OlderFacts>) {
    let mut newest = Vec::new();
    for (place, facts) in files.iter().enumerate() {
        let first = &facts[..fitting(facts.iter(), BUDGET_CHARS)];
        newest.extend(first.iter().map(|fact| (place, fact)));
    }
    newest.sort_by_key(|(_, fact)| age(fact));
    newest.truncate(fitting(newest.iter().map(|(_, fact)| *fact), BUDGET_CHARS));
    let rest = files.iter().enumerate().map(|(place, facts)| OlderFacts {
        all: facts.clone(),
        skipped: newest.iter().filter(|(own, _)| *own == place).count(),
    });
    let older = rest.filter(|rest| !rest.facts().is_empty()).collect();
    (newest.into_iter().map(|(_, fact)| fact).collect(), older)
}

/// Sorts the newest first, and before them what somebody wrote without a date.
pub fn age(fact: &Fact) -> impl Ord + use<> {
    fact.date.map(std::cmp::Reverse)
}

/// The line that stands for the facts that are left out.
pub fn left_out(count: usize) -> String {
    format!("(Older facts are left out here: {count}. They are given when they bear on a message.)")
}
