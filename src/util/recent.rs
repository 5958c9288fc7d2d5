//! A map for what the host never says it has finished with. The oldest entries make room for new
//! ones.

use std::borrow::Borrow;
use std::hash::Hash;

use foldhash::HashMap;

/// An entry stays for at least this many later insertions.
const KEPT: usize = 1_000;

pub struct Recent<K, V> {
    entries: HashMap<K, (usize, V)>,
    insertions: usize,
}

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self {
            entries: HashMap::default(),
            insertions: 0,
        }
    }
}

impl<K: Eq + Hash, V> Recent<K, V> {
    pub fn insert(&mut self, key: K, value: V) {
        self.insertions += 1;
        if self.entries.len() >= 2 * KEPT {
            self.entries
                .retain(|_, (number, _)| self.insertions - *number <= KEPT);
        }
        self.entries.insert(key, (self.insertions, value));
    }

    pub fn get<Q: Eq + Hash + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        self.entries.get_mut(key).map(|(_, value)| value)
    }

    pub fn remove<Q: Eq + Hash + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        self.entries.remove(key).map(|(_, value)| value)
    }

    /// The key of the newest entry that is `wanted`.
    pub fn latest(&self, wanted: impl Fn(&K, &V) -> bool) -> Option<&K> {
        let found = self
            .entries
            .iter()
            .filter(|(key, (_, value))| wanted(key, value));
        found
            .max_by_key(|(_, (number, _))| *number)
            .map(|(key, _)| key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stays_bounded_and_never_drops_what_just_came() {
        let mut recent = Recent::default();
        for key in 0..10 * KEPT {
            recent.insert(key, ());
            assert!(
                recent.get(&key.saturating_sub(KEPT)).is_some() && recent.entries.len() <= 2 * KEPT
            );
        }
    }
}
