//! What each store of the registry holds on a person. Each function reports that, and then removes
//! it if the job does.

use std::path::PathBuf;

use super::job::Job;
use super::person::add;
use super::report::Finding;
use crate::continuity::retention::{self, StoredRecap};
use crate::history::HistoryFolder;
use crate::host::Store;
use crate::identity::{Identity, Kind};
use crate::intents::forget::Forgetter;
use crate::profiles::facts::{links, private, shared};
use crate::profiles::unknown_senders::{self, Sender};
use crate::profiles::{admin, profile};
use crate::recall::{self, IdSearch, Unwanted};
use crate::util::text::counted;
use crate::vault::checkpoint;
use crate::{disk, guard};

pub fn visit(store: Store, job: &mut Job) -> disk::Result<()> {
    match store {
        Store::Profiles => profiles(job),
        Store::Rosters => rosters(job),
        Store::Continuity => recaps(job),
        Store::Checkpoints => checkpoints(job),
        Store::History => history(job),
        Store::Senders => senders(job),
        Store::Intents => intents(job),
        Store::Activity => activity(job),
        Store::Sources => sources(job),
        Store::Messages => messages(job),
        Store::Views => views(job),
        Store::Vectors => notes_and_vectors(job),
        Store::Facts => facts(job),
        Store::Removed => removed_profiles(job),
        // It has hashes and owners' ids, without which a group would pass for a direct chat.
        Store::Chats => Ok(()),
        // Nothing in these comes from a chat.
        Store::Model | Store::Install => Ok(()),
    }
}

/// They are moved once all else has gone. Circles and grants are in the host's config, which is
/// the owner's.
fn profiles(job: &mut Job) -> disk::Result<()> {
    job.holds(Finding::files("profiles", "Profile", &job.person.profiles));
    let circles = job.setup().config.sharing.circles.iter();
    let theirs = circles.filter(|(_, it)| job.ids.iter().any(|id| it.people.contains(id)));
    let names = Vec::from_iter(theirs.map(|(name, _)| name));
    let title = "Circles that go on sharing with them, until you take them out";
    job.keeps(Finding::new("keptCircles", &names, title, &names));
    let is_theirs =
        |entry: &String| Identity::parse(Kind::Person, entry).is_ok_and(|id| job.ids.contains(&id));
    let grants = job.setup().guard.grants();
    let theirs = grants.filter(|(_, grant)| grant.entries.iter().any(is_theirs));
    let tools = Vec::from_iter(theirs.map(|(tool, _)| tool));
    let title = "Tools that they may still use, until you take them back";
    job.keeps(Finding::new("keptGrants", &tools, title, &tools));
    Ok(())
}

fn rosters(job: &mut Job) -> disk::Result<()> {
    let mut files = Vec::new();
    for request in job.requests {
        let workspace = &request.turn.workspace;
        for room in job.engine.profile_admin(job.setup(), workspace).rooms() {
            if !room.members.iter().any(|id| job.ids.contains(id)) {
                continue;
            }
            if job.removes() {
                job.attempt(admin::remove_members(&room, &job.ids));
            }
            add(&mut files, [room.file]);
        }
    }
    job.holds(Finding::files("rosters", "Roster entries", &files));
    Ok(())
}

fn recaps(job: &mut Job) -> disk::Result<()> {
    let line = |recap: &StoredRecap| match &recap.key {
        Some(key) => format!("{} in {key}", counted(recap.messages, "message")),
        None => format!("{}, which cannot be read", recap.path.display()),
    };
    let found = retention::list(job.places(), &job.ids, job.agent);
    let lines = found.iter().map(line);
    job.holds(Finding::new("recaps", &found, "Recaps", lines));
    let unattributed = retention::unattributed(job.places(), &job.ids, job.is_owner());
    let title = "Recaps that may hold their words, but do not say whose they are";
    job.keeps(Finding::files("keptRecaps", title, &unattributed));
    if job.removes() {
        retention::remove(job.places(), &job.ids, job.agent)?;
    }
    Ok(())
}

