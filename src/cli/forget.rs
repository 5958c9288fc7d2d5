//! `clawbrief forget`: all that is held on one person, and removing it.

use super::invocation::Invocation;
use super::names;
use super::report::{CommandReport, Failure};
use super::terminal::{Page, joined};
use crate::engine::forget::{Mode, PersonData};

const EXAMPLES: &str = "\
Examples:
  clawbrief forget Teo
  clawbrief forget telegram:1002 --yes";

/// List all that clawbrief holds on a person and, with --yes, remove it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct ForgetArgs {
    /// Their name, or any of their ids
    person: String,
    /// Remove it. The profile is moved out of the workspace, not deleted
    #[arg(long, short)]
    yes: bool,
}

pub fn run(
    invocation: &Invocation,
    ForgetArgs { person, yes }: ForgetArgs,
) -> Result<PersonData, Failure> {
    self::person(invocation, &person, invocation.agent.as_deref(), yes)
}

/// Covers one `agent`, or all.
pub fn person(
    invocation: &Invocation,
    typed: &str,
    agent: Option<&str>,
    removes: bool,
) -> Result<PersonData, Failure> {
    let id = names::person(invocation, typed)?;
    let setup = invocation.setup()?;
    // This refuses an agent that the config does not have.
    invocation.agents(&setup)?;
    let mode = if removes { Mode::Remove } else { Mode::List };
    let forgotten = invocation.engine.forget(&setup, &id, agent, mode);
    let mut data = forgotten.map_err(|collision| Failure::Failed(collision.to_string()))?;
    if !data.has_profile {
        // Theirs may be among what could not be read.
        data.errors.extend(invocation.profile_warnings());
    }
    Ok(data)
}

impl CommandReport for PersonData {
    fn show(&self, page: &mut Page) {
        page.line(format_args!("Ids: {}", joined(&self.identities)));
        page.list(
            "Passed over, because another profile claims them too",
            &self.shared_identities,
        );
        for finding in self.held.iter().chain(&self.kept) {
            page.list(finding.title, &finding.lines);
        }
        page.list("Could not be searched or changed", &self.errors);
        let moved_to = self.moved_to.iter().map(|path| path.display());
        page.list("The profile is kept, and was moved to", moved_to);
        page.heading(match (self.is_empty(), self.removed, self.is_fine()) {
            (true, true, _) | (true, _, true) => "There is nothing to remove.",
            (_, true, _) => "Removed. The host's own transcripts are not touched.",
            (_, _, true) => "Nothing was changed. Add --yes to remove it.",
            _ => "Not all of it is removed. Mend what is listed, then run this with --yes.",
        });
    }

    fn is_fine(&self) -> bool {
        self.errors.is_empty()
    }
}
