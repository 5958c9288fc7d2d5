//! The pending intents of one file by type and by a value that each asks for, so that an event is
//! compared with few of them, however many there are.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use crate::intents::intent::{Intent, Status};
use crate::intents::{conditions, event_fields};

#[derive(Debug, Default)]
pub struct WaitingIntents {
    by_type: HashMap<String, OfOneType>,
    /// For each repeating intent, how many of its firings are not finished.
    open_firings: HashMap<String, usize>,
}

#[derive(Debug, Default)]
struct OfOneType {
    intents: Vec<Arc<Intent>>,
    /// The fields that `by_value` has values of.
    keys: HashSet<Box<str>>,
    /// Places in `intents`, under the fingerprint of the rarest value that each asks for.
    by_value: HashMap<u64, Vec<usize>>,
    /// The places of those that ask for no one value.
    others: Vec<usize>,
}

impl WaitingIntents {
    pub fn new<'a>(intents: impl Iterator<Item = &'a Arc<Intent>>) -> Self {
        let mut grouped = HashMap::<_, Vec<_>>::default();
        let mut open_firings = HashMap::<String, usize>::default();
        for intent in intents.filter(|intent| !intent.status.is_closed()) {
            if intent.status == Status::Pending {
                grouped
                    .entry(&intent.kind)
                    .or_default()
                    .push(intent.clone());
            } else if let Some(id) = &intent.firing_of {
                *open_firings.entry(id.clone()).or_default() += 1;
            }
        }
        let arranged = |(kind, intents): (&String, _)| (kind.clone(), OfOneType::new(intents));
        Self {
            by_type: grouped.into_iter().map(arranged).collect(),
            open_firings,
        }
    }

    pub fn open_firings(&self, id: &str) -> usize {
        self.open_firings.get(id).copied().unwrap_or(0)
    }

    pub fn has_type(&self, kind: &str) -> bool {
        self.by_type.contains_key(kind)
    }

    pub fn types(&self) -> impl Iterator<Item = &str> {
        self.by_type.keys().map(String::as_str)
    }

    /// The intents of the type `kind` whose conditions hold for `data`, in the file's order.
    pub fn matching(&self, kind: &str, data: &Value) -> Vec<&Intent> {
        let Some(of_type) = self.by_type.get(kind) else {
            return Vec::new();
        };
        let candidates = of_type.candidates(data).into_iter();
        candidates
            .map(|place| &*of_type.intents[place])
            .filter(|intent| conditions::all_hold(&intent.conditions, data))
            .collect()
    }
}

impl OfOneType {
    fn new(intents: Vec<Arc<Intent>>) -> Self {
        let mut uses = HashMap::<u64, usize>::default();
        for (_, value) in intents.iter().flat_map(|intent| &intent.exact) {
            *uses.entry(*value).or_default() += 1;
        }
        let mut arranged = Self::default();
        for (place, intent) in intents.iter().enumerate() {
            let Some((key, value)) = intent.exact.iter().min_by_key(|(_, value)| uses[value])
            else {
                arranged.others.push(place);
                continue;
            };
            if !arranged.keys.contains(key) {
                arranged.keys.insert(key.clone());
            }
            arranged.by_value.entry(*value).or_default().push(place);
        }
        Self {
            intents,
            ..arranged
        }
    }

    fn candidates(&self, data: &Value) -> Vec<usize> {
        let mut fingerprints = HashSet::default();
        for key in &self.keys {
            let found = event_fields::values(data, key).into_iter();
            fingerprints.extend(found.filter_map(|value| conditions::fingerprint(key, value)));
        }
        let listed = fingerprints.iter().filter_map(|one| self.by_value.get(one));
        let mut places: Vec<_> = listed.flatten().chain(&self.others).copied().collect();
        places.sort_unstable();
        places
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::util::time::Clock;

    const KEYS: [&str; 5] = ["a", "b", "min_a", "b_contains", "a[0]"];
    const VALUES: &str = r#"[0, -0.0, "0", 7, 7.0, "7", " 7", "007", ">3", "!=7", true, "TRUE",
        "Zoë", "zoe\u0308", null, [7, "Zoë"], 1e999, "1E999", 900000000000000019]"#;

    fn object() -> impl Strategy<Value = Value> {
        let values: Vec<Value> = serde_json::from_str(VALUES).unwrap();
        let field = (
            prop::sample::select(&KEYS[..]),
            prop::sample::select(values),
        );
        prop::collection::vec(field, 0..4).prop_map(Value::from_iter)
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn finds_what_a_look_at_every_intent_finds(
            all in prop::collection::vec(object(), 0..40),
            data in object(),
        ) {
            let parse = |(id, conditions)| {
                let trigger = json!({ "type": "t", "conditions": conditions });
                let record = json!({ "id": id, "status": "pending", "trigger": trigger });
                Arc::new(Intent::parse(&record.to_string(), &Clock::system()).unwrap())
            };
            let intents: Vec<_> = all.iter().enumerate().map(parse).collect();
            let waiting = WaitingIntents::new(intents.iter());
            let found = waiting.matching("t", &data).into_iter().map(|intent| &intent.id);
            let holds = |intent: &&Arc<Intent>| conditions::all_hold(&intent.conditions, &data);
            let expected = intents.iter().filter(holds).map(|intent| &intent.id);
            prop_assert_eq!(Vec::from_iter(found), Vec::from_iter(expected));
        }
    }
}
