//! `clawbrief index`: makes the missing vectors at once, which a gateway does a little at a time.

use std::time::Instant;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use super::invocation::Invocation;
use super::model::INSTALL;
use super::report::{CommandReport, Failure};
use super::terminal::{Page, counted};
use crate::recall::model::Model;
use crate::recall::{Coverage, Unwanted};

pub const COMMAND: &str = "clawbrief index";

/// Make the vectors for recall by meaning now, on all cores
#[derive(clap::Args)]
#[command(after_help = "Example:\n  clawbrief index")]
pub struct IndexArgs;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Indexed {
    #[serde(flatten)]
    coverage: Coverage,
    /// How many notes lacked a vector.
    notes_done: usize,
    /// They were damaged, or their text is in no note.
    vectors_removed: usize,
    seconds: f32,
    /// Notes that were skipped, and why.
    warnings: Vec<String>,
}

pub fn run(invocation: &Invocation) -> Result<Indexed, Failure> {
    let began = Instant::now();
    let requests = invocation.requests()?;
    let setup = &requests[0].setup;
    super::recall::require_on(setup)?;
    let folder = &setup.config.places.model;
    let model = Model::load(folder).map_err(|error| {
        Failure::Failed(match error.is_missing() {
            true => format!("there is no model in {}; run `{INSTALL}`", folder.display()),
            false => format!("{error}; run `{INSTALL}`"),
        })
    })?;

    let vectors = invocation.engine.note_vectors(&requests)?;
    let vectors_removed = vectors.remove(Unwanted {
        notes: &[],
        unneeded: invocation.agent.is_none(),
    })?;
    let template = "{wide_bar} {human_pos} of {human_len} notes, {eta} left";
    let bar = ProgressBar::no_length()
        .with_style(ProgressStyle::with_template(template).expect("the template is valid"))
        .with_finish(ProgressFinish::AndClear);
    let notes_done = vectors.make_missing(&model, |notes| {
        bar.set_length(notes as u64);
        bar.inc(1);
    })?;
    Ok(Indexed {
        coverage: vectors.coverage(),
        notes_done,
        vectors_removed,
        seconds: began.elapsed().as_secs_f32(),
        warnings: super::recall::take_warnings(invocation),
    })
}

impl CommandReport for Indexed {
    fn show(&self, page: &mut Page) {
        if self.notes_done > 0 {
            let notes = counted(self.notes_done, "note");
            let seconds = self.seconds;
            page.line(format_args!(
                "Made the vectors of {notes} in {seconds:.1} s."
            ));
        }
        if self.vectors_removed > 0 {
            let vectors = counted(self.vectors_removed, "outdated vector");
            page.line(format_args!("Removed {vectors}."));
        }
        page.line(format_args!("There are vectors {}.", self.coverage));
        page.list("Warnings", &self.warnings);
    }
}
