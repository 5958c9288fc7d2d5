//! A text's meaning as a direction, in a byte for each dimension.

pub use clawbrief_encoder::DIMENSIONS;
use clawbrief_encoder::dot;

#[derive(Clone, Debug, PartialEq)]
pub struct Vector {
    bytes: [i8; DIMENSIONS],
    /// What brings `bytes` to a length of 1.
    scale: f32,
}

impl Vector {
    /// Only the direction of `floats` is kept.
    pub fn from_floats(floats: &[f32]) -> Self {
        let largest = floats
            .iter()
            .fold(f32::MIN_POSITIVE, |most, float| most.max(float.abs()));
        let bytes: [i8; DIMENSIONS] =
            std::array::from_fn(|at| (floats[at] / largest * 127.0).round() as i8);
        Self::new(bytes)
    }

    pub fn from_bytes(bytes: &[u8; DIMENSIONS]) -> Self {
        Self::new(bytes.map(u8::cast_signed))
    }

    pub fn to_bytes(&self) -> [u8; DIMENSIONS] {
        self.bytes.map(i8::cast_unsigned)
    }

    fn new(bytes: [i8; DIMENSIONS]) -> Self {
        let length = (dot(&bytes, &bytes) as f32).sqrt();
        Self {
            bytes,
            scale: 1.0 / length.max(1.0),
        }
    }

    pub fn floats(&self) -> impl Iterator<Item = f32> {
        self.bytes.iter().map(|&byte| f32::from(byte) * self.scale)
    }

    /// The cosine of the angle between the two.
    pub fn similarity(&self, other: &Self) -> f32 {
        dot(&self.bytes, &other.bytes) as f32 * self.scale * other.scale
    }
}
