//! `clawbrief setup`: questions that set a household up. Each answer goes to the operation behind a
//! plain command, and only what is still missing is asked for.
//!
//! `household` asks about the owner, the people and the rooms, and `folders` about notes.

mod folders;
mod household;

use serde::Serialize;

use super::explain::{self, Explanation};
use super::invocation::Invocation;
use super::questions::Questions;
use super::report::{CommandReport, Failure};
use super::shell::{RESTART, as_typed};
use super::terminal::{Page, Style};
use super::{model, names, settings_file};
use crate::identity::Kind;
use crate::profiles::directory::Entry;

/// Of the people, and of the rooms.
const MAX_TURNS_SHOWN: usize = 12;

const NO_TERMINAL: &str = "setup asks questions, so it needs a terminal and takes no --json. \
    Each step is also a command:
  `clawbrief people add <name> <id> --owner`
  `clawbrief people add <name> <id> --circle family`
  `clawbrief rooms add <name> <id> --circle family`
  `clawbrief notes add <folder>`
  `clawbrief model install`";

/// Set up the owner, the people, the rooms and the notes by answering questions
#[derive(clap::Args)]
#[command(after_help = "Example:\n  clawbrief setup")]
pub struct SetupArgs;

#[derive(Serialize)]
pub struct SetupReport {
    turns: Vec<ShownTurn>,
    not_shown: usize,
    /// The commands that are left to the operator.
    pub next: Vec<String>,
}

#[derive(Serialize)]
struct ShownTurn {
    title: String,
    explanation: Explanation,
}

pub fn open_questions(invocation: &Invocation) -> Result<Questions, Failure> {
    Questions::open(invocation).ok_or_else(|| Failure::Usage(NO_TERMINAL.to_owned()))
}

pub fn ask(invocation: &Invocation, questions: &Questions) -> Result<SetupReport, Failure> {
    let setup = invocation.setup()?;
    let agent = invocation.chosen_agent(&setup)?;
    let host = settings_file::host()?;
    questions.say("Enter skips a question. Ctrl-C stops, and keeps what you have answered.");
    questions.say("Asking OpenClaw for its chats…");
    let keys = host.session_keys(&agent);
    let keys = questions.or_say(keys.map_err(|error| Failure::Failed(error.to_string())))?;
    household::ask(invocation, questions, &keys.unwrap_or_default())?;
    folders::ask(invocation, questions)?;
    model::offer(invocation, questions)?;
    let mut report = report(invocation)?;
    if invocation.setup()?.config.household.owners() != setup.config.household.owners() {
        report.next.push(as_typed(RESTART));
    }
    Ok(report)
}

fn report(invocation: &Invocation) -> Result<SetupReport, Failure> {
    let directory = names::directory(invocation)?;
    let with_files = |kind| -> Vec<&Entry> {
        let entries = directory.entries(kind);
        entries.filter(|entry| entry.file.is_some()).collect()
    };
    let people = with_files(Kind::Person);
    let rooms = with_files(Kind::Room);
    let mut turns = Vec::new();
    for person in people.iter().take(MAX_TURNS_SHOWN) {
        turns.push(ShownTurn {
            title: format!("When {} writes", person.name_or_id()),
            explanation: explain::turn_of(invocation, person.id(), None)?,
        });
    }
    for room in rooms.iter().take(MAX_TURNS_SHOWN) {
        let channel = room.id().channel();
        let mut speakers = people.iter();
        let Some((person, id)) = speakers.find_map(|one| Some((one, one.id_on(channel)?))) else {
            continue;
        };
        turns.push(ShownTurn {
            title: format!(
                "When {} writes in {}",
                person.name_or_id(),
                room.name_or_id()
            ),
            explanation: explain::turn_of(invocation, id, Some(room.id()))?,
        });
    }
    Ok(SetupReport {
        not_shown: people.len() + rooms.len() - turns.len(),
        turns,
        next: Vec::new(),
    })
}

impl CommandReport for SetupReport {
    fn show(&self, page: &mut Page) {
        for turn in &self.turns {
            page.line("");
            page.labelled(Style::Green, format_args!("=== {}", turn.title), "");
            turn.explanation.show_in_short(page);
        }
        page.line("");
        if self.turns.is_empty() {
            page.line("Nobody is set up yet.");
        }
        if self.not_shown > 0 {
            let count = self.not_shown;
            page.line(format_args!("`clawbrief explain` shows the other {count}."));
        }
        page.line(
            "To add somebody later, have them send /brief to the agent, and run `clawbrief setup` \
             again.",
        );
        page.list("Now run", &self.next);
    }
}
