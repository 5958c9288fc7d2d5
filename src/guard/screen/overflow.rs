//! The keys of the notes that the screen has no room for, in a Bloom filter. It can neither forget
//! a key nor say who may see it, so it only ever hides too much.

use super::pieces::Key;

/// 32 MiB. With ten million keys, one look-up in 50,000 finds what is not there.
const BITS: u64 = 1 << 28;
const PROBES: u64 = 8;

#[derive(Default)]
pub struct Overflow(Vec<u64>);

impl Overflow {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn insert(&mut self, key: Key) {
        if self.is_empty() {
            self.0 = vec![0; (BITS / 64) as usize];
        }
        for (word, bit) in probes(key) {
            self.0[word] |= bit;
        }
    }

    pub fn may_hold(&self, key: Key) -> bool {
        !self.is_empty() && probes(key).all(|(word, bit)| self.0[word] & bit != 0)
    }
}

/// A key is a hash already, so its halves give the start and the step.
fn probes(key: Key) -> impl Iterator<Item = (usize, u64)> {
    let step = (key >> 32) | 1;
    (0..PROBES).map(move |n| {
        let at = key.wrapping_add(n * step) % BITS;
        ((at / 64) as usize, 1 << (at % 64))
    })
}
