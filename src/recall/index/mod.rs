//! The notes of a vault in memory, and the thread that keeps them current.

pub mod budget;
mod held_notes;
pub mod indexer;
pub mod note_index;
mod postings;
mod sorted_ids;
mod tokens;
pub mod vocabulary;
