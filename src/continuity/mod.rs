//! Continuity: where the agent left off, and what the vault knows.
//!
//! `brief` says what a turn is told, `runs` follows requests to their replies, `resets` deals with
//! lost context, and `gateway` with starting, stopping and crashing. Each `conversation` is a
//! record on a `shelf`.

mod brief;
mod checkpoint;
mod conversation;
mod crash;
pub mod event;
mod gateway;
mod handoff;
mod render;
mod resets;
pub mod retention;
mod runs;
mod settings;
mod transcript;
pub mod vault;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;

pub use self::brief::{Carrier, Surroundings};
use self::conversation::{Conversation, KEEP, Reset, Scope};
use self::crash::Crash;
pub use self::resets::Noted;
pub use self::runs::Chores;
pub use self::settings::Settings;
use self::vault::Indexes;
use crate::disk::Stamp;
use crate::disk::write_behind::WriteBehind;
use crate::host::HostPaths;
use crate::turn::Context;
use crate::util::log::{Log, Part};

const FORGOTTEN: &str = "forgotten";

pub struct Continuity {
    log: Log,
    /// Unset in a one-shot command, which is not a gateway.
    is_lasting: bool,
    sites: Mutex<HashMap<PathBuf, Arc<Site>>>,
    conversations: WriteBehind<Conversation>,
    resets: WriteBehind<Reset>,
    crashes: WriteBehind<Crash>,
    indexes: Indexes,
}

/// One state folder: where its records are, and what this process knows of its gateway.
struct Site {
    folder: PathBuf,
    recaps: PathBuf,
    resets: PathBuf,
    crash: PathBuf,
    /// Its time is that of the last `forget`.
    forgotten: PathBuf,
    gateway: gateway::Life,
    runs: Mutex<runs::Runs>,
    /// Held while a reset is dealt with, because its two events can arrive together.
    echoes: Mutex<resets::Echoes>,
}

impl Site {
    fn new(places: &HostPaths) -> Self {
        let folder = places.own().join("continuity");
        Self {
            recaps: folder.join("recaps"),
            resets: folder.join("resets"),
            crash: folder.join("crash.json"),
            forgotten: folder.join(FORGOTTEN),
            folder,
            gateway: Default::default(),
            runs: Mutex::default(),
            echoes: Mutex::default(),
        }
    }

    /// Changes with each `forget` in the state folder that holds `recap`.
    fn last_forgetting(recap: &Path) -> Option<Stamp> {
        Stamp::of(&recap.parent()?.with_file_name(FORGOTTEN))
    }

    fn reset_path(&self, key: &str) -> PathBuf {
        self.resets
            .join(format!("{:016x}.json", conversation::hash(key)))
    }
}

impl Continuity {
    pub fn new(log: &Log, is_lasting: bool) -> Self {
        let log = log.of(Part::Continuity);
        Self {
            is_lasting,
            sites: Mutex::default(),
            conversations: WriteBehind::forgetful(log.clone(), Site::last_forgetting),
            resets: WriteBehind::new(log.clone()),
            crashes: WriteBehind::new(log.clone()),
            indexes: Indexes::default(),
            log,
        }
    }

    /// Returns once all that has been noted is on disk, or has failed and been logged.
    pub fn flush(&self) {
        self.crashes.flush();
        self.resets.flush();
        self.conversations.flush();
    }

    fn is_saved(&self) -> bool {
        self.crashes.is_saved() && self.resets.is_saved() && self.conversations.is_saved()
    }

    fn site(&self, places: &HostPaths) -> Arc<Site> {
        self.sites
            .lock()
            .entry(places.state.clone())
            .or_insert_with(|| Arc::new(Site::new(places)))
            .clone()
    }

    /// The latest crash, while it is worth telling.
    fn crash(&self, site: &Site, call: Context) -> Option<Arc<Crash>> {
        self.crashes
            .get(&site.crash)
            .filter(|crash| call.clock.now.duration_since(crash.before) < KEEP)
    }

    /// Changes a conversation, once it has caught up with the latest crash and reset.
    fn change(
        &self,
        site: &Site,
        call: Context,
        settings: &Settings,
        scope: &Scope,
        edit: impl FnOnce(&mut Conversation),
    ) {
        let crash = self.crash(site, call);
        let reset = self.resets.get(&site.reset_path(&scope.key));
        self.conversations
            .update(&scope.path(&site.recaps), |stored| {
                let mut conversation = Conversation::of(scope, stored);
                conversation.catch_up(crash.as_deref(), reset.as_deref());
                edit(&mut conversation);
                conversation.trim(call.clock.now, settings);
                (stored.is_some() || conversation != Conversation::of(scope, None))
                    .then_some(conversation)
            });
    }
}

#[cfg(test)]
mod tests;
