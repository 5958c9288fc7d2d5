//! Takes the lines of guarded files out of a tool's output. It stops accidents such as a stray
//! `grep -r`, and not somebody who encodes a file to get it past.

mod index;
mod keys;
mod output;
mod overflow;
mod pieces;
mod sources;

pub use self::index::Indexes;
