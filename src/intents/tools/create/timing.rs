//! When a new intent may fire, and when it ends.

use jiff::{SignedDuration, Timestamp};

use crate::intents::tools::args::{MAX_NAME, ToolArgs};
use crate::intents::tools::refusal::ToolRefusal;
use crate::util::time::{Clock, iso};

const LIFETIME: SignedDuration = SignedDuration::from_hours(24);

pub fn expiry(args: &ToolArgs, clock: &Clock) -> Result<Timestamp, ToolRefusal> {
    let Some(given) = args.text("expires_at", MAX_NAME)? else {
        return Ok(clock.now + LIFETIME);
    };
    match clock.parse(given) {
        Some(end) if end > clock.now => Ok(end),
        _ => Err(ToolRefusal::input(format_args!(
            "expires_at must be an ISO 8601 time in the future; it is now {}",
            iso(clock.now)
        ))),
    }
}
