//! Hands recall its folders, and who is asking.

use std::path::{Path, PathBuf};

use super::{Engine, Request};
use crate::briefing::Briefing;
use crate::disk;
use crate::host::prompt_wrappers::NO_WORDS;
use crate::identity::{Identity, Kind};
use crate::recall::{Limits, Memory, NoteCounts, NoteFolders, NoteVectors, Scope, cache_folder};
use crate::turn::Audience;
use crate::util::event_loop::{self, WouldBlock};
use crate::util::log::Part;
use crate::vault::{self, NoVault};

impl Engine {
    /// The vault of the request's workspace.
    pub fn vault(&self, request: &Request) -> Result<PathBuf, NoVault> {
        vault::find(&request.setup.vault, &request.turn.workspace)
    }

    /// Searches `folders` for the request's audience, best first. It waits for the index, and gives
    /// nothing if the audience is unknown.
    pub fn search_notes(
        &self,
        request: &Request,
        folders: &NoteFolders,
        question: &str,
        limits: Limits,
    ) -> Vec<Memory> {
        let ids = self.audience_ids(request);
        let scope = scope(request, folders);
        let found = self
            .recall
            .search(request.context(), scope, &ids, question, limits);
        found.unwrap_or_default()
    }

    /// What the index of `folders` holds. It waits for it to be built.
    pub fn count_notes(&self, request: &Request, folders: &NoteFolders) -> Option<NoteCounts> {
        self.recall
            .note_counts(&request.setup.config, scope(request, folders))
    }

    /// How many notes the request's audience may be told of, and the names of the first `most`.
    pub fn notes_of_reader(&self, request: &Request, most: usize) -> (usize, Vec<String>) {
        let folders = request.note_folders();
        let call = request.context();
        let scope = scope(request, &folders);
        let is_on = request.setup.vault.enabled;
        if !is_on
            || !self
                .recall
                .may_search(call, scope, &mut Briefing::default())
        {
            return (0, Vec::new());
        }
        let notes = self
            .recall
            .notes_of(call, scope, &self.audience_ids(request));
        let named = notes.iter().take(most);
        let named = named.map(|name| folders.for_agent(Path::new(&**name)));
        (notes.len(), named.collect())
    }

    /// The cache of vectors, beside the notes of the agents of `requests`, which share one config.
    pub fn note_vectors(&self, requests: &[Request]) -> disk::Result<NoteVectors> {
        let first = &requests[0];
        let config = &first.setup.config;
        let folders = Vec::from_iter(requests.iter().map(Request::note_folders));
        let existing = folders.iter().filter(|folders| folders.any_exists());
        let scopes = Vec::from_iter(existing.map(|folders| scope(first, folders)));
        self.recall.vectors(config, &scopes).ok_or_else(|| {
            let cause = "the notes could not be indexed, so their vectors are not known";
            disk::Error::invalid(&cache_folder(&config.places), cause)
        })
    }

    /// The memories for a turn. `briefing` gets the reasons for what is left out.
    pub(super) fn memories(
        &self,
        request: &Request,
        vault: &Result<PathBuf, NoVault>,
        message: Option<&str>,
        briefing: &mut Briefing,
    ) -> Result<Vec<Memory>, WouldBlock> {
        let call = request.context();
        let folders = request.note_folders_of(&request.turn.workspace, vault);
        self.log_faults(vault, &folders);
        if let Err(why @ NoVault::Misnamed { .. }) = vault {
            briefing.skip(Part::Continuity, "the vault", why);
        }
        let scope = scope(request, &folders);
        if !self.recall.may_search(call, scope, briefing) {
            return Ok(Vec::new());
        }
        let Some(message) = message.filter(|words| !matches!(words.trim(), "" | NO_WORDS)) else {
            self.recall.skip_turn(call, scope, briefing);
            return Ok(Vec::new());
        };
        event_loop::may_block()?;
        let ids = self.audience_ids(request);
        Ok(self.recall.for_turn(call, scope, &ids, message, briefing))
    }

    /// Begins the index of each agent's notes, and frees the gateway's other indexes.
    pub(super) fn open_notes(&self, request: &Request) {
        let setup = &request.setup;
        let config = &setup.config;
        // The first agent is the default one, whose workspace the host has just named.
        let mut workspaces = vec![request.turn.workspace.clone()];
        let agents = config.agent_ids();
        workspaces.extend(agents.iter().skip(1).map(|agent| config.workspace(agent)));
        let mut searched = Vec::new();
        for workspace in workspaces {
            let vault = vault::find(&setup.vault, &workspace);
            let folders = request.note_folders_of(&workspace, &vault);
            self.log_faults(&vault, &folders);
            if setup.recall.max_results > 0 && folders.any_exists() {
                searched.push(folders);
            }
        }
        let scopes: Vec<_> = searched.iter().map(|it| scope(request, it)).collect();
        self.recall.start(config, &scopes);
    }

    fn log_faults(&self, vault: &Result<PathBuf, NoVault>, folders: &NoteFolders) {
        let log = self.log.of(Part::Continuity);
        if let Err(why @ NoVault::Misnamed { .. }) = vault {
            log.warn_once(why);
        }
        for fault in &folders.shares.faults {
            log.warn_once(format_args!("{fault}, so it is shared with nobody"));
        }
    }

    /// Every id of the person or the room that is the turn's audience, the turn's own first.
    fn audience_ids(&self, request: &Request) -> Vec<Identity> {
        let (kind, own) = match &request.turn.audience {
            Audience::Person(person) => (Kind::Person, person),
            Audience::Room(Some(room)) => (Kind::Room, room),
            _ => return Vec::new(),
        };
        let settings = &request.setup.profiles;
        let store = &self.profiles.store;
        event_loop::never(|| store.ids_of(request.context(), settings, kind, own))
    }
}

fn scope<'a>(request: &'a Request, folders: &'a NoteFolders) -> Scope<'a> {
    Scope {
        folders,
        settings: &request.setup.recall,
    }
}
