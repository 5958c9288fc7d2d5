//! What hooks tell of people, and what commands ask about them.

use std::path::Path;

use super::{Engine, Request, Setup};
use crate::guard::chat_command::{self, Reply};
use crate::identity::Kind;
use crate::profiles::admin::ProfileAdmin;
use crate::profiles::directory::{Directory, Entry, is_written_as_id};
use crate::profiles::index::Lookup;
use crate::turn::{Audience, Context};
use crate::util::event_loop::{self, WouldBlock};

impl Engine {
    /// The `profile-injector` hook's `message:received` and `command:new`.
    pub fn heard(&self, request: &Request) -> Result<(), WouldBlock> {
        self.profiles
            .heard(request.context(), &request.setup.profiles)
    }

    pub fn profile_admin<'a>(&'a self, setup: &'a Setup, workspace: &'a Path) -> ProfileAdmin<'a> {
        ProfileAdmin {
            store: &self.profiles.store,
            settings: &setup.profiles,
            workspace,
        }
    }

    /// The people, rooms and circles of `workspace`, to be found by name or id.
    pub fn directory(&self, setup: &Setup, workspace: &Path) -> Result<Directory, WouldBlock> {
        event_loop::may_block()?;
        let admin = self.profile_admin(setup, workspace);
        Ok(Directory::read(&admin, &setup.config.sharing.circles))
    }

    /// Why `typed`, which found `person`, must not stand for them. A stranger can call himself
    /// "Gran" or "my partner", and would get what an owner meant for somebody else. It may wait.
    pub(super) fn doubt_of_name(
        &self,
        request: &Request,
        person: &Entry,
        typed: &str,
    ) -> Option<String> {
        let id = person.id();
        let is_id = is_written_as_id(typed) || id.value() == typed.trim();
        let is_doubtful =
            !is_id && person.is_self_named() && self.fact_store(request).is_stranger(id);
        is_doubtful.then(|| {
            format!(
                "{id} goes by that name, but no owner has introduced them with `openclaw brief \
                 people add`. Ask whether they are meant, and only then give that id"
            )
        })
    }

    /// The reply to `/brief room`, `/brief allow` and `/brief disallow`.
    pub fn owners_command(&self, request: &Request, args: &str) -> Result<Reply, WouldBlock> {
        event_loop::may_block()?;
        let config = &request.setup.config;
        let admin = self.profile_admin(&request.setup, &request.turn.workspace);
        // A stranger must not be granted a tool for calling himself by somebody's name.
        let is_unvouched = |person: &Entry| {
            let file = person.file.as_ref();
            file.is_none_or(|file| admin.is_unvouched(file, person.id()))
        };
        Ok(chat_command::run(&request.turn, config, args, || {
            let mut directory = Directory::read(&admin, &config.sharing.circles);
            directory.retain(|named| !named.entry(Kind::Person).is_some_and(is_unvouched));
            directory
        }))
    }

    /// The reply to `/brief`. It names no file but the sender's own, not even in a collision.
    pub fn who_am_i(&self, request: &Request) -> Result<String, WouldBlock> {
        let call = Context {
            dry_run: true,
            ..request.context()
        };
        let settings = &request.setup.profiles;
        let Some(speaker) = &call.turn.speaker else {
            return Ok("This chat does not tell me who you are, so no profile is used.".to_owned());
        };
        let profile = match self
            .profiles
            .store
            .resolve(call, settings, Kind::Person, speaker)?
        {
            _ if !settings.enabled => "Profiles are turned off.".to_owned(),
            // A file's name can be another of their ids.
            Lookup::Found(_) if matches!(call.turn.audience, Audience::Room(_)) => {
                "You have a profile.".to_owned()
            }
            Lookup::Found(profile) => {
                format!(
                    "Your profile is `{}`.",
                    profile.path.file_name().unwrap_or_default().display()
                )
            }
            Lookup::Missing => "You have no profile.".to_owned(),
            Lookup::Collision(_) => {
                "Several profiles claim that id, so none is used. `openclaw brief doctor` names them."
                    .to_owned()
            }
            Lookup::Unreadable(_) => {
                "Your profile cannot be read. `openclaw brief doctor` says why.".to_owned()
            }
        };
        let room = call
            .turn
            .room()
            .map(|room| format!(" This room is `{room}`."))
            .unwrap_or_default();
        let topic = call
            .turn
            .topic()
            .map(|id| format!(" This topic is `{id}`."));
        let topic = topic.unwrap_or_default();
        Ok(format!("You are `{speaker}`. {profile}{room}{topic}"))
    }
}
