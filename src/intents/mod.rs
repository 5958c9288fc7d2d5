//! Intents: what is waiting for an agent, what other agents have done, and the message that an
//! event sets off.
//!
//! - `conditions` says whether an event meets an intent's conditions. A new kind goes there.
//! - `events` records an event, and fires the intents that it matches.
//! - `schedule/` is when an intent may fire, and `firing/` is what becomes of its record then.
//! - `intent/` is one record: its fields, its status and the changes that we make to it.
//! - `activity/` reads and writes the log of what agents have done.
//! - `store/` is the folder of files that holds both, with its lock and its housekeeping.
//! - `sources/` is the outside systems that post events.
//! - `notify/` takes a triggered intent to its chat.
//! - `messages/` are left for a person's next direct turn.
//! - `unlink` is what becomes of the waiting intents when an id leaves a profile.
//! - `brief/` is what a turn is told, and `reader` says which intents it may know of.
//! - `tools/` is what the model can call, and `admin` is what the operator's commands can do.

pub mod activity;
pub mod address_book;
pub mod admin;
mod brief;
mod chat_ids;
pub mod conditions;
mod event_access;
mod event_fields;
pub mod events;
mod firing;
pub mod forget;
mod ids;
mod intent;
pub mod messages;
pub mod notify;
mod reader;
pub mod schedule;
mod settings;
pub mod sources;
pub mod store;
mod told_once;
pub mod tools;
mod unlink;

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

use self::admin::IntentAdmin;
use self::brief::Selections;
pub use self::chat_ids::ChatIds;
pub use self::intent::Status;
use self::messages::{Nicks, Telling};
use self::notify::Notifier;
pub use self::settings::Settings;
use self::sources::{Inbox, SourceGate};
use self::store::IntentStore;
use self::told_once::ToldOnce;
use crate::briefing::Briefing;
use crate::host::Config;
use crate::turn::Context;
use crate::util::caches::Caches;
use crate::util::event_loop::WouldBlock;
use crate::util::log::{Log, Part};
use crate::util::time::Clock;

/// Stores that no sender holds are forgotten past this many.
const MAX_STORES: usize = 8;

pub struct Intents {
    pub nicks: Nicks,
    log: Log,
    stores: Mutex<Caches<PathBuf, OpenStore, MAX_STORES>>,
}

/// All that this process keeps for one `intentsDir`. It outlives a reload of the plugin, so the new
/// sender knows of the old one's sends.
pub struct OpenStore {
    pub store: Arc<IntentStore>,
    pub notifier: Notifier,
    pub gate: SourceGate,
    pub inbox: Inbox,
    pub telling: Telling,
    pub told_expiries: ToldOnce,
    selections: Selections,
}

impl Intents {
    pub fn new(log: &Log) -> Self {
        Self {
            nicks: Nicks::default(),
            log: log.of(Part::Intents),
            stores: Mutex::default(),
        }
    }

    /// The process's one store for the folder that `settings` names. It touches no file.
    pub fn open(&self, settings: &Settings) -> Arc<OpenStore> {
        let mut stores = self.stores.lock();
        if let Some(known) = stores.find(|folder| *folder == settings.folder) {
            return known;
        }
        let store = Arc::new(IntentStore::new(&settings.folder, self.log.clone()));
        let open = OpenStore {
            notifier: Notifier::new(store.clone()),
            gate: SourceGate::default(),
            inbox: Inbox::default(),
            telling: Telling::default(),
            told_expiries: ToldOnce::default(),
            selections: Selections::default(),
            store,
        };
        stores.insert(settings.folder.clone(), open)
    }

    /// Adds what is waiting for the turn's agent and `chat`. It only reads. Gives the ids of the
    /// expired intents that it tells of.
    pub fn prompt(
        &self,
        context: Context,
        settings: &Settings,
        chat: impl FnOnce() -> Result<ChatIds, WouldBlock>,
        briefing: &mut Briefing,
    ) -> Result<Vec<String>, WouldBlock> {
        let open = self.open(settings);
        brief::offer(
            &open.store,
            &open.selections,
            &open.told_expiries,
            context,
            settings,
            chat,
            briefing,
        )
    }

    pub fn admin<'a>(
        &self,
        settings: &'a Settings,
        config: &'a Config,
        clock: &'a Clock,
    ) -> IntentAdmin<'a> {
        IntentAdmin::new(self.open(settings).store.clone(), settings, config, clock)
    }
}

#[cfg(test)]
mod tests;
