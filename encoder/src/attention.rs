//! Self-attention among the tokens of one text.

use rten_gemm::{GemmInputA, GemmInputB, GemmOptions};
use rten_simd::SimdOp;
use rten_tensor::Matrix;
use rten_vecmath::Softmax;

use crate::product::{BLOCK_COLUMNS, BLOCK_ROWS, kernel};
use crate::shape::{DIMENSIONS, HEADS, MAX_TOKENS};

/// A token's query, key and value, side by side.
pub const PROJECTED: usize = 3 * DIMENSIONS;
const HEAD_WIDTH: usize = DIMENSIONS / HEADS;
const _: () = assert!(MAX_TOKENS <= BLOCK_COLUMNS);

/// `projected` and `output` have a row for each token.
pub fn attend(projected: &[f32], output: &mut [f32]) {
    let kernel = kernel::<f32, f32, f32>();
    let multiply = |out: &mut [f32], left: Matrix, right: Matrix, alpha| {
        let left = GemmInputA::Unpacked(left);
        let right = GemmInputB::Unpacked(right);
        let options = GemmOptions {
            alpha,
            ..GemmOptions::default()
        };
        let done = kernel.gemm(out, left, right, options);
        done.expect("the shapes agree");
    };
    let tokens = projected.len() / PROJECTED;
    let damping = (HEAD_WIDTH as f32).sqrt().recip();
    let mut shares = vec![0.0; BLOCK_ROWS.min(tokens) * tokens];
    let mut mixed = [0.0; BLOCK_ROWS * HEAD_WIDTH];
    for head in (0..DIMENSIONS).step_by(HEAD_WIDTH) {
        let keys = head_columns(projected, DIMENSIONS + head);
        let values = head_columns(projected, 2 * DIMENSIONS + head);
        let blocks = projected.chunks(BLOCK_ROWS * PROJECTED);
        for (block, output) in blocks.zip(output.chunks_mut(BLOCK_ROWS * DIMENSIONS)) {
            let rows = block.len() / PROJECTED;
            let queries = head_columns(block, head);
            let shares = &mut shares[..rows * tokens];
            multiply(shares, queries, keys.transposed(), damping);
            for row in shares.chunks_mut(tokens) {
                Softmax::new_mut(row).dispatch();
            }
            let mixed = &mut mixed[..rows * HEAD_WIDTH];
            let shares = Matrix::from_data([rows, tokens], &*shares);
            multiply(mixed, shares, values, 1.0);
            for (mixed, output) in mixed.chunks(HEAD_WIDTH).zip(output.chunks_mut(DIMENSIONS)) {
                output[head..head + HEAD_WIDTH].copy_from_slice(mixed);
            }
        }
    }
}

fn head_columns(projected: &[f32], first: usize) -> Matrix<'_> {
    let shape = [projected.len() / PROJECTED, HEAD_WIDTH];
    Matrix::from_slice_with_strides(shape, &projected[first..], [PROJECTED, 1])
        .expect("a head lies within its rows")
}
