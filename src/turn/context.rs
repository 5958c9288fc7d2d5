//! What the engine hands to a part along with each request from the host.

use std::fmt::Display;

use super::Turn;
use crate::host::Config;
use crate::identity::Identity;
use crate::util::time::Clock;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub turn: &'a Turn,
    pub config: &'a Config,
    pub clock: &'a Clock,
    /// The answer is only looked at, so nothing may be written or used up.
    pub dry_run: bool,
}

impl Context<'_> {
    /// Whether this call may leave anything on disk.
    pub fn may_write(&self) -> bool {
        !self.dry_run && !self.turn.incognito
    }

    /// The person who has just written. A schedule, a subagent and another session's message have
    /// none.
    pub fn writer(&self) -> Option<Identity> {
        let speaker = self.turn.speaker.clone();
        let person = speaker.or_else(|| self.turn.sole_owner(self.config));
        person.filter(|_| self.turn.attended)
    }

    /// `name` as a key in memory that no other gateway in this process shares.
    pub fn gateway_key(&self, name: impl Display) -> String {
        format!("{name} at {}", self.config.places.state.display())
    }

    /// Every id under which an owner may have written.
    pub fn owner_ids(&self) -> Vec<Identity> {
        self.config.household.owners().concat()
    }
}

/// Gives `act` a call in the session `key`, that many `seconds` after 1970.
#[cfg(test)]
pub fn call_at<T>(seconds: i64, key: &str, act: impl FnOnce(Context) -> T) -> T {
    let config = Config::of(serde_json::json!({}));
    let facts = super::host_facts::HostFacts {
        session_key: Some(key.to_owned()),
        ..Default::default()
    };
    act(Context {
        turn: &Turn::new(&facts, &config),
        config: &config,
        clock: &Clock::at(jiff::Timestamp::constant(seconds, 0)),
        dry_run: false,
    })
}