fn checkpoints(job: &mut Job) -> disk::Result<()> {
    let mut vaults = Vec::new();
    let found = job.requests.iter().flat_map(|it| job.engine.vault(it));
    add(&mut vaults, found);
    let mut files = Vec::new();
    for vault in vaults {
        let list = || checkpoint::with_requests_of(&vault, &job.ids, job.is_owner(), job.agent);
        files.extend(list());
        if job.removes() {
            let removed = checkpoint::remove(&vault, list);
            job.attempt(removed);
        }
    }
    let title = "Checkpoints with their requests";
    job.holds(Finding::files("checkpoints", title, &files));
    Ok(())
}

fn history(job: &mut Job) -> disk::Result<()> {
    job.engine.history.flush();
    let search = IdSearch::new(&job.ids);
    let profiles = job.person.profiles.iter();
    let profiles = Vec::from_iter(profiles.map(|file| file.to_string_lossy()));
    let names_them =
        |text: &str| search.is_in("", text) || profiles.iter().any(|file| text.contains(&**file));
    let folder = HistoryFolder::new(job.places());
    let count = folder.forget(&job.ids, job.agent, &names_them, job.removes())?;
    job.holds(Finding::count("history", "History", count, "record"));
    Ok(())
}

fn senders(job: &mut Job) -> disk::Result<()> {
    let ids = job.ids.clone();
    let agent = job.agent;
    let is_them = |sender: &Sender| {
        ids.iter().any(|id| id.as_str() == sender.id) && agent.is_none_or(|it| it == sender.agent)
    };
    let listed = unknown_senders::list(job.places());
    let is_there = listed.iter().flatten().any(is_them);
    let line = is_there.then_some("their id and display name");
    job.holds(Finding::new(
        "recentSender",
        is_there,
        "Recent senders",
        line,
    ));
    if is_there && job.removes() {
        unknown_senders::change(job.places(), |all| all.retain(|sender| !is_them(sender)))?;
    }
    listed.map(drop)
}

fn forgetter(job: &Job) -> Forgetter {
    let store = job.engine.intents.open(&job.setup().intents).store.clone();
    Forgetter::new(store, &job.ids, job.agent, job.clock())
}

fn intents(job: &mut Job) -> disk::Result<()> {
    let forgetter = forgetter(job);
    let found = forgetter.intents();
    let title = "Intents that they made, or that are for them";
    job.holds(Finding::new("intents", &found.theirs, title, &found.theirs));
    let title = "What they said when they triggered these intents";
    let ids = &found.triggered;
    job.holds(Finding::new("triggeredIntents", ids, title, ids));
    let title = "Other intents that hold one of these ids, which are yours to edit";
    job.keeps(Finding::new(
        "keptIntents",
        &found.others,
        title,
        &found.others,
    ));
    for error in found.errors {
        job.attempt::<()>(Err(error));
    }
    if job.removes() {
        forgetter.remove_intents(&found.files)?;
    }
    Ok(())
}

fn activity(job: &mut Job) -> disk::Result<()> {
    let forgetter = forgetter(job);
    let found = forgetter.activity()?;
    job.holds(Finding::count("activity", "Activity", found.theirs, "line"));
    let title = "Activity of others that holds one of these ids, which is yours to edit";
    job.keeps(Finding::files(
        "keptActivity",
        title,
        found.others.as_slice(),
    ));
    if job.removes() && found.theirs > 0 {
        forgetter.remove_activity()?;
    }
    Ok(())
}

/// A source belongs to no one agent.
fn sources(job: &mut Job) -> disk::Result<()> {
    if job.agent.is_some() {
        return Ok(());
    }
    let found = forgetter(job).sources(job.removes())?;
    let title = "Sources that are shared with them";
    job.holds(Finding::new("sources", &found.shared, title, &found.shared));
    let title = "Sources' recent events that hold one of these ids";
    job.holds(Finding::count("sourceEvents", title, found.events, "event"));
    Ok(())
}

