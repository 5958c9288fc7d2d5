//! Recall's index of the facts that do not fit into a turn, for each file in use.

use jiff::civil::Date;
use parking_lot::Mutex;

use crate::profiles::facts::{Fact, OlderFacts};
use crate::recall::LineIndex;
use crate::util::caches::Caches;

const MAX_INDEXES: usize = 16;
/// From each file.
const MAX_RECALLED: usize = 4;

#[derive(Default)]
pub struct FactIndexes(Mutex<Caches<OlderFacts, LineIndex, MAX_INDEXES>>);

impl FactIndexes {
    /// It builds the index of a file that is new or has changed, so it is not for the event loop.
    pub fn search<'a>(
        &self,
        files: &'a [OlderFacts],
        question: &str,
        today: Date,
    ) -> Vec<&'a Fact> {
        let mut found = Vec::new();
        for file in files {
            let facts = file.facts();
            let known = self.0.lock().find(|known| known.is(file));
            let index = known.unwrap_or_else(|| {
                let lines = facts.iter().map(|it| (&*it.text, it.date.unwrap_or(today)));
                let index = LineIndex::new(lines);
                self.0.lock().insert(file.clone(), index)
            });
            let places = index.search(question, today, MAX_RECALLED);
            found.extend(places.into_iter().map(|place| &facts[place]));
        }
        found
    }
}
