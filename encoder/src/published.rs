//! Reads the weights as they are published, in `model.safetensors`, a piece at a time.

use std::collections::HashMap;
use std::io;
use std::ops::Range;

use serde::Deserialize;

use crate::bytes::{self, invalid};
use crate::shape::DIMENSIONS;

/// Fills a buffer from a place in a file.
pub type ReadAt<'a> = &'a dyn Fn(&mut [u8], u64) -> io::Result<()>;

#[derive(Deserialize)]
struct Entry {
    /// The entry that describes the file has none.
    #[serde(default)]
    data_offsets: [u64; 2],
}

pub struct Weights<'a> {
    read_at: ReadAt<'a>,
    entries: HashMap<String, Entry>,
    data_start: u64,
}

impl<'a> Weights<'a> {
    pub fn open(read_at: ReadAt<'a>) -> io::Result<Self> {
        let mut length = [0; 8];
        read_at(&mut length, 0)?;
        let mut header = vec![0; u64::from_le_bytes(length) as usize];
        read_at(&mut header, length.len() as u64)?;
        Ok(Self {
            read_at,
            entries: serde_json::from_slice(&header)?,
            data_start: (length.len() + header.len()) as u64,
        })
    }

    pub fn tensor(&self, name: &str) -> io::Result<Vec<f32>> {
        let [start, end] = self.offsets(name)?;
        self.floats(start, (end - start) as usize)
    }

    /// Some rows of a table that is `DIMENSIONS` wide.
    pub fn rows(&self, name: &str, rows: Range<usize>) -> io::Result<Vec<f32>> {
        let row_bytes = DIMENSIONS * size_of::<f32>();
        let [start, _] = self.offsets(name)?;
        let skipped = (rows.start * row_bytes) as u64;
        self.floats(start + skipped, rows.len() * row_bytes)
    }

    fn offsets(&self, name: &str) -> io::Result<[u64; 2]> {
        let offsets = self.entries.get(name).map(|entry| entry.data_offsets);
        offsets.ok_or_else(|| invalid(format!("it has no {name}")))
    }

    fn floats(&self, start: u64, byte_count: usize) -> io::Result<Vec<f32>> {
        let mut buffer = vec![0; byte_count];
        (self.read_at)(&mut buffer, self.data_start + start)?;
        Ok(bytes::floats(&buffer))
    }
}
