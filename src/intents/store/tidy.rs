//! Housekeeping: moves expired and long finished intents to the archive, and prunes old activity.

use foldhash::HashSet;
use jiff::{SignedDuration, Timestamp};

use super::folder::{IntentStore, LockedStore, StoreFile};
use super::intent_file::{IntentEdit, IntentFile};
use crate::disk::{self, Access, Stamp};
use crate::intents::activity;
use crate::intents::intent::{Intent, IntentPatch, Status};
use crate::intents::settings::{NameFilter, Settings};
use crate::util::time::Clock;

/// How long a finished intent stays in `pending.json`, where the program that made it may look for
/// the result.
const ARCHIVE_AFTER: SignedDuration = SignedDuration::from_hours(24);
/// Past this size, the archive's finished records move to a dated file, which nothing reads.
const MAX_ARCHIVE: u64 = 8 << 20;

/// Takes the lock only if there is something to do. Each fault is logged.
pub fn tidy(store: &IntentStore, settings: &Settings, clock: &Clock) {
    for result in [
        archive(store, clock),
        prune(store, settings, clock),
        store.messages.tidy(clock.now),
    ] {
        if let Err(error) = result {
            store
                .log
                .warn_once(format_args!("cannot tidy the store: {error}"));
        }
    }
}

/// Writes down that the makers of the expired intents with these `ids` have been told.
pub fn mark_expiries_told(store: &IntentStore, ids: &[String], clock: &Clock) -> disk::Result<()> {
    let told = IntentPatch::Expire {
        expiry_told: Some(true),
    };
    let edit = |intent: &Intent| {
        let is_untold = intent.tells_expiry && intent.status_at(clock.now) == Status::Expired;
        if is_untold && ids.contains(&intent.id) {
            IntentEdit::Replace(intent.with(&told))
        } else {
            IntentEdit::Keep
        }
    };
    let locked = store.lock()?;
    for file in StoreFile::BOTH {
        locked.change(file, clock, |old| (old.edited(clock, edit), ()))?;
    }
    Ok(())
}

fn archive(store: &IntentStore, clock: &Clock) -> disk::Result<()> {
    let pending = store.read(StoreFile::Pending, clock)?;
    if !pending
        .intents()
        .any(|intent| archived(intent, clock.now).is_some())
    {
        return Ok(());
    }
    let locked = store.lock()?;
    roll_over(&locked, clock)?;
    let pending = store.read(StoreFile::Pending, clock)?;
    let mut leaving = HashSet::default();
    let mut arriving = Vec::new();
    for intent in pending.intents() {
        if let Some(raw) = archived(intent, clock.now) {
            leaving.insert(&*intent.raw);
            arriving.push(raw);
        }
    }
    // The archive comes first. After a crash between the two writes, it already has these very
    // records.
    locked.change(StoreFile::Archive, clock, |archive| {
        let present: HashSet<&str> = archive.intents().map(|intent| &*intent.raw).collect();
        let is_new = |raw: &&str| !present.contains(&*archive.in_style(raw));
        let added: Vec<_> = arriving.iter().map(String::as_str).filter(is_new).collect();
        (archive.extended(&added, clock), ())
    })?;
    remove(&locked, StoreFile::Pending, &leaving, clock)
}

/// The record as the archive should hold it, if it is time for that.
fn archived(intent: &Intent, now: Timestamp) -> Option<String> {
    if intent.status == Status::Pending && intent.status_at(now) == Status::Expired {
        let expiry_told = intent.tells_expiry.then_some(false);
        return Some(intent.with(&IntentPatch::Expire { expiry_told }));
    }
    let is_old = |at| now.duration_since(at) > ARCHIVE_AFTER;
    let is_due = intent.status.is_closed() && intent.changed_at.is_none_or(is_old);
    is_due.then(|| intent.raw.to_string())
}

/// Moves the finished records of a large archive to a dated file.
fn roll_over(locked: &LockedStore, clock: &Clock) -> disk::Result<()> {
    let stamp = Stamp::of(&locked.store.path(StoreFile::Archive));
    if stamp.is_none_or(|stamp| stamp.size <= MAX_ARCHIVE) {
        return Ok(());
    }
    let archive = locked.store.read(StoreFile::Archive, clock)?;
    let finished = archive
        .intents()
        .filter(|intent| intent.status.is_closed() && !intent.tells_expiry);
    let finished: Vec<_> = finished.map(|intent| &*intent.raw).collect();
    let Some(dated) = IntentFile::default().extended(&finished, clock) else {
        return Ok(());
    };
    let name = format!("archive-{}.json", clock.now.strftime("%Y-%m-%dT%H%M%SZ"));
    let lock = &locked.lock.own;
    if lock.create(name, dated.text.as_bytes(), Access::OwnerOnly)? {
        remove(
            locked,
            StoreFile::Archive,
            &HashSet::from_iter(finished),
            clock,
        )?;
    }
    Ok(())
}

fn remove(
    locked: &LockedStore,
    file: StoreFile,
    raws: &HashSet<&str>,
    clock: &Clock,
) -> disk::Result<()> {
    let edit = |intent: &Intent| {
        if raws.contains(&*intent.raw) {
            IntentEdit::Remove
        } else {
            IntentEdit::Keep
        }
    };
    locked.change(file, clock, |old| (old.edited(clock, edit), ()))
}

fn prune(store: &IntentStore, settings: &Settings, clock: &Clock) -> disk::Result<()> {
    let before = |span| clock.now.checked_sub(span).unwrap_or(Timestamp::MIN);
    // Without some slack, a steady log would be rewritten at every look.
    let overdue = (
        Timestamp::MIN,
        before(settings.retention + settings.retention / 50),
    );
    let mut reader = store.activity.lock();
    let read = reader.read_whole(clock);
    let has_overdue = reader.index().count(&NameFilter::All, overdue) > 0;
    let is_too_large = reader.size() > activity::MAX_KEPT;
    drop(reader);
    let was_cut_off = store.folder.join(activity::PRUNING).exists();
    if has_overdue || is_too_large || was_cut_off {
        let locked = store.lock()?;
        return locked.activity().prune(before(settings.retention), clock);
    }
    read
}
