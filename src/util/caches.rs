//! A few large caches, one for each folder or config in use. The least recently used makes room for
//! a new one.

use std::sync::Arc;

use lru::LruCache;

use super::threads;

pub struct Caches<K, V, const MOST: usize> {
    /// By a serial number, because callers find a cache by a test and not by an equal key.
    open: LruCache<u64, (K, Arc<V>)>,
    last_serial: u64,
}

impl<K, V, const MOST: usize> Default for Caches<K, V, MOST> {
    fn default() -> Self {
        Self {
            open: LruCache::unbounded(),
            last_serial: 0,
        }
    }
}

impl<K, V: Send + Sync + 'static, const MOST: usize> Caches<K, V, MOST> {
    pub fn find(&mut self, is_wanted: impl Fn(&K) -> bool) -> Option<Arc<V>> {
        let (_, (_, cache)) = self.open.find_and_promote(|(_, (key, _))| is_wanted(key))?;
        Some(cache.clone())
    }

    /// A cache that somebody still holds does not make room, or there could be two for one folder.
    pub fn insert(&mut self, key: K, cache: V) -> Arc<V> {
        let excess = (self.open.len() + 1).saturating_sub(MOST);
        self.discard_oldest(excess, |_, cache| Arc::strong_count(cache) == 1);
        let cache = Arc::new(cache);
        self.last_serial += 1;
        self.open.put(self.last_serial, (key, cache.clone()));
        cache
    }

    /// Returns the keys of those that it removed.
    pub fn remove(&mut self, is_unwanted: impl Fn(&K) -> bool) -> Vec<K> {
        self.discard_oldest(usize::MAX, |key, _| is_unwanted(key))
    }

    fn discard_oldest(&mut self, most: usize, may_go: impl Fn(&K, &Arc<V>) -> bool) -> Vec<K> {
        let oldest_first = self.open.iter().rev();
        let going = oldest_first.filter(|(_, (key, cache))| may_go(key, cache));
        let serials: Vec<u64> = going.take(most).map(|(serial, _)| *serial).collect();
        let mut keys = Vec::new();
        for (key, cache) in serials.iter().filter_map(|serial| self.open.pop(serial)) {
            threads::discard(cache);
            keys.push(key);
        }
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
