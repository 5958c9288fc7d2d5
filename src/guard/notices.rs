//! Messages that tell an owner of a refusal that one step would end. They are few, since anybody
//! can cause one.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;

use crate::host::channel;
use crate::identity::Kind;
use crate::turn::Context;
use crate::util::recent::Recent;
use crate::util::text;

const PAUSE: SignedDuration = SignedDuration::from_hours(24);
const MAX_IN_A_PAUSE: usize = 10;

#[derive(Debug, PartialEq, Eq)]
pub struct Notice {
    pub channel: String,
    pub target: String,
    pub text: String,
}

#[derive(Default)]
pub struct Notices(Mutex<NoticeTimes>);

/// Each by the state folder of its gateway.
#[derive(Default)]
struct NoticeTimes {
    /// When an owner was last told of a subject, or said no to it.
    closed: Recent<String, Timestamp>,
    sent: Recent<PathBuf, Vec<Timestamp>>,
}

/// What an owner is told of or asked, under a name that no other gateway shares.
pub(super) fn subject(call: Context, about: impl Display) -> String {
    format!("{about} at {}", call.config.places.state.display())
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
            || !self.count(&call.config.places.state, now)
        {
            return None;
        }
        self.close(subject, now);
        Some(Notice {
            channel: owner.channel().to_owned(),
            target: channel::address(Kind::Person, &owner),
            text: text::inert(text),
        })
    }

    pub(super) fn is_due(&self, subject: &str, now: Timestamp) -> bool {
        self.0
            .lock()
            .closed
            .get(subject)
            .is_none_or(|at| !is_recent(*at, now))
    }

    pub fn close(&self, subject: &str, now: Timestamp) {
        self.0.lock().closed.insert(subject.to_owned(), now);
    }

    /// Returns false if too many have been sent of late.
    fn count(&self, state: &Path, now: Timestamp) -> bool {
        let sent = &mut self.0.lock().sent;
        let mut times = sent.remove(state).unwrap_or_default();
        times.retain(|at| is_recent(*at, now));
        let has_room = times.len() < MAX_IN_A_PAUSE;
        times.extend(has_room.then_some(now));
        sent.insert(state.to_owned(), times);
        has_room
    }
}

fn is_recent(at: Timestamp, now: Timestamp) -> bool {
    now.duration_since(at).abs() < PAUSE
}
