//! Which notes hold each term, in about two bytes a note.

/// A unit holds a count in its low bits, and above them how far its note is from the one before.
const COUNT_BITS: u32 = 3;
const MAX_SHORT_COUNT: u16 = (1 << COUNT_BITS) - 1;
const MAX_SHORT_GAP: u32 = (u16::MAX >> COUNT_BITS) as u32;
const SMALLEST_BLOCK: u32 = 4;

pub type NoteId = u32;

/// A note, and in how many of its passages a term stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Posting {
    note: NoteId,
    count: u8,
}

impl Posting {
    pub fn new(note: NoteId, count: u8) -> Self {
        Self { note, count }
    }

    pub fn note(self) -> NoteId {
        self.note
    }

    pub fn count(self) -> u8 {
        self.count
    }
}

/// One term's postings, which a `PostingStore` holds.
#[derive(Clone, Copy, Default)]
pub struct PostingList {
    start: u32,
    units: u32,
    last_note: NoteId,
    pub notes: u32,
    /// The sum of their counts.
    pub passages: u32,
}

/// All lists share one allocation, because most are smaller than an allocator's own overhead.
#[derive(Default)]
pub struct PostingStore {
    units: Vec<u16>,
    /// Where the blocks start that no list uses, by their size.
    free: foldhash::HashMap<u32, Vec<u32>>,
    used_units: usize,
}

impl PostingStore {
    /// The count is at least one.
    pub fn push(&mut self, list: &mut PostingList, Posting { note, count }: Posting) {
        let gap = note.wrapping_sub(list.last_note);
        let count = u16::from(count);
        if gap <= MAX_SHORT_GAP && count <= MAX_SHORT_COUNT {
            self.append(list, [(gap as u16) << COUNT_BITS | count]);
        } else {
            // No count in the low bits says that the note follows in full.
            self.append(
                list,
                [count << COUNT_BITS, (note >> 16) as u16, note as u16],
            );
        }
        list.last_note = note;
        list.notes += 1;
        list.passages += u32::from(count);
    }

    pub fn withdraw(&mut self, list: &mut PostingList, gone: impl Fn(NoteId) -> bool) {
        let kept: Vec<_> = self.read(list).filter(|one| !gone(one.note)).collect();
        self.release(&std::mem::take(list));
        for posting in kept {
            self.push(list, posting);
        }
    }

    pub fn read(&self, list: &PostingList) -> Postings<'_> {
        Postings {
            units: self.units[list.start as usize..][..list.units as usize].iter(),
            note: 0,
        }
    }

    /// The bytes that are in use. Freed blocks are used again before the store grows.
    pub fn memory(&self) -> usize {
        self.used_units * size_of::<u16>()
    }

    fn append<const N: usize>(&mut self, list: &mut PostingList, units: [u16; N]) {
        let wanted = list.units + N as u32;
        if wanted > block_size(list.units) {
            let start = self.allocate(block_size(wanted));
            let old = list.start as usize..(list.start + list.units) as usize;
            self.units.copy_within(old, start as usize);
            self.release(list);
            list.start = start;
        }
        self.units[(list.start + list.units) as usize..][..N].copy_from_slice(&units);
        list.units = wanted;
    }

    fn allocate(&mut self, size: u32) -> u32 {
        self.used_units += size as usize;
        let unused = self.free.get_mut(&size).and_then(Vec::pop);
        unused.unwrap_or_else(|| {
            let start = self.units.len();
            self.units.resize(start + size as usize, 0);
            start as u32
        })
    }

    fn release(&mut self, list: &PostingList) {
        if list.units > 0 {
            let size = block_size(list.units);
            self.used_units -= size as usize;
            self.free.entry(size).or_default().push(list.start);
        }
    }
}

/// The block for so many units: none, or 4, 8, 12, 16, 24, 32, 48 and so on.
fn block_size(units: u32) -> u32 {
    let step = SMALLEST_BLOCK.max(1 << (units | 2).ilog2() >> 1);
    (units + step - 1) & !(step - 1)
}

/// A list's postings, in the order in which they were added.
#[derive(Clone)]
pub struct Postings<'a> {
    units: std::slice::Iter<'a, u16>,
    note: NoteId,
}

impl Iterator for Postings<'_> {
    type Item = Posting;

    #[inline]
    fn next(&mut self) -> Option<Posting> {
        let unit = *self.units.next()?;
        let mut count = unit & MAX_SHORT_COUNT;
        if count == 0 {
            count = unit >> COUNT_BITS;
            self.note = u32::from(*self.units.next()?) << 16 | u32::from(*self.units.next()?);
        } else {
            self.note += u32::from(unit >> COUNT_BITS);
        }
        Some(Posting::new(self.note, count as u8))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn lists_that_share_a_store_hold_what_plain_ones_do(
            steps in prop::collection::vec(
                (0..3usize, prop_oneof![0..9_000u32, 0..1u32 << 24], prop_oneof![0..9u8, any::<u8>()]),
                0..300,
            )
        ) {
            let mut store = PostingStore::default();
            let mut lists = [PostingList::default(); 3];
            let mut plain: [Vec<Posting>; 3] = Default::default();
            for (at, note, count) in steps {
                if count == 0 {
                    store.withdraw(&mut lists[at], |other| other % 5 == note % 5);
                    plain[at].retain(|other| other.note % 5 != note % 5);
                } else {
                    store.push(&mut lists[at], Posting::new(note, count));
                    plain[at].push(Posting::new(note, count));
                }
            }
            for (list, plain) in lists.iter().zip(plain) {
                let passages = plain.iter().map(|one| u32::from(one.count)).sum();
                prop_assert_eq!((list.notes, list.passages), (plain.len() as u32, passages));
                prop_assert_eq!(Vec::from_iter(store.read(list)), plain);
            }
        }
    }
}
