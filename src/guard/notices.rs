//! Messages that tell an owner of a refusal that one step would end. They are few, since anybody
//! can cause one.

use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;

use crate::host::channel;
use crate::identity::Kind;
use crate::turn::Context;
use crate::util::rate::{Rate, RateCounts};
use crate::util::recent::Recent;
use crate::util::text;

const PAUSE: SignedDuration = SignedDuration::from_hours(24);
const RATE: Rate = Rate {
    most: 10,
    within: PAUSE,
};

#[derive(Debug, PartialEq, Eq)]
pub struct Notice {
    pub channel: String,
    pub target: String,
    /// Without one, the host takes the channel's default.
    pub account: Option<String>,
    pub text: String,
}

/// A subject is what an owner is told of or asked, as a `gateway_key`.
#[derive(Default)]
pub struct Notices {
    /// When an owner was last told of each subject, or said no to it.
    closed: Mutex<Recent<String, Timestamp>>,
    sent: RateCounts,
}

impl Notices {
    /// `text` for an owner, on the turn's channel if one is there, unless `subject` is not due.
    pub(super) fn once(&self, call: Context, subject: &str, text: &str) -> Option<Notice> {
        let household = &call.config.household;
        let now = call.clock.now;
        let nearest = call
            .turn
            .chat()
            .and_then(|chat| household.owner_on(chat.channel()));
        let owner = nearest.or_else(|| household.owners().concat().into_iter().next())?;
        if !call.may_write()
            || !self.is_due(subject, now)
            || !self.sent.admit(call.gateway_key("notices"), RATE, now)
        {
            return None;
        }
        self.close(subject, now);
        Some(Notice {
            channel: owner.channel().to_owned(),
            target: channel::address(Kind::Person, &owner),
            account: None,
            text: text::inert(text),
        })
    }

    pub(super) fn is_due(&self, subject: &str, now: Timestamp) -> bool {
        let mut closed = self.closed.lock();
        closed
            .get(subject)
            .is_none_or(|at| now.duration_since(*at).abs() >= PAUSE)
    }

    pub fn close(&self, subject: &str, now: Timestamp) {
        self.closed.lock().insert(subject.to_owned(), now);
    }
}
