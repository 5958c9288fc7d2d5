//! Profiles: who the agent is talking to. Decides which profile goes into bootstrap files and which
//! into the prompt.
//!
//! - One file: `profile` holds it, `claims` and `file_name` give its ids, `roster` a room's members
//!   and `room_text` what a room sees of it. `template` makes a new one, and `introduced` marks one
//!   that no owner has vouched for.
//! - Many files: `index` holds an `indexed_file` for each in a folder, and `store` every index.
//!   `directory` finds a person, a room or a circle by name.
//! - A turn: `brief` picks and cuts its profiles, and `unknown_senders` notes who has none.
//!   `kept` lays them out for a runtime that keeps our text.
//! - Commands: `admin`, `link`, `naming`, `subfolders`, `audit` and `benchmark`.
//! - What people have asked the agent to remember: `facts`.

pub mod admin;
pub mod audit;
pub mod benchmark;
mod brief;
pub mod claims;
pub mod directory;
pub mod facts;
pub mod file_name;
pub mod index;
mod indexed_file;
pub mod introduced;
mod kept;
pub mod link;
pub mod naming;
pub mod profile;
pub mod room_text;
pub mod roster;
mod settings;
pub mod store;
pub mod subfolders;
pub mod template;
pub mod unknown_senders;

use std::path::Path;

use parking_lot::Mutex;

use self::brief::{ProfileView, Selector, members_left_out};
use self::facts::FactState;
use self::index::Lookup;
pub use self::kept::KeptProfiles;
pub use self::settings::Settings;
use self::store::ProfileStore;
use self::unknown_senders::Senders;
use crate::briefing::{Briefing, Escaped};
use crate::identity::Kind;
use crate::turn::{Audience, Context, Doubt, HOOKS_ALONE};
use crate::util::event_loop::WouldBlock;
use crate::util::log::{Log, Part};
use crate::util::recent::Recent;

/// A bootstrap file that the host or another hook has already put in.
pub struct Present {
    pub name: String,
    pub path: String,
}

/// What the last bootstrap of a conversation held, so that the prompt does not say it again.
#[derive(Default)]
struct Said {
    views: Vec<ProfileView>,
    left_out: usize,
    /// Bootstraps whose prompt is still to come. Without one, the model may not have those files.
    unclaimed: usize,
    /// The host can build one run's prompt more than once.
    claimed_by: Option<String>,
}

impl Said {
    /// Whether the model has these files in the turn of `call`.
    fn is_for(&self, call: Context) -> bool {
        let is_claimed_by_it = self.claimed_by.is_some() && self.claimed_by == call.turn.run_id;
        call.config.hooks_fire() && (self.unclaimed > 0 || is_claimed_by_it)
    }
}

pub struct Profiles {
    pub store: ProfileStore,
    pub facts: FactState,
    senders: Senders,
    rooms: Senders,
    log: Log,
    said: Mutex<Recent<String, Said>>,
}

impl Profiles {
    pub fn new(log: &Log, watch: bool) -> Self {
        let log = log.of(Part::Profiles);
        Self {
            store: ProfileStore::new(log.clone(), watch),
            senders: Senders::new(Kind::Person),
            rooms: Senders::new(Kind::Room),
            facts: FactState::default(),
            log,
            said: Mutex::default(),
        }
    }

    /// Adds, as files, what holds for every turn of the conversation.
    pub fn bootstrap(
        &self,
        call: Context,
        settings: &Settings,
        present: &[Present],
        briefing: &mut Briefing,
    ) -> Result<(), WouldBlock> {
        if !is_on(settings, briefing) {
            return Ok(());
        }
        if matches!(
            call.turn.audience,
            Audience::Unknown(Doubt::NoSender) | Audience::Room(None)
        ) && !call.config.plugin_may_brief()
        {
            briefing.withhold(Part::Profiles, "the speaker's profile", HOOKS_ALONE);
        }
        if call.turn.audience == Audience::Unknown(Doubt::Key) {
            briefing.skip(Part::Profiles, "every profile", Doubt::Key);
        }
        let mut selector = Selector {
            store: &self.store,
            call,
            settings,
            briefing,
        };
        let contact = selector.contact()?;
        let (room, left_out) = selector.room(contact.as_ref())?;
        let mut views: Vec<_> = contact.into_iter().chain(room).collect();
        let mut is_repeat = false;
        views.retain(|view| {
            let has_path = present
                .iter()
                .any(|file| [&*view.path, &*view.profile.path].contains(&Path::new(&file.path)));
            let has_name = present.iter().any(|file| file.name == view.name);
            is_repeat |= has_path && has_name;
            if !has_path && !has_name {
                briefing.add(view.section(view.name.clone(), true));
            }
            has_path || !has_name
        });
        self.note_bootstrap(&call.turn.key, views, left_out, is_repeat);
        Ok(())
    }

