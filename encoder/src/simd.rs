//! The loops that rten has no kernel for, on the vector instructions that it picks for this CPU.
//! Every length here is a multiple of the widest vector.

use rten_simd::ops::{BitOps, Extend, FloatOps, NarrowSaturate, NumOps, ToFloat};
use rten_simd::{Isa, SimdOp};

use crate::product::BLOCK_COLUMNS;
use crate::shape::DIMENSIONS;

/// The dot product. No number may be -128.
pub fn dot(one: &[i8; DIMENSIONS], other: &[i8; DIMENSIONS]) -> i32 {
    Dot(one, other).dispatch()
}

struct Dot<'a>(&'a [i8; DIMENSIONS], &'a [i8; DIMENSIONS]);

impl SimdOp for Dot<'_> {
    type Output = i32;

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) -> i32 {
        let bytes = isa.i8();
        let shorts = isa.i16();
        let ints = isa.i32();
        let mut sums = ints.zero();
        let others = self.1.chunks_exact(bytes.len());
        for (one, other) in self.0.chunks_exact(bytes.len()).zip(others) {
            let one = bytes.load(one);
            let other = bytes.load(other);
            let low = shorts.mul(bytes.extend_low(one), bytes.extend_low(other));
            let high = shorts.mul(bytes.extend_high(one), bytes.extend_high(other));
            let pairs = shorts.add(low, high);
            let fours = ints.add(shorts.extend_low(pairs), shorts.extend_high(pairs));
            sums = ints.add(sums, fours);
        }
        ints.sum(sums)
    }
}

/// Adds to each of `sums` the term in its place.
pub fn add(sums: &mut [f32], terms: &[f32]) {
    Add { sums, terms }.dispatch();
}

struct Add<'a> {
    sums: &'a mut [f32],
    terms: &'a [f32],
}

impl SimdOp for Add<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let floats = isa.f32();
        let terms = self.terms.chunks_exact(floats.len());
        for (sums, terms) in self.sums.chunks_exact_mut(floats.len()).zip(terms) {
            floats.store(floats.add(floats.load(sums), floats.load(terms)), sums);
        }
    }
}

/// Gives each float the nearest byte. rten's `Quantize` does too, but its instructions are not
/// inlined, which slows the whole model by a fifth.
pub struct Round<'a> {
    pub floats: &'a [f32],
    pub scale: f32,
    pub zero: u8,
    pub bytes: &'a mut [u8],
}

impl SimdOp for Round<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let floats = isa.f32();
        let ints = isa.i32();
        let shorts = isa.i16();
        let bytes = isa.u8();
        let factor = floats.splat(self.scale.recip());
        let zero = ints.splat(self.zero.into());
        let inputs = self.floats.chunks_exact(bytes.len());
        for (input, output) in inputs.zip(self.bytes.chunks_exact_mut(bytes.len())) {
            let mut quarters = [zero; 4];
            for (at, quarter) in quarters.iter_mut().enumerate() {
                let scaled = floats.mul(floats.load(&input[at * floats.len()..]), factor);
                *quarter = ints.add(floats.to_int_round(scaled), zero);
            }
            let low = ints.narrow_saturate(quarters[0], quarters[1]);
            let high = ints.narrow_saturate(quarters[2], quarters[3]);
            bytes.store(shorts.narrow_saturate(low, high), output);
        }
    }
}

/// Turns a block of an int8 product back into floats, and adds the biases.
pub struct Rescale<'a> {
    pub sums: &'a [i32],
    pub row_scales: &'a [f32],
    pub column_scales: &'a [f32],
    pub biases: &'a [f32],
    pub output: &'a mut [f32],
    pub output_stride: usize,
}

impl SimdOp for Rescale<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let floats = isa.f32();
        let ints = isa.i32();
        let column_scales = &self.column_scales[..BLOCK_COLUMNS];
        let biases = &self.biases[..BLOCK_COLUMNS];
        for (row, sums) in self.sums.chunks_exact(BLOCK_COLUMNS).enumerate() {
            let row_scale = floats.splat(self.row_scales[row]);
            let output = &mut self.output[row * self.output_stride..][..BLOCK_COLUMNS];
            for vector in 0..BLOCK_COLUMNS / floats.len() {
                let at = vector * floats.len();
                let sum = ints.to_float(ints.load(&sums[at..]));
                let scale = floats.mul(row_scale, floats.load(&column_scales[at..]));
                let value = floats.mul_add(sum, scale, floats.load(&biases[at..]));
                floats.store(value, &mut output[at..]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dot_product_is_exact_at_the_extremes() {
        let ramp = std::array::from_fn(|at| ((at * 7 % 255) as i16 - 127) as i8);
        let vectors = [[127; DIMENSIONS], [-127; DIMENSIONS], ramp];
        for one in &vectors {
            for other in &vectors {
                let pairs = one.iter().zip(other);
                let plain: i32 = pairs.map(|(&a, &b)| i32::from(a) * i32::from(b)).sum();
                assert_eq!(dot(one, other), plain);
            }
        }
    }
}
