//! Recall: finds the passages of notes that answer a message.
//!
//! `notes` reads files, `index` holds them, and `search` answers from that. All three split text
//! with `language`. A `vault_index` puts them together for one set of folders.

mod brief;
mod index;
mod language;
mod lines;
mod meaning;
mod notes;
mod open_indexes;
mod search;
mod settings;
mod vault_index;

use std::path::Path;
use std::time::Duration;

use self::brief::{NOTES, PART};
pub use self::brief::{TITLE, section};
pub use self::index::indexer::NoteCounts;
pub use self::lines::LineIndex;
use self::meaning::at_once;
pub use self::meaning::at_once::{Coverage, NoteVectors, Unwanted, has_cache};
use self::meaning::background::Background;
pub use self::meaning::cache::cache_folder;
pub use self::meaning::{cache_format, model};
pub use self::notes::access::{is_same as has_same_access, shared_part, view};
pub use self::notes::exclusion::unmatched_patterns;
pub use self::notes::files::{MAX_NOTE_BYTES, ProfileFiles};
pub use self::notes::folders::NoteFolders;
pub use self::notes::mentions::{IdSearch, notes_mentioning};
pub use self::notes::note::Note;
pub use self::notes::shares::{FolderRule, Reserved, Shares};
pub use self::notes::visibility::{Others, Reader, Visibility};
use self::open_indexes::OpenIndexes;
pub use self::open_indexes::Scope;
pub use self::search::memories::Memory;
pub use self::search::query::MAX_QUESTION_CHARS;
pub use self::search::selection::Limits;
pub use self::search::study::Study;
pub use self::settings::{ListedFolder, Settings, audience_of};
use self::vault_index::SearchOutcome;
use crate::briefing::{Briefing, without_blocks};
use crate::disk::Name;
use crate::host::Config;
use crate::identity::Identity;
use crate::turn::{Audience, Context};
use crate::util::event_loop::WouldBlock;
use crate::util::log::Log;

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
    /// Only a gateway makes vectors in the background.
    pub fn new(log: &Log, is_gateway: bool) -> Self {
        let log = log.of(PART);
        Self {
            indexes: OpenIndexes::new(is_gateway.then(|| Background::new(&log))),
            log,
        }
    }

    /// The gateway of `config` is starting, and `scopes` are all that its agents search.
    pub fn start(&self, config: &Config, scopes: &[Scope]) {
        self.close(config, scopes);
        for scope in scopes {
            self.open(config, *scope);
        }
        if let Some(background) = &self.indexes.background {
            background.start(&config.places);
        }
    }

    /// Once it has returned, no vector is written until the next start or search.
    pub fn stop_writing(&self) -> Result<(), WouldBlock> {
        let background = self.indexes.background.as_ref();
        background.map_or(Ok(()), Background::pause)
    }

    /// The cache of vectors, beside the notes of `scopes`. It waits for their indexes, and gives
    /// `None` if one cannot be built.
    pub fn vectors(&self, config: &Config, scopes: &[Scope]) -> Option<NoteVectors> {
        let mut sources = Vec::new();
        for scope in scopes {
            let index = self.indexes.get(config, *scope, &self.log);
            index.note_counts(DRY_INDEX_WAIT)?;
            sources.push(index.source());
        }
        Some(NoteVectors::new(&config.places, sources))
    }

    /// Begins the index of `scope` on a thread of its own, if there is none.
    fn open(&self, config: &Config, scope: Scope) {
        self.indexes.get(config, scope, &self.log);
    }

    /// Frees what was opened for the gateway of `config`, but for the indexes of `kept`.
    pub fn close(&self, config: &Config, kept: &[Scope]) {
        self.indexes.close(config, kept);
    }

    /// Whether the turn may be told any note. Otherwise `briefing` gets the reason.
    pub fn may_search(&self, call: Context, scope: Scope, briefing: &mut Briefing) -> bool {
        if scope.settings.max_results == 0 {
            self.close(call.config, &[]);
            briefing.skip(PART, NOTES, "maxContextResults is 0");
        } else if !scope.folders.any_exists() {
            briefing.skip(PART, NOTES, "there is no folder of notes yet");
        } else if let Audience::Unknown(doubt) = &call.turn.audience {
            briefing.skip(PART, NOTES, doubt);
        } else {
            return true;
        }
        false
    }

    /// For a turn that has no message. A later one will want the index.
    pub fn skip_turn(&self, call: Context, scope: Scope, briefing: &mut Briefing) {
        if !call.dry_run {
            self.open(call.config, scope);
        }
        briefing.skip(PART, NOTES, "there is no message to search with");
    }

    /// What the index of `scope` holds. It waits for it to be built.
    pub fn note_counts(&self, config: &Config, scope: Scope) -> Option<NoteCounts> {
        let index = self.indexes.get(config, scope, &self.log);
        index.note_counts(DRY_INDEX_WAIT)
    }

    /// The notes of the audience with `ids`, in order of path. It waits for the index.
    pub fn notes_of(&self, call: Context, scope: Scope, ids: &[Identity]) -> Vec<Name> {
        let index = self.indexes.get(call.config, scope, &self.log);
        let is_ready = index.note_counts(DRY_INDEX_WAIT).is_some();
        let reader = Reader::of(&call.turn.audience, ids).filter(|_| is_ready);
        reader.map_or_else(Vec::new, |reader| index.notes_of(reader))
    }

    /// The memories for a turn's `message`, best first. `briefing` gets the reasons for what is
    /// left out. It waits a little for the index.
    pub fn for_turn(
        &self,
        call: Context,
        scope: Scope,
        ids: &[Identity],
        message: &str,
        briefing: &mut Briefing,
    ) -> Vec<Memory> {
        // Time spent queued behind other turns counts, or each would wait for all before it.
        let wait = INDEX_WAIT
            .saturating_sub(call.clock.age())
            .max(LEAST_INDEX_WAIT);
        let found = self.search_within(call, scope, ids, message, scope.settings.limits(), wait);
        if call.dry_run
            && let Some(counts) = self.note_counts(call.config, scope)
        {
            brief::explain_left_out(counts.left_out, scope.settings, briefing);
        }
        if !call.turn.is_operator() {
            brief::explain_operators_notes(briefing);
            if call.dry_run
                && let Some(reader) = Reader::of(&call.turn.audience, ids)
            {
                let index = self.indexes.get(call.config, scope, &self.log);
                brief::explain_hidden(&index, scope.folders, reader, briefing);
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
        scope: Scope,
        ids: &[Identity],
        question: &str,
        limits: Limits,
    ) -> Option<Vec<Memory>> {
        self.search_within(call, scope, ids, question, limits, ASKED_INDEX_WAIT)
    }

    fn search_within(
        &self,
        call: Context,
        scope: Scope,
        ids: &[Identity],
        message: &str,
        limits: Limits,
        wait: Duration,
    ) -> Option<Vec<Memory>> {
        let reader = Reader::of(&call.turn.audience, ids)?;
        let index = self.indexes.get(call.config, scope, &self.log);
        let question = without_blocks(message);
        let wait = if call.dry_run { DRY_INDEX_WAIT } else { wait };
        let question = question.trim_start();
        let source = &index.source();
        let meaning = |deadline| match &self.indexes.background {
            Some(background) => background.meaning_of(question, source, reader, deadline),
            None => at_once::meaning_of(question, source, reader, deadline, &self.log),
        };
        match index.search(question, reader, limits, call.clock, wait, meaning) {
            SearchOutcome::Found(mut memories) => {
                for memory in &mut memories {
                    memory.path = scope.folders.for_agent(Path::new(&memory.path));
                }
                Some(memories)
            }
            SearchOutcome::NotReady => None,
        }
    }
}
