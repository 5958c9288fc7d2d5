//! How many facts one person may keep, and how fast they may add them.

use jiff::SignedDuration;

use super::fact::FactVisibility;
use crate::util::rate::Rate;

pub const RATE: Rate = Rate {
    most: 60,
    within: SignedDuration::from_hours(1),
};
/// Once so many ids have a file with an agent, no stranger gets one.
pub const MAX_FILES_WITH_STRANGERS: usize = 200;

pub fn most_facts(visibility: FactVisibility, is_stranger: bool) -> usize {
    match visibility {
        _ if is_stranger => 50,
        FactVisibility::Private => 2_000,
        FactVisibility::Shared => 500,
    }
}
