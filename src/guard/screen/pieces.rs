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

/// A piece's letters and digits, and the places among them at which a line could begin. It is used
/// for one piece after another, and only grows.
#[derive(Default)]
pub struct Letters {
    bytes: Vec<u8>,
    length: usize,
    starts: Vec<usize>,
    start_count: usize,
}

impl Letters {
    /// This runs over every byte of the output, so it writes each and then steps on or does not.
    /// A branch there would be mispredicted at every word.
    pub fn read(&mut self, piece: &str) {
        if self.bytes.len() < piece.len() + 2 {
            self.bytes.resize(piece.len() + 2, 0);
            self.starts.resize(piece.len() + 2, 0);
        }
        // `cat -n` and `nl` put a number before a line.
        let number = piece
            .trim_start_matches([' ', '+', '-'])
            .bytes()
            .take_while(u8::is_ascii_digit);
        self.starts[0] = number.count();
        let mut length = 0;
        let mut start_count = 1;
        let mut is_escaped = false;
        for &byte in piece.as_bytes() {
            let class = CLASSES[usize::from(byte)];
            let is_tab_or_return = is_escaped & ((byte == b't') | (byte == b'r'));
            self.bytes[length] = byte;
            length += usize::from((class == LETTER) & !is_tab_or_return);
            self.starts[start_count] = length;
            start_count += usize::from(class == ENDS_PREFIX);
            is_escaped = byte == b'\\';
        }
        self.length = length;
        self.start_count = start_count;
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// Whether `piece`, which was read last, says enough to be recognised alone. `Notes` does not.
    pub fn is_telling(&self, piece: &str) -> bool {
        let has_digit = || piece.bytes().any(|byte| byte.is_ascii_digit());
        let words = piece
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty());
        match self.length {
            0..4 => false,
            4..8 => has_digit(),
            8..16 => has_digit() || words.count() > 1,
            _ => true,
        }
    }

    /// The keys of a piece that is a whole line: of its start and, if it is long, of its end.
    pub fn own_keys(&self) -> impl Iterator<Item = Key> {
        let tail = self
            .length
            .checked_sub(KEY_BYTES)
            .filter(|start| *start > 0);
        tail.into_iter()
            .chain([0])
            .map(|start| self.key_from(start))
    }

    /// The keys of each line that a piece of output could be.
    pub fn candidate_keys(&self) -> impl Iterator<Item = Key> {
        let mut last = 0;
        let starts = self.starts[..self.start_count].iter().copied().enumerate();
        let starts = starts.filter(move |&(index, start)| {
            let is_near_an_end = index <= MAX_PREFIXES || self.length - start < KEY_BYTES;
            std::mem::replace(&mut last, start) != start && start < self.length && is_near_an_end
        });
        self.own_keys()
            .chain(starts.map(|(_, start)| self.key_from(start)))
    }

    fn key_from(&self, start: usize) -> Key {
        let end = self.length.min(start + KEY_BYTES);
        FixedState::default().hash_one(&self.bytes[start..end])
    }
}

const LETTER: u8 = 1;
/// As `grep` and `diff` end what they put before a line.
const ENDS_PREFIX: u8 = 2;
const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | 0x80.. => LETTER,
            b':' | b'-' | b'|' | b'\t' | b'\\' => ENDS_PREFIX,
            _ => 0,
        };
        byte += 1;
    }
    classes
};