fn messages(job: &mut Job) -> disk::Result<()> {
    let forgetter = forgetter(job);
    let title = "Messages that they left, or that were left for them";
    let count = forgetter.messages()?;
    job.holds(Finding::count("messages", title, count, "message"));
    if job.removes() {
        forgetter.remove_messages()?;
    }
    Ok(())
}

/// A copy lasts for minutes, and does not say whose it is.
fn views(job: &mut Job) -> disk::Result<()> {
    for request in job.requests.iter().filter(|_| job.removes()) {
        guard::remove_copies(&request.turn.workspace);
    }
    Ok(())
}

fn notes_and_vectors(job: &mut Job) -> disk::Result<()> {
    let mut notes = Vec::new();
    for request in job.requests {
        let found = recall::notes_mentioning(&request.note_folders(), &job.ids);
        notes.extend(found.notes);
        for error in &found.errors {
            job.cannot_search(error);
        }
    }
    notes.sort();
    notes.dedup();
    let title = "Notes that hold one of these ids, which are yours to edit";
    job.keeps(Finding::files("vaultNotes", title, &notes));

    let unwanted = Unwanted {
        notes: &notes,
        unneeded: job.agent.is_none(),
    };
    let has_cache = recall::has_cache(job.places());
    let cache = has_cache.then(|| job.engine.note_vectors(job.requests));
    let cache = cache.and_then(|cache| job.attempt(cache));
    let count = cache.as_ref().map_or(0, |cache| cache.count(unwanted));
    let title = "Cached for the notes below, or for deleted text";
    job.holds(Finding::count("vectors", title, count, "vector"));
    if let Some(cache) = cache.filter(|_| job.removes()) {
        cache.remove(unwanted)?;
    }
    Ok(())
}

fn removed_profiles(job: &mut Job) -> disk::Result<()> {
    let search = IdSearch::new(&job.ids);
    let mut files: Vec<PathBuf> = Vec::new();
    for file in disk::files_in(&Store::Removed.folder(job.places()), "md") {
        match disk::read(&file, recall::MAX_NOTE_BYTES) {
            Ok(read) => {
                let name = file.file_name().unwrap_or_default().to_string_lossy();
                let is_theirs = search.is_in(&name, &read.text);
                files.extend(is_theirs.then_some(file));
            }
            Err(error) => job.cannot_search(&error),
        }
    }
    let title = "Profiles that were moved aside earlier, which are yours to delete";
    job.keeps(Finding::files("movedEarlier", title, &files));
    Ok(())
}

fn facts(job: &mut Job) -> disk::Result<()> {
    let places = job.places();
    let files = private::files_of(places, job.agent, &job.ids)?;
    job.holds(Finding::files("privateFacts", "Private facts", &files));
    let mut linked = Vec::new();
    // The links hold for every agent.
    if job.agent.is_none() {
        for id in job.person.ids.clone() {
            let group = job.attempt(links::group_of(places, &id));
            add(&mut linked, group.unwrap_or_default());
        }
    }
    let (own, others): (Vec<_>, Vec<_>) = linked.iter().partition(|id| job.ids.contains(id));
    job.holds(Finding::new("links", &own, "Linked ids", &own));
    let title = "Ids that were linked to them, but are not in their profile; forget each by itself";
    job.keeps(Finding::new("keptLinks", &others, title, &others));
    if !job.removes() {
        return Ok(());
    }
    private::remove(places, &files)?;
    if !linked.is_empty() {
        links::separate(places, &job.ids)?;
    }
    let admin = job
        .engine
        .profile_admin(job.setup(), &job.requests[0].turn.workspace);
    for file in job.person.profiles.clone() {
        let is_theirs_alone = |id| admin.holds_nothing_of_an_owner(&file, id);
        // A copy would keep their name, and a stranger could have one made again and again.
        if !job.has_failed() && job.ids.iter().any(is_theirs_alone) {
            disk::remove_file(&file)?;
            job.person.profiles.retain(|other| *other != file);
        } else {
            shared::remove_own(&file, profile::MAX_BYTES)?;
        }
    }
    Ok(())
}
