//! The view "History": a page of entries, and how many there were on each day.

use jiff::civil::Date;
use jiff::{Timestamp, ToSpan};
use serde::{Deserialize, Serialize};

use super::paging::{Paged, Paging};
use crate::cli::history::{self, Selection, ShownEntry};
use crate::cli::invocation::Invocation;
use crate::cli::names::{self, Names};
use crate::cli::report::Failure;
use crate::history::{KEPT_DAYS, Line};
use crate::util::time::Clock;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Args {
    #[serde(flatten)]
    paging: Paging,
    who: Option<String>,
    since: Option<String>,
    #[serde(default)]
    refusals_only: bool,
}

#[derive(Serialize)]
pub struct Timeline {
    #[serde(flatten)]
    page: Paged<ShownEntry>,
    days: Vec<Day>,
    enabled: bool,
}

#[derive(Serialize)]
struct Day {
    date: Date,
    turns: usize,
    refusals: usize,
    #[serde(skip)]
    start: Timestamp,
}

pub fn run(invocation: &Invocation, args: Args) -> Result<Timeline, Failure> {
    let setup = invocation.setup()?;
    let clock = Clock::system();
    let since = history::since(args.since.as_deref(), &clock)?;
    let directory = names::directory(invocation)?;
    let selection = Selection::read(invocation, &directory, args.who.as_deref())?;
    let names = Names::of(&directory);
    let search = args.paging.search();
    let is_wanted = |Line { head, json }: &Line| {
        let ids = head.speaker.iter().chain(&head.room);
        head.at >= since
            && (head.refused || !args.refusals_only)
            && search.finds(ids.filter_map(|id| names.get(id)).chain([*json]))
    };
    let lines: Vec<_> = selection.newest_first().filter(is_wanted).collect();
    let shown = args.paging.slice(&lines).iter().copied();
    Ok(Timeline {
        page: Paged {
            rows: history::shown(shown, &directory, &setup),
            total: lines.len(),
        },
        days: days(&selection, &clock),
        enabled: setup.config.sharing.keeps_history,
    })
}

fn days(selection: &Selection, clock: &Clock) -> Vec<Day> {
    let day = |ago: i64| {
        let date = clock.today().checked_sub(ago.days()).ok()?;
        Some(Day {
            start: date.to_zoned_datetime(clock.zone()).ok()?.timestamp(),
            date,
            turns: 0,
            refusals: 0,
        })
    };
    let mut days: Vec<_> = (0..KEPT_DAYS).rev().filter_map(day).collect();
    for Line { head, .. } in selection.newest_first() {
        if let Some(day) = days.iter_mut().rfind(|day| day.start <= head.at) {
            day.turns += usize::from(!head.refused);
            day.refusals += usize::from(head.refused);
        }
    }
    days
}
