//! Numbers in the order of keys that are kept elsewhere. A `BTreeMap` would copy each key, and take
//! six times the room.

/// An insertion moves at most so many numbers.
const MAX_CHUNK: usize = 256;

#[derive(Default)]
pub struct SortedIds {
    /// None is empty.
    chunks: Vec<Vec<u32>>,
}

impl SortedIds {
    /// `is_before` says whether a number's key is less than that of `id`.
    pub fn insert(&mut self, id: u32, is_before: impl Fn(u32) -> bool) {
        let (at, place) = self.find(is_before);
        let Some(chunk) = self.chunks.get_mut(at) else {
            return self.chunks.push(vec![id]);
        };
        chunk.insert(place, id);
        if chunk.len() == MAX_CHUNK {
            let upper = chunk.split_off(MAX_CHUNK / 2);
            self.chunks.insert(at + 1, upper);
        }
    }

    /// Removes `id`, if it is here. `is_before` is as for `insert`.
    pub fn remove(&mut self, id: u32, is_before: impl Fn(u32) -> bool) {
        let (at, place) = self.find(is_before);
        let chunk = self.chunks.get_mut(at);
        if let Some(chunk) = chunk.filter(|chunk| chunk.get(place) == Some(&id)) {
            chunk.remove(place);
            if chunk.is_empty() {
                self.chunks.remove(at);
            }
        }
    }

    /// The numbers in order, from the first that is not `is_before`.
    pub fn after(&self, is_before: impl Fn(u32) -> bool) -> impl Iterator<Item = u32> {
        let (at, place) = self.find(is_before);
        self.chunks[at..].iter().flatten().skip(place).copied()
    }

    /// The chunk and the place in it of the first number that is not `is_before`, or of the end.
    fn find(&self, is_before: impl Fn(u32) -> bool) -> (usize, usize) {
        let Some((_, earlier)) = self.chunks.split_last() else {
            return (0, 0);
        };
        let at = earlier.partition_point(|chunk| is_before(chunk[chunk.len() - 1]));
        (at, self.chunks[at].partition_point(|&id| is_before(id)))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn it_holds_what_a_set_does() {
        let mut ids = SortedIds::default();
        let mut set = BTreeSet::new();
        for id in (0..2_000).map(|n| n * 769 % 2_003) {
            ids.insert(id, |other| other < id);
            set.insert(id);
        }
        for id in (300..900).chain([0, 300, 2_002, 5_000]) {
            ids.remove(id, |other| other < id);
            set.remove(&id);
        }
        for from in [0, 1, 500, 1_999, 9_999] {
            assert!(ids.after(|id| id < from).eq(set.range(from..).copied()));
        }
    }
}
