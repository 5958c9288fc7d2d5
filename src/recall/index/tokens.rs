//! A note's words in order, as the index keeps them. Most of its memory is these, so they are small.

use std::ops::Range;

use super::vocabulary::{TERM_BITS, TermId};

/// A number of 24 bits, which needs no padding.
#[derive(Clone, Copy)]
struct ThreeBytes([u8; 3]);

impl ThreeBytes {
    fn new(number: u32) -> Self {
        let [low, middle, high, _] = number.to_le_bytes();
        Self([low, middle, high])
    }

    #[inline]
    fn get(self) -> u32 {
        let [low, middle, high] = self.0;
        u32::from_le_bytes([low, middle, high, 0])
    }
}

/// One word of a note: its term, and how it was written.
#[derive(Clone, Copy)]
pub struct Token(ThreeBytes);

impl Token {
    const CAPITAL: u32 = 1 << TERM_BITS;
    const LABEL: u32 = 2 << TERM_BITS;

    pub fn new(term: TermId, is_capital: bool, is_label: bool) -> Self {
        let capital = if is_capital { Self::CAPITAL } else { 0 };
        let label = if is_label { Self::LABEL } else { 0 };
        Self(ThreeBytes::new(term | capital | label))
    }

    #[inline]
    pub fn term(self) -> TermId {
        self.0.get() & !(Self::CAPITAL | Self::LABEL)
    }

    pub fn is_capital(self) -> bool {
        self.0.get() & Self::CAPITAL != 0
    }

    pub fn is_label(self) -> bool {
        self.0.get() & Self::LABEL != 0
    }
}

/// Which of a note's tokens are one passage's. The limit on a note's size keeps the start in range.
#[derive(Clone, Copy)]
pub struct TokenSpan {
    start: ThreeBytes,
    length: [u8; 2],
}

impl TokenSpan {
    pub fn new(tokens: Range<usize>) -> Self {
        let length = u16::try_from(tokens.len()).unwrap_or(u16::MAX);
        Self {
            start: ThreeBytes::new(tokens.start as u32),
            length: length.to_le_bytes(),
        }
    }

    pub fn len(self) -> usize {
        u16::from_le_bytes(self.length).into()
    }

    pub fn of(self, tokens: &[Token]) -> &[Token] {
        &tokens[self.start.get() as usize..][..self.len()]
    }
}
