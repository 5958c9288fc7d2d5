//! Values that change whenever the files behind a view do. None of them reads a file.

use std::fmt::Debug;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use jiff::Timestamp;
use serde::Serialize;

use super::invocation::Invocation;
use super::report::Failure;
use crate::disk::{self, Stamp};
use crate::history::HistoryFolder;
use crate::host::Store;
use crate::identity::Kind;
use crate::util::event_loop;

#[derive(Serialize)]
pub struct Revisions {
    people: String,
    history: String,
    intents: String,
    health: String,
}

pub fn all(invocation: &Invocation) -> Result<Revisions, Failure> {
    let setup = invocation.setup()?;
    let places = &setup.config.places;
    let config = Stamp::of(&places.config_file);
    let directory = directory(invocation)?;
    let history = HistoryFolder::new(places).stamps();
    let facts = stamps_in(&Store::Facts.folder(places), 0);
    let intents = stamps_in(&setup.intents.folder, 1);
    let vectors = stamps_in(&Store::Vectors.folder(places), 0);
    let model = Stamp::of(&places.model);
    // An intent can expire, and a note can come, with no change to any of these.
    let minute = Timestamp::now().as_second() / 60;
    Ok(Revisions {
        people: digest((config, &directory, facts, &history)),
        history: digest((config, &directory, history)),
        intents: digest((config, &intents, minute)),
        health: digest((config, directory, intents, vectors, model, minute)),
    })
}

/// Of the profiles, the rooms' files and the lists of senders. It is `None` while one of their
/// folders has changed so lately that the next change might not show.
pub fn directory(invocation: &Invocation) -> Result<Option<String>, Failure> {
    let setup = invocation.setup()?;
    let workspace = invocation.workspace(&setup)?;
    let mut folders = vec![Store::Senders.folder(&setup.config.places)];
    let mut generations = Vec::new();
    for kind in [Kind::Person, Kind::Room] {
        folders.push(setup.profiles.folder(kind).under(&workspace));
        let store = &invocation.engine.profiles.store;
        let index = store.index(&workspace, &setup.profiles, kind);
        let mut index = index.lock();
        event_loop::never(|| index.refresh());
        generations.push(index.generation());
    }
    let stamps = Vec::from_iter(folders.iter().map(|folder| Stamp::of(folder)));
    let is_settled = stamps.iter().flatten().all(Stamp::is_settled);
    Ok(is_settled.then(|| digest((&invocation.agent, folders, stamps, generations))))
}

/// Of what `folder` holds, and of its subfolders to `depth`.
fn stamps_in(folder: &Path, depth: usize) -> Vec<Option<Stamp>> {
    let mut stamps = Vec::new();
    for path in disk::list(folder).into_iter().flatten().map(|it| it.path()) {
        stamps.push(Stamp::of(&path));
        if depth > 0 && path.is_dir() {
            stamps.extend(stamps_in(&path, depth - 1));
        }
    }
    stamps
}

fn digest(state: impl Debug) -> String {
    let mut hasher = DefaultHasher::new();
    format!("{state:?}").hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}
