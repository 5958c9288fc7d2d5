//! The codes by which somebody shows that two ids are both theirs. They are kept in memory alone.

use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;

use crate::identity::Identity;
use crate::turn::Context;
use crate::util::rate::{Rate, RateCounts};
use crate::util::recent::Recent;

pub const LIFETIME: SignedDuration = SignedDuration::from_mins(10);
/// For asking and for trying alike, by one id.
const RATE: Rate = Rate {
    most: 5,
    within: LIFETIME,
};
/// Thirty-two signs of which no two look alike, so that ten of them hold 50 bits.
const SIGNS: &[u8; 32] = b"23456789ABCDEFGHJKLMNPQRSTUVWXYZ";
const LENGTH: usize = 10;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum CodeRefusal {
    #[error("that was too many tries, so wait ten minutes")]
    TooMany,
    #[error("that code is wrong, used up or more than ten minutes old")]
    Wrong,
    #[error("that line is for your other app, and not for this one")]
    SameId,
    #[error("this computer gave no random numbers")]
    NoRandom,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DirectChat {
    pub person: Identity,
    /// The bot that they write to, where a channel has several.
    pub account: Option<String>,
}

#[derive(Default)]
pub struct LinkCodes {
    /// By the place that it was asked for in, and the code.
    open: Mutex<Recent<(String, String), (DirectChat, Timestamp)>>,
    asked: RateCounts,
    tried: RateCounts,
}

impl LinkCodes {
    /// It takes the place of the earlier code of `asker`.
    pub fn issue(&self, call: Context, asker: DirectChat) -> Result<String, CodeRefusal> {
        admit(&self.asked, call, &asker.person)?;
        let mut bytes = [0; LENGTH];
        getrandom::fill(&mut bytes).map_err(|_| CodeRefusal::NoRandom)?;
        let sign = |byte: u8| char::from(SIGNS[usize::from(byte) % SIGNS.len()]);
        let code = String::from_iter(bytes.map(sign));
        let place = place(call);
        let mut open = self.open.lock();
        let earlier =
            open.latest(|(own, _), (chat, _)| *own == place && chat.person == asker.person);
        if let Some(earlier) = earlier.cloned() {
            open.remove(&earlier);
        }
        open.insert((place, code.clone()), (asker, call.clock.now));
        Ok(code)
    }

    /// Uses the code up, and returns who asked for it.
    pub fn redeem(
        &self,
        call: Context,
        by: &Identity,
        typed: &str,
    ) -> Result<DirectChat, CodeRefusal> {
        admit(&self.tried, call, by)?;
        let key = key(call, typed);
        let mut open = self.open.lock();
        if open.get(&key).is_some_and(|(asker, _)| asker.person == *by) {
            return Err(CodeRefusal::SameId);
        }
        let (asker, at) = open.remove(&key).ok_or(CodeRefusal::Wrong)?;
        let is_fresh = call.clock.now.duration_since(at).abs() <= LIFETIME;
        is_fresh.then_some(asker).ok_or(CodeRefusal::Wrong)
    }

    /// Ends each code that stands anywhere in `typed`, which others may have read.
    pub fn cancel(&self, call: Context, typed: &str) {
        let (place, signs) = key(call, typed);
        let mut open = self.open.lock();
        let is_in_it =
            |(own, code): &(String, String), _: &_| *own == place && signs.contains(code);
        while let Some(seen) = open.latest(is_in_it).cloned() {
            open.remove(&seen);
        }
    }
}

fn admit(counts: &RateCounts, call: Context, id: &Identity) -> Result<(), CodeRefusal> {
    let is_admitted = counts.admit(call.gateway_key(id), RATE, call.clock.now);
    is_admitted.then_some(()).ok_or(CodeRefusal::TooMany)
}

/// One process can serve several gateways, as in a test.
fn place(call: Context) -> String {
    call.config.places.state.display().to_string()
}

/// A phone may change the case of what is typed, or add a stop.
fn key(call: Context, typed: &str) -> (String, String) {
    let signs = typed.chars().filter(char::is_ascii_alphanumeric);
    (place(call), signs.map(|c| c.to_ascii_uppercase()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::turn::call_at;

    #[test]
    fn a_code_lasts_ten_minutes() {
        let [ann, bo] = ["1", "2"].map(|id| Identity::person("telegram", id).unwrap());
        let ann = DirectChat {
            person: ann,
            account: None,
        };
        for (seconds, expected) in [(600, Ok(ann.clone())), (601, Err(CodeRefusal::Wrong))] {
            let codes = LinkCodes::default();
            let code = call_at(0, "", |call| codes.issue(call, ann.clone())).unwrap();
            let asker = call_at(seconds, "", |call| codes.redeem(call, &bo, &code));
            assert_eq!(asker, expected);
        }
    }
}
