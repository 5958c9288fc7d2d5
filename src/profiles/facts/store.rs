//! Lists, remembers and forgets one person's facts. Each change returns once it is on disk.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::fact::{Fact, FactVisibility, MAX_FACT_CHARS};
use super::limits::{self, MAX_FILES_WITH_STRANGERS, RATE};
use super::links::Links;
use super::private::{self, PrivateFiles};
use super::{shared, words};
use crate::disk;
use crate::identity::{Identity, Kind};
use crate::profiles::index::Lookup;
use crate::profiles::profile::{self, Profile};
use crate::profiles::settings::Settings;
use crate::profiles::store::ProfileStore;
use crate::turn::Context;
use crate::util::event_loop::{self, WouldBlock};
use crate::util::rate::RateCounts;
use crate::util::text;

/// What the process holds in memory about facts.
#[derive(Default)]
pub struct FactState {
    pub(super) files: PrivateFiles,
    links: Links,
    added: RateCounts,
}

#[derive(Clone, Copy)]
pub struct FactStore<'a> {
    pub state: &'a FactState,
    pub profiles: &'a ProfileStore,
    pub call: Context<'a>,
    pub settings: &'a Settings,
}

/// Which of a person's facts the caller may see and remove.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FactReach {
    /// All that they gave.
    Own,
    /// Those of them that a room is shown, because others read the answer.
    OwnShared,
    /// An owner's: all that stand in the profile.
    Profile,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeptFact {
    pub fact: Fact,
    pub visibility: FactVisibility,
    file: Arc<Path>,
}

pub struct NewFact<'a> {
    pub text: &'a str,
    pub visibility: FactVisibility,
    /// Whether that was asked for, so that the same fact in the other place is moved.
    pub is_chosen: bool,
    /// Words of the one fact that it takes the place of.
    pub replaces: Option<&'a str>,
}

