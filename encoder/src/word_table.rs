//! Each token's first state. The table is four fifths of the model and a text needs a few rows of
//! it, so it stays in the file, and each row has a checksum of its own.

use std::io::{self, Write};

use crate::bytes::{Reader, invalid, put_rounded};
use crate::published::{ReadAt, Weights};
use crate::shape::{DIMENSIONS, WORDS};

/// The numbers, their scale and the checksum.
const ROW_BYTES: usize = DIMENSIONS + size_of::<f32>() + size_of::<u32>();
const ROWS_AT_ONCE: usize = 4096;
pub const TABLE_BYTES: u64 = (WORDS * ROW_BYTES) as u64;

pub fn convert(weights: &Weights, out: &mut dyn Write) -> io::Result<()> {
    for first in (0..WORDS).step_by(ROWS_AT_ONCE) {
        let tokens = first..WORDS.min(first + ROWS_AT_ONCE);
        let floats = weights.rows("embeddings.word_embeddings.weight", tokens.clone())?;
        let mut rows = Vec::new();
        for (token, floats) in tokens.zip(floats.chunks(DIMENSIONS)) {
            let start = rows.len();
            let scale = put_rounded(&mut rows, floats, i8::MAX);
            rows.extend(scale.to_le_bytes());
            rows.extend(checksum(token, &rows[start..]));
        }
        out.write_all(&rows)?;
    }
    Ok(())
}

pub struct WordTable {
    /// Its place in the file.
    pub start: u64,
}

impl WordTable {
    pub fn append_row(&self, file: ReadAt, token: u32, states: &mut Vec<f32>) -> io::Result<()> {
        let token = token as usize;
        let mut row = [0; ROW_BYTES];
        file(&mut row, self.place(token))?;
        let mut row = Reader(checked(token, &row)?);
        let numbers = row.bytes(DIMENSIONS)?.iter().map(|byte| byte.cast_signed());
        let scale = f32::from_le_bytes(row.array()?);
        states.extend(numbers.map(|number| f32::from(number) * scale));
        Ok(())
    }

    pub fn check(&self, file: ReadAt) -> io::Result<()> {
        for first in (0..WORDS).step_by(ROWS_AT_ONCE) {
            let mut rows = vec![0; ROWS_AT_ONCE.min(WORDS - first) * ROW_BYTES];
            file(&mut rows, self.place(first))?;
            for (token, row) in (first..).zip(rows.chunks(ROW_BYTES)) {
                checked(token, row)?;
            }
        }
        Ok(())
    }

    fn place(&self, token: usize) -> u64 {
        self.start + (token * ROW_BYTES) as u64
    }
}

/// It covers the token too, so a sound row in the wrong place is refused.
fn checksum(token: usize, content: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new_with_initial(token as u32);
    hasher.update(content);
    hasher.finalize().to_le_bytes()
}

fn checked(token: usize, row: &[u8]) -> io::Result<&[u8]> {
    match row.split_last_chunk() {
        Some((content, sum)) if *sum == checksum(token, content) => Ok(content),
        _ => Err(invalid("it is damaged: a word does not match its checksum")),
    }
}
