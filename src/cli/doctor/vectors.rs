//! The notes' vectors, and their cache.

use super::diagnosis::Diagnosis;
use super::files;
use super::fix::{by_hand, command};
use crate::cli::index::COMMAND;
use crate::cli::recall::require_on;
use crate::cli::terminal::counted;
use crate::engine::{Engine, Request, Setup};
use crate::recall::{cache_folder, model};

pub fn are_in_use(setup: &Setup) -> bool {
    let has_model = setup.config.places.model.join(model::FILE_NAME).is_file();
    has_model && require_on(setup).is_ok()
}

pub fn check(report: &mut Diagnosis, engine: &Engine, requests: &[Request]) {
    files::writable(report, &cache_folder(&requests[0].setup.config.places));
    let vectors = match engine.note_vectors(requests) {
        Ok(vectors) => vectors,
        Err(error) => {
            return report.problem(error, by_hand("run `clawbrief recall` for the cause"));
        }
    };
    match vectors.fault() {
        Some(error) if error.is_invalid() && error.path.is_file() => {
            report.problem(error, command(COMMAND));
        }
        Some(error) => report.problem(&error, files::set_aside(&error.path).then(COMMAND)),
        None => {}
    }
    let coverage = vectors.coverage();
    let waiting = coverage.notes - coverage.with_vectors;
    if waiting > 0 {
        let notes = counted(waiting, "note");
        report.note(
            format_args!("only words find {notes}, until a gateway has made the missing vectors"),
            command(COMMAND),
        );
    }
    report.vectors = Some(coverage);
}
