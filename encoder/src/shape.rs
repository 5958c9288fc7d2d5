//! The model's sizes, as its `config.json` and `sentence_bert_config.json` give them.

/// The numbers in a token's state, and in a text's vector.
pub const DIMENSIONS: usize = 384;
/// With the marks for a text's start and end.
pub const MAX_TOKENS: usize = 128;
pub const LAYERS: usize = 12;
pub const HEADS: usize = 12;
/// The width of a layer's feed-forward step.
pub const WIDE: usize = 1536;
pub const NORM_EPSILON: f32 = 1e-12;
/// The tokens that the tokenizer knows.
pub const WORDS: usize = 250_002;
