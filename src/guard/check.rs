//! What the guard remembers, and all that one decision is made from.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use parking_lot::Mutex;

use super::arrivals::Arrivals;
use super::copies::Copies;
use super::layout::{Folders, Layout};
use super::media::Media;
use super::notices::Notices;
use super::screen::Indexes;
use super::settings::Settings;
use crate::history::Recorder;
use crate::host::Sandbox;
use crate::host::tool_paths::RealFolder;
use crate::identity::{Identity, Kind};
use crate::profiles;
use crate::profiles::index::Lookup;
use crate::profiles::store::ProfileStore;
use crate::recall::{self, Shares};
use crate::turn::{Audience, Authority, Context};
use crate::util::event_loop::WouldBlock;
use crate::util::log::{Log, Part};
use crate::util::recent::Recent;

pub struct Guard {
    pub arrivals: Arrivals,
    pub copies: Copies,
    pub media: Media,
    pub notices: Notices,
    pub log: Log,
    pub(super) history: Recorder,
    pub(super) indexes: Indexes,
    runs: Mutex<Recent<String, Arc<RunState>>>,
}

/// What earlier decisions in a run mean for later ones.
#[derive(Default)]
pub struct RunState {
    workspace: OnceLock<RealFolder>,
    layout: OnceLock<Arc<Layout>>,
    pub(super) notes: Mutex<RunNotes>,
}

#[derive(Default)]
pub(super) struct RunNotes {
    /// Whether a call has been allowed whose output must be screened. `None` if we have seen no
    /// call of this run, or have had to forget it.
    pub screens: Option<bool>,
    /// The ids of calls that change a guarded file, and would quote it back.
    pub silenced: Vec<String>,
    /// The copies that were made for it.
    pub copies: Vec<PathBuf>,
    /// What each `MEDIA:` line became. The host asks again with every piece of a streamed reply.
    pub attachments: HashMap<String, String>,
    /// Whether the history has that an attachment was refused.
    pub has_refused_attachment: bool,
}

/// How far a turn's file tools reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reach {
    /// No owner is known, so nobody may be locked out.
    AllButProfiles,
    AllButGuarded,
    OwnThings,
}

pub struct Check<'a> {
    pub call: Context<'a>,
    pub guard: &'a Guard,
    pub settings: &'a Settings,
    pub profiles: &'a ProfileStore,
    pub profile_settings: &'a profiles::Settings,
    pub recall_settings: &'a recall::Settings,
    pub run: &'a RunState,
    /// Asked once in a run, when it first names a file.
    pub folders: &'a dyn Fn() -> Folders,
    /// Asked anew each time, so that a share ends as soon as its setting does.
    pub shares: &'a dyn Fn() -> Shares,
}

impl Guard {
    pub fn new(log: &Log, history: &Recorder, watch: bool) -> Self {
        let log = log.of(Part::Guard);
        Self {
            arrivals: Arrivals::default(),
            copies: Copies::default(),
            media: Media::default(),
            notices: Notices::default(),
            indexes: Indexes::new(watch),
            history: history.clone(),
            runs: Mutex::default(),
            log,
        }
    }

    pub fn run_state(&self, run_id: Option<&str>) -> Arc<RunState> {
        let Some(id) = run_id else {
            return Arc::default();
        };
        let mut runs = self.runs.lock();
        if let Some(state) = runs.get(id) {
            return state.clone();
        }
        let state = Arc::<RunState>::default();
        runs.insert(id.to_owned(), state.clone());
        state
    }
}

impl Check<'_> {
    pub fn prepare(&self) {
        self.layout();
    }

    pub(super) fn reach(&self) -> Reach {
        match &self.call.turn.authority {
            _ if !self.call.config.household.has_owner_to_guard() => Reach::AllButProfiles,
            Authority::Owner => Reach::AllButGuarded,
            _ => Reach::OwnThings,
        }
    }

    pub(super) fn sandbox(&self) -> Option<Sandbox> {
        let turn = self.call.turn;
        let sandbox = self.call.config.sandbox(&turn.agent, &turn.key);
        sandbox.filter(|_| turn.runtime.uses_sandbox())
    }

    pub(super) fn is_in_sandbox_apart(&self) -> bool {
        self.sandbox().is_some_and(|sandbox| sandbox.is_apart)
    }

    pub(super) fn workspace(&self) -> &RealFolder {
        self.run
            .workspace
            .get_or_init(|| RealFolder::new(&self.call.turn.workspace))
    }

    pub(super) fn layout(&self) -> &Arc<Layout> {
        self.run.layout.get_or_init(|| {
            let folders = (self.folders)();
            Arc::new(Layout::new(
                self.call.config,
                self.workspace(),
                &folders,
                &self.settings.shared_dir,
            ))
        })
    }

    /// The person or the room that reads the reply.
    pub(super) fn reader(&self) -> Option<(Kind, &Identity)> {
        match &self.call.turn.audience {
            Audience::Person(person) => Some((Kind::Person, person)),
            Audience::Room(Some(room)) => Some((Kind::Room, room)),
            _ => None,
        }
    }

    /// Who asked, and the room that they asked in.
    pub(super) fn askers(&self) -> impl Iterator<Item = (Kind, &Identity)> {
        let person = match &self.call.turn.authority {
            Authority::Person(person) => Some((Kind::Person, person)),
            _ => None,
        };
        let room = self.reader().filter(|(kind, _)| *kind == Kind::Room);
        person.into_iter().chain(room)
    }

    /// Whether the one who asked, or their room, has a file. One that a stranger has had made by
    /// giving a fact does not count.
    pub(super) fn is_known(&self) -> Result<bool, WouldBlock> {
        for (kind, id) in self.askers() {
            let Lookup::Found(file) = self.file_of(kind, id)? else {
                continue;
            };
            let is_stranger = || {
                self.profiles
                    .is_stranger(self.call, self.profile_settings, id)
            };
            if file.is_introduced || kind == Kind::Room || !is_stranger()? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn file_of(&self, kind: Kind, id: &Identity) -> Result<Lookup, WouldBlock> {
        self.profiles
            .find(self.call, self.profile_settings, kind, id)
    }

    pub(super) fn ids_of(&self, kind: Kind, id: &Identity) -> Result<Vec<Identity>, WouldBlock> {
        self.profiles
            .ids_of(self.call, self.profile_settings, kind, id)
    }

    pub(super) fn reader_ids(&self) -> Result<Vec<Identity>, WouldBlock> {
        self.reader()
            .map_or(Ok(Vec::new()), |(kind, id)| self.ids_of(kind, id))
    }
}
