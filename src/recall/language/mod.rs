//! Words and dates, as people write them in notes and in messages. It knows nothing of a vault.

pub mod dates;
pub mod lexicon;
mod lists;
pub mod stem;
pub mod words;
