//! The view "Health": the doctor's report.

use super::masks::Masks;
use crate::cli::doctor::{self, Diagnosis};
use crate::cli::invocation::Invocation;
use crate::cli::report::Failure;
use crate::util::time::Clock;

pub fn run(invocation: &Invocation) -> Result<Diagnosis, Failure> {
    let mut diagnosis = doctor::run(invocation)?;
    // Without a config, that is the only finding.
    let Ok(setup) = invocation.setup() else {
        return Ok(diagnosis);
    };
    // The error of a send can quote its message.
    let masks = Masks::new(invocation)?;
    let clock = Clock::system();
    for intent in invocation.engine.intent_admin(&setup, &clock).troubled() {
        let mask = masks.of_intent(&intent);
        if !mask.is_empty() {
            diagnosis.messages().for_each(|message| mask.apply(message));
        }
    }
    Ok(diagnosis)
}
