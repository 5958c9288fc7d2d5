//! The model of one folder while it is loaded, which follows its file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::model::{FILE_NAME, Model};
use super::vector::Vector;
use crate::disk::{self, Stamp};
use crate::recall::search::query::MAX_QUESTION_CHARS;
use crate::util::log::Log;
use crate::util::text;

pub struct ModelSlot {
    folder: PathBuf,
    log: Log,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    model: Option<Arc<Model>>,
    /// Of the file that was loaded, or that cannot be.
    stamp: Option<Stamp>,
}

impl ModelSlot {
    /// It is empty until it is refreshed.
    pub fn new(folder: &Path, log: &Log) -> Self {
        Self {
            folder: folder.to_owned(),
            log: log.clone(),
            state: Mutex::default(),
        }
    }

    /// It never waits for a load.
    pub fn model(&self) -> Option<Arc<Model>> {
        self.state.lock().model.clone()
    }

    /// Loads the model if its file has changed.
    pub fn refresh(&self) {
        let stamp = self.stamp();
        let mut state = self.state.lock();
        if state.stamp == stamp {
            return;
        }
        let earlier = std::mem::take(&mut *state);
        drop(state);
        // Two are never in memory at once.
        drop(earlier);
        let stamp = stamp.filter(Stamp::is_settled);
        match Model::load(&self.folder) {
            Ok(model) => {
                let model = Some(Arc::new(model));
                *self.state.lock() = State { model, stamp };
            }
            Err(error) => self.give_up(&error, stamp),
        }
    }

    pub fn embed_message(&self, message: &str) -> Option<Vector> {
        let message = text::head(message, MAX_QUESTION_CHARS);
        self.with_model(|model| model.embed(&[message]))?.pop()
    }

    /// `None` if there is no model, or if it fails, which unloads it.
    pub fn with_model<T>(&self, work: impl FnOnce(&Model) -> disk::Result<T>) -> Option<T> {
        let result = work(&*self.model()?);
        let give_up = |error| self.give_up(&error, self.stamp());
        result.map_err(give_up).ok()
    }

    /// A fault in the file lasts until the file changes. One that the system reports may pass.
    fn give_up(&self, error: &disk::Error, stamp: Option<Stamp>) {
        let stamp = stamp.filter(|_| error.cause.raw_os_error().is_none());
        *self.state.lock() = State { model: None, stamp };
        self.log.warn_once(format_args!(
            "{error}, so recall goes by words alone; `openclaw brief doctor` gives the fix"
        ));
    }

    fn stamp(&self) -> Option<Stamp> {
        Stamp::of(&self.folder.join(FILE_NAME))
    }
}
