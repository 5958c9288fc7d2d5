//! Hands recall its vault, and what it must know of profiles.

use std::path::{Path, PathBuf};

use super::{Engine, Request};
use crate::briefing::Briefing;
use crate::host::prompt_wrappers::NO_WORDS;
use crate::identity::{Identity, Kind};
use crate::recall::{self, Limits, Memory, Mentions, NoteFolder};
use crate::turn::{Audience, Context};
use crate::util::event_loop::{self, WouldBlock};
use crate::util::log::Part;
use crate::vault::{self, NoVault};

impl Engine {
    /// The vault of the request's workspace.
    pub fn vault(&self, request: &Request) -> Result<PathBuf, NoVault> {
        vault::find(&request.setup.vault, &request.turn.workspace)
    }

    /// The memories, best first, that the request's turn would get for `question`. It waits for the
    /// index.
    pub fn recall(&self, request: &Request, question: &str) -> Result<Vec<Memory>, NoVault> {
        let call = Context {
            dry_run: true,
            ..request.context()
        };
        let folder = NoteFolder {
            path: &self.vault(request)?,
            excluded: &profile_paths(request),
        };
        let ids = self.audience_ids(request);
        let limits = request.setup.recall.limits();
        let found = self.recall.search(call, folder, &ids, question, limits);
        Ok(found.unwrap_or_default())
    }

    /// Searches `folder`, which need not be a vault, for the request's audience. It blocks. `None`
    /// if the audience is unknown or the folder is still being indexed.
    pub fn search_folder(
        &self,
        request: &Request,
        folder: &Path,
        question: &str,
        limits: Limits,
    ) -> Option<Vec<Memory>> {
        let folder = NoteFolder {
            path: folder,
            excluded: &profile_paths(request),
        };
        let ids = self.audience_ids(request);
        self.recall
            .search(request.context(), folder, &ids, question, limits)
    }

    /// The notes of the request's vault that hold one of `ids`. It builds no index.
    pub fn notes_mentioning(
        &self,
        request: &Request,
        ids: &[Identity],
    ) -> Result<Mentions, NoVault> {
        let vault = self.vault(request)?;
        Ok(recall::notes_mentioning(
            &vault,
            &profile_paths(request),
            ids,
        ))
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
        let settings = &request.setup.recall;
        let Some(path) = self.recall.vault_for_turn(call, settings, vault, briefing) else {
            return Ok(Vec::new());
        };
        let Some(message) = message.filter(|words| !matches!(words.trim(), "" | NO_WORDS)) else {
            let excluded = &profile_paths(request);
            self.recall
                .skip_turn(call, NoteFolder { path, excluded }, briefing);
            return Ok(Vec::new());
        };
        event_loop::may_block()?;
        let excluded = &profile_paths(request);
        let folder = NoteFolder { path, excluded };
        let ids = self.audience_ids(request);
        Ok(self
            .recall
            .for_turn(call, settings, folder, &ids, message, briefing))
    }

    /// Begins the index of each agent's vault, and frees the gateway's other indexes.
    pub(super) fn open_vaults(&self, request: &Request) {
        let setup = &request.setup;
        let config = &setup.config;
        // The first agent is the default one, whose workspace the host has just named.
        let mut workspaces = vec![request.turn.workspace.clone()];
        let agents = config.agent_ids();
        workspaces.extend(agents.iter().skip(1).map(|agent| config.workspace(agent)));
        let mut vaults = Vec::new();
        for workspace in workspaces {
            match vault::find(&setup.vault, &workspace) {
                Ok(vault) => vaults.extend((setup.recall.max_results > 0).then_some(vault)),
                Err(why) => self.log.of(Part::Continuity).warn_once(why),
            }
        }
        self.recall.close(config, &vaults);
        let excluded = &profile_paths(request);
        for path in &vaults {
            self.recall.open(config, NoteFolder { path, excluded });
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

/// The contact and room folders and their templates. They are every agent's, because agents can
/// share a vault.
fn profile_paths(request: &Request) -> Vec<PathBuf> {
    let settings = &request.setup.profiles;
    let mut paths = Vec::new();
    for workspace in request.workspaces() {
        for kind in [Kind::Person, Kind::Room] {
            paths.push(settings.folder(kind).under(&workspace));
            paths.push(settings.template(kind).under(&workspace));
        }
    }
    paths
}
