//! What a text means, as a vector from a small model that runs on this machine.

pub mod model;
pub mod vector;
