//! Which files a turn may read, list, attach and write, and what it is shown of them.

use std::path::{Path, PathBuf};

use super::check::{Check, Reach};
use super::layout::Place;
use super::refusal::{Checked, Refusal};
use crate::disk::{self, Stamp};
use crate::host::Runtime;
use crate::host::tool_paths::{self, Resolved};
use crate::identity::Kind;
use crate::profiles::index::Lookup;
use crate::recall::{self, MAX_NOTE_BYTES, ProfileFiles, Reader};
use crate::util::event_loop::{self, WouldBlock};

/// What a reader gets of a file.
#[derive(Debug, PartialEq, Eq)]
pub enum Reading {
    Whole,
    /// The file without its hidden text.
    Part(String),
}

/// A path that a turn has named.
pub struct Target {
    pub(super) resolved: Resolved,
    pub(super) place: Place,
}

/// The reader's own profile or room file.
pub struct OwnFile {
    pub path: PathBuf,
    /// What they may see of it.
    pub text: String,
    is_whole: bool,
}

impl Check<'_> {
    pub fn target(&self, typed: &str) -> Checked<Target> {
        let workspace = self.workspace();
        let sandbox = self.sandbox();
        let mut mounts = sandbox.iter().flat_map(|sandbox| &sandbox.mounts);
        let mounted = mounts.find_map(|mount| Path::new(typed).strip_prefix(mount).ok()?.to_str());
        let resolved = tool_paths::resolve(
            mounted.unwrap_or(typed),
            workspace,
            &self.call.config.places,
        );
        let resolved = resolved.ok_or(Refusal::Unresolved)?;
        // A sandbox has its own home and root, so only it knows where any other spelling leads.
        if sandbox.is_some() && !resolved.was_plain && !typed.starts_with("media://") {
            return Err(Refusal::Unresolved.into());
        }
        let place = self.place_of(&resolved)?;
        Ok(Target { resolved, place })
    }

    pub fn reading(&self, target: &Target) -> Checked<Reading> {
        let real = &target.resolved.real;
        if target.place == Place::Profile {
            return match self
                .own_file()?
                .filter(|own| tool_paths::real(&own.path).as_ref() == Some(real))
            {
                Some(own) if own.is_whole => Ok(Reading::Whole),
                Some(own) => Ok(Reading::Part(own.text)),
                None => Err(Refusal::Private.into()),
            };
        }
        match (target.place, self.reach()) {
            (Place::Facts, _) => Err(Refusal::Private.into()),
            (_, Reach::AllButProfiles) => Ok(Reading::Whole),
            (Place::Note, _) => self.note(real),
            (Place::Owners, _)
                if self
                    .run
                    .notes
                    .lock()
                    .copies
                    .contains(&target.resolved.plain) =>
            {
                Ok(Reading::Whole)
            }
            (Place::Owners, _) => Err(Refusal::Private.into()),
            (_, Reach::AllButGuarded) | (Place::Skill, _) => Ok(Reading::Whole),
            _ if self.is_in_sandbox_apart() => Ok(Reading::Whole),
            (Place::Shared, _) if has_other_names(real) => Err(Refusal::Private.into()),
            (Place::Shared, _) => Ok(Reading::Whole),
            (Place::Media, _) if self.guard.media.belongs_to(real, &self.call.turn.audience) => {
                Ok(Reading::Whole)
            }
            (Place::Media, _) => Err(Refusal::OthersMedia.into()),
            _ if is_fetched_page(real) => Ok(Reading::Whole),
            _ => Err(Refusal::OutOfReach(self.settings.shared_dir.clone()).into()),
        }
    }

    /// The path to give a tool that reads or attaches `typed`, where that is another.
    pub(super) fn path_to_read(&self, typed: &str) -> Checked<Option<String>> {
        let target = self.target(typed)?;
        let Reading::Part(text) = self.reading(&target)? else {
            return Ok(self.respelled(&target));
        };
        event_loop::may_block()?;
        let workspace = &self.call.turn.workspace;
        let copy = self
            .guard
            .copies
            .make(workspace, &target.resolved.plain, &text);
        let copy = copy.map_err(|error| Refusal::Fault(error.to_string()))?;
        self.run.notes.lock().copies.push(copy.clone());
        let in_sandbox = copy
            .strip_prefix(workspace)
            .ok()
            .filter(|_| self.sandbox().is_some());
        Ok(Some(
            in_sandbox.unwrap_or(&copy).to_string_lossy().into_owned(),
        ))
    }

    /// The names in a guarded folder are private too.
    pub(super) fn may_list(&self, target: &Target) -> Checked<()> {
        match (target.place, self.reach()) {
            (Place::Profile | Place::Facts, _) => Err(Refusal::Private.into()),
            (_, Reach::AllButProfiles) => Ok(()),
            (Place::Note | Place::Owners, _) => Err(Refusal::Private.into()),
            (_, Reach::AllButGuarded) | (Place::Shared | Place::Skill, _) => Ok(()),
            _ if self.is_in_sandbox_apart() => Ok(()),
            _ => Err(Refusal::OutOfReach(self.settings.shared_dir.clone()).into()),
        }
    }

    pub(super) fn may_write(&self, target: &Target) -> Checked<()> {
        let real = &target.resolved.real;
        match (target.place, self.reach()) {
            (Place::Facts, _) => Err(Refusal::Private.into()),
            (Place::Profile, Reach::AllButProfiles) if real.exists() => {
                self.reading(target).map(drop)
            }
            (_, Reach::AllButProfiles | Reach::AllButGuarded) => Ok(()),
            (Place::Shared, _) if has_other_names(real) => Err(Refusal::Private.into()),
            (Place::Shared, _) if self.is_known()? => Ok(()),
            (Place::Shared, _) => Err(Refusal::Stranger.into()),
            _ => Err(Refusal::NotWritable(self.settings.shared_dir.clone()).into()),
        }
    }

    /// Whether the answer to a write could quote what the reader may not see.
    pub(super) fn could_quote(&self, target: &Target) -> bool {
        match self.reach() {
            Reach::AllButProfiles => target.place == Place::Profile,
            _ => target.place.is_guarded(),
        }
    }

    /// The very file that was judged, so that nothing rests on the host reading a path as we do.
    /// An owner's plain path stays, since her subagent may be working in another folder.
    pub(super) fn respelled(&self, target: &Target) -> Option<String> {
        let Resolved {
            plain, was_plain, ..
        } = &target.resolved;
        // The host refuses a call of Codex's own that has been changed.
        let is_codex = self.call.turn.runtime == Runtime::Codex;
        let stays = *was_plain && (self.reach() != Reach::OwnThings || is_codex);
        (!stays && self.sandbox().is_none()).then(|| plain.to_string_lossy().into_owned())
    }

    pub fn own_file(&self) -> Result<Option<OwnFile>, WouldBlock> {
        let Some((kind, id)) = self.reader() else {
            return Ok(None);
        };
        let Lookup::Found(profile) = self.file_of(kind, id)? else {
            return Ok(None);
        };
        let path = profile.path.to_path_buf();
        if kind == Kind::Person {
            let text = profile.whole.as_str().to_owned();
            return Ok(Some(OwnFile {
                path,
                text,
                is_whole: true,
            }));
        }
        let shown_fields = &self.call.config.sharing.shown_fields;
        let seen = profile.as_room_file(id, shown_fields)?;
        Ok(seen.text.as_ref().map(|text| OwnFile {
            path,
            text: text.as_str().to_owned(),
            is_whole: seen.hidden.is_empty() && !self.follows_files(),
        }))
    }

    /// A link leaves a file guarded, whether it leads into a guarded folder or out of one.
    fn place_of(&self, resolved: &Resolved) -> Result<Place, WouldBlock> {
        let layout = self.layout();
        let place = layout.place_of(&resolved.real);
        if place == Place::Profile
            || self
                .profiles
                .has_link_to(self.call, self.profile_settings, &resolved.real)?
        {
            return Ok(Place::Profile);
        }
        if place.is_guarded() || resolved.plain == resolved.real {
            return Ok(place);
        }
        let named = self.workspace().respell(&resolved.plain);
        let named = named.map(|path| layout.place_of(&path));
        let named = named.or_else(|| layout.is_note(&resolved.plain).then_some(Place::Note));
        Ok(named.filter(|named| named.is_guarded()).unwrap_or(place))
    }

    fn note(&self, real: &Path) -> Checked<Reading> {
        let is_markdown = real
            .extension()
            .is_some_and(|ending| ending.eq_ignore_ascii_case("md"));
        Stamp::of(real)
            .filter(|_| is_markdown)
            .ok_or(Refusal::Private)?;
        event_loop::may_block()?;
        // The store knows only this agent's links, and none that leaves its workspace.
        let mut profiles = ProfileFiles::new(self.layout().profiles.clone());
        profiles.refresh();
        if profiles.has_link_to(real) {
            return Err(Refusal::Private.into());
        }
        let source = disk::read(real, MAX_NOTE_BYTES)
            .map_err(|_| Refusal::Private)?
            .text;
        let ids = self.reader_ids()?;
        let reader = Reader::of(&self.call.turn.audience, &ids).ok_or(Refusal::Private)?;
        match recall::view(real, &source, reader, &(self.shares)(), self.call.config) {
            Some(view) if view == source && !self.follows_files() => Ok(Reading::Whole),
            Some(view) => Ok(Reading::Part(view)),
            None => Err(Refusal::Private.into()),
        }
    }
}

impl Target {
    pub fn real(&self) -> &Path {
        &self.resolved.real
    }
}

/// `web_fetch` saves a long page under a random name, which it tells only to the run that asked.
fn is_fetched_page(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("openclaw-web-fetch-") && name.ends_with(".log")
}

/// Whether `file` has a hard link, which may be a guarded file.
#[cfg(unix)]
fn has_other_names(file: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    file.metadata()
        .is_ok_and(|about| about.is_file() && about.nlink() > 1)
}

#[cfg(not(unix))]
fn has_other_names(_: &Path) -> bool {
    false
}
