//! The sources: whether their files can be used, and whether anybody hears from them.

use super::diagnosis::Diagnosis;
use super::files;
use super::fix::{by_hand, command};
use crate::engine::{Engine, Setup};
use crate::host::{Config, listener};
use crate::intents::sources::{Source, SourceStore};

pub fn check(report: &mut Diagnosis, engine: &Engine, setup: &Setup) {
    let open = engine.intents.open(&setup.intents);
    let store = &open.store.sources;
    if !store.folder.exists() {
        return;
    }
    report.check("sources", |report| {
        files::writable(report, &store.folder);
        match store.read() {
            Ok(sources) => {
                for source in sources.iter() {
                    audience(report, source, &setup.config);
                    events(report, source, store, &setup.config);
                }
            }
            Err(error) => report.problem(
                format_args!("{error}, so every source's events are refused"),
                by_hand(format_args!(
                    "correct {}, or delete it and add the sources again",
                    error.path.display()
                )),
            ),
        }
    });
}

fn audience(report: &mut Diagnosis, source: &Source, config: &Config) {
    let name = &source.name;
    for entry in source.unknown_audience(&config.sharing.circles) {
        report.problem(
            format_args!("the source {name} is shared with {entry}, which is no circle or id"),
            by_hand(format_args!(
                "name its audience again with `clawbrief sources share {name} <who>`"
            )),
        );
    }
}

fn events(report: &mut Diagnosis, source: &Source, store: &SourceStore, config: &Config) {
    let name = &source.name;
    match store.recent_events(source) {
        Ok(recent) if recent.last_at.is_some() => {}
        Ok(_) if listener::is_loopback_only(config) => report.note(
            format_args!(
                "the source {name} has sent no event yet, and outside a container the gateway \
                 listens on this machine only"
            ),
            by_hand(format_args!(
                "for another device, have a proxy pass on {}",
                listener::local_url(config, &source.path())
            )),
        ),
        Ok(_) => report.note(
            format_args!("the source {name} has sent no event yet"),
            command(format_args!(
                "clawbrief sources rotate {name}  # if its secret is lost"
            )),
        ),
        Err(error) => report.problem(&error, files::set_aside(&error.path)),
    }
}
