//! Intents: what is waiting for an agent, what other agents have done, and the message that an
//! event sets off.

pub mod activity;
mod beacon;
mod brief;
mod conditions;
mod intent;
mod journal;
mod ledger;
mod list;
mod lock;
pub mod lookout;
mod notification;
pub mod outbox;
pub mod review;
mod selection;
mod settings;
mod slips;
mod store;
mod tidy;
pub mod tools;

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;

pub use self::intent::Status;
use self::review::Review;
pub use self::settings::Settings;
pub use self::store::Store;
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
    log: Log,
    stores: Mutex<Caches<PathBuf, Store, MAX_STORES>>,
}

impl Intents {
    pub fn new(log: &Log) -> Self {
        Self {
            log: log.of(Part::Intents),
            stores: Mutex::default(),
        }
    }

    /// The process's one `Store` for the folder that `settings` names. It touches no file.
    pub fn store(&self, settings: &Settings) -> Arc<Store> {
        let mut stores = self.stores.lock();
        let known = stores.find(|folder| *folder == settings.folder);
        known.unwrap_or_else(|| {
            stores.insert(
                settings.folder.clone(),
                Store::new(&settings.folder, self.log.clone()),
            )
        })
    }

    /// Adds what is waiting for the turn's agent. It only reads.
    pub fn prompt(
        &self,
        call: Context,
        settings: &Settings,
        briefing: &mut Briefing,
    ) -> Result<(), WouldBlock> {
        brief::offer(&self.store(settings), call, settings, briefing)
    }

    pub fn review<'a>(
        &self,
        settings: &'a Settings,
        config: &'a Config,
        clock: &'a Clock,
    ) -> Review<'a> {
        Review {
            store: self.store(settings),
            settings,
            config,
            clock,
        }
    }
}

/// A number that no other value in this process has, and never 0.
fn serial() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(1);
    LAST.fetch_add(1, Ordering::Relaxed)
}

/// Random, so that it is unique among processes and cannot be guessed. It starts with a letter, so
/// that it stays text.
fn new_id() -> String {
    format!("i{:012x}", RandomState::new().hash_one(serial()) >> 16)
}

#[cfg(test)]
mod tests;
