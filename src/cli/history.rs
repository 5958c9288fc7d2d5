//! `clawbrief history`: what each turn was told, and what the guard refused.

use jiff::Timestamp;
use serde::Serialize;

use super::invocation::Invocation;
use super::names::{self, NamedId};
use super::report::{CommandReport, Failure};
use super::terminal::{Page, Style, counted, joined};
use crate::engine::Setup;
use crate::history::{Entry, Event, Grant, HistoryFolder, KEPT_DAYS, Line, Lines, Told};
use crate::identity::{Identity, Kind};
use crate::profiles::directory::{Directory, Named};
use crate::util::time::{Clock, parse_length};

const EXAMPLES: &str = "\
Examples:
  clawbrief history
  clawbrief history Teo --since 2d
  clawbrief history Kitchen --since yesterday --json";

/// Show what each turn of the last 14 days was told, and what was refused
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct HistoryArgs {
    /// Only this person or room, by name or as channel:id
    #[arg(value_name = "PERSON")]
    who: Option<String>,
    /// Such as 3h, 2d, today, yesterday or 2027-01-04
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
}

#[derive(Serialize)]
pub struct HistoryReport {
    /// The oldest comes first.
    entries: Vec<ShownEntry>,
    /// Whether new turns are recorded.
    enabled: bool,
}

#[derive(Serialize)]
pub struct ShownEntry {
    at: Timestamp,
    agent: String,
    speaker: Option<NamedId>,
    room: Option<NamedId>,
    audience: String,
    authority: String,
    #[serde(flatten)]
    event: Event,
}

/// The history of one person or room, or of everybody.
pub struct Selection {
    all: Lines,
    ids: Option<Vec<Identity>>,
    agent: Option<String>,
}

pub fn run(invocation: &Invocation, args: HistoryArgs) -> Result<HistoryReport, Failure> {
    let setup = invocation.setup()?;
    let since = since(args.since.as_deref(), &Clock::system())?;
    let directory = names::directory(invocation)?;
    let selection = Selection::read(invocation, &directory, args.who.as_deref())?;
    let lines = selection.newest_first().filter(|it| it.head.at >= since);
    let mut entries = shown(lines, &directory, &setup);
    entries.reverse();
    Ok(HistoryReport {
        entries,
        enabled: setup.config.sharing.keeps_history,
    })
}

impl Selection {
    pub fn read(
        invocation: &Invocation,
        directory: &Directory,
        who: Option<&str>,
    ) -> Result<Self, Failure> {
        let setup = invocation.setup()?;
        invocation.agents(&setup)?;
        let engine = &invocation.engine;
        engine.history.flush();
        let folder = HistoryFolder::new(&setup.config.places);
        Ok(Self {
            ids: who.map(|typed| ids_of(directory, typed)).transpose()?,
            all: engine.history_reader.read(&folder, Timestamp::now())?,
            agent: invocation.agent.clone(),
        })
    }

    pub fn newest_first(&self) -> impl Iterator<Item = Line<'_>> {
        self.all.newest_first().filter(|Line { head, .. }| {
            self.agent.as_ref().is_none_or(|agent| *agent == head.agent)
                && self.ids.as_ref().is_none_or(|ids| head.is_about(ids))
        })
    }
}

/// In every spelling, because an entry holds an id as its channel spelled it.
fn ids_of(directory: &Directory, typed: &str) -> Result<Vec<Identity>, Failure> {
    match directory.find(typed)? {
        Named::Person(entry) | Named::Room(entry) => {
            Ok(entry.ids.iter().flat_map(Identity::spellings).collect())
        }
        Named::Circle { name, .. } => Err(Failure::Usage(format!(
            "{name} is a circle; give a person or a room"
        ))),
    }
}