    /// Adds the speaker, and the room where no bootstrap can have known it.
    pub fn prompt(
        &self,
        call: Context,
        settings: &Settings,
        briefing: &mut Briefing,
    ) -> Result<(), WouldBlock> {
        if !is_on(settings, briefing) {
            return Ok(());
        }
        if let Audience::Unknown(doubt) = call.turn.audience {
            briefing.skip(Part::Profiles, "every profile", doubt);
            return Ok(());
        }
        // `kept` gives them there.
        if call.turn.runtime.keeps_text() {
            return Ok(());
        }
        let mut selector = Selector {
            store: &self.store,
            call,
            settings,
            briefing,
        };
        let contact = selector.contact()?;
        let in_bootstrap = call.turn.keyed && call.config.hooks_fire();
        let (room, left_out) = if in_bootstrap {
            Default::default()
        } else {
            selector.room(contact.as_ref())?
        };
        let (shown, also_left_out) = self.shown_in_bootstrap(call, contact.as_ref());
        let in_room = matches!(call.turn.audience, Audience::Room(_));
        for view in &room {
            briefing.add(view.section(format!("profile of {}", view.whose), false));
        }
        briefing
            .sections
            .extend(members_left_out(left_out + also_left_out));
        let Some(contact) = contact else {
            return Ok(());
        };
        let title = format!("profile of {}, who is speaking", contact.whose);
        let shown_path = shown.as_ref().unwrap_or(&contact).path.clone();
        match shown
            .as_ref()
            .and_then(|shown| contact.text.as_str().strip_prefix(shown.shown()))
            .map(str::trim)
        {
            None => briefing.add(contact.section(title, false)),
            Some("") if !in_room => {}
            Some(rest) => {
                let more = if rest.is_empty() {
                    ""
                } else {
                    " It goes on:\n"
                };
                let text = format!(
                    "The profile of {} is the file {}, above.{more}{rest}",
                    contact.whose,
                    shown_path.display()
                );
                let rest = ProfileView {
                    text: Escaped::new(&text),
                    ..contact
                };
                briefing.add(rest.section(title, false));
            }
        }
        Ok(())
    }

    /// Uses up the bootstrap that `prompt` relied on. Call it once for each prompt that is given.
    pub fn note_prompt(&self, call: Context, settings: &Settings) {
        if settings.enabled
            && !matches!(call.turn.audience, Audience::Unknown(_))
            && let Some(said) = self.said.lock().get(&call.turn.key)
            && said.is_for(call)
        {
            said.unclaimed = said.unclaimed.saturating_sub(1);
            said.claimed_by.clone_from(&call.turn.run_id);
        }
    }

    /// Someone wrote: puts them in the room's roster, and makes the files that `createOnMiss` asks
    /// for.
    pub fn heard(&self, call: Context, settings: &Settings) -> Result<(), WouldBlock> {
        let Some(speaker) = call
            .turn
            .speaker
            .as_ref()
            .filter(|_| settings.enabled && call.may_write())
        else {
            return Ok(());
        };
        self.store.resolve(call, settings, Kind::Person, speaker)?;
        if let Some(room) = call.turn.room().filter(|_| settings.auto_roster)
            && let Lookup::Found(profile) = self.store.resolve(call, settings, Kind::Room, room)?
        {
            self.store
                .add_to_roster(&profile, room.channel(), speaker)?;
        }
        self.note_unknown(call, settings)
    }

    /// Notes the speaker and the room if they have no file, so that an operator can find their ids.
    pub fn note_unknown(&self, call: Context, settings: &Settings) -> Result<(), WouldBlock> {
        let Some(speaker) = &call.turn.speaker else {
            return Ok(());
        };
        // A chat on the main session may be a direct one that we could not tell from a room.
        let room = call.turn.room().filter(|_| call.turn.keyed);
        for (list, id) in [(&self.senders, Some(speaker)), (&self.rooms, room)] {
            if let Some(id) = id.filter(|_| settings.enabled && call.may_write())
                && self.store.find(call, settings, list.kind, id)?.is_missing()
                && let Err(error) = list.note(call, id)?
            {
                self.log
                    .warn_once(format_args!("cannot note a new sender in {error}"));
            }
        }
        Ok(())
    }

    /// `is_repeat` is set when both routes of installing fire for one bootstrap.
    fn note_bootstrap(&self, key: &str, views: Vec<ProfileView>, left_out: usize, is_repeat: bool) {
        let mut conversations = self.said.lock();
        let said = conversations.remove(key).unwrap_or_default();
        if !views.is_empty() {
            let unclaimed = said.unclaimed + usize::from(!is_repeat);
            conversations.insert(
                key.to_owned(),
                Said {
                    views,
                    left_out,
                    unclaimed,
                    ..said
                },
            );
        }
    }

    /// How this run's bootstrap showed `contact`, if it did, and how many members it left out.
    fn shown_in_bootstrap(
        &self,
        call: Context,
        contact: Option<&ProfileView>,
    ) -> (Option<ProfileView>, usize) {
        let mut conversations = self.said.lock();
        let Some(said) = conversations
            .get(&call.turn.key)
            .filter(|said| said.is_for(call))
        else {
            return (None, 0);
        };
        let shown = said
            .views
            .iter()
            .find(|view| contact.is_some_and(|contact| contact.profile.path == view.profile.path));
        (shown.cloned(), said.left_out)
    }
}

fn is_on(settings: &Settings, briefing: &mut Briefing) -> bool {
    if !settings.enabled {
        briefing.skip(
            Part::Profiles,
            "every profile",
            "hooks.internal.entries.profile-injector.enabled is false",
        );
    }
    settings.enabled
}
