//! Reads the ids that are given as arguments.

use crate::identity::{Identity, Invalid, Kind};

pub fn person(text: &str) -> Result<Identity, Invalid> {
    Identity::parse(Kind::Person, text)
}