/// The instant that `typed` means. Without it there is no limit.
pub fn since(typed: Option<&str>, clock: &Clock) -> Result<Timestamp, Failure> {
    let Some(typed) = typed.map(str::trim).filter(|typed| !typed.is_empty()) else {
        return Ok(Timestamp::MIN);
    };
    let ago = || clock.now.checked_sub(parse_length(typed)?.abs()).ok();
    let day = match typed.to_lowercase().as_str() {
        "today" => Some(clock.today()),
        "yesterday" => clock.today().yesterday().ok(),
        _ => None,
    };
    let written = day.map_or_else(|| typed.to_owned(), |day| day.to_string());
    clock.parse(&written).or_else(ago).ok_or_else(|| {
        Failure::Usage(format!(
            "\"{typed}\" is not a time; write it like 3h, 2d, today, yesterday or 2027-01-04"
        ))
    })
}

/// `lines` with the names that their ids have now, and without the grants that have been made.
pub fn shown<'a>(
    lines: impl Iterator<Item = Line<'a>>,
    directory: &Directory,
    setup: &Setup,
) -> Vec<ShownEntry> {
    let names = names::Names::of(directory);
    let show = |Entry { head, mut event }| {
        if let Event::Refusal { grant, .. } = &mut event {
            grant.take_if(|grant| is_granted(grant, directory, setup));
        }
        ShownEntry {
            at: head.at,
            agent: head.agent,
            speaker: head.speaker.map(|id| names.named(id)),
            room: head.room.map(|id| names.named(id)),
            audience: head.audience,
            authority: head.authority,
            event,
        }
    };
    lines.filter_map(Line::entry).map(show).collect()
}

fn is_granted(wanted: &Grant, directory: &Directory, setup: &Setup) -> bool {
    let Some(grant) = setup.guard.grant(&wanted.tool) else {
        return false;
    };
    let names_them = |kind| {
        let entry = directory.find_one(kind, &wanted.who);
        entry.is_ok_and(|entry| grant.names(kind, &entry.ids))
    };
    grant.is_for_all || [Kind::Person, Kind::Room].into_iter().any(names_them)
}

impl ShownEntry {
    fn show(&self, page: &mut Page, clock: &Clock) {
        let who = match (&self.speaker, &self.room) {
            (Some(speaker), Some(room)) => format!("{speaker} in {room}"),
            (Some(one), None) | (None, Some(one)) => one.to_string(),
            (None, None) => "no sender".to_owned(),
        };
        page.heading(format_args!("{}  {who}", clock.show(self.at)));
        let Self {
            agent,
            audience,
            authority,
            ..
        } = self;
        let scene = format_args!("audience {audience}, authority {authority}, agent {agent}");
        page.labelled(Style::Faint, "  for       ", scene);
        match &self.event {
            Event::Turn { sections, left_out } => {
                for told in sections {
                    page.labelled(Style::Green, "  told      ", told_line(told));
                }
                if sections.is_empty() {
                    page.labelled(Style::Green, "  told      ", "nothing");
                }
                for omission in left_out {
                    let line = format_args!("{}: {}", omission.what, omission.reason);
                    page.labelled(Style::Faint, "  left out  ", line);
                }
            }
            Event::Refusal {
                tool,
                reason,
                grant,
            } => {
                page.labelled(Style::Red, "  refused   ", format_args!("{tool}: {reason}"));
                if let Some(Grant { who, tool }) = grant {
                    let step = format_args!("send /brief allow {tool} {who}");
                    page.labelled(Style::Faint, "  to allow  ", step);
                }
            }
        }
    }
}

fn told_line(told: &Told) -> String {
    let line = format!("{}, {}", told.title, counted(told.chars, "character"));
    match told.files.as_slice() {
        [] => line,
        files => format!("{line}, from {}", joined(files)),
    }
}

impl CommandReport for HistoryReport {
    fn show(&self, page: &mut Page) {
        let clock = Clock::system();
        for entry in &self.entries {
            entry.show(page, &clock);
        }
        if !self.enabled {
            page.heading("New turns are not recorded, because the setting `history` is false.");
        } else if self.entries.is_empty() {
            page.line(format_args!(
                "There is no such turn. A running gateway records each, for {KEPT_DAYS} days."
            ));
        }
    }
}
