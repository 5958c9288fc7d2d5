//! Housekeeping: moves expired and long finished intents to the archive, and prunes old activity.

use foldhash::HashSet;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::intent::{Intent, Status};
use super::journal;
use super::ledger::{Edit, Ledger};
use super::settings::{Scope, Settings};
use super::store::{File, Store, Writer};
use crate::disk::{self, Access};
use crate::util::time::Clock;

/// How long a finished intent stays in `pending.json`, where the program that made it may look for
/// the result.
const LINGER: SignedDuration = SignedDuration::from_hours(24);
/// Past this size, the archive's finished records move to a dated file, which nothing reads.
const MAX_ARCHIVE: u64 = 8 << 20;

impl Store {
    /// Takes the lock only if there is something to do. Each fault is logged.
    pub fn tidy(&self, settings: &Settings, clock: &Clock) {
        for error in [self.archive(clock), self.prune(settings, clock)]
            .into_iter()
            .filter_map(Result::err)
        {
            self.log
                .warn_once(format_args!("cannot tidy the store: {error}"));
        }
    }

    fn archive(&self, clock: &Clock) -> disk::Result<()> {
        let leaving = |ledger: &Ledger| -> Vec<_> {
            ledger
                .intents()
                .filter_map(|intent| Some((intent.raw.clone(), archived(intent, clock.now)?)))
                .collect()
        };
        if leaving(&*self.read(File::Pending, clock)?).is_empty() {
            return Ok(());
        }
        let writer = self.writer()?;
        writer.roll_over(clock)?;
        let leaving = leaving(&*self.read(File::Pending, clock)?);
        // The archive comes first. After a crash between the two writes, it already has these very
        // records.
        writer.change(File::Archive, clock, |archive| {
            let present: HashSet<&str> = archive.intents().map(|intent| &*intent.raw).collect();
            let is_new = |raw: &&str| !present.contains(&*archive.in_style(raw));
            let added: Vec<_> = leaving
                .iter()
                .map(|(_, raw)| raw.as_str())
                .filter(is_new)
                .collect();
            (archive.rewrite(|_| Edit::Keep, &added, clock), ())
        })?;
        writer.remove(
            File::Pending,
            leaving.iter().map(|(raw, _)| &**raw).collect(),
            clock,
        )
    }

    fn prune(&self, settings: &Settings, clock: &Clock) -> disk::Result<()> {
        let before = |span| clock.now.checked_sub(span).unwrap_or(Timestamp::MIN);
        // Without some slack, a steady log would be rewritten at every look.
        let overdue = before(settings.retention + settings.retention / 50);
        let mut activity = self.activity.lock();
        let read = activity.refresh_whole(clock);
        let is_due = activity.count(&Scope::All, (Timestamp::MIN, overdue)) > 0
            || activity.size() > journal::MAX_KEPT;
        drop(activity);
        let was_cut_off = self.folder.join(journal::OUTGOING).exists();
        if is_due || was_cut_off {
            self.writer()?.prune(before(settings.retention), clock)
        } else {
            read
        }
    }
}

impl Writer<'_> {
    fn roll_over(&self, clock: &Clock) -> disk::Result<()> {
        if disk::Stamp::of(&self.store.path(File::Archive))
            .is_none_or(|stamp| stamp.size <= MAX_ARCHIVE)
        {
            return Ok(());
        }
        let archive = self.store.read(File::Archive, clock)?;
        let finished: Vec<_> = archive
            .intents()
            .filter(|intent| intent.status.is_closed())
            .map(|intent| &*intent.raw)
            .collect();
        let Some(dated) = Ledger::default().rewrite(|_| Edit::Keep, &finished, clock) else {
            return Ok(());
        };
        let name = format!("archive-{}.json", clock.now.strftime("%Y-%m-%dT%H%M%SZ"));
        if self
            .lock
            .own
            .create(name, dated.text.as_bytes(), Access::OwnerOnly)?
        {
            self.remove(File::Archive, finished.into_iter().collect(), clock)?;
        }
        Ok(())
    }

    fn remove(&self, file: File, raws: HashSet<&str>, clock: &Clock) -> disk::Result<()> {
        let edit = |intent: &Intent| {
            if raws.contains(&*intent.raw) {
                Edit::Remove
            } else {
                Edit::Keep
            }
        };
        self.change(file, clock, |ledger| (ledger.rewrite(edit, &[], clock), ()))
    }
}

/// The record as the archive should hold it, if it is time for that.
fn archived(intent: &Intent, now: Timestamp) -> Option<String> {
    match intent.status_at(now) {
        Status::Expired if intent.status == Status::Pending => {
            Some(intent.with(json!({ "status": Status::Expired })))
        }
        status
            if status.is_closed()
                && intent
                    .changed_at
                    .is_none_or(|at| now.duration_since(at) > LINGER) =>
        {
            Some(intent.raw.to_string())
        }
        _ => None,
    }
}
