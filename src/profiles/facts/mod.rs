//! Facts: what people have asked the agent to remember about them.
//!
//! - One fact: `fact` reads and writes its line, and `words` finds it by some of its words.
//! - Where they are kept: `shared` facts stand in the profile and `private` ones in a file of their
//!   own. `links` says which ids get each other's private facts, and `codes` lets people add to that.
//! - A turn: `speaker` says whether it may have private ones, and `brief` tells the `newest`.
//! - Changes: `store` remembers and forgets, within the `limits`.

mod brief;
pub mod codes;
mod fact;
mod limits;
pub mod links;
mod newest;
pub mod private;
pub mod shared;
pub mod speaker;
mod store;
mod words;

pub use self::brief::{TITLE, older_section};
pub use self::fact::{Fact, FactVisibility, MAX_FACT_CHARS};
pub use self::newest::OlderFacts;
pub use self::store::{
    FactReach, FactRefusal, FactState, FactStore, KeptFact, NewFact, Remembered,
};
