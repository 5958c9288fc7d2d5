//! The BERT encoder. The texts of a batch lie end to end, a row for each token, with no padding.

use std::io;

use rten_simd::{SimdOp, SimdUnaryOp};
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Sum, SumSquareSub};

use crate::attention::{PROJECTED, attend};
use crate::bytes::{Reader, put_floats};
use crate::linear::{self, Linear};
use crate::product::BLOCK_ROWS;
use crate::published::Weights;
use crate::shape::{DIMENSIONS, LAYERS, MAX_TOKENS, NORM_EPSILON, WIDE};
use crate::simd::add;

/// Writes what `Network::read` reads, in its order.
pub fn convert(weights: &Weights, out: &mut Vec<u8>) -> io::Result<()> {
    let mut positions = weights.rows("embeddings.position_embeddings.weight", 0..MAX_TOKENS)?;
    // Every token is of the first type, so that row is added once and for all.
    let first_type = weights.rows("embeddings.token_type_embeddings.weight", 0..1)?;
    for position in positions.chunks_mut(DIMENSIONS) {
        add(position, &first_type);
    }
    put_floats(out, &positions);
    Norm::convert(weights, "embeddings", out)?;
    for layer in 0..LAYERS {
        let name = |part: &str| format!("encoder.layer.{layer}.{part}");
        let projections = ["query", "key", "value"];
        let projections = projections.map(|part| name(&format!("attention.self.{part}")));
        linear::convert(weights, &projections, out)?;
        linear::convert(weights, &[name("attention.output.dense")], out)?;
        Norm::convert(weights, &name("attention.output"), out)?;
        linear::convert(weights, &[name("intermediate.dense")], out)?;
        linear::convert(weights, &[name("output.dense")], out)?;
        Norm::convert(weights, &name("output"), out)?;
    }
    Ok(())
}

pub struct Network {
    positions: Vec<f32>,
    first_norm: Norm,
    layers: Vec<Layer>,
}

impl Network {
    pub fn read(body: &mut Reader) -> io::Result<Self> {
        Ok(Self {
            positions: body.floats(MAX_TOKENS * DIMENSIONS)?,
            first_norm: Norm::read(body)?,
            layers: (0..LAYERS)
                .map(|_| Layer::read(body))
                .collect::<io::Result<_>>()?,
        })
    }

    /// From the word table's rows for texts of these `lengths`, the mean of each text's last states.
    pub fn run(&self, mut states: Vec<f32>, lengths: &[usize]) -> Vec<[f32; DIMENSIONS]> {
        for text in texts(&mut states, lengths, DIMENSIONS) {
            self.first_norm.add_and_apply(text, &self.positions);
        }
        let tokens = states.len() / DIMENSIONS;
        let mut scratch = Scratch {
            projected: vec![0.0; tokens * PROJECTED],
            attended: vec![0.0; tokens * DIMENSIONS],
            wide: vec![0.0; tokens.min(BLOCK_ROWS) * WIDE],
            change: vec![0.0; tokens.min(BLOCK_ROWS) * DIMENSIONS],
        };
        for layer in &self.layers {
            layer.apply(&mut states, lengths, &mut scratch);
        }
        let texts = texts(&mut states, lengths, DIMENSIONS);
        texts.map(|text| mean(text)).collect()
    }
}

/// Each text's part of `rows`.
fn texts<'a>(
    mut rows: &'a mut [f32],
    lengths: &[usize],
    width: usize,
) -> impl Iterator<Item = &'a mut [f32]> {
    let lengths = lengths.iter();
    lengths.map_while(move |length| rows.split_off_mut(..length * width))
}

fn mean(states: &[f32]) -> [f32; DIMENSIONS] {
    let mut sum = [0.0; DIMENSIONS];
    for state in states.chunks(DIMENSIONS) {
        add(&mut sum, state);
    }
    let tokens = (states.len() / DIMENSIONS) as f32;
    sum.map(|sum| sum / tokens)
}

/// Room that each layer uses in turn.
struct Scratch {
    projected: Vec<f32>,
    attended: Vec<f32>,
    wide: Vec<f32>,
    change: Vec<f32>,
}

struct Layer {
    project: Linear,
    merge_heads: Linear,
    attention_norm: Norm,
    widen: Linear,
    narrow: Linear,
    last_norm: Norm,
}

impl Layer {
    fn read(body: &mut Reader) -> io::Result<Self> {
        Ok(Self {
            project: Linear::read(body, DIMENSIONS, PROJECTED)?,
            merge_heads: Linear::read(body, DIMENSIONS, DIMENSIONS)?,
            attention_norm: Norm::read(body)?,
            widen: Linear::read(body, DIMENSIONS, WIDE)?,
            narrow: Linear::read(body, WIDE, DIMENSIONS)?,
            last_norm: Norm::read(body)?,
        })
    }

    fn apply(&self, states: &mut [f32], lengths: &[usize], scratch: &mut Scratch) {
        self.project.apply(states, &mut scratch.projected);
        let projected = texts(&mut scratch.projected, lengths, PROJECTED);
        let attended = texts(&mut scratch.attended, lengths, DIMENSIONS);
        for (projected, attended) in projected.zip(attended) {
            attend(projected, attended);
        }
        let block = BLOCK_ROWS * DIMENSIONS;
        for (states, attended) in states.chunks_mut(block).zip(scratch.attended.chunks(block)) {
            let change = &mut scratch.change[..states.len()];
            let wide = &mut scratch.wide[..states.len() / DIMENSIONS * WIDE];
            self.merge_heads.apply(attended, change);
            self.attention_norm.add_and_apply(states, change);
            self.widen.apply(states, wide);
            Gelu {}.map_mut(wide);
            self.narrow.apply(wide, change);
            self.last_norm.add_and_apply(states, change);
        }
    }
}

/// Layer normalization.
struct Norm {
    scales: Vec<f32>,
    biases: Vec<f32>,
}

impl Norm {
    fn convert(weights: &Weights, owner: &str, out: &mut Vec<u8>) -> io::Result<()> {
        put_floats(out, &weights.tensor(&format!("{owner}.LayerNorm.weight"))?);
        put_floats(out, &weights.tensor(&format!("{owner}.LayerNorm.bias"))?);
        Ok(())
    }

    fn read(body: &mut Reader) -> io::Result<Self> {
        Ok(Self {
            scales: body.floats(DIMENSIONS)?,
            biases: body.floats(DIMENSIONS)?,
        })
    }

    fn add_and_apply(&self, states: &mut [f32], changes: &[f32]) {
        add(states, changes);
        for state in states.chunks_mut(DIMENSIONS) {
            let mean = Sum::new(state).dispatch() / DIMENSIONS as f32;
            let variance = SumSquareSub::new(state, mean).dispatch() / DIMENSIONS as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + NORM_EPSILON).sqrt().recip(),
                element_scale: Some(&self.scales),
                bias: 0.0,
                element_bias: Some(&self.biases),
            };
            Normalize::new_mut(state, options).dispatch();
        }
    }
}
