//! Continuity: where the agent left off.
//!
//! Each `conversation` is a record in the `store`, and `brief` says what a turn is told of it. The
//! plugin delivers that through `runs`, and hooks without it through `hooks_only`. `resets` deals
//! with lost context, and `crash_state` with starting and stopping. `gateway` hands out the events.

mod brief;
mod context;
mod conversation;
mod crash;
mod crash_state;
pub mod event;
mod forgotten;
mod gateway;
mod hooks_only;
mod outside_messages;
mod render;
mod resets;
pub mod retention;
mod runs;
mod settings;
mod state_dir;
mod store;
mod transcript;

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;

pub use self::brief::BriefedTurn;
pub use self::conversation::party_of_recap;
pub use self::gateway::{Gateway, NotedEvent};
pub use self::hooks_only::HooksOnly;
pub use self::render::RECAP_TITLE;
pub use self::runs::gather_prompt;
pub use self::settings::Settings;
use self::state_dir::StateDir;
use self::store::RecordStore;
use crate::host::HostPaths;
use crate::util::log::{Log, Part};

pub struct Continuity {
    store: Arc<RecordStore>,
    /// By state folder.
    gateways: Mutex<HashMap<PathBuf, Arc<Gateway>>>,
}

impl Continuity {
    pub fn new(log: &Log) -> Self {
        Self {
            store: Arc::new(RecordStore::new(log.of(Part::Continuity))),
            gateways: Mutex::default(),
        }
    }

    pub fn gateway(&self, places: &HostPaths) -> Arc<Gateway> {
        let new = || Arc::new(Gateway::new(StateDir::new(places), self.store.clone()));
        let mut gateways = self.gateways.lock();
        gateways
            .entry(places.state.clone())
            .or_insert_with(new)
            .clone()
    }

    /// The gateway in `places` is stopping cleanly or, with `None`, the whole process is.
    pub fn stop(&self, places: Option<&HostPaths>) {
        let gateways = match places {
            Some(places) => vec![self.gateway(places)],
            None => self.gateways.lock().values().cloned().collect(),
        };
        for gateway in gateways {
            gateway.stop();
        }
        self.flush();
    }

    /// Returns once all that has been noted is on disk, or has failed and been logged.
    pub fn flush(&self) {
        self.store.flush();
    }

    pub fn is_saved(&self) -> bool {
        self.store.is_saved()
    }
}

#[cfg(test)]
mod tests;
