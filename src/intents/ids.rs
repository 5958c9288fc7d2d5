//! New ids, and serial numbers by which a cache knows what it was made from.

use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicU64, Ordering};

/// A number that no other value in this process has, and never 0.
pub fn serial() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(1);
    LAST.fetch_add(1, Ordering::Relaxed)
}

/// Random, so that it is unique among processes and cannot be guessed. It starts with a letter, so
/// that it stays text.
pub fn new_id() -> String {
    format!("i{:012x}", RandomState::new().hash_one(serial()) >> 16)
}
