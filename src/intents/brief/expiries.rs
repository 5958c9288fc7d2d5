//! Tells the chat that made an intent that it has expired without firing.

use jiff::Timestamp;

use super::lines;
use crate::briefing::{Briefing, Section};
use crate::intents::intent::{Expiry, Intent, Status};
use crate::intents::reader::Reader;
use crate::util::log::Part;
use crate::util::text;
use crate::util::time::Clock;

const TITLE: &str = "expired intents";
const HEADING: &str = "EXPIRED WITHOUT FIRING (these will send nothing; tell the user now, because \
                       you are told only once)";
/// Even a runtime that cuts long sections shows this much.
const BUDGET: usize = 1_400;
const MAX_LINES: usize = 10;
/// More than the lines that are shown, because each member of a circle has an intent.
const MAX_KEPT: usize = 1_000;

pub struct ExpiryNotices {
    /// Each intent's id and line.
    notices: Vec<(String, String)>,
    /// When the next of the reader's intents will have one.
    pub next_at: Option<Timestamp>,
}

impl ExpiryNotices {
    pub fn new<'a>(all: impl Iterator<Item = &'a Intent>, reader: &Reader, clock: &Clock) -> Self {
        let own = all.filter(|intent| intent.tells_expiry && reader.has_made(intent));
        let (expired, waiting): (Vec<_>, Vec<_>) =
            own.partition(|intent| intent.status_at(clock.now) == Status::Expired);
        let end = |intent: &Intent| match intent.expiry {
            Expiry::At(end) => Some(end),
            Expiry::Never | Expiry::Unreadable => None,
        };
        let notice = |intent: &Intent| (intent.id.clone(), lines::expired(intent, reader, clock));
        Self {
            notices: expired.into_iter().take(MAX_KEPT).map(notice).collect(),
            next_at: waiting.into_iter().filter_map(end).min(),
        }
    }

    /// Adds those that are not `taken`, as far as they fit, and gives their ids.
    pub fn offer(&self, taken: &[String], briefing: &mut Briefing) -> Vec<String> {
        let mut block = HEADING.to_owned();
        let mut shown = Vec::new();
        let mut ids = Vec::new();
        let mut left_out = 0;
        for (id, line) in self.notices.iter().filter(|(id, _)| !taken.contains(id)) {
            let fits = shown.len() < MAX_LINES && text::len(&block) + text::len(line) <= BUDGET;
            if shown.contains(&line) {
                ids.push(id.clone());
            } else if fits || shown.is_empty() {
                block.extend(["\n- ", line]);
                shown.push(line);
                ids.push(id.clone());
            } else {
                left_out += 1;
            }
        }
        if left_out > 0 {
            block += &format!("\n(and {left_out} more, in the next turn)");
        }
        if !ids.is_empty() {
            briefing.add(Section::block(Part::Intents, TITLE, &block, None));
        }
        ids
    }
}
