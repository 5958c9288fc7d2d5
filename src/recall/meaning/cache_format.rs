//! The bytes of the vector cache: a header, and then records of one size, each with a checksum.

use std::hash::BuildHasher;
use std::time::SystemTime;

use super::embedded_text::{KEY_BYTES, Key};
use super::vector::{DIMENSIONS, Vector};

const MAGIC: &str = "clawbrief vectors";
const VERSION: &str = "1";
pub const HEADER_BYTES: usize = 256;
const CHECKED_BYTES: usize = KEY_BYTES + DIMENSIONS;
pub const RECORD_BYTES: usize = CHECKED_BYTES + size_of::<u32>();

/// One line, filled up with spaces: `clawbrief vectors <version> <layout> <model>`.
#[derive(Clone, PartialEq)]
pub struct Header {
    /// Changes whenever records move, which tells other processes to read them again.
    layout: u64,
    pub model: String,
}

impl Header {
    /// With a layout that no file has had.
    pub fn new(model: &str) -> Self {
        Self {
            layout: std::hash::RandomState::new().hash_one(SystemTime::now()),
            model: model.to_owned(),
        }
    }

    pub fn encode(&self) -> Vec<u8> {
        let line = format!("{MAGIC} {VERSION} {:016x} {}", self.layout, self.model);
        let mut bytes = line.into_bytes();
        bytes.resize(HEADER_BYTES - 1, b' ');
        bytes.push(b'\n');
        bytes
    }

    /// The error says what is wrong with the file.
    pub fn decode(bytes: &[u8]) -> Result<Self, &'static str> {
        const DAMAGED: &str = "it does not begin as a cache of vectors does";
        let line = str::from_utf8(bytes).map_err(|_| DAMAGED)?;
        let fields = line.strip_prefix(MAGIC).ok_or(DAMAGED)?.trim();
        let (version, fields) = fields.split_once(' ').ok_or(DAMAGED)?;
        if version != VERSION {
            return Err("it is in the format of another version of clawbrief");
        }
        let is_whole = line.len() == HEADER_BYTES && line.ends_with('\n');
        let (layout, model) = fields.split_once(' ').filter(|_| is_whole).ok_or(DAMAGED)?;
        Ok(Self {
            layout: u64::from_str_radix(layout, 16).map_err(|_| DAMAGED)?,
            model: model.to_owned(),
        })
    }
}

/// A key, its vector, and the CRC-32 of the two.
pub struct Record(pub [u8; RECORD_BYTES]);

impl Record {
    pub fn new(key: Key, vector: &Vector) -> Self {
        let mut bytes = [0; RECORD_BYTES];
        bytes[..KEY_BYTES].copy_from_slice(&key.0);
        bytes[KEY_BYTES..CHECKED_BYTES].copy_from_slice(&vector.to_bytes());
        let checksum = checksum(&bytes);
        bytes[CHECKED_BYTES..].copy_from_slice(&checksum);
        Self(bytes)
    }

    /// `None` if the record is damaged.
    pub fn key(&self) -> Option<Key> {
        let is_sound = self.0[CHECKED_BYTES..] == checksum(&self.0);
        self.0.first_chunk().filter(|_| is_sound).copied().map(Key)
    }

    /// `None` unless this is a sound record of `key`.
    pub fn vector_of(&self, key: Key) -> Option<Vector> {
        let bytes = self.0[KEY_BYTES..].first_chunk()?;
        (self.key() == Some(key)).then(|| Vector::from_bytes(bytes))
    }
}

fn checksum(record: &[u8; RECORD_BYTES]) -> [u8; 4] {
    crc32fast::hash(&record[..CHECKED_BYTES]).to_le_bytes()
}

/// Where in the file the record with this number starts.
pub fn offset(slot: u32) -> u64 {
    HEADER_BYTES as u64 + u64::from(slot) * RECORD_BYTES as u64
}

/// How many whole records a file of `size` bytes holds.
pub fn records_in(size: u64) -> u32 {
    (size.saturating_sub(HEADER_BYTES as u64) / RECORD_BYTES as u64) as u32
}
