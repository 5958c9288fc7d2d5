//! Cuts text into pieces that stay the same when a program numbers a line, puts a file's name
//! before it or quotes it as JSON, and gives each the keys by which it is recognised.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::FixedState;

/// A piece is known by this many of its first and last letters and digits.
const KEY_BYTES: usize = 24;
/// How many prefixes, such as `notes/a.md:` and `12:`, may stand before a line.
const MAX_PREFIXES: usize = 6;

pub type Key = u64;

/// The pieces of `text` lie between line ends and double quotes, whether bare or escaped.
pub fn pieces(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let mut start = 0;
    let mut at = 0;
    std::iter::from_fn(move || {
        while start < bytes.len() {
            let found = memchr::memchr3(b'\n', b'"', b'\\', &bytes[at..]);
            let end = found.map_or(bytes.len(), |offset| at + offset);
            let escapes = bytes[end..]
                .iter()
                .take_while(|byte| **byte == b'\\')
                .count();
            at = end + escapes;
            if found.is_some() && !matches!(bytes.get(at), Some(b'\n' | b'"' | b'n') | None) {
                continue;
            }
            at = bytes.len().min(at + 1);
            let piece = std::mem::replace(&mut start, at)..end;
            if !piece.is_empty() {
                return Some(piece);
            }
        }
        None
    })
}

/// A piece's letters and digits, and the places among them at which a line could begin.
#[derive(Default)]
pub struct Letters {
    bytes: Vec<u8>,
    starts: Vec<usize>,
    words: usize,
}

impl Letters {
    pub fn read(&mut self, piece: &str) {
        self.bytes.clear();
        self.starts.clear();
        self.starts.push(0);
        self.words = 0;
        let mut before = b' ';
        for &byte in piece.as_bytes() {
            let is_escape = before == b'\\' && matches!(byte, b't' | b'r');
            if is_letter(byte) && !is_escape {
                self.words += usize::from(!is_letter(before));
                self.bytes.push(byte);
            } else if ends_prefix(before, byte) && self.starts.last() != Some(&self.bytes.len()) {
                self.starts.push(self.bytes.len());
            }
            before = if is_escape { b' ' } else { byte };
        }
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// Whether a line of a file says enough to be recognised alone. `Notes` or `done` does not.
    pub fn is_telling(&self) -> bool {
        let has_digit = self.bytes.iter().any(u8::is_ascii_digit);
        match self.bytes.len() {
            0..4 => false,
            4..8 => has_digit,
            8..16 => has_digit || self.words > 1,
            _ => true,
        }
    }

    /// The keys of a line of a file.
    pub fn own_keys(&self) -> impl Iterator<Item = Key> {
        let tail = (self.bytes.len() > KEY_BYTES).then(|| self.tail());
        [self.key_from(0)].into_iter().chain(tail)
    }

    /// The keys of each line that a piece of output could be.
    pub fn candidate_keys(&self) -> impl Iterator<Item = Key> {
        let is_near_an_end = |(index, start): &(usize, &usize)| {
            *index <= MAX_PREFIXES || self.bytes.len() - **start < KEY_BYTES
        };
        let starts = self.starts.iter().enumerate().filter(is_near_an_end);
        let starts = starts
            .map(|(_, start)| *start)
            .filter(|start| *start < self.bytes.len());
        let tail = (self.bytes.len() > KEY_BYTES).then(|| self.tail());
        tail.into_iter()
            .chain(starts.map(|start| self.key_from(start)))
    }

    fn tail(&self) -> Key {
        self.key_from(self.bytes.len() - KEY_BYTES)
    }

    fn key_from(&self, start: usize) -> Key {
        let end = self.bytes.len().min(start + KEY_BYTES);
        FixedState::default().hash_one(&self.bytes[start..end])
    }
}

fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii()
}

/// As `grep`, `cat -n` and `diff` end what they put before a line.
fn ends_prefix(before: u8, byte: u8) -> bool {
    matches!(byte, b':' | b'-' | b'|' | b'\t' | b'\\') || before.is_ascii_digit()
}
