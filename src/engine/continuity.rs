//! Continuity's events and questions, and what it is lent from profiles.

use std::path::{Path, PathBuf};

use super::{Engine, Request};
use crate::briefing::Briefing;
use crate::continuity::event::{Details, Event};
use crate::continuity::vault::{self, NoVault};
use crate::continuity::{Carrier, Chores, Noted, Surroundings};
use crate::identity::{Identity, Kind};
use crate::recall::{self, Limits, Memory, Mentions};
use crate::turn::{Audience, Context};
use crate::util::event_loop::{self, WouldBlock};

/// One event on its way through the engine. What it has done on the event loop is not done again on
/// a worker.
pub struct Errand {
    event: Event,
    details: Details,
    /// The chat that a message came from or went to.
    chat: Option<String>,
    chores: Option<Chores>,
    reset: Option<Noted>,
}

impl Errand {
    pub fn new(event: Event, details: Details, chat: Option<String>) -> Self {
        Self {
            event,
            details,
            chat,
            chores: None,
            reset: None,
        }
    }
}

impl Engine {
    /// The `clawvault` hook's `agent:bootstrap`. It adds nothing where the plugin sees turns.
    pub fn continuity_files(
        &self,
        request: &Request,
        has_plugin: bool,
    ) -> Result<Briefing, WouldBlock> {
        let mut briefing = Briefing::default();
        if self
            .continuity
            .hooks_are_alone(request.context(), has_plugin)
        {
            self.continuity_sections(request, Carrier::Bootstrap, &mut briefing)?;
        }
        for section in &mut briefing.sections {
            // The host drops a file that has no path of its own. None of these is on disk.
            section.title = format!(
                "CLAWVAULT_{}.md",
                section.title.to_uppercase().replace(' ', "_")
            );
            section.file = Some(
                request
                    .setup
                    .config
                    .places
                    .own()
                    .join(&section.title)
                    .into(),
            );
        }
        Ok(self.logged(briefing))
    }

    /// Any event of continuity's. Only a bootstrap, a start and `session:start` give sections.
    pub fn continuity_event(
        &self,
        request: &Request,
        errand: &mut Errand,
    ) -> Result<Briefing, WouldBlock> {
        let part = &self.continuity;
        let call = request.context();
        let settings = &request.setup.continuity;
        let words = request.message.as_deref().unwrap_or_default();
        let chat = errand.chat.as_deref();
        let mut briefing = Briefing::default();
        match errand.event {
            Event::Startup => {
                return part.start(
                    call,
                    settings,
                    &Lender {
                        engine: self,
                        request,
                    },
                );
            }
            Event::Shutdown => {
                event_loop::may_block().map(|()| part.stop(Some(&call.config.places)))?
            }
            Event::Bootstrap => {
                return self.continuity_files(request, errand.details.has_plugin);
            }
            Event::SessionStart => {
                self.continuity_sections(request, Carrier::SessionStart, &mut briefing)?
            }
            _ if !settings.enabled => {}
            Event::Reset(..) if !call.may_write() || !call.turn.attended => {}
            Event::Reset(cause, route) => {
                let noted = errand
                    .reset
                    .get_or_insert_with(|| part.note_reset(call, cause, route));
                event_loop::may_block()?;
                part.save_reset(call, settings, noted, &errand.details);
            }
            Event::Received | Event::Sent
                if !part.hooks_are_alone(call, errand.details.has_plugin) => {}
            Event::Sent if errand.details.failed => {}
            Event::Received | Event::Sent | Event::RunEnded => {
                let chores = match (errand.chores.take(), errand.event) {
                    (Some(chores), _) => chores,
                    (None, Event::Received) => part.received(call, settings, words, chat)?,
                    (None, Event::Sent) => part.sent(call, settings, words, chat),
                    (None, _) => part.run_ended(call, settings, &errand.details),
                };
                part.do_chores(call, settings, errand.chores.insert(chores))?;
            }
        }
        Ok(self.logged(briefing))
    }

    /// The vault of the request's workspace.
    pub fn vault(&self, request: &Request) -> Result<PathBuf, NoVault> {
        vault::find(&request.setup.continuity, &request.turn.workspace)
    }

    /// The memories, best first, that the request's turn would get for `question`. It waits for the
    /// index.
    pub fn recall(&self, request: &Request, question: &str) -> Result<Vec<Memory>, NoVault> {
        let call = Context {
            dry_run: true,
            ..request.context()
        };
        let settings = &request.setup.continuity;
        let lender = Lender {
            engine: self,
            request,
        };
        Ok(self
            .continuity
            .search(call, settings, &self.vault(request)?, question, &lender)
            .unwrap_or_default())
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
        let lender = Lender {
            engine: self,
            request,
        };
        let call = request.context();
        self.continuity
            .search_folder(call, folder, question, limits, &lender)
    }

    /// The notes of the request's vault that hold one of `ids`. It builds no index.
    pub fn notes_mentioning(
        &self,
        request: &Request,
        ids: &[Identity],
    ) -> Result<Mentions, NoVault> {
        Ok(recall::notes_mentioning(
            &self.vault(request)?,
            &Lender {
                engine: self,
                request,
            }
            .profile_paths(),
            ids,
        ))
    }

    pub(super) fn continuity_sections(
        &self,
        request: &Request,
        carrier: Carrier,
        briefing: &mut Briefing,
    ) -> Result<(), WouldBlock> {
        let settings = &request.setup.continuity;
        let lender = Lender {
            engine: self,
            request,
        };
        self.continuity.brief(
            request.context(),
            settings,
            carrier,
            request.message.as_deref(),
            &lender,
            briefing,
        )
    }
}

struct Lender<'a> {
    engine: &'a Engine,
    request: &'a Request,
}

impl Surroundings for Lender<'_> {
    /// Every agent's, because agents can share a vault.
    fn profile_paths(&self) -> Vec<PathBuf> {
        let settings = &self.request.setup.profiles;
        let workspaces = self.request.workspaces();
        let places =
            [Kind::Person, Kind::Room].map(|kind| [settings.folder(kind), settings.template(kind)]);
        workspaces
            .iter()
            .flat_map(|workspace| {
                places
                    .as_flattened()
                    .iter()
                    .map(|place| place.under(workspace))
            })
            .collect()
    }

    fn audience_ids(&self) -> Vec<Identity> {
        let (kind, own) = match &self.request.turn.audience {
            Audience::Person(person) => (Kind::Person, person),
            Audience::Room(Some(room)) => (Kind::Room, room),
            _ => return Vec::new(),
        };
        let settings = &self.request.setup.profiles;
        let store = &self.engine.profiles.store;
        event_loop::never(|| store.ids_of(self.request.context(), settings, kind, own))
    }
}
