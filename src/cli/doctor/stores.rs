//! The vault, our own records, and the intents.

use super::diagnosis::Diagnosis;
use super::files;
use super::fix::{by_hand, command, unset};
use crate::cli::intents::state;
use crate::cli::shell::quoted;
use crate::continuity::retention;
use crate::engine::{Engine, Request};
use crate::host::HostPaths;
use crate::intents::Status;
use crate::profiles::facts::{links, private};
use crate::util::text;
use crate::vault::NoVault;

pub fn vault(report: &mut Diagnosis, engine: &Engine, request: &Request) {
    let found = engine.vault(request);
    let places = &request.setup.config.places;
    for error in retention::unreadable(places, found.as_deref().ok(), &request.clock) {
        report.problem(&error, files::set_aside(&error.path));
    }
    match found {
        _ if !request.setup.vault.enabled => {}
        Ok(vault) => files::writable(report, &vault.join(".clawvault")),
        Err(NoVault::NotFound { .. }) => {}
        Err(
            why @ NoVault::Misnamed {
                by: "CLAWVAULT_PATH",
                ..
            },
        ) => {
            report.problem(
                why,
                by_hand("correct or unset CLAWVAULT_PATH, for the gateway too"),
            );
        }
        Err(why @ NoVault::Misnamed { by, .. }) => report.problem(why, unset(by)),
    }
}

pub fn facts(report: &mut Diagnosis, places: &HostPaths) {
    for error in private::faults(places)
        .into_iter()
        .chain(links::fault(places))
    {
        let file = error.path.display();
        let fix = by_hand(format_args!("correct {file}, which is kept as it is"));
        report.problem(&error, fix);
    }
}

pub fn intents(report: &mut Diagnosis, engine: &Engine, request: &Request) {
    let review = engine.intent_admin(&request.setup, &request.clock);
    files::writable(report, review.folder());
    for error in review.errors() {
        report.problem(
            &error,
            by_hand(format_args!(
                "correct {}, which is kept as it is",
                error.path.display()
            )),
        );
    }
    for intent in review.stopped() {
        let id = quoted(&intent.id);
        let why = intent.cannot_fire.unwrap_or_default();
        report.note(
            format_args!("the intent {id} cannot fire, because {why}"),
            command(format_args!(
                "clawbrief intents cancel {id}  # if that is meant"
            )),
        );
    }
    for intent in review.troubled() {
        let id = quoted(&intent.id);
        let why = text::one_line(intent.last_error.as_deref().unwrap_or_default());
        let message = match state(&intent) {
            "failed" => format!("the notification {id} has failed: {why}"),
            state => format!("the notification {id} is {state}: {why}"),
        };
        let retry = format!("clawbrief intents retry {id}");
        let cancel = format!("clawbrief intents cancel {id}");
        match intent.status {
            _ if intent.no_route.is_some() => report.problem(
                message,
                by_hand(format_args!("name an owner, or run `{cancel}`")),
            ),
            Status::Triggered | Status::Sending => report.note(
                format_args!("{message}; it will be tried again"),
                command(cancel),
            ),
            _ if intent.past_failure => report.problem(
                format_args!("a past failure: {message}"),
                command(format_args!("{cancel}  # or retry, to send it now")),
            ),
            _ if intent.doubtful => report.problem(
                message,
                command(format_args!("{retry}  # or cancel, if it did arrive")),
            ),
            _ => report.problem(message, command(format_args!("{retry}  # or cancel"))),
        }
    }
}