pub struct Remembered {
    pub fact: Fact,
    pub visibility: FactVisibility,
    /// False if it was kept already.
    pub is_new: bool,
    pub replaced: Vec<KeptFact>,
    /// Whether the owner's marks hide it from rooms although it is shared.
    pub is_hidden: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum FactRefusal {
    #[error("a fact is 1 to {MAX_FACT_CHARS} characters long")]
    Length,
    #[error("that reads as hidden text, which rooms are not shown; reword it, or keep it private")]
    ReadsAsHidden,
    #[error("no fact has those words")]
    NoMatch,
    #[error("several facts have those words")]
    Several(Vec<KeptFact>),
    #[error("no more than {0} such facts are kept for one person; forget some first")]
    Full(usize),
    #[error("no more than {} facts are taken from one person in an hour", RATE.most)]
    TooFast,
    #[error("nothing more is kept for people whom no owner has introduced; ask an owner")]
    TooManyStrangers,
    #[error("several profiles claim that id, so none is used; an owner can mend that")]
    Collision,
    #[error(transparent)]
    Store(#[from] disk::Error),
}

impl FactStore<'_> {
    /// The ids whose private facts `person` gets, their own first. It takes both a link and a common
    /// profile, so that an edit of a profile can end that and cannot begin it.
    pub fn linked_ids(&self, person: &Identity) -> Result<disk::Result<Vec<Identity>>, WouldBlock> {
        let linked = match self.state.links.get(&self.call.config.places, person)? {
            Ok(linked) if !linked.is_empty() => linked,
            none => return Ok(none.map(|_| vec![person.clone()])),
        };
        let mut ids = self.ids_in_profile(person)?;
        ids.retain(|id| linked.contains(id));
        Ok(Ok(ids))
    }

    /// The private ones come first, and the newest of each file.
    pub fn list(&self, person: &Identity, reach: FactReach) -> Result<Vec<KeptFact>, FactRefusal> {
        let mut kept = Vec::new();
        let mut add = |file: Arc<Path>, visibility, facts: Vec<Fact>| {
            kept.extend(facts.into_iter().map(|fact| KeptFact {
                fact,
                visibility,
                file: file.clone(),
            }));
        };
        if reach == FactReach::Own {
            for id in event_loop::never(|| self.linked_ids(person))? {
                let file = self.private_file(&id);
                let facts = self.private_facts(&id)?.to_vec();
                add(file.into(), FactVisibility::Private, facts);
            }
        }
        // A profile that cannot be used stops a shared fact, and must not stop a private one.
        if let Ok(Some(profile)) = self.profile(person) {
            let text = disk::read(&profile.path, profile::MAX_BYTES)?.text;
            let mut facts = match reach {
                FactReach::OwnShared => shared::shown_facts(&text),
                FactReach::Own | FactReach::Profile => shared::facts(&text),
            };
            facts.retain(|fact| reach == FactReach::Profile || !fact.is_from_owner);
            add(profile.path.clone(), FactVisibility::Shared, facts);
        }
        Ok(kept)
    }

    pub fn remember(
        &self,
        person: &Identity,
        reach: FactReach,
        new: &NewFact,
    ) -> Result<Remembered, FactRefusal> {
        let fact = Fact::new(
            new.text,
            self.call.clock.today(),
            reach == FactReach::Profile,
        );
        if !(1..=MAX_FACT_CHARS).contains(&text::len(&fact.text)) {
            return Err(FactRefusal::Length);
        }
        let all = self.list(person, reach)?;
        let is_same = |kept: &&KeptFact| kept.fact.says(&fact.text);
        let is_in_place = |kept: &&KeptFact| kept.visibility == new.visibility || !new.is_chosen;
        let standing = all.iter().filter(is_same).find(is_in_place);
        let mut going = match new.replaces.map(|words| one_meant(&all, words)) {
            None | Some(Err(FactRefusal::NoMatch)) => Vec::new(),
            Some(meant) => meant?,
        };
        going.retain(|kept| !is_same(kept));
        going.extend(all.iter().filter(is_same).filter(|it| !is_in_place(it)));

        let mut is_hidden = false;
        if standing.is_none() {
            let is_alike = |kept: &&KeptFact| kept.visibility == new.visibility;
            // A narrower reach has not listed all that count.
            let count = match (reach, new.visibility) {
                (FactReach::Own, FactVisibility::Private) => all.iter().filter(is_alike).count(),
                _ => self.count(person, new.visibility)?,
            };
            let leaving = going.iter().copied().filter(is_alike).count();
            self.admit(person, reach, new.visibility, count.saturating_sub(leaving))?;
            is_hidden = self.add(person, &fact, new.visibility, &going)?;
        }
        // What went from another file goes second, so that a kill between the two loses nothing.
        let own_file = self.private_file(person);
        let is_gone = |kept: &KeptFact| match new.visibility {
            _ if standing.is_some() => false,
            FactVisibility::Private => *kept.file == own_file,
            FactVisibility::Shared => kept.visibility == FactVisibility::Shared,
        };
        let left: Vec<_> = going.iter().copied().filter(|it| !is_gone(it)).collect();
        self.remove(person, &left)?;
        Ok(Remembered {
            fact: standing.map_or(fact.clone(), |kept| kept.fact.clone()),
            visibility: standing.map_or(new.visibility, |kept| kept.visibility),
            is_new: standing.is_none(),
            replaced: going.into_iter().cloned().collect(),
            is_hidden,
        })
    }

    /// Removes the fact that `words` mean. If they fit several, it removes all only with `is_all`.
    pub fn forget(
        &self,
        person: &Identity,
        reach: FactReach,
        words: &str,
        is_all: bool,
    ) -> Result<Vec<KeptFact>, FactRefusal> {
        let all = self.list(person, reach)?;
        let going = match one_meant(&all, words) {
            Err(FactRefusal::Several(_)) if is_all => words::meant(&all, |it| &it.fact, words),
            Err(FactRefusal::NoMatch) => {
                return Err(self.profile_fault(person).unwrap_or(FactRefusal::NoMatch));
            }
            meant => meant?,
        };
        self.remove(person, &going)?;
        Ok(going.into_iter().cloned().collect())
    }

    /// Why `list` has none of the person's shared facts, if their profile cannot be used.
    pub fn profile_fault(&self, person: &Identity) -> Option<FactRefusal> {
        self.profile(person).err()
    }

    /// Whether no owner has vouched for `person`, by a profile or a circle.
    pub fn is_stranger(&self, person: &Identity) -> bool {
        let profiles = self.profiles;
        event_loop::never(|| profiles.is_stranger(self.call, self.settings, person))
    }

    /// Gives a stranger the file by which they are counted, if there is room for one more.
    pub fn count_stranger(&self, person: &Identity) -> Result<(), FactRefusal> {
        let file = self.private_file(person);
        if !file.exists() {
            self.check_room_for_stranger()?;
            private::change(&file, person, None, &[])?;
        }
        Ok(())
    }

    /// Those under any id of the person's profile. A file that cannot be read has none here, and
    /// `doctor` reports it.
    pub fn private_facts_in_profile(&self, person: &Identity) -> Result<Vec<Fact>, WouldBlock> {
        let mut facts = Vec::new();
        for id in self.ids_in_profile(person)? {
            let kept = self.state.files.get(&self.private_file(&id))?;
            facts.extend_from_slice(&kept.unwrap_or_default());
        }
        Ok(facts)
    }

    pub fn private_file(&self, id: &Identity) -> PathBuf {
        private::path(&self.call.config.places, &self.call.turn.agent, id)
    }

    pub fn ids_in_profile(&self, person: &Identity) -> Result<Vec<Identity>, WouldBlock> {
        let profiles = self.profiles;
        profiles.ids_of(self.call, self.settings, Kind::Person, person)
    }

    pub(super) fn look_up(&self, person: &Identity) -> Result<Lookup, WouldBlock> {
        let profiles = self.profiles;
        profiles.find(self.call, self.settings, Kind::Person, person)
    }

    fn profile(&self, person: &Identity) -> Result<Option<Arc<Profile>>, FactRefusal> {
        match event_loop::never(|| self.look_up(person)) {
            Lookup::Found(profile) => Ok(Some(profile)),
            Lookup::Missing => Ok(None),
            Lookup::Collision(_) => Err(FactRefusal::Collision),
            Lookup::Unreadable(error) => Err(error.into()),
        }
    }

    /// Holds one more fact to the limits, beside the `staying` ones of its kind.
    fn admit(
        &self,
        person: &Identity,
        reach: FactReach,
        visibility: FactVisibility,
        staying: usize,
    ) -> Result<(), FactRefusal> {
        let is_stranger = reach != FactReach::Profile && self.is_stranger(person);
        let most = limits::most_facts(visibility, is_stranger);
        if staying >= most {
            return Err(FactRefusal::Full(most));
        }
        let ids = event_loop::never(|| self.ids_in_profile(person));
        let first = self.private_file(ids.iter().min().unwrap_or(person));
        let key = first.to_string_lossy().into_owned();
        if !self.state.added.admit(key, RATE, self.call.clock.now) {
            return Err(FactRefusal::TooFast);
        }
        match visibility {
            _ if !is_stranger || self.private_file(person).exists() => Ok(()),
            FactVisibility::Private => self.check_room_for_stranger(),
            FactVisibility::Shared => self.count_stranger(person),
        }
    }

    fn count(&self, person: &Identity, visibility: FactVisibility) -> Result<usize, FactRefusal> {
        if visibility == FactVisibility::Shared {
            let profile = self.profile(person)?;
            return Ok(profile.map_or(0, |it| shared::facts(it.whole.as_str()).len()));
        }
        let mut count = 0;
        for id in event_loop::never(|| self.linked_ids(person))? {
            count += self.private_facts(&id)?.len();
        }
        Ok(count)
    }

    fn private_facts(&self, id: &Identity) -> private::FileFacts {
        event_loop::never(|| self.state.files.get(&self.private_file(id)))
    }

    fn check_room_for_stranger(&self) -> Result<(), FactRefusal> {
        let folder = private::folder_of(&self.call.config.places, &self.call.turn.agent);
        let files = disk::optional(disk::list(&folder))?;
        if files.map_or(0, Iterator::count) >= MAX_FILES_WITH_STRANGERS {
            return Err(FactRefusal::TooManyStrangers);
        }
        Ok(())
    }

    /// Writes `fact`, and takes those of `going` out that stand in the same file. Returns whether it
    /// is shared and yet hidden.
    fn add(
        &self,
        person: &Identity,
        fact: &Fact,
        visibility: FactVisibility,
        going: &[&KeptFact],
    ) -> Result<bool, FactRefusal> {
        if visibility == FactVisibility::Private {
            let file = self.private_file(person);
            private::change(&file, person, Some(fact), &facts_in(going, &file))?;
            return Ok(false);
        }
        if shared::reads_as_hidden(fact) {
            return Err(FactRefusal::ReadsAsHidden);
        }
        let mut is_hidden = false;
        let mut with_fact = |text: &str| {
            let added = shared::add(text, fact).ok_or(shared::NO_PLACE)?;
            is_hidden = !added.is_shown;
            Ok::<_, &str>(added.text)
        };
        let (profiles, call, settings) = (self.profiles, self.call, self.settings);
        if self.profile(person)?.is_none()
            && profiles.create_unvouched(call, settings, person, &mut with_fact)?
        {
            return Ok(is_hidden);
        }
        let profile = self.profile(person)?.ok_or_else(|| {
            let folder = settings.folder(Kind::Person).under(&call.turn.workspace);
            disk::Error::invalid(
                &folder,
                format!("the name for a profile of {person} is taken"),
            )
        })?;
        let unwanted = facts_in(going, &profile.path);
        disk::edit(&profile.path, profile::MAX_BYTES, |old| {
            let text = shared::without(old, |it| unwanted.contains(&it));
            if shared::facts(&text).iter().any(|it| it.says(&fact.text)) {
                return Ok((text != old).then_some(text));
            }
            with_fact(&text).map(Some)
        })?;
        Ok(is_hidden)
    }

    fn remove(&self, person: &Identity, going: &[&KeptFact]) -> disk::Result<()> {
        let mut files: Vec<_> = going.iter().map(|it| (&it.file, it.visibility)).collect();
        files.dedup();
        for (file, visibility) in files {
            let unwanted = facts_in(going, file);
            if visibility == FactVisibility::Private {
                private::change(file, person, None, &unwanted)?;
                continue;
            }
            disk::edit(file, profile::MAX_BYTES, |old| {
                let text = shared::without(old, |it| unwanted.contains(&it));
                Ok::<_, &str>((text != old).then_some(text))
            })?;
        }
        Ok(())
    }
}

/// Each copy of the one fact that `typed` means.
fn one_meant<'a>(all: &'a [KeptFact], typed: &str) -> Result<Vec<&'a KeptFact>, FactRefusal> {
    let meant = words::meant(all, |kept| &kept.fact, typed);
    let first = meant.first().ok_or(FactRefusal::NoMatch)?;
    if meant.iter().all(|kept| kept.fact.says(&first.fact.text)) {
        return Ok(meant);
    }
    Err(FactRefusal::Several(meant.into_iter().cloned().collect()))
}

fn facts_in<'a>(facts: &[&'a KeptFact], file: &Path) -> Vec<&'a Fact> {
    let own = facts.iter().filter(|kept| *kept.file == *file);
    own.map(|kept| &kept.fact).collect()
}
