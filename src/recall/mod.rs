//! Recall: finds the passages of a vault that answer a message.
//!
//! `notes` reads files, `index` holds them, and `search` answers from that. All three split text
//! with `language`. A `vault_index` puts them together for one folder.

mod brief;
mod index;
mod language;
mod meaning;
mod notes;
mod open_indexes;
mod search;
mod settings;
mod vault_index;

use std::path::{Path, PathBuf};
use std::time::Duration;

use self::brief::{NOTES, PART};
pub use self::brief::{TITLE, section};
pub use self::notes::access::{is_same as has_same_access, shared_part, view};
pub use self::notes::files::MAX_NOTE_BYTES;
pub use self::notes::mentions::{Mentions, notes_mentioning};
pub use self::notes::visibility::{Reader, Visibility};
pub use self::open_indexes::NoteFolder;
use self::open_indexes::OpenIndexes;
pub use self::search::excerpt::Limits;
pub use self::search::memories::Memory;
pub use self::search::query::MAX_QUESTION_CHARS;
pub use self::settings::Settings;
use self::vault_index::SearchOutcome;
use crate::briefing::{Briefing, without_blocks};
use crate::host::Config;
use crate::identity::Identity;
use crate::turn::{Audience, Context};
use crate::util::log::Log;
use crate::vault::NoVault;

const INDEX_WAIT: Duration = Duration::from_millis(500);
/// Enough for a built index to take in an edit.
const LEAST_INDEX_WAIT: Duration = Duration::from_millis(20);
/// A model that has asked for a search is waiting for nothing else.
const ASKED_INDEX_WAIT: Duration = Duration::from_secs(10);
/// A dry run stands for a gateway whose index is long since built.
const DRY_INDEX_WAIT: Duration = Duration::from_secs(600);

/// Wherever a method takes `ids`, they are every id of the person or the room that is the turn's
/// audience, the turn's own first.
pub struct Recall {
    indexes: OpenIndexes,
    log: Log,
}

impl Recall {
    pub fn new(log: &Log) -> Self {
        Self {
            indexes: OpenIndexes::default(),
            log: log.of(PART),
        }
    }

    /// Begins the index of `folder` on a thread of its own, if there is none.
    pub fn open(&self, config: &Config, folder: NoteFolder) {
        self.indexes.get(config, folder, &self.log);
    }

    /// Frees what was opened for the gateway of `config`, but for the folders in `kept`.
    pub fn close(&self, config: &Config, kept: &[PathBuf]) {
        self.indexes.close(config, kept);
    }

    /// The vault, if the turn may be told anything from it. Otherwise `briefing` gets the reason.
    pub fn vault_for_turn<'a>(
        &self,
        call: Context,
        settings: &Settings,
        vault: &'a Result<PathBuf, NoVault>,
        briefing: &mut Briefing,
    ) -> Option<&'a Path> {
        if settings.max_results == 0 {
            self.close(call.config, &[]);
        }
        match (vault, &call.turn.audience) {
            (Err(why), _) => {
                self.log.warn_once(why);
                briefing.skip(PART, NOTES, why);
            }
            _ if settings.max_results == 0 => briefing.skip(PART, NOTES, "maxContextResults is 0"),
            (_, Audience::Unknown(doubt)) => briefing.skip(PART, NOTES, doubt),
            (Ok(vault), _) => return Some(vault),
        }
        None
    }

    /// For a turn that has no message. A later one will want the index.
    pub fn skip_turn(&self, call: Context, vault: NoteFolder, briefing: &mut Briefing) {
        if !call.dry_run {
            self.open(call.config, vault);
        }
        briefing.skip(PART, NOTES, "there is no message to search with");
    }

    /// The memories for a turn's `message`, best first. `briefing` gets the reasons for what is
    /// left out. It waits a little for the index.
    pub fn for_turn(
        &self,
        call: Context,
        settings: &Settings,
        vault: NoteFolder,
        ids: &[Identity],
        message: &str,
        briefing: &mut Briefing,
    ) -> Vec<Memory> {
        // Time spent queued behind other turns counts, or each would wait for all before it.
        let wait = INDEX_WAIT
            .saturating_sub(call.clock.age())
            .max(LEAST_INDEX_WAIT);
        let found = self.search_within(call, vault, ids, message, settings.limits(), wait);
        if !call.turn.is_operator() {
            brief::explain_operators_notes(briefing);
            if call.dry_run
                && let Some(reader) = Reader::of(&call.turn.audience, ids)
            {
                let index = self.indexes.get(call.config, vault, &self.log);
                brief::explain_hidden(&index, vault.path, reader, briefing);
            }
        }
        let Some(memories) = found else {
            let reason = "the vault was still being indexed; later turns have them";
            briefing.withhold(PART, NOTES, reason);
            return Vec::new();
        };
        if memories.is_empty() {
            briefing.skip(PART, NOTES, "none bears on the message");
        }
        memories
    }

    /// A search that somebody has asked for, whatever the settings say. `None` if the audience is
    /// unknown, or if the index is still not ready after a long wait.
    pub fn search(
        &self,
        call: Context,
        folder: NoteFolder,
        ids: &[Identity],
        question: &str,
        limits: Limits,
    ) -> Option<Vec<Memory>> {
        self.search_within(call, folder, ids, question, limits, ASKED_INDEX_WAIT)
    }

    fn search_within(
        &self,
        call: Context,
        folder: NoteFolder,
        ids: &[Identity],
        message: &str,
        limits: Limits,
        wait: Duration,
    ) -> Option<Vec<Memory>> {
        let reader = Reader::of(&call.turn.audience, ids)?;
        let index = self.indexes.get(call.config, folder, &self.log);
        let question = without_blocks(message);
        let wait = if call.dry_run { DRY_INDEX_WAIT } else { wait };
        match index.search(question.trim_start(), reader, limits, call.clock, wait) {
            SearchOutcome::Found(memories) => Some(memories),
            SearchOutcome::NotReady => None,
        }
    }
}
