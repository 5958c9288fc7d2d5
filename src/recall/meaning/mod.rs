//! What a text means, as a vector from a small model that runs on this machine.
//!
//! `embedded_text` says what of a note the `model` reads, and `cache` keeps the vectors on disk. A
//! `survey` compares an index with the cache. In a gateway the `background` thread makes what is
//! missing, through a `cache_updater`; a command does it `at_once`.

pub mod at_once;
pub mod background;
pub mod cache;
mod cache_file;
pub mod cache_format;
mod cache_updater;
pub mod embedded_text;
pub mod model;
mod model_slot;
mod signals;
pub mod source;
mod survey;
pub mod vector;
