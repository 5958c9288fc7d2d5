//! `clawbrief recall`: the search of an operator's turn, with scores.

use std::path::PathBuf;

use serde::{Serialize, Serializer};
use serde_json::json;

use super::invocation::Invocation;
use super::report::{CommandReport, Failure};
use super::terminal::{Page, Style, joined};
use crate::engine::Setup;
use crate::recall::Memory;
use crate::vault::NoVault;

/// Search the notes as the operator's turn would, with scores
#[derive(clap::Args)]
#[command(after_help = "Example:\n  clawbrief recall when is the boiler due")]
pub struct RecallArgs {
    #[arg(required = true)]
    question: Vec<String>,
}

#[derive(Serialize)]
pub struct Recalled {
    folders: Vec<PathBuf>,
    #[serde(serialize_with = "as_json")]
    memories: Vec<Memory>,
    /// Notes that were skipped, and why.
    warnings: Vec<String>,
}

pub fn run(invocation: &Invocation, args: RecallArgs) -> Result<Recalled, Failure> {
    let engine = &invocation.engine;
    let request = invocation.request()?;
    if let Err(why @ NoVault::Misnamed { .. }) = engine.vault(&request) {
        return Err(Failure::Failed(why.to_string()));
    }
    require_on(&request.setup)?;
    let folders = request.note_folders();
    let limits = request.setup.recall.limits();
    let memories = engine.search_notes(&request, &folders, &args.question.join(" "), limits);
    Ok(Recalled {
        folders: folders.roots.into_iter().map(|root| root.named).collect(),
        memories,
        warnings: take_warnings(invocation),
    })
}

pub fn require_on(setup: &Setup) -> Result<(), Failure> {
    if setup.vault.enabled && setup.recall.max_results > 0 {
        return Ok(());
    }
    Err(Failure::Failed(
        "recall is off; see enabled and maxContextResults under hooks.internal.entries.clawvault"
            .into(),
    ))
}

pub fn take_warnings(invocation: &Invocation) -> Vec<String> {
    let lines = invocation.engine.log.take().into_iter();
    let warnings = lines.filter(|line| line.is_warning());
    warnings.map(|line| line.text).collect()
}

fn as_json<S: Serializer>(memories: &[Memory], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(memories.iter().map(|memory| {
        json!({
            "title": memory.title,
            "path": memory.path,
            "date": memory.date.to_string(),
            "passage": memory.passage,
            "score": memory.score,
        })
    }))
}

impl CommandReport for Recalled {
    fn show(&self, page: &mut Page) {
        for memory in &self.memories {
            page.label(Style::Faint, format_args!("{:6.2} ", memory.score));
            page.quote(&memory.line());
        }
        if self.memories.is_empty() {
            page.line(format_args!(
                "Nothing in {} answers that.",
                joined(self.folders.iter().map(|folder| folder.display()))
            ));
        }
        page.list("Warnings", &self.warnings);
    }
}
