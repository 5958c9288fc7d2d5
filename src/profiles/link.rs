//! Makes two ids one person, with one profile and the facts of both, and parts them again.

use std::path::{Path, PathBuf};

use super::admin::{self, Collision, ProfileAdmin};
use super::facts::{FactRefusal, FactStore, links, shared};
use super::profile;
use crate::disk;
use crate::identity::Identity;
use crate::util::event_loop;

pub struct Link {
    pub file: PathBuf,
    pub is_changed: bool,
    /// Where each unedited `createOnMiss` file for the new id went.
    pub moved_aside: Vec<PathBuf>,
}

/// Its text names files, so it is for an owner's eyes.
#[derive(Debug, thiserror::Error)]
pub enum LinkRefusal {
    #[error("identityResolution.enabled is false, so no linked id would resolve")]
    TurnedOff,
    #[error("no profile has {0}; `openclaw brief people` lists the known ids")]
    NoProfile(Identity),
    #[error(transparent)]
    Collision(#[from] Collision),
    #[error(
        "{id} belongs to {}; merge that file into {} and remove it first",
        other.display(), file.display()
    )]
    Taken {
        id: Identity,
        other: PathBuf,
        file: PathBuf,
    },
    #[error(transparent)]
    Facts(#[from] FactRefusal),
}

impl From<disk::Error> for LinkRefusal {
    fn from(error: disk::Error) -> Self {
        Self::Facts(error.into())
    }
}

/// Gives the profile of `known` the id `new`, and gives each the other's private facts.
pub fn link(fact_store: FactStore, known: &Identity, new: &Identity) -> Result<Link, LinkRefusal> {
    if !fact_store.settings.index.enabled {
        return Err(LinkRefusal::TurnedOff);
    }
    let admin = admin_of(fact_store);
    let places = &fact_store.call.config.places;
    let file = file_of(&admin, known)?.ok_or_else(|| LinkRefusal::NoProfile(known.clone()))?;
    let claimants = admin.files_of(new).into_iter();
    let (own, others): (Vec<_>, Vec<_>) = claimants.partition(|other| *other == file);
    if let Some(other) = others.iter().find(|it| !admin.holds_only_facts(it, new)) {
        let (id, other) = (new.clone(), other.clone());
        return Err(LinkRefusal::Taken { id, other, file });
    }
    let mut ids = linked_with_any_agent(fact_store, known)?;
    ids.extend(linked_with_any_agent(fact_store, new)?);

    for other in &others {
        copy_facts(other, &file)?;
    }
    if own.is_empty()
        && let Some(named) = admin.id_at_risk(&file, known, new)
    {
        admin::add_alias(&file, &named)?;
    }
    // In this order a running gateway never sees the id without a file, and so makes no new stub.
    let is_added = own.is_empty() && admin::add_alias(&file, new)?;
    let mut moved_aside = Vec::new();
    for other in &others {
        // It is looked at again, since somebody may have saved it meanwhile.
        if !admin.is_stub(other, new) && admin.holds_only_facts(other, new) {
            disk::remove_file(other)?;
        } else {
            moved_aside.push(admin::move_out(other, places)?);
        }
    }
    let is_joined = links::join(places, &ids)?;
    admin.rescan();
    Ok(Link {
        file,
        is_changed: is_added || is_joined || !others.is_empty(),
        moved_aside,
    })
}

/// As `link`, where it does not matter which id has the profile, or whether either has.
pub fn link_either(
    fact_store: FactStore,
    one: &Identity,
    other: &Identity,
) -> Result<Link, LinkRefusal> {
    if !fact_store.settings.index.enabled {
        return Err(LinkRefusal::TurnedOff);
    }
    let admin = admin_of(fact_store);
    // No file comes before a file of facts alone, and that before one that somebody wrote.
    let standing = |id| -> Result<_, LinkRefusal> {
        Ok(file_of(&admin, id)?.map(|file| !admin.holds_only_facts(&file, id)))
    };
    let (known, new) = match standing(one)? < standing(other)? {
        true => (other, one),
        false => (one, other),
    };
    if standing(known)?.is_none() {
        if fact_store.is_stranger(known) {
            fact_store.count_stranger(known)?;
        }
        let as_it_is = |text: &str| Ok(text.to_owned());
        let store = fact_store.profiles;
        store.create_unvouched(fact_store.call, fact_store.settings, known, as_it_is)?;
    }
    link(fact_store, known, new)
}

/// Parts two linked ids. Each keeps the private facts that it gave. `other` leaves the profile,
/// unless that is its own, and then `asker` does. Gives the one that has left.
pub fn part(
    fact_store: FactStore,
    asker: &Identity,
    other: &Identity,
) -> Result<Identity, LinkRefusal> {
    let admin = admin_of(fact_store);
    let file = file_of(&admin, asker)?.ok_or_else(|| LinkRefusal::NoProfile(asker.clone()))?;
    let is_own = !admin::has_alias(&file, other) && admin::has_alias(&file, asker);
    let leaving = if is_own { asker } else { other };
    links::separate(
        &fact_store.call.config.places,
        std::slice::from_ref(leaving),
    )?;
    admin::remove_alias(&file, leaving)?;
    admin.rescan();
    Ok(leaving.clone())
}

/// `id`, and those that are linked to it and share its profile in some workspace. The links hold for
/// every agent, so a new one must keep those that only another agent uses.
fn linked_with_any_agent(fact_store: FactStore, id: &Identity) -> disk::Result<Vec<Identity>> {
    let config = fact_store.call.config;
    let group = links::group_of(&config.places, id)?;
    let mut ids = event_loop::never(|| fact_store.linked_ids(id))?;
    for agent in config.agent_ids() {
        let admin = ProfileAdmin {
            workspace: &config.workspace(&agent),
            ..admin_of(fact_store)
        };
        let files = admin.files_of(id);
        let shares_it = |other: &&Identity| files.len() == 1 && admin.files_of(other) == files;
        ids.extend(group.iter().filter(shares_it).cloned());
    }
    Ok(ids)
}

fn admin_of(fact_store: FactStore) -> ProfileAdmin {
    ProfileAdmin {
        store: fact_store.profiles,
        settings: fact_store.settings,
        workspace: &fact_store.call.turn.workspace,
    }
}

fn file_of(admin: &ProfileAdmin, id: &Identity) -> Result<Option<PathBuf>, Collision> {
    admin::only_file(id, &admin.files_but_stubs(id))
}

fn copy_facts(from: &Path, to: &Path) -> disk::Result<()> {
    let facts = shared::facts(&disk::read(from, profile::MAX_BYTES)?.text);
    if facts.is_empty() {
        return Ok(());
    }
    let with_all = |old: &str| {
        let mut text = old.to_owned();
        for fact in facts.iter().rev() {
            if !shared::facts(&text).iter().any(|it| it.says(&fact.text)) {
                text = shared::add(&text, fact).ok_or(shared::NO_PLACE)?.text;
            }
        }
        Ok::<_, &str>((text != old).then_some(text))
    };
    disk::edit(to, profile::MAX_BYTES, with_all).map(drop)
}
