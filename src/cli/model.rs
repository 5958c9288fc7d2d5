//! `clawbrief model install`, and the installer's offer to run it.

use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use super::invocation::Invocation;
use super::questions::Questions;
use super::report::{CommandReport, Failure};
use super::terminal::Page;
use crate::host::HostPaths;
use crate::install::model::{self, DOWNLOAD_BYTES, Hub, Origin};
use crate::recall::model::Model;

pub const INSTALL: &str = "clawbrief model install";

const EXAMPLES: &str = "\
Examples:
  clawbrief model install
  clawbrief model install --from /media/usb/model";

/// Manage the model with which recall goes by meaning as well as by words
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct ModelArgs {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Download the model from huggingface.co, unless a sound one is installed
    #[command(after_help = EXAMPLES)]
    Install {
        /// Take it from a folder with model.safetensors and tokenizer.json, or with the model.bin
        /// of another install
        #[arg(long, value_name = "FOLDER")]
        from: Option<PathBuf>,
    },
}

#[derive(Serialize)]
pub struct ModelReport {
    model: &'static str,
    folder: PathBuf,
    /// False if it was already there.
    changed: bool,
}

pub fn run(invocation: &Invocation, args: ModelArgs) -> Result<ModelReport, Failure> {
    let Action::Install { from } = args.action;
    install(invocation, from)
}

pub fn install(invocation: &Invocation, from: Option<PathBuf>) -> Result<ModelReport, Failure> {
    let program = &invocation.program;
    let origin = match from {
        Some(folder) => Origin::Folder(folder),
        None => Origin::Hub(Hub::new(&program.node, &program.package)),
    };
    let folder = HostPaths::current().model;
    let template = "{msg} {wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left";
    let bar = ProgressBar::no_length()
        .with_style(ProgressStyle::with_template(template).expect("the template is valid"))
        .with_finish(ProgressFinish::AndClear);
    let show_progress = |name: &str, saved, bytes| {
        bar.update(|state| {
            state.set_len(bytes);
            state.set_pos(saved);
        });
        if bar.message() != name {
            bar.set_message(name.to_owned());
            bar.reset_eta();
        }
    };
    let changed = model::install(&folder, &origin, &show_progress)
        .map_err(|error| Failure::Failed(error.to_string()))?;
    Ok(ModelReport {
        model: model::NAME,
        folder,
        changed,
    })
}

/// Asks whether to download the model, if recall could use one. A failure is said, and is no
/// failure of the caller's.
pub fn offer(invocation: &Invocation, questions: &Questions) -> Result<(), Failure> {
    let setup = invocation.setup()?;
    if setup.recall.max_results == 0 || Model::check(&setup.config.places.model).is_ok() {
        return Ok(());
    }
    questions.say("\nWith a model that runs on this machine, recall finds notes by their meaning.");
    let megabytes = DOWNLOAD_BYTES.div_ceil(1_000_000);
    if !questions.confirm(&format!("Download it now ({megabytes} MB)?"), true)? {
        return Ok(());
    }
    match install(invocation, None) {
        Ok(report) => questions.show(&report),
        Err(failure) => {
            let failure = failure.to_string();
            let cause = failure.lines().next().unwrap_or_default();
            questions.say(format_args!("The model was not installed: {cause}."));
        }
    }
    Ok(())
}

impl CommandReport for ModelReport {
    fn show(&self, page: &mut Page) {
        let state = if self.changed { "now" } else { "already" };
        let folder = self.folder.display();
        page.line(format_args!("The model is {state} installed in {folder}."));
    }
}
