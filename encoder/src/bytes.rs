//! Little-endian numbers in a run of bytes.

use std::io;

pub fn invalid(cause: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause.to_string())
}

pub fn floats(bytes: &[u8]) -> Vec<f32> {
    let (numbers, _) = bytes.as_chunks();
    numbers.iter().copied().map(f32::from_le_bytes).collect()
}

pub fn put_floats(out: &mut Vec<u8>, floats: &[f32]) {
    out.extend(floats.iter().flat_map(|float| float.to_le_bytes()));
}

/// Puts their count before `bytes`.
pub fn put_counted(out: &mut Vec<u8>, bytes: &[u8]) {
    out.extend((bytes.len() as u32).to_le_bytes());
    out.extend(bytes);
}

/// What is left to read.
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn bytes(&mut self, count: usize) -> io::Result<&'a [u8]> {
        let taken = self.0.split_off(..count);
        taken.ok_or_else(|| invalid("it is cut short"))
    }

    pub fn array<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        self.bytes(N)?.try_into().map_err(invalid)
    }

    pub fn u32(&mut self) -> io::Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn counted(&mut self) -> io::Result<&'a [u8]> {
        let count = self.u32()?;
        self.bytes(count as usize)
    }

    pub fn floats(&mut self, count: usize) -> io::Result<Vec<f32>> {
        self.bytes(count * size_of::<f32>()).map(floats)
    }
}

/// Appends `floats` as whole numbers no larger than `largest`, and returns what one is worth.
pub fn put_rounded(out: &mut Vec<u8>, floats: &[f32], largest: i8) -> f32 {
    let peak = floats.iter().map(|float| float.abs());
    let scale = peak.fold(f32::MIN_POSITIVE, f32::max) / f32::from(largest);
    let rounded = floats.iter().map(|float| (float / scale).round() as i8);
    out.extend(rounded.map(i8::cast_unsigned));
    scale
}
