//! The one thread that makes and removes a gateway's vectors. It has a low priority, and sleeps
//! while there is nothing to do.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once, Weak};
use std::time::Instant;

use foldhash::HashMap;
use parking_lot::Mutex;

use super::cache::{cache_folder, cache_path};
use super::cache_updater::CacheUpdater;
use super::model_slot::ModelSlot;
use super::signals::Signals;
use super::source::NoteSource;
use super::vector::Vector;
use crate::disk::Stamp;
use crate::host::HostPaths;
use crate::recall::notes::visibility::Reader;
use crate::util::event_loop::WouldBlock;
use crate::util::log::Log;
use crate::util::threads;

const WORDS_ALONE: &str = "so recall goes by words alone until the gateway restarts";

/// The thread starts with the first index, and ends when this is dropped.
pub struct Background {
    signals: Arc<Signals>,
    models: Arc<Models>,
    thread: Once,
    log: Log,
}

/// By folder. A model stays loaded while an index uses it.
#[derive(Default)]
struct Models(Mutex<HashMap<PathBuf, Weak<ModelSlot>>>);

impl Background {
    pub fn new(log: &Log) -> Self {
        Self {
            signals: Arc::default(),
            models: Arc::default(),
            thread: Once::new(),
            log: log.clone(),
        }
    }

    /// Gives the notes of `source` vectors for as long as it is open.
    pub fn follow(&self, source: NoteSource) {
        let signals = Arc::downgrade(&self.signals);
        source.shared.report_to(Arc::new(move || {
            if let Some(signals) = signals.upgrade() {
                signals.tell(|_| {});
            }
        }));
        self.signals.tell(|news| news.opened.push(source));
        self.thread.call_once(|| self.spawn());
    }

    /// The gateway of `places` has started, and has opened all its indexes.
    pub fn start(&self, places: &HostPaths) {
        self.signals.resume();
        let folder = cache_folder(places);
        if Stamp::of(&cache_path(&folder)).is_some() {
            self.signals.tell(|news| news.started.push(folder));
            self.thread.call_once(|| self.spawn());
        }
    }

    /// Once it has returned, nothing is written until the next start or search.
    pub fn pause(&self) -> Result<(), WouldBlock> {
        self.signals.pause()
    }

    /// The vector of `message`, made on the calling thread. `None` while no model is loaded, or
    /// there is nothing to compare it with.
    pub fn meaning_of(
        &self,
        message: &str,
        source: &NoteSource,
        reader: Reader,
        deadline: Instant,
    ) -> Option<Vector> {
        let _searching = self.signals.searching();
        let slot = self.models.find(&source.places().model)?;
        let is_of_use = slot.model().is_some() && source.has_vectors_for(reader, deadline);
        is_of_use.then(|| slot.embed_message(message))?
    }

    fn spawn(&self) {
        let signals = self.signals.clone();
        let models = self.models.clone();
        let log = self.log.clone();
        let work = move || {
            threads::lower_priority();
            if catch_unwind(AssertUnwindSafe(|| run(&signals, &models, &log))).is_err() {
                log.warn_once(format_args!("making vectors failed, {WORDS_ALONE}"));
            }
        };
        let thread = std::thread::Builder::new().name("clawbrief-vectors".into());
        if let Err(error) = thread.spawn(work) {
            self.log.warn_once(format_args!(
                "no thread could be started to make vectors: {error}, {WORDS_ALONE}"
            ));
        }
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        self.signals.end();
    }
}

impl Models {
    fn find(&self, folder: &Path) -> Option<Arc<ModelSlot>> {
        self.0.lock().get(folder)?.upgrade()
    }

    fn find_or_add(&self, folder: &Path, log: &Log) -> Arc<ModelSlot> {
        self.find(folder).unwrap_or_else(|| {
            let slot = Arc::new(ModelSlot::new(folder, log));
            let mut slots = self.0.lock();
            slots.retain(|_, slot| slot.strong_count() > 0);
            slots.insert(folder.to_owned(), Arc::downgrade(&slot));
            slot
        })
    }
}

fn run(signals: &Signals, models: &Models, log: &Log) {
    let mut updaters = HashMap::<PathBuf, CacheUpdater>::default();
    let begin = |folder: &PathBuf| CacheUpdater::new(folder, log);
    while let Some(news) = signals.next(updaters.values().filter_map(CacheUpdater::due).min()) {
        for source in news.opened {
            let slot = models.find_or_add(&source.places().model, log);
            let updater = updaters.entry(cache_folder(source.places()));
            updater.or_insert_with_key(begin).follow(source, slot);
        }
        for folder in news.started {
            let updater = updaters.entry(folder);
            updater.or_insert_with_key(begin).doubt_all_keys();
        }
        for updater in updaters.values_mut() {
            if news.is_any {
                updater.review();
            }
            updater.step(signals);
        }
        updaters.retain(|_, updater| !updater.is_finished());
    }
}

#[cfg(test)]
mod tests;
