//! Continuity's three kinds of record, which change in memory and are written from other threads.

use std::path::Path;

use super::conversation::{Conversation, Reset};
use super::crash::Crash;
use super::forgotten::without_forgotten;
use crate::disk::WriteBehind;
use crate::util::log::Log;

pub struct RecordStore {
    pub conversations: WriteBehind<Conversation>,
    pub resets: WriteBehind<Reset>,
    pub crashes: WriteBehind<Crash>,
    pub log: Log,
}

impl RecordStore {
    pub fn new(log: Log) -> Self {
        Self {
            conversations: WriteBehind::forgetful(log.clone(), without_forgotten),
            resets: WriteBehind::new(log.clone()),
            crashes: WriteBehind::new(log.clone()),
            log,
        }
    }

    /// Returns once all that has been noted is on disk, or has failed and been logged.
    pub fn flush(&self) {
        self.crashes.flush();
        self.resets.flush();
        self.conversations.flush();
    }

    pub fn is_saved(&self) -> bool {
        self.crashes.is_saved() && self.resets.is_saved() && self.conversations.is_saved()
    }

    pub fn is_unsaved(&self, path: &Path) -> bool {
        self.crashes.is_unsaved(path)
            || self.resets.is_unsaved(path)
            || self.conversations.is_unsaved(path)
    }
}
