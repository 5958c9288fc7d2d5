//! The activity that one turn is shown: the newest entries of the agents in its `ambientScope`.

use std::borrow::Cow;

use jiff::{SignedDuration, Timestamp};

use super::budget::{LineList, note_left_out, share};
use crate::briefing::Briefing;
use crate::intents::activity::{self, ActivityIndex, Author};
use crate::intents::settings::{AgentSettings, NameFilter, Settings};
use crate::intents::store::IntentStore;
use crate::turn::Context;
use crate::util::event_loop::{self, WouldBlock};
use crate::util::log::Part;
use crate::util::time::Clock;

pub const ENTRIES: &str = "activity entries";
/// Clocks differ a little, so an entry this far ahead still counts as now.
const SKEW: SignedDuration = SignedDuration::from_mins(5);

#[derive(Default)]
pub struct RecentActivity {
    by_operator: TimedLines,
    by_others: TimedLines,
}

/// Lines, newest first, and the time of each.
#[derive(Default)]
struct TimedLines {
    list: LineList,
    times: Vec<Timestamp>,
}

impl RecentActivity {
    /// Notes in `briefing` what it leaves out.
    pub fn read(
        store: &IntentStore,
        context: Context,
        settings: &Settings,
        agent: &AgentSettings,
        briefing: &mut Briefing,
    ) -> Result<Self, WouldBlock> {
        let scope = &agent.ambient;
        let id = &context.turn.agent;
        if matches!(scope, NameFilter::Only(agents) if agents.is_empty()) {
            let reason = format_args!("agents.{id}.ambientScope is not set");
            briefing.skip(Part::Intents, "all activity", reason);
            return Ok(Self::default());
        }
        let mut reader = event_loop::lock(&store.activity)?;
        if let Err(error) = reader.refresh(context.clock)? {
            briefing.withhold(Part::Intents, activity::NAME, error);
            return Ok(Self::default());
        }
        let index = reader.index();
        let now = context.clock.now;
        let from = now.checked_sub(settings.window).unwrap_or(Timestamp::MIN);
        let window = (from, now + SKEW);
        note_omissions(index, scope, window, id, briefing);
        if let Some(fault) = reader.fault() {
            briefing.withhold(Part::Intents, "some activity", fault);
        }
        let lines_by = |author| {
            let (total, entries) = index.between(scope, author, window);
            TimedLines::new(total, entries, context.clock, settings.max_chars)
        };
        Ok(Self {
            by_operator: lines_by(Author::Operator),
            by_others: lines_by(Author::Others),
        })
    }

    /// How many entries there are, including those past any budget.
    pub fn total(&self) -> usize {
        self.by_operator.list.total + self.by_others.list.total
    }

    /// As `LineList::length`.
    pub fn length(&self) -> usize {
        self.by_operator.list.length() + self.by_others.list.length()
    }

    /// The lines that fit `room`, oldest first.
    pub fn take(&self, room: usize) -> Vec<Cow<'_, str>> {
        let mut others_room = share(room, self.by_operator.list.length());
        let reserved = room - others_room;
        let by_others = self.by_others.take(&mut others_room);
        let mut lines = self.by_operator.take(&mut (reserved + others_room));
        lines.extend(by_others);
        // The sort is stable, so entries of the same moment come in the order of the file.
        lines.reverse();
        lines.sort_by_key(|(at, _)| *at);
        lines.into_iter().map(|(_, line)| line).collect()
    }
}

impl TimedLines {
    fn new<'a>(
        total: usize,
        entries: impl Iterator<Item = (Timestamp, &'a str)>,
        clock: &Clock,
        budget: usize,
    ) -> Self {
        if total == 0 {
            return Self::default();
        }
        // Looking up the zone and writing out a time are slow, so neither is done for each line.
        let clock = Clock {
            now: clock.now,
            zone: Some(clock.zone()),
        };
        let mut minute = i64::MIN;
        let mut shown_time = String::new();
        let mut times = Vec::new();
        let lines = entries.map(|(at, entry)| {
            times.push(at);
            if minute != at.as_second() / 60 {
                minute = at.as_second() / 60;
                shown_time = clock.show(at);
            }
            ["- ", &shown_time, " ", entry].concat()
        });
        let list = LineList::new(total, lines, budget);
        Self { list, times }
    }

    fn take(&self, room: &mut usize) -> Vec<(Timestamp, Cow<'_, str>)> {
        let times = self.times.iter().copied();
        times.zip(self.list.take(room)).collect()
    }
}

/// Notes the entries that lie outside the agent's `scope` or the `window`.
fn note_omissions(
    index: &ActivityIndex,
    scope: &NameFilter,
    window: (Timestamp, Timestamp),
    agent_id: &str,
    briefing: &mut Briefing,
) {
    let in_window = index.count(scope, window);
    let out_of_scope = index.count(&NameFilter::All, window) - in_window;
    let reason = format_args!("their agent is not in agents.{agent_id}.ambientScope");
    note_left_out(briefing, out_of_scope, ENTRIES, reason);

    let until_now = index.count(scope, (Timestamp::MIN, window.1));
    let reason = "they are older than recentActivityWindowMs";
    note_left_out(briefing, until_now - in_window, ENTRIES, reason);

    if index.count(scope, (Timestamp::MIN, Timestamp::MAX)) > until_now {
        briefing.withhold(
            Part::Intents,
            "activity that is dated in the future",
            "the clock of its writer is wrong",
        );
    }
}
