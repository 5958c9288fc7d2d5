//! A search reads a message as a `query` of `topic`s. `rank` scores passages, `relevance` keeps
//! those that are worth showing, and `excerpt` cuts each to a line. `memories` runs those steps.

pub mod excerpt;
pub mod memories;
pub mod query;
mod rank;
mod relevance;
mod topic;
