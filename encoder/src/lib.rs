//! The arithmetic of `paraphrase-multilingual-MiniLM-L12-v2`: text to tokens, and tokens to one
//! vector, on rten's kernels with int8 weights.
//!
//! It is a crate of its own so that it is built for speed in every profile, while the addon is
//! built for size. It opens no files.

#![forbid(unsafe_code)]

mod attention;
mod bytes;
mod compact;
mod linear;
mod network;
mod product;
mod published;
mod shape;
mod simd;
mod tokenizer;
mod word_table;

pub use self::compact::{Encoder, ReadAt, convert};
pub use self::shape::{DIMENSIONS, MAX_TOKENS};
pub use self::simd::dot;
