//! The view "View as": `explain`, with the hidden text in its place and the reader's notes.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::masks::Masks;
use crate::cli::explain::{self, ExplainArgs, Explanation};
use crate::cli::invocation::Invocation;
use crate::cli::names;
use crate::cli::report::Failure;
use crate::disk;
use crate::engine::Request;
use crate::hidden::Stretch;
use crate::identity::{Identity, Kind};
use crate::recall::MAX_NOTE_BYTES;
use crate::util::time::Clock;
use crate::util::{event_loop, text};

/// Every channel takes it for a sender's id, and it is no phone number.
const SOMEBODY: &str = "10000000000";
const MAX_NAMED_NOTES: usize = 50;
const MAX_RUNS: usize = 41;
const HALF_RUN_CHARS: usize = 1_000;

#[derive(Deserialize)]
pub struct Args {
    person: Option<String>,
    room: Option<String>,
    message: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ViewAs {
    #[serde(flatten)]
    explanation: Explanation,
    hidden: Vec<MarkedFile>,
    notes: Notes,
    private_facts: usize,
}

#[derive(Serialize)]
struct MarkedFile {
    file: PathBuf,
    runs: Vec<Run>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run {
    text: String,
    hidden_because: Option<String>,
}

#[derive(Serialize)]
struct Notes {
    total: usize,
    files: Vec<String>,
}

pub fn run(invocation: &Invocation, args: Args) -> Result<ViewAs, Failure> {
    let speaker = match (args.person, &args.room) {
        (Some(person), _) => person,
        (None, Some(room)) => {
            let room = names::find(invocation, Kind::Room, room)?;
            format!("{}:{SOMEBODY}", room.id().channel())
        }
        (None, None) => return Err(Failure::Usage("choose a person or a room".to_owned())),
    };
    let args = ExplainArgs {
        speaker: Some(speaker),
        room: args.room,
        message: args.message,
        ..ExplainArgs::default()
    };
    let mut explanation = explain::run(invocation, args)?;
    let turn = explanation.turn.clone();
    let mut hidden: Vec<MarkedFile> = Vec::new();
    for (file, stretches) in &explanation.hidden {
        if hidden.iter().all(|known| known.file != *file) {
            hidden.extend(MarkedFile::read(file, stretches));
        }
    }

    let mut texts = Vec::from_iter(explanation.texts().chain(texts_of(&mut hidden)));
    let shown = String::from_iter(texts.iter().flat_map(|text| [text.as_str(), "\n"]));
    let speaker = turn.speaker.as_ref().map(Identity::as_str);
    let mask = Masks::new(invocation)?.for_turn(speaker, &shown)?;
    texts.iter_mut().for_each(|text| mask.apply(text));
    for text in texts_of(&mut hidden) {
        *text = text::without_middle(text, HALF_RUN_CHARS).into_owned();
    }

    // A dry run would be given none, and this only reads.
    let mut request = Request::of_turn(invocation.setup()?, turn, Clock::system());
    let told = event_loop::never(|| invocation.engine.fact_store(&request).searchable());
    let private_facts = told.iter().map(|file| file.facts().len()).sum();
    request.dry_run = true;
    let (total, files) = invocation.engine.notes_of_reader(&request, MAX_NAMED_NOTES);
    Ok(ViewAs {
        explanation,
        hidden,
        notes: Notes { total, files },
        private_facts,
    })
}

fn texts_of(files: &mut [MarkedFile]) -> impl Iterator<Item = &mut String> {
    let runs = files.iter_mut().flat_map(|file| &mut file.runs);
    runs.map(|run| &mut run.text)
}

impl MarkedFile {
    /// `None` if the file has gone since.
    fn read(file: &Path, stretches: &[Stretch]) -> Option<Self> {
        let text = disk::read(file, MAX_NOTE_BYTES).ok()?.text;
        let mut runs: Vec<Run> = Vec::new();
        let mut ahead = stretches.iter().peekable();
        for (number, line) in (1..).zip(text::lines(&text)) {
            while ahead.next_if(|it| it.last_line < number).is_some() {}
            let around = ahead.peek().filter(|it| it.first_line <= number);
            let hidden_because = around.map(|it| it.reason.to_string());
            let line = &text[line.start..line.next];
            match runs.last_mut() {
                Some(run) if run.hidden_because == hidden_because => run.text.push_str(line),
                _ => runs.push(Run {
                    text: line.to_owned(),
                    hidden_because,
                }),
            }
        }
        runs.truncate(MAX_RUNS);
        Some(Self {
            file: file.to_owned(),
            runs,
        })
    }
}
