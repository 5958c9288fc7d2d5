//! What a text means, as a vector from a small model that runs on this machine.

pub mod cache;
mod cache_file;
mod cache_format;
pub mod embedded_text;
pub mod model;
pub mod vector;
