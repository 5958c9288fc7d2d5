//! A search reads a message as a `query` of `topic`s and `sentence`s. `shortlist` picks notes,
//! `rank` scores their passages, and `gate` says whether any is worth showing. `selection` chooses
//! the lines, and `excerpt` cuts each. `memories` runs those steps, by the numbers in `weights`.

mod excerpt;
mod gate;
pub mod memories;
pub mod query;
mod rank;
mod repeats;
pub mod selection;
mod sentence;
mod shortlist;
mod signals;
pub mod study;
mod topic;
pub mod weights;
