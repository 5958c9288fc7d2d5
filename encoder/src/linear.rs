//! A dense layer with int8 weights. Each token's state is rounded to bytes on a scale of its own.

use std::io;

use rten_gemm::{GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_simd::SimdOp;
use rten_tensor::Matrix;
use rten_vecmath::MinMax;

use crate::bytes::{Reader, put_floats, put_rounded};
use crate::product::{BLOCK_COLUMNS, BLOCK_ROWS, kernel};
use crate::published::Weights;
use crate::simd::{Rescale, Round};

/// AVX2 adds two products of a byte and a weight in 16 bits, which a larger weight could overflow.
/// With this bound every CPU gets the same sums.
const LARGEST_WEIGHT: i8 = 64;

/// Several `names` become one layer, with their outputs side by side.
pub fn convert(weights: &Weights, names: &[String], out: &mut Vec<u8>) -> io::Result<()> {
    for name in names {
        let matrix = weights.tensor(&format!("{name}.weight"))?;
        let biases = weights.tensor(&format!("{name}.bias"))?;
        let inputs = matrix.len() / biases.len();
        let blocks = matrix.chunks(BLOCK_COLUMNS * inputs);
        for (block, biases) in blocks.zip(biases.chunks(BLOCK_COLUMNS)) {
            let scales: Vec<_> = block
                .chunks(inputs)
                .map(|output| put_rounded(out, output, LARGEST_WEIGHT))
                .collect();
            put_floats(out, &scales);
            put_floats(out, biases);
        }
    }
    Ok(())
}

/// What gives `BLOCK_COLUMNS` of the outputs.
struct Block {
    weights: PackedBMatrix<i8>,
    scales: Vec<f32>,
    biases: Vec<f32>,
}

pub struct Linear {
    inputs: usize,
    blocks: Vec<Block>,
}

impl Linear {
    pub fn read(body: &mut Reader, inputs: usize, outputs: usize) -> io::Result<Self> {
        let kernel = kernel::<u8, i8, i32>();
        let read_block = |_| {
            let bytes = body.bytes(BLOCK_COLUMNS * inputs)?;
            let weights: Vec<_> = bytes.iter().map(|byte| byte.cast_signed()).collect();
            let by_output = Matrix::from_data([BLOCK_COLUMNS, inputs], &weights[..]);
            Ok(Block {
                weights: kernel.prepack_b(by_output.transposed()),
                scales: body.floats(BLOCK_COLUMNS)?,
                biases: body.floats(BLOCK_COLUMNS)?,
            })
        };
        let blocks: io::Result<_> = (0..outputs / BLOCK_COLUMNS).map(read_block).collect();
        Ok(Self {
            inputs,
            blocks: blocks?,
        })
    }

    /// `input` and `output` have a row for each token.
    pub fn apply(&self, input: &[f32], output: &mut [f32]) {
        let kernel = kernel::<u8, i8, i32>();
        let outputs = self.blocks.len() * BLOCK_COLUMNS;
        let mut sums = [0; BLOCK_ROWS * BLOCK_COLUMNS];
        let input_blocks = input.chunks(BLOCK_ROWS * self.inputs);
        for (input, output) in input_blocks.zip(output.chunks_mut(BLOCK_ROWS * outputs)) {
            let rounded = Rounded::of(input, self.inputs);
            let rows = rounded.scales.len();
            let matrix = Matrix::from_data([rows, self.inputs], &rounded.bytes[..]);
            let zero_point = &rounded.zeros;
            let packed = kernel
                .prepack_a_quantized(matrix, QuantParams { zero_point })
                .expect("each row has a zero");
            let sums = &mut sums[..rows * BLOCK_COLUMNS];
            for (index, block) in self.blocks.iter().enumerate() {
                let left = GemmInputA::Packed(&packed);
                let right = GemmInputB::Packed(&block.weights);
                kernel
                    .gemm(sums, left, right, GemmOptions::default())
                    .expect("the shapes agree");
                let rescale = Rescale {
                    sums,
                    row_scales: &rounded.scales,
                    column_scales: &block.scales,
                    biases: &block.biases,
                    output: &mut output[index * BLOCK_COLUMNS..],
                    output_stride: outputs,
                };
                rescale.dispatch();
            }
        }
    }
}

/// Rows of floats as bytes: a float is its byte, less its row's zero, times its row's scale.
struct Rounded {
    bytes: Vec<u8>,
    zeros: Vec<u8>,
    scales: Vec<f32>,
}

impl Rounded {
    fn of(floats: &[f32], width: usize) -> Self {
        let mut rounded = Self {
            bytes: vec![0; floats.len()],
            zeros: Vec::with_capacity(BLOCK_ROWS),
            scales: Vec::with_capacity(BLOCK_ROWS),
        };
        for (row, bytes) in floats.chunks(width).zip(rounded.bytes.chunks_mut(width)) {
            let (least, most) = MinMax::new(row).dispatch();
            let least = least.min(0.0);
            let range = (most.max(0.0) - least).max(f32::EPSILON);
            let scale = range / f32::from(u8::MAX);
            let zero = (-least / scale).round() as u8;
            let round = Round {
                floats: row,
                scale,
                zero,
                bytes,
            };
            round.dispatch();
            rounded.zeros.push(zero);
            rounded.scales.push(scale);
        }
        rounded
    }
}
