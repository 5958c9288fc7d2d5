//! Words and dates, as people write them in notes and in messages. It knows nothing of a vault.

pub mod dates;
pub mod function_words;
pub mod lexicon;
mod lists;
pub mod stem;
mod unspaced;
mod word_key;
pub mod words;

#[cfg(test)]
mod tests;
