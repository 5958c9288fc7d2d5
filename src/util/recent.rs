//! A map for what the host never says it has finished with. The oldest entry makes room for a new
//! one.

use std::borrow::Borrow;
use std::hash::Hash;
use std::num::NonZeroUsize;

use lru::LruCache;

const KEPT: NonZeroUsize = NonZeroUsize::new(1_000).unwrap();

pub struct Recent<K, V>(LruCache<K, V>);

impl<K: Eq + Hash, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self(LruCache::sparse(KEPT))
    }
}

impl<K: Eq + Hash, V> Recent<K, V> {
    pub fn insert(&mut self, key: K, value: V) {
        self.0.put(key, value);
    }

    /// Only an insertion makes an entry newer, so that `latest` does not depend on who has looked.
    pub fn get<Q: Eq + Hash + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        self.0.peek_mut(key)
    }

    pub fn remove<Q: Eq + Hash + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        self.0.pop(key)
    }

    /// The key of the newest entry that is `wanted`.
    pub fn latest(&self, wanted: impl Fn(&K, &V) -> bool) -> Option<&K> {
        let (key, _) = self.0.iter().find(|(key, value)| wanted(key, value))?;
        Some(key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stays_bounded_and_never_drops_what_just_came() {
        let mut recent = Recent::default();
        for key in 0..10 * KEPT.get() {
            recent.insert(key, ());
            assert!(recent.get(&key.saturating_sub(KEPT.get() - 1)).is_some());
            assert!(recent.0.len() <= KEPT.get());
        }
    }

    #[test]
    fn the_latest_is_the_last_one_inserted() {
        let mut recent = Recent::default();
        for key in ['a', 'b', 'c', 'a'] {
            recent.insert(key, ());
        }
        recent.get(&'b');
        assert_eq!(recent.latest(|_, _| true), Some(&'a'));
        assert_eq!(recent.latest(|key, _| *key != 'a'), Some(&'c'));
    }
}
