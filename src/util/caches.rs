//! A few large caches, one for each folder or config in use. The least recently used makes room for
//! a new one.

use std::sync::Arc;

use super::threads;

/// The most recently used comes last.
pub struct Caches<K, V, const MOST: usize>(Vec<(K, Arc<V>)>);

impl<K, V, const MOST: usize> Default for Caches<K, V, MOST> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K, V: Send + Sync + 'static, const MOST: usize> Caches<K, V, MOST> {
    pub fn find(&mut self, is_wanted: impl Fn(&K) -> bool) -> Option<Arc<V>> {
        let at = self.0.iter().rposition(|(key, _)| is_wanted(key))?;
        self.0[at..].rotate_left(1);
        self.0.last().map(|(_, cache)| cache.clone())
    }

    /// A cache that somebody still holds does not make room, or there could be two for one folder.
    pub fn insert(&mut self, key: K, cache: V) -> Arc<V> {
        let excess = (self.0.len() + 1).saturating_sub(MOST);
        let idle = self
            .0
            .extract_if(.., |(_, cache)| Arc::strong_count(cache) == 1);
        idle.take(excess)
            .for_each(|(_, cache)| threads::discard(cache));
        let cache = Arc::new(cache);
        self.0.push((key, cache.clone()));
        cache
    }

    /// Returns the keys of those that it removed.
    pub fn remove(&mut self, is_unwanted: impl Fn(&K) -> bool) -> Vec<K> {
        let (keys, caches): (Vec<_>, Vec<_>) =
            self.0.extract_if(.., |(key, _)| is_unwanted(key)).unzip();
        caches.into_iter().for_each(threads::discard);
        keys
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_recently_used_that_nobody_holds_makes_room() {
        let mut caches = Caches::<char, (), 3>::default();
        let _held = caches.insert('a', ());
        caches.insert('b', ());
        caches.insert('c', ());
        caches.find(|key| *key == 'b').unwrap();
        caches.insert('d', ());
        assert_eq!(caches.remove(|_| true), ['a', 'b', 'd']);
    }
}
