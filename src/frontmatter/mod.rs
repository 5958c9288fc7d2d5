//! YAML frontmatter as people write it. It is split into top-level entries first, so that invalid
//! YAML under one key costs only that key, and every value keeps its place in the file, so that an
//! edit changes no other byte.
//!
//! `parsed` finds the entries with the help of `lines`. `list`, `scalar` and `ids` read their
//! values, and `edit` changes them.

pub mod edit;
mod ids;
mod lines;
mod list;
mod parsed;
pub mod scalar;
mod warning;
mod yaml;

pub use self::lines::mark_blocks;
pub use self::list::{Item, ItemForm, ValueList};
pub use self::parsed::Frontmatter;
pub use self::warning::Warning;

#[cfg(test)]
pub(crate) mod tests;
