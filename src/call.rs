//! What the engine hands to a part along with each request from the host.

use crate::config::Config;
use crate::disk::Pace;
use crate::time::Clock;
use crate::turn::Turn;

#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub turn: &'a Turn,
    pub config: &'a Config,
    pub clock: &'a Clock,
    pub pace: Pace,
    /// The answer is only looked at, so nothing may be written or used up.
    pub dry_run: bool,
}

impl Call<'_> {
    /// Whether this call may leave anything on disk.
    pub fn may_write(&self) -> bool {
        !self.dry_run && !self.turn.incognito
    }
}
