//! The model for recall by meaning.

use super::diagnosis::Diagnosis;
use super::fix::{by_hand, command};
use crate::cli::model::INSTALL;
use crate::engine::Setup;
use crate::recall::model::Model;

pub fn check(report: &mut Diagnosis, setup: &Setup) {
    let folder = &setup.config.places.model;
    let cost = "so recall goes by words alone";
    match Model::check(folder) {
        Ok(()) => {}
        Err(error) if error.is_missing() => report.note(
            format_args!("no model is installed in {}, {cost}", folder.display()),
            command(INSTALL),
        ),
        Err(error) if error.is_invalid() && error.path.is_file() => {
            report.problem(format_args!("{error}, {cost}"), command(INSTALL));
        }
        Err(error) => report.problem(
            format_args!("{error}, {cost}"),
            by_hand(format_args!(
                "make {} a file that you can read, or remove it and run `{INSTALL}`",
                error.path.display()
            )),
        ),
    }
}
