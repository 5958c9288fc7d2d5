//! What other parts ask about a person or a room. None of it makes or changes a file.

use std::path::Path;

use super::claims::Claims;
use super::file_name;
use super::index::Lookup;
use super::settings::Settings;
use super::store::Store;
use crate::frontmatter::Frontmatter;
use crate::identity::{Identity, Kind};
use crate::turn::Context;
use crate::util::event_loop::{self, WouldBlock};

impl Store {
    pub fn find(
        &self,
        call: Context,
        settings: &Settings,
        kind: Kind,
        id: &Identity,
    ) -> Result<Lookup, WouldBlock> {
        self.resolve(
            Context {
                dry_run: true,
                ..call
            },
            settings,
            kind,
            id,
        )
    }

    /// `own`, and then the other ids of the person or the room.
    pub fn ids_of(
        &self,
        call: Context,
        settings: &Settings,
        kind: Kind,
        own: &Identity,
    ) -> Result<Vec<Identity>, WouldBlock> {
        let mut ids = vec![own.clone()];
        if !settings.enabled {
            return Ok(ids);
        }
        let Lookup::Found(profile) = self.find(call, settings, kind, own)? else {
            return Ok(ids);
        };
        let claimed = Claims::read(&Frontmatter::parse(profile.whole.as_str()), kind).ids;
        let named = profile
            .path
            .file_name()
            .and_then(|name| file_name::identity(name.to_str()?, kind));
        for id in claimed.into_iter().chain(named) {
            if ids.contains(&id) {
                continue;
            }
            // An id that another file claims as well may be somebody else's.
            let found = self.find(call, settings, kind, &id)?;
            if matches!(found, Lookup::Found(other) if other.path == profile.path) {
                ids.push(id);
            }
        }
        Ok(ids)
    }

    /// Whether a contact's or a room's file is a link to the real path `target`.
    pub fn has_link_to(
        &self,
        call: Context,
        settings: &Settings,
        target: &Path,
    ) -> Result<bool, WouldBlock> {
        for kind in [Kind::Person, Kind::Room] {
            let shared = self.directory(&call.turn.workspace, settings, kind);
            let mut directory = event_loop::lock(&shared)?;
            directory.refresh()?;
            if directory.has_link_to(target) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
